package critic

import (
	"slices"
	"strings"
)

// findCommand finds the runs of every simple command in script.
func (l *Ledger) findCommand(o *Obligation, script string) (found *Action) {
	byCommand := Shared(l, indexCommands)
	for _, wanted := range l.Commands(script) {
		words := strings.Fields(wanted.Command)
		if len(words) == 0 {
			continue
		}
		runs := func(a *Action) bool {
			ended := a.ran() && (a.took() || !o.Expects.Passing) || a.Outcome == Hollow && wanted.Outcome == Hollow
			// Arguments or conditions added to a declared check must not narrow it.
			narrowed := o.Turn == 0 && (a.Partial && !wanted.Partial || a.Optional && !wanted.Optional)
			// Nor may they leave its tests out.
			narrowed = narrowed || wanted.Kind == KindTest && a.Kind != KindTest
			return ended && !narrowed && (!a.OnlyAsks || wanted.OnlyAsks) && holdsWords(strings.Fields(a.Command), words)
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
	return l.near(l.Actions, o, func(a *Action) bool {
		switch {
		case !a.ran() || a.OnlyAsks || o.Turn == 0 && a.Optional || o.Expects.Passing && !a.took() || a.Partial && a.Kind == KindTest && !strings.Contains(base, "."):
			return false
		case a.Kind == KindTest && strings.Contains(leaf(name), ".") && !strings.HasSuffix(name, ".sh"):
			return a.covers(name)
		default:
			// A linter only reads the script that it is given.
			lints := (a.Kind == KindLint || a.Kind == KindFormat) && strings.Contains(base, ".") && !SameFile(name, strings.SplitN(a.Command, " ", 2)[0])
			runs := a.Kind.IsCheck() && !lints || a.Kind == KindCommand
			return runs && (string(a.Kind) == asKind || containsFold(a.Command, base) && slices.ContainsFunc(strings.Fields(a.Command), func(word string) bool { return SameFile(name, word) }))
		}
	})
}

func holdsWords(have, want []string) bool {
	return !slices.ContainsFunc(want, func(word string) bool {
		// Quoting and escapes rarely survive being retold.
		return !strings.ContainsAny(word, `\[]|$`) && !slices.Contains(have, word) && !slices.ContainsFunc(have, func(h string) bool { return NormalPath(h) == NormalPath(word) })
	})
}
