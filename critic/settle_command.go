package critic

import (
	"cmp"
	"slices"
	"strings"
)

// findCommand finds the runs of every simple command in script.
func (l *Ledger) findCommand(o *Obligation, script string) (found *Action) {
	byCommand := Shared(l, indexCommands)
	commands := l.Commands(script)
	if len(commands) == 0 && !o.Expects.Passing {
		// It is all the shell's own work, such as `[[ -f out ]]`. Its text shows that it ran, not that it passed.
		return cmp.Or(Shared(l, indexScripts)[strings.TrimSpace(script)], l.findByName(o, script))
	}
	for _, wanted := range commands {
		words := strings.Fields(wanted.Command)
		if len(words) == 0 {
			continue
		}
		runs := func(a *Action) bool {
			ended := a.ran() && (a.took() || !o.Expects.Passing) || a.Outcome == Hollow && wanted.Outcome == Hollow
			// Arguments or conditions added to a declared check must not narrow it.
			narrowed := o.Turn == 0 && (a.Partial && !wanted.Partial || a.Optional && !wanted.Optional || !a.keepsSetting(&wanted))
			// Nor may they leave its tests out.
			narrowed = narrowed || wanted.Kind == KindTest && a.Kind != KindTest
			return ended && !narrowed && (!a.OnlyAsks || wanted.OnlyAsks || a.Kind == KindRead) && holdsWords(strings.Fields(a.Command), words, o.Turn == 0)
		}
		if o.Turn == 0 && wanted.setting().Shards == 0 {
			runs = withEveryShard(runs)
		}
		if found = firstOf(after(byCommand[wanted.Command], o.Since), runs); found == nil {
			found = l.near(byCommand[words[0]], o, runs)
		}
		if found == nil {
			return l.findByName(o, script)
		}
	}
	return found
}

// scriptIndex gives the action of a stage that ran a script.
type scriptIndex map[string]*Action

func indexScripts(l *Ledger) scriptIndex {
	index := scriptIndex{}
	for _, stage := range l.byKind[KindStage] {
		for _, ran := range l.Record.Stages[stage.Source.Stage].Ran {
			index[strings.TrimSpace(ran.Command)] = stage
		}
	}
	return index
}

// findByName accepts a check that is declared by its name or file, not as a command.
func (l *Ledger) findByName(o *Obligation, name string) *Action {
	asKind, base := NormalDimension(name), leaf(NormalPath(name))
	for _, s := range l.StagesNamed(name) {
		// A stage of that name, with no commands to say otherwise, is the check.
		if stage := &l.Record.Stages[s]; stage.Status == StageSuccess && len(stage.Ran) == 0 && (stage.Report == nil || stage.Report.Executed() > 0) {
			return after(l.byKind[KindStage], l.stageStart[s]-1)[0]
		}
	}
	if strings.ContainsAny(name, " \t") {
		return nil
	}
	named := func(a *Action) bool {
		narrowed := a.Partial && a.Kind == KindTest || o.Turn == 0 && len(a.setting().Filters) > 0
		switch {
		case !a.ran() || a.OnlyAsks || a.Handles || o.Turn == 0 && a.Optional || o.Expects.Passing && !a.took() || narrowed && !strings.Contains(base, "."):
			return false
		case a.Kind == KindTest && strings.Contains(leaf(name), ".") && !strings.HasSuffix(name, ".sh"):
			return a.covers(name)
		default:
			// A linter only reads the script that it is given.
			lints := (a.Kind == KindLint || a.Kind == KindFormat) && strings.Contains(base, ".") && !SameFile(name, strings.SplitN(a.Command, " ", 2)[0])
			runs := a.Kind.IsCheck() && !lints || a.Kind == KindCommand
			return runs && (string(a.Kind) == asKind || containsFold(a.Command, base) && slices.ContainsFunc(strings.Fields(a.Command), func(word string) bool { return SameFile(name, word) }))
		}
	}
	if o.Turn == 0 {
		named = withEveryShard(named)
	}
	return l.near(l.Actions, o, named)
}

func holdsWords(have, want []string, declared bool) bool {
	return !slices.ContainsFunc(want, func(word string) bool {
		// Quoting and escapes rarely survive being retold.
		unsure := strings.Contains(word, "$") || !declared && strings.ContainsAny(word, `\[]|`)
		return !unsure && !slices.Contains(have, word) && !slices.ContainsFunc(have, func(h string) bool { return NormalPath(h) == NormalPath(word) })
	})
}
