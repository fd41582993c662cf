package settle

import (
	"cmp"
	"slices"
	"strings"

	"github.com/lacuna-critic/lacuna/critic"
)

// findCommand finds the runs of every simple command in script.
func (l *ledger) findCommand(o *critic.Obligation, script string) (found *critic.Action) {
	byCommand := critic.Shared(l.Ledger, indexCommands)
	commands := l.Commands(script)
	if len(commands) == 0 && !o.Expects.Passing {
		// It is all the shell's own work, such as `[[ -f out ]]`. Its text shows that it ran, not that it passed.
		return cmp.Or(critic.Shared(l.Ledger, indexScripts)[strings.TrimSpace(script)], l.findByName(o, script))
	}
	for _, wanted := range commands {
		words := strings.Fields(wanted.Command)
		if len(words) == 0 {
			continue
		}
		runs := func(a *critic.Action) bool {
			ended := a.Ran() && (a.Took() || !o.Expects.Passing) || a.Outcome == critic.Hollow && wanted.Outcome == critic.Hollow
			// Arguments or conditions added to a declared check must not narrow it.
			narrowed := o.Turn == 0 && (a.Partial && !wanted.Partial || a.Optional && !wanted.Optional || !keepsSetting(a, &wanted))
			// Nor may they leave its tests out.
			narrowed = narrowed || wanted.Kind == critic.KindTest && a.Kind != critic.KindTest
			return ended && !narrowed && (!a.OnlyAsks || wanted.OnlyAsks || a.Kind == critic.KindRead) && holdsWords(strings.Fields(a.Command), words, o.Turn == 0)
		}
		if o.Turn == 0 && settingOf(&wanted).Shards == 0 {
			runs = withEveryShard(runs)
		}
		if found = firstOf(critic.After(byCommand[wanted.Command], o.Since), runs); found == nil {
			found = near(byCommand[words[0]], o, runs)
		}
		if found == nil {
			return l.findByName(o, script)
		}
	}
	return found
}

// scriptIndex gives the action of a stage that ran a script.
type scriptIndex map[string]*critic.Action

func indexScripts(l *critic.Ledger) scriptIndex {
	index := scriptIndex{}
	for _, stage := range l.Of(critic.KindStage) {
		for _, ran := range l.Record.Stages[stage.Source.Stage].Ran {
			index[strings.TrimSpace(ran.Command)] = stage
		}
	}
	return index
}

// findByName accepts a check that is declared by its name or file, not as a command.
func (l *ledger) findByName(o *critic.Obligation, name string) *critic.Action {
	asKind, base := critic.NormalDimension(name), leaf(critic.NormalPath(name))
	for _, s := range l.StagesNamed(name) {
		// A stage of that name, with no commands to say otherwise, is the check.
		if stage := &l.Record.Stages[s]; stage.Status == critic.StageSuccess && len(stage.Ran) == 0 && (stage.Report == nil || stage.Report.Executed() > 0) {
			return critic.After(l.Of(critic.KindStage), l.StageSeq(s)-1)[0]
		}
	}
	if strings.ContainsAny(name, " \t") {
		return nil
	}
	named := func(a *critic.Action) bool {
		narrowed := a.Partial && a.Kind == critic.KindTest || o.Turn == 0 && len(settingOf(a).Filters) > 0
		switch {
		case !a.Ran() || a.OnlyAsks || a.Handles || o.Turn == 0 && a.Optional || o.Expects.Passing && !a.Took() || narrowed && !strings.Contains(base, "."):
			return false
		case a.Kind == critic.KindTest && strings.Contains(leaf(name), ".") && !strings.HasSuffix(name, ".sh"):
			return covers(a, name)
		default:
			// A linter only reads the script that it is given.
			lints := (a.Kind == critic.KindLint || a.Kind == critic.KindFormat) && strings.Contains(base, ".") && !critic.SameFile(name, strings.SplitN(a.Command, " ", 2)[0])
			runs := a.Kind.IsCheck() && !lints || a.Kind == critic.KindCommand
			return runs && (string(a.Kind) == asKind || containsFold(a.Command, base) && slices.ContainsFunc(strings.Fields(a.Command), func(word string) bool { return critic.SameFile(name, word) }))
		}
	}
	if o.Turn == 0 {
		named = withEveryShard(named)
	}
	return near(l.Actions, o, named)
}

func holdsWords(have, want []string, declared bool) bool {
	return !slices.ContainsFunc(want, func(word string) bool {
		// Quoting and escapes rarely survive being retold.
		unsure := strings.Contains(word, "$") || !declared && strings.ContainsAny(word, `\[]|`)
		same := func(h string) bool { return critic.NormalPath(h) == critic.NormalPath(word) || critic.SameRedacted(h, word) }
		return !unsure && !slices.Contains(have, word) && !slices.ContainsFunc(have, same)
	})
}

// commandIndex lists commands under their whole text and under their first word.
type commandIndex map[string][]*critic.Action

func indexCommands(l *critic.Ledger) commandIndex {
	index := commandIndex{}
	for _, action := range l.Actions {
		program, _, hasArguments := strings.Cut(action.Command, " ")
		if index[program] = append(index[program], action); hasArguments {
			index[action.Command] = append(index[action.Command], action)
		}
	}
	return index
}
