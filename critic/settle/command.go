package settle

import (
	"cmp"
	"slices"
	"strings"

	"github.com/lacuna-critic/lacuna/critic"
	"github.com/lacuna-critic/lacuna/critic/actions"
)

// commandIndex lists actions under each word of their commands.
type commandIndex struct {
	byWord map[string][]*critic.Action
	// byName lists them under their kinds, and the last parts of their words.
	byName map[string][]*critic.Action
	// scripts gives the action of a stage that ran a script.
	scripts map[string]*critic.Action
}

func indexCommands(l *critic.Ledger) *commandIndex {
	index := &commandIndex{map[string][]*critic.Action{}, map[string][]*critic.Action{}, map[string]*critic.Action{}}
	for _, a := range l.Actions {
		words := commandWords(a.Command)
		addUnder(index.byWord, words, a)
		if a.Kind.IsCheck() || a.Kind == critic.KindCommand {
			for i := range words {
				words[i] = leaf(words[i])
			}
			addUnder(index.byName, append(words, string(a.Kind)), a)
		}
	}
	for _, stage := range l.Of(critic.KindStage) {
		for _, ran := range l.Record.Stages[stage.Source.Stage].Ran {
			index.scripts[strings.TrimSpace(ran.Command)] = stage
		}
	}
	return index
}

func commandWords(command string) []string {
	words := strings.Fields(command)
	for i := range words {
		words[i] = critic.NormalPath(critic.Untagged(words[i]))
	}
	return words
}

// has reports whether an action's command has the word, in the form that commandWords gives.
func (index *commandIndex) has(a *critic.Action, word string) bool {
	return slices.Contains(critic.Between(index.byWord[word], a.Seq-1, a.Seq+1), a)
}

// findCommand finds the runs of every simple command in script.
func (l *ledger) findCommand(s *settlement, script string) (found *critic.Action) {
	commands := l.Commands(script)
	if len(commands) == 0 && !s.Expects.Passing {
		// It is all the shell's own work, such as `[[ -f out ]]`. Its text shows that it ran, not that it passed.
		return cmp.Or(critic.Shared(l.Ledger, indexCommands).scripts[strings.TrimSpace(script)], l.findByName(s, script))
	}
	for i := range commands {
		if strings.TrimSpace(commands[i].Command) == "" {
			continue
		}
		if found = l.findRun(s, &commands[i], nil); found == nil {
			return l.findByName(s, script)
		}
	}
	return found
}

// findRun finds a run of one simple command, among those that allowed takes if that is given.
func (l *ledger) findRun(s *settlement, wanted *critic.Action, allowed func(*critic.Action) bool) *critic.Action {
	index, declared := critic.Shared(l.Ledger, indexCommands), s.Turn == 0
	words := slices.DeleteFunc(commandWords(wanted.Command), func(word string) bool {
		// An agent rarely types quoting and escapes as it promised them. An earlier release cut long commands short.
		return strings.Contains(word, "$") || !declared && strings.ContainsAny(word, `\[]|`) || strings.HasSuffix(word, "…")
	})
	if wanted.Kind.IsCheck() {
		// How much a check prints does not make it another check.
		words = slices.DeleteFunc(words, func(word string) bool { return slices.Contains([]string{"-q", "-v", "--quiet", "--verbose"}, word) })
	}
	candidates := index.byWord[critic.NormalPath(wanted.Program())]
	for _, word := range words {
		if len(index.byWord[word]) < len(candidates) {
			candidates = index.byWord[word]
		}
	}
	counts := func(a *critic.Action) bool {
		same := a.Program() == wanted.Program() && all(words, func(word string) bool { return index.has(a, word) }) && sameSecrets(a, wanted)
		if !same || allowed != nil && !allowed(a) {
			return false
		}
		if !a.OnlyAsks && (s.nearMiss == nil || a.Kind == wanted.Kind && a.Seq > s.nearMiss.Seq) {
			s.nearMiss = a
		}
		wantedDryRun := a.Outcome == critic.Hollow && wanted.Outcome == critic.Hollow && s.exitedWell(a.Call)
		didItsWork := !a.OnlyAsks || wanted.OnlyAsks || a.Kind == critic.KindRead
		return (s.endedWell(a) || wantedDryRun) && didItsWork && !l.isNarrower(a, wanted, s)
	}
	if declared && settingOf(wanted).Shards == 0 {
		counts = withEveryShard(counts)
	}
	earlierMiss := s.nearMiss
	found := nearest(candidates, &s.Obligation, counts)
	if found != nil {
		s.nearMiss = earlierMiss
	}
	return found
}

// endedWell reports whether a run executed and, where the obligation demands it, did not fail.
func (s *settlement) endedWell(a *critic.Action) bool {
	return a.Ran() && (a.MayHaveWorked() || !s.Expects.Passing)
}

// exitedWell is endedWell for a dry run, whose outcome does not say how it ended.
func (s *settlement) exitedWell(call *critic.Call) bool {
	const cannotExecute = 126 // a shell's code, as is 127
	code := call.Exit()
	return code < cannotExecute && (!s.Expects.Passing || code == 0 && call.Status != critic.CallError)
}

// isNarrower reports whether arguments or conditions that were added to a wanted command made a run do less.
func (l *ledger) isNarrower(run, wanted *critic.Action, s *settlement) bool {
	if wanted.Kind == critic.KindTest && (run.Kind != critic.KindTest || l.showsNoRunOfAny(run, wanted.Targets)) {
		return true
	}
	if s.Turn > 0 && !s.Literal {
		return false // an agent's promise is kept by any variant of the command
	}
	isArgument := func(word string) bool {
		return strings.Contains(word, "$") || critic.Shared(l.Ledger, indexCommands).has(run, critic.NormalPath(critic.Untagged(word)))
	}
	return run.Partial && !wanted.Partial || s.Turn == 0 && run.Optional && !wanted.Optional || !keepsSetting(run, wanted, isArgument)
}

// sameSecrets reports whether the redacted words of a wanted command may be the run's too.
func sameSecrets(run, wanted *critic.Action) bool {
	return all(strings.Fields(wanted.Command), func(word string) bool {
		same := func(other string) bool { return critic.SameRedacted(other, word) }
		return critic.Untagged(word) == word || slices.ContainsFunc(strings.Fields(run.Command), same)
	})
}

func all[T any](items []T, holds func(T) bool) bool {
	return !slices.ContainsFunc(items, func(item T) bool { return !holds(item) })
}

func (l *ledger) showsNoRunOfAny(run *critic.Action, arguments []string) bool {
	return slices.ContainsFunc(arguments, func(file string) bool {
		return actions.IsTestFile(file) && !strings.ContainsAny(file, "*?") &&
			critic.Shared(l.Ledger, indexTests).showsNoRun(run, critic.NormalPath(file), actions.FileKeys(file))
	})
}

// findByName accepts a check that is declared by its name or file, not as a command.
func (l *ledger) findByName(s *settlement, name string) *critic.Action {
	for _, i := range l.StagesNamed(name) {
		// A stage of that name, with no commands to say otherwise, is the check.
		stage := &l.Record.Stages[i]
		if stage.Status == critic.StageSuccess && len(stage.Ran) == 0 && (stage.Report == nil || stage.Report.Executed() > 0) {
			return l.stageAction(i)
		}
	}
	if strings.ContainsAny(name, " \t") {
		return nil
	}
	asKind, base := critic.NormalDimension(name), leaf(critic.NormalPath(name))
	isFile := strings.Contains(base, ".")
	mayHoldTests := isFile && !actions.IsShellScript(name)
	counts := func(a *critic.Action) bool {
		return s.endedWell(a) && !a.OnlyAsks && !a.OnlyCopies && (s.Turn > 0 || !a.Optional)
	}
	if mayHoldTests {
		if found := l.findTestRun(s, name, withEveryShard(counts)); found != nil && counts(found) {
			return found
		}
	}
	index := critic.Shared(l.Ledger, indexCommands)
	named := func(a *critic.Action) bool {
		// A linter only reads the script that it is given.
		lints := (a.Kind == critic.KindLint || a.Kind == critic.KindFormat) && isFile && !critic.SameFile(name, a.Program())
		if lints || mayHoldTests && a.Kind == critic.KindTest {
			return false
		}
		isName := func(word string) bool { return critic.SameFile(name, word) }
		if string(a.Kind) != asKind && !slices.ContainsFunc(strings.Fields(a.Command), isName) {
			return false
		}
		narrowed := a.Partial && a.Kind == critic.KindTest || s.Turn == 0 && len(settingOf(a).Filters) > 0
		s.nearMiss = cmp.Or(s.nearMiss, a)
		return counts(a) && (isFile || !narrowed)
	}
	if s.Turn == 0 {
		named = withEveryShard(named)
	}
	return cmp.Or(nearest(index.byName[base], &s.Obligation, named), nearest(index.byName[asKind], &s.Obligation, named))
}
