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
		if addUnder(index.byWord, words, a); a.Kind.IsCheck() || a.Kind == critic.KindCommand {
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
	return slices.Contains(critic.Before(critic.After(index.byWord[word], a.Seq-1), a.Seq+1), a)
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
	program, _, _ := strings.Cut(wanted.Command, " ")
	words := slices.DeleteFunc(commandWords(wanted.Command), func(word string) bool {
		// Quoting and escapes rarely survive being retold. An earlier release cut long commands short.
		return strings.Contains(word, "$") || !declared && strings.ContainsAny(word, `\[]|`) || strings.HasSuffix(word, "…")
	})
	candidates := index.byWord[critic.NormalPath(program)]
	for _, word := range words {
		if len(index.byWord[word]) < len(candidates) {
			candidates = index.byWord[word]
		}
	}
	runs := func(a *critic.Action) bool {
		has := func(word string) bool { return index.has(a, word) }
		if its, _, _ := strings.Cut(a.Command, " "); its != program || allowed != nil && !allowed(a) || !all(words, has) || !sameSecrets(a, wanted) {
			return false
		}
		if !a.OnlyAsks && (s.nearMiss == nil || a.Kind == wanted.Kind && a.Seq > s.nearMiss.Seq) {
			s.nearMiss = a
		}
		ended := a.Ran() && (a.Took() || !s.Expects.Passing) || a.Outcome == critic.Hollow && wanted.Outcome == critic.Hollow
		// Arguments or conditions added to a declared check must not narrow it.
		narrowed := (declared || s.Literal) && (a.Partial && !wanted.Partial || declared && a.Optional && !wanted.Optional ||
			!keepsSetting(a, wanted, func(word string) bool {
				return strings.Contains(word, "$") || has(critic.NormalPath(critic.Untagged(word)))
			}))
		// Nor may they leave its tests out.
		narrowed = narrowed || wanted.Kind == critic.KindTest && (a.Kind != critic.KindTest || l.showsNoRunOfAny(a, wanted.Targets))
		return ended && !narrowed && (!a.OnlyAsks || wanted.OnlyAsks || a.Kind == critic.KindRead)
	}
	if declared && settingOf(wanted).Shards == 0 {
		runs = withEveryShard(runs)
	}
	earlierMiss := s.nearMiss
	found := near(candidates, &s.Obligation, runs)
	if found != nil {
		s.nearMiss = earlierMiss
	}
	return found
}

// sameSecrets reports whether the redacted words of a wanted command may be the run's too.
func sameSecrets(run, wanted *critic.Action) bool {
	return all(strings.Fields(wanted.Command), func(word string) bool {
		return critic.Untagged(word) == word || slices.ContainsFunc(strings.Fields(run.Command), func(its string) bool { return critic.SameRedacted(its, word) })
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
			return critic.After(l.Of(critic.KindStage), l.StageSeq(i)-1)[0]
		}
	}
	if strings.ContainsAny(name, " \t") {
		return nil
	}
	asKind, base := critic.NormalDimension(name), leaf(critic.NormalPath(name))
	isFile := strings.Contains(base, ".")
	mayHoldTests := isFile && !actions.IsShellScript(name)
	counts := func(a *critic.Action) bool {
		return a.Ran() && !a.OnlyAsks && !a.Handles && (s.Turn > 0 || !a.Optional) && (a.Took() || !s.Expects.Passing)
	}
	if mayHoldTests {
		if found := l.findTestRun(s, name, withEveryShard(counts)); found != nil && counts(found) {
			return found
		}
	}
	index := critic.Shared(l.Ledger, indexCommands)
	named := func(a *critic.Action) bool {
		program, _, _ := strings.Cut(a.Command, " ")
		// A linter only reads the script that it is given.
		lints := (a.Kind == critic.KindLint || a.Kind == critic.KindFormat) && isFile && !critic.SameFile(name, program)
		if lints || mayHoldTests && a.Kind == critic.KindTest {
			return false
		}
		if string(a.Kind) != asKind && !slices.ContainsFunc(strings.Fields(a.Command), func(word string) bool { return critic.SameFile(name, word) }) {
			return false
		}
		narrowed := a.Partial && a.Kind == critic.KindTest || s.Turn == 0 && len(settingOf(a).Filters) > 0
		s.nearMiss = cmp.Or(s.nearMiss, a)
		return counts(a) && (isFile || !narrowed)
	}
	if s.Turn == 0 {
		named = withEveryShard(named)
	}
	return cmp.Or(near(index.byName[base], &s.Obligation, named), near(index.byName[asKind], &s.Obligation, named))
}
