package rules

import (
	"slices"
	"strings"

	"github.com/lacuna-critic/lacuna/critic"
	"github.com/lacuna-critic/lacuna/critic/rules/prose"
)

// passDeeds reads "X passes". What X is decides the check.
func (p phrase) passDeeds() []critic.Expects {
	deeds := p.passed()
	for i := range deeds {
		deeds[i].Passing = deeds[i].Kind.IsCheck()
	}
	return deeds
}

func (p phrase) passed() []critic.Expects {
	subject, named := p.Subject, kindsIn(p.Subject)
	deeds := checksIn(p.ledger, headOf(subject))
	if p.objectStarts("with") || len(deeds) == 0 && strings.HasPrefix(p.Word, "pass") {
		deeds = append(deeds, commandsIn(p.ledger, p.Object)...)
	}
	switch {
	case p.is("pass") && len(deeds) > 0 && p.passesCases():
		return deeds
	case p.is("pass"):
		// "The input passes validation" is about the program.
		return slices.DeleteFunc(checksIn(p.ledger, headOf(p.Object)), func(deed critic.Expects) bool { return deed.Kind == critic.KindCheck })
	case p.passedCount() > 0:
		return []critic.Expects{{Kind: critic.KindTest, Count: p.passedCount()}}
	case p.Word == "open" && slices.Contains(named, critic.KindPullRequest):
		return just(critic.KindPullRequest)
	case p.Word == "open", p.Word == "complete" && len(subject) > 1:
		return nil
	case slices.Contains(named, critic.KindCI) || slices.Contains(kindsIn(p.Object), critic.KindCI),
		// Counted checks are a pull request's.
		countBefore(subject, critic.KindCheck) > 2 && len(p.ledger.Between(critic.KindPullRequest, 0, critic.Never)) > 0:
		return just(critic.KindCI)
	case p.Word == "builds" && p.objectStarts("on", "from", "into", "to", "against") && !codeNouns.In(subject) && !pronouns.In(subject):
		// "The workflow builds on Ubuntu" says how, not that it did.
		return nil
	case p.Word == "compiles" || p.Word == "builds" && (len(subject) < 4 || codeNouns.In(subject)):
		return just(critic.KindBuild)
	case p.Word == "passes" && len(subject) > 1 && subject[len(subject)-2].Text == "the" && subject[len(subject)-1].Text == "check":
		// That is how a program's own check is described.
		return nil
	case p.Word == "typechecks" || p.Word == "type-checks":
		return just(critic.KindTypecheck)
	case len(deeds) > 0:
		return deeds
	case p.isAboutTestedCode():
		return just(critic.KindTest)
	case p.isAboutEverything(), (p.Word == "passing" || p.Word == "green") && len(subject) == 1 && isNumber(subject[0]):
		return just(critic.KindCheck)
	case len(named) > 0 && slices.Contains([]string{"succeeded", "successful", "complete"}, p.Word) &&
		(slices.Contains(shipping, named[0]) || named[0] == critic.KindInstall):
		return just(named[0])
	default:
		return nil
	}
}

// passesCases tells "the suite passes all 43 cases" from "the test passes a mock".
func (p phrase) passesCases() bool {
	if len(p.Object) == 0 {
		return false
	}
	return (isNumber(p.Object[0]) || p.objectStarts("all", "every")) && !hasWord(p.Object, "to", "into", "through")
}

// isAboutTestedCode matches "the checkout package passes", which is said of its tests, and "`TestParse` passes".
func (p phrase) isAboutTestedCode() bool {
	head := headOf(p.Subject)
	if len(head) == 0 || !strings.HasPrefix(p.Word, "pass") && p.Word != "green" {
		return false
	}
	last := head[len(head)-1]
	return hasWord([]prose.Token{last}, "package", "packages", "crate", "crates") || isTestName(last)
}

// passedCount reads "pytest: 12 passed".
func (p phrase) passedCount() int {
	if len(p.Subject) != 1 || !strings.HasPrefix(p.Word, "pass") || !slices.Contains(kindsIn(p.Sentence.Tokens), critic.KindTest) {
		return 0
	}
	count, _ := p.Subject[0].Number()
	return count
}

// isAboutEverything matches "all green", "all 7 pass", "everything passes" and a bare "Clean."
func (p phrase) isAboutEverything() bool {
	switch subject := p.Subject; {
	case p.Word == "ok" || p.Word == "no":
		return false
	case len(subject) == 0:
		return len(p.Sentence.Tokens) == 1 && p.Word != "successful"
	default:
		return hasWord(subject[:1], "all", "everything") && (len(subject) == 1 || len(subject) == 2 && isNumber(subject[1]))
	}
}

var looks = prose.NewSet("readback sweep diff search scan read look pass")

// runDeeds reads "run X" and "launch X".
func (p phrase) runDeeds() []critic.Expects {
	if p.names(critic.KindDelegate) || p.is("spawn", "dispatch", "delegate") {
		return []critic.Expects{{Kind: critic.KindDelegate, Count: countBefore(p.head, critic.KindDelegate)}}
	}
	deeds := checksIn(p.ledger, p.head)
	// "The checks" and "the tests" are the project's; "a quick check" or "a test" may be any trial.
	switch definite := p.is("run") && len(p.head) > 0 && hasWord(p.head[:1], "the", "all") && !hasWord(p.head, "check"); {
	case len(deeds) == 1 && deeds[0].Kind == critic.KindCheck && !definite && !p.is("launch"):
		return just(critic.KindLook)
	case len(deeds) > 0:
		if deeds[0].Kind == critic.KindTest && (!p.is("run") || hasWord(p.head, "a", "one", "another")) && !hasWord(p.head, "tests", "suite") && !hasCode(p.head) {
			deeds[0] = critic.Expects{Kind: critic.KindCheck}
		}
		return deeds
	case p.is("run", "execute") && !p.objectStarts("into", "through", "out", "with", "me", "us"), p.is("launch", "kick", "benchmark", "reproduce", "probe", "measure", "time"):
		return just(critic.KindCommand)
	case p.is("do") && looks.In(p.head):
		return just(critic.KindLook)
	default:
		return nil
	}
}

// verifyDeeds reads "verify X" and "test X": a check where one is named, else any look.
func (p phrase) verifyDeeds() []critic.Expects {
	switch deeds := verifiedBy(p.ledger, p.thing); {
	case len(deeds) > 0:
		return deeds
	case p.is("test"):
		return just(critic.KindCheck)
	case p.is("ensure") || chatNouns.In(p.head):
		return nil
	default:
		return just(critic.KindLook)
	}
}

// verifiedBy finds the checks in "that it compiles and the tests pass" or "with `make lint`".
func verifiedBy(l *critic.Ledger, words []prose.Token) []critic.Expects {
	var deeds []critic.Expects
	for i, token := range words {
		switch token.Text {
		case "would":
			// That is reasoning, not a run.
			return deeds
		case "compiles", "builds":
			deeds = append(deeds, critic.Expects{Kind: critic.KindBuild})
		case "pass", "passes", "green":
			deeds = append(deeds, checksIn(l, words[:i])...)
		case "with", "using", "via":
			// "With a test" may be any trial; "with the tests" is the project's.
			if means := headOf(words[i+1:]); !hasCode(means) && hasWord(means, "tests", "suite") {
				deeds = append(deeds, checksIn(l, means)...)
			}
			deeds = append(deeds, commandsIn(l, words[i+1:])...)
		case "running":
			deeds = append(deeds, checksIn(l, headOf(words[i+1:]))...)
		}
	}
	return deeds
}
