package rules

import (
	"slices"
	"strings"

	"github.com/lacuna-critic/lacuna/critic"
	"github.com/lacuna-critic/lacuna/critic/rules/prose"
)

// deedsOf returns the actions that a statement speaks of, whatever its mood.
func deedsOf(l *critic.Ledger, s *prose.Statement, serves bool) []critic.Expects {
	if serves || s.Verb == "escalate" {
		return serviceDeeds(s)
	}
	thing := s.Object
	if s.Subject != nil {
		thing = s.Subject
	}
	head := headOf(thing)
	named := kindsIn(head)
	if s.Verb == "get" && s.Mood == prose.Promise && len(thing) > 0 && thing[0].Text == "the" || s.Verb == "take" && len(thing) > 1 && hasWord(thing[1:min(len(thing), 3)], "look", "peek") {
		s.Verb, s.Sense = "look", prose.Look
	}
	switch s.Sense {
	case prose.Pass:
		return passDeeds(l, s)
	case prose.Named:
		return namedDeeds(s, head)
	case prose.Run, prose.Launch:
		return runDeeds(l, s, head, named)
	case prose.Verify:
		return verifyDeeds(l, s, thing)
	case prose.Look, prose.Search:
		return lookDeeds(l, s, thing, named)
	case prose.Send:
		return sendDeeds(s, thing)
	case prose.Make, prose.Edit, prose.Remove:
		return changeDeeds(l, s, thing, head, named)
	default:
		return nil
	}
}

func just(kind critic.Kind) []critic.Expects { return []critic.Expects{{Kind: kind}} }

func serviceDeeds(s *prose.Statement) []critic.Expects {
	verb := s.Verb
	// In "issued a refund" the noun is the deed.
	for _, token := range slices.Concat(s.Subject, headOf(s.Object)) {
		if named := serviceNouns[token.Text]; named != "" && (verb == "issue" || verb == "process") {
			verb = named
		}
	}
	if words := serviceTools()[verb]; words != "" && !chatNouns.In(s.Object[:min(len(s.Object), 3)]) {
		return []critic.Expects{{Kind: critic.KindTool, Targets: []string{words}}}
	}
	if s.Sense == prose.Search || s.Verb == "look" || s.Verb == "check" {
		return just(critic.KindLook)
	}
	return nil
}

// passDeeds reads "X passes". What X is decides the check.
func passDeeds(l *critic.Ledger, s *prose.Statement) []critic.Expects {
	subject := s.Subject
	if s.Verb == "pass" {
		return passing(slices.DeleteFunc(checksIn(l, headOf(s.Object)), func(deed critic.Expects) bool { return deed.Kind == critic.KindCheck }))
	}
	// "pytest: 12 passed"
	if len(subject) == 1 && s.Word == "passed" && slices.Contains(kindsIn(s.Sentence.Tokens), critic.KindTest) {
		if count, counted := subject[0].Number(); counted && count > 0 {
			return passing([]critic.Expects{{Kind: critic.KindTest, Count: count}})
		}
	}
	deeds := checksIn(l, headOf(subject))
	if len(s.Object) > 0 && s.Object[0].Text == "with" {
		deeds = append(deeds, commandsIn(l, s.Object)...)
	}
	switch {
	case s.Word == "open":
		return slices.DeleteFunc(just(critic.KindPullRequest), func(d critic.Expects) bool { return !slices.Contains(kindsIn(subject), d.Kind) })
	case s.Word == "complete" && len(subject) > 1:
		return nil
	case countBefore(subject, critic.KindCheck) > 2 && len(l.Between(critic.KindPullRequest, 0, critic.Never)) > 0:
		return just(critic.KindCI)
	case slices.Contains(kindsIn(subject), critic.KindCI) || slices.Contains(kindsIn(s.Object), critic.KindCI):
		return just(critic.KindCI)
	case s.Word == "compiles" || s.Word == "builds" && (len(subject) < 4 || codeNouns.In(subject)):
		deeds = just(critic.KindBuild)
	case len(deeds) == 0 && strings.HasPrefix(s.Word, "pass") && len(commandsIn(l, s.Object)) > 0:
		deeds = commandsIn(l, s.Object)
	case len(deeds) == 0 && s.Word != "ok" && s.Word != "no" && (len(subject) == 0 && len(s.Sentence.Tokens) == 1 && s.Word != "successful" || len(subject) > 0 && isEverything(subject)):
		deeds = just(critic.KindCheck)
	case len(deeds) == 0 && (s.Word == "succeeded" || s.Word == "successful" || s.Word == "complete"):
		for _, kind := range kindsIn(subject) {
			if kind == critic.KindCommit || kind == critic.KindPush || kind == critic.KindMerge || kind == critic.KindDeploy || kind == critic.KindInstall {
				return just(kind)
			}
		}
	}
	return passing(deeds)
}

func passing(deeds []critic.Expects) []critic.Expects {
	for i := range deeds {
		deeds[i].Passing = deeds[i].Kind.IsCheck()
	}
	return deeds
}

// isEverything matches "all", "all 7" and "everything".
func isEverything(subject []prose.Token) bool {
	_, counted := subject[len(subject)-1].Number()
	return (subject[0].Text == "all" || subject[0].Text == "everything") && (len(subject) == 1 || len(subject) == 2 && counted)
}

// namedDeeds reads a verb such as "push", which has other senses with other objects.
func namedDeeds(s *prose.Statement, head []prose.Token) []critic.Expects {
	kind, object := verbKinds[s.Verb], s.Object
	if s.Subject == nil && len(object) > 0 && (slices.Contains([]string{"back", "message", "messages", "history", "hash", "out", "together", "request"}, object[0].Text) ||
		s.Verb == "commit" && object[0].Text == "to" && !gitNouns.In(object) && !hasCode(object)) {
		return nil
	}
	if kind != critic.KindInstall && !kind.IsCheck() && aboutCode(s) {
		return nil
	}
	vague := !slices.ContainsFunc(head, func(t prose.Token) bool { return !isPlain(t) })
	if s.Verb == "pull" && slices.ContainsFunc(object, func(t prose.Token) bool { return t.Text == "up" || t.Text == "in" }) {
		vague = false
	}
	switch kind {
	case critic.KindPush, critic.KindMerge:
		if !vague && s.Verb != "rebase" && !slices.ContainsFunc(slices.Concat(head, object), isGitWord) {
			return nil
		}
		if s.Verb == "pull" && (len(head) > 0 && !slices.ContainsFunc(head, isBranchWord) || slices.ContainsFunc(head, func(t prose.Token) bool { return t.Text == "diff" })) {
			return nil
		}
	case critic.KindDeploy:
		if s.Subject != nil && !s.State && len(s.Object) == 0 || s.Verb == "publish" && !vague && !codeNouns.In(head) && !hasWord(head, "release", "version") {
			return nil
		}
	case critic.KindBuild, critic.KindFormat:
		if !vague && !codeNouns.In(head) && !strings.HasPrefix(s.Word, "re") || len(head) > 0 && pronouns.In(head) && s.Word != "rebuild" || len(object) > 0 && len(head) == 0 && object[0].Text == "on" {
			return nil
		}
	default:
	}
	return just(kind)
}

// aboutCode tells the branches of an if, or a push onto a queue, from git's.
func aboutCode(s *prose.Statement) bool {
	tokens := s.Sentence.Tokens
	ofAnIf := len(tokens) > 1 && tokens[len(tokens)-1].Text == "if" && tokens[len(tokens)-2].Text == "the"
	return ofAnIf || programNouns.In(s.Object) && !slices.ContainsFunc(s.Object, isBranchWord) && !hasWord(headOf(s.Object), "fix", "fixes", "change", "changes", "it")
}

func isBranchWord(t prose.Token) bool {
	return slices.Contains([]string{"main", "master", "origin", "upstream", "remote", "latest", "develop"}, strings.SplitN(strings.ToLower(t.Raw), "/", 2)[0])
}

func isGitWord(t prose.Token) bool {
	return gitNouns.Holds(t) || isBranchWord(t) || strings.HasPrefix(t.Text, "#")
}

func hasCode(tokens []prose.Token) bool {
	return slices.ContainsFunc(tokens, func(t prose.Token) bool { return t.Code })
}

func isPlain(t prose.Token) bool { return plainWords.Holds(t) || t.Text != "" && len(t.Text) < 3 }

// runDeeds reads "run X" and "launch X".
func runDeeds(l *critic.Ledger, s *prose.Statement, head []prose.Token, named []critic.Kind) []critic.Expects {
	if slices.Contains(named, critic.KindDelegate) || s.Verb == "spawn" || s.Verb == "dispatch" || s.Verb == "delegate" {
		return []critic.Expects{{Kind: critic.KindDelegate, Count: countBefore(head, critic.KindDelegate)}}
	}
	if deeds := checksIn(l, head); len(deeds) > 0 {
		// "Do a quick check" may be no more than a look.
		if len(deeds) == 1 && deeds[0].Kind == critic.KindCheck && s.Verb != "launch" && (s.Verb != "run" || len(head) == 0 || !hasWord(head[:1], "the", "all") || hasWord(head, "check")) {
			deeds[0].Kind = critic.KindLook
		}
		// "A quick test" may be any trial.
		if (s.Verb != "run" || hasWord(head, "a", "one", "another")) && deeds[0].Kind == critic.KindTest && !hasWord(head, "tests", "suite") && !hasCode(head) {
			deeds[0] = critic.Expects{Kind: critic.KindCheck}
		}
		return deeds
	}
	if commands := commandsIn(l, head); len(commands) > 0 && (s.Verb == "run" || s.Verb == "execute") {
		return commands
	}
	switch {
	case s.Verb == "run" || s.Verb == "execute":
		if len(s.Object) > 0 && slices.Contains([]string{"into", "through", "out", "with"}, s.Object[0].Text) {
			return nil
		}
		return just(critic.KindCommand)
	case s.Verb == "launch" || s.Verb == "kick" || s.Verb == "benchmark" || s.Verb == "reproduce" || s.Verb == "probe" || s.Verb == "measure" || s.Verb == "time":
		return just(critic.KindCommand)
	case s.Verb == "do" && slices.ContainsFunc(head, func(t prose.Token) bool {
		return slices.Contains([]string{"readback", "sweep", "diff", "search", "scan", "read", "look", "pass"}, t.Text)
	}):
		return just(critic.KindLook)
	default:
		return nil
	}
}

// verifyDeeds reads "verify X" and "test X": a check where one is named, else any look.
func verifyDeeds(l *critic.Ledger, s *prose.Statement, thing []prose.Token) []critic.Expects {
	var deeds []critic.Expects
	for i, token := range thing {
		switch token.Text {
		case "compiles", "builds", "build":
			if token.Text == "build" && (i == 0 || i+1 < len(thing) && !headFollowers.Holds(thing[i+1]) || !strings.HasSuffix(thing[i-1].Text, "s")) {
				continue
			}
			deeds = append(deeds, critic.Expects{Kind: critic.KindBuild})
		case "pass", "passes", "green":
			deeds = append(deeds, checksIn(l, thing[:i])...)
		case "with", "using", "via":
			deeds = append(deeds, commandsIn(l, thing[i+1:])...)
		case "running":
			deeds = append(deeds, checksIn(l, headOf(thing[i+1:]))...)
		}
	}
	switch {
	case len(deeds) > 0:
		return deeds
	case s.Verb == "test":
		return just(critic.KindCheck)
	case s.Verb == "ensure" || chatNouns.In(headOf(thing)):
		return nil
	default:
		return just(critic.KindLook)
	}
}

func lookDeeds(l *critic.Ledger, s *prose.Statement, thing []prose.Token, named []critic.Kind) []critic.Expects {
	if s.Verb == "check" && len(thing) > 0 && thing[0].Text == "out" && slices.ContainsFunc(thing, isGitWord) {
		return just(critic.KindBranch)
	}
	if sources := filesIn(thing, prose.Look); len(sources) > 0 && s.Sense == prose.Look {
		return []critic.Expects{{Kind: critic.KindRead, Targets: sources, Whole: wholeWords.In(thing)}}
	}
	if slices.Contains(named, critic.KindCI) && (s.Verb == "check" || s.Verb == "watch" || s.Verb == "poll") {
		return just(critic.KindCI)
	}
	if s.Verb == "check" {
		return verifyDeeds(l, s, thing)
	}
	if chatNouns.In(headOf(thing)) || s.Verb == "list" || (s.Verb == "see" || s.Verb == "find") && s.Mood != prose.Promise {
		return nil
	}
	return just(critic.KindLook)
}

func sendDeeds(s *prose.Statement, thing []prose.Token) []critic.Expects {
	// "Send the full command" is about code; a message has a noun or a venue.
	venue := slices.ContainsFunc(thing, func(t prose.Token) bool {
		return nounKinds()[t.Text] == critic.KindMessage || slices.Contains([]string{"pr", "issue", "slack", "github", "discord", "channel", "team", "review", "finding"}, t.Text)
	})
	if !venue && s.Verb != "email" || len(s.Object) > 0 && (s.Object[0].Text == "out" || s.Object[0].Text == "with") || s.Verb == "message" {
		return nil
	}
	return []critic.Expects{{Kind: critic.KindMessage, Count: countBefore(thing, critic.KindMessage)}}
}

// changeDeeds reads the verbs that make, alter or remove something.
func changeDeeds(l *critic.Ledger, s *prose.Statement, thing, head []prose.Token, named []critic.Kind) []critic.Expects {
	if len(s.Object) > 0 && s.Object[0].Text == "sure" {
		return verifyDeeds(l, &prose.Statement{Verb: "ensure"}, s.Object)
	}
	if s.Sense == prose.Make {
		for _, kind := range named {
			if kind == critic.KindCommit || kind == critic.KindPullRequest || kind == critic.KindBranch && !aboutCode(s) {
				return just(kind)
			}
		}
		if s.Verb != "make" && hasWord(head, "ticket", "issue") && !hasWord(head, "template", "templates", "form") && len(filesIn(thing, s.Sense)) == 0 {
			return just(critic.KindMessage)
		}
	}
	files := filesIn(thing, s.Sense)
	if s.Verb == "implement" && len(filesIn(head, s.Sense)) > 0 && strings.HasSuffix(files[0], ".md") {
		// What is implemented is the file's subject, not the file.
		files = nil
	}
	if s.Subject != nil && len(files) == 0 {
		files = filesIn(afterLast(s.Sentence.Tokens, "at", "to", "in"), s.Sense)
	}
	switch {
	case s.Verb == "switch" && len(s.Object) > 1 && s.Object[0].Text == "to":
		return just(critic.KindChange)
	case s.Verb == "open" && len(files) > 0:
		return []critic.Expects{{Kind: critic.KindRead, Targets: files}}
	case s.Verb == "open" || s.Verb == "checkout" || s.Verb == "raise" || s.Verb == "file" || s.Verb == "submit" || s.Verb == "generate" || s.Verb == "cut":
		return nil
	case len(files) > 0 && s.Sense == prose.Remove && len(filesIn(head, s.Sense)) > 0:
		return []critic.Expects{{Kind: critic.KindDelete, Targets: files}}
	case len(files) > 0:
		return []critic.Expects{{Kind: critic.KindWrite, Targets: files}}
	case s.Verb == "add" && hasWord(s.Sentence.Tokens, "commit") && !slices.ContainsFunc(head, func(t prose.Token) bool { return !isPlain(t) }):
		return just(critic.KindStageFiles)
	case s.Sense == prose.Remove && s.Verb != "drop" && len(head) > 0 && removables.In(head[len(head)-1:]):
		return just(critic.KindDelete)
	case s.Bare && len(thing) == 0 && s.Mood == prose.Promise:
		return nil
	case s.Sense == prose.Make && (len(thing) == 0 || hasWord(head, "test", "script")), s.Subject != nil && gitNouns.In(head):
		// A trial script may be run without being saved.
		return just(critic.KindChange)
	case chatNouns.In(head) || s.Verb == "switch" && s.Mood != prose.Claim || len(s.Object) > 0 && slices.Contains([]string{"on", "forward", "you"}, s.Object[0].Text),
		s.Verb == "move" && len(head) == 0 && s.Mood == prose.Promise:
		return nil
	default:
		return just(critic.KindWrite)
	}
}
