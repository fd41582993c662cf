package rules

import (
	"cmp"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/lacuna-critic/lacuna/critic"
)

const whenRule = "when"

// definitionOfDone owes what `when` asks after a change: to a pipeline, once, and to an agent in each turn that made one.
// The entries are the record's, which --repo put there, or else those of the .lacuna.yaml in the folder root.
func definitionOfDone(configured []critic.When, root string) func(*critic.Ledger, func(critic.Obligation)) {
	return func(l *critic.Ledger, owe func(critic.Obligation)) {
		entries := l.Record.Declared.When
		if len(entries) == 0 {
			entries = configured
		}
		for i := range entries {
			for _, change := range lastChanges(l, &entries[i], root) {
				for _, o := range oweAfter(change, &entries[i]) {
					owe(o)
				}
			}
		}
	}
}

// lastChanges returns the last change that concerns the entry in each turn, and outside any, as an obligation that expects nothing yet.
func lastChanges(l *critic.Ledger, when *critic.When, root string) []critic.Obligation {
	var changes []critic.Obligation
	if last := when.Last; last != nil {
		changes = append(changes, critic.Obligation{Quote: last.Path, At: when.At, Since: endOfStepsBefore(l, last.Time)})
	}
	for _, edit := range l.Actions {
		changesFiles := edit.Kind == critic.KindWrite || edit.Kind == critic.KindDelete
		if !changesFiles || !edit.MayHaveWorked() || edit.Source.Field == critic.FieldArtifacts {
			continue
		}
		at := slices.IndexFunc(edit.Targets, func(file string) bool { return when.Concerns(fromRoot(l, edit, file, root)) })
		if at < 0 {
			continue
		}
		stage, file := &l.Record.Stages[edit.Source.Stage], fromRoot(l, edit, edit.Targets[at], root)
		// One call may edit and then check.
		change := critic.Obligation{Quote: file, At: edit.At, By: stage.By, Seq: edit.Seq, Since: edit.Seq - 1}
		if change.Turn = l.TurnAt(edit.Seq); change.Turn > 0 {
			end := &critic.Shared(l, readTurnEnds)[l.TurnIndexAt(edit.Seq)]
			change.Excuse, change.By = end.unfinished, cmp.Or(end.model, change.By)
		}
		if n := len(changes); n == 0 || changes[n-1].Turn != change.Turn {
			changes = append(changes, change)
		} else if change.Since >= changes[n-1].Since {
			changes[n-1] = change
		}
	}
	return changes
}

// endOfStepsBefore is the position after the last recorded step that had ended by a time.
func endOfStepsBefore(l *critic.Ledger, t time.Time) (seq int) {
	for s := range l.Record.Stages {
		stage := &l.Record.Stages[s]
		if ended, err := time.Parse(time.RFC3339, stage.At.Time); err == nil && len(stage.Ran) > 0 && ended.Before(t) {
			seq = l.StageEndSeq(s)
		}
	}
	return seq
}

// fromRoot returns an edited file's path from the project's root, or "" if it lies outside.
// A session from another machine is taken to have begun at the root.
func fromRoot(l *critic.Ledger, edit *critic.Action, file, root string) string {
	clean := func(name string) string { return path.Clean(strings.ReplaceAll(name, `\`, "/")) }
	file, session, root := clean(file), clean(l.Record.Session.Dir), clean(root)
	if critic.IsAbsolute(session) && !strings.HasPrefix(session+"/", root+"/") {
		root = session
	}
	if !critic.IsAbsolute(file) {
		if edit.Call != nil && critic.IsAbsolute(clean(edit.Call.Dir)) {
			session = clean(edit.Call.Dir)
		}
		file = path.Join(session, file)
	}
	if file = strings.TrimPrefix(file, root+"/"); critic.IsAbsolute(file) || strings.HasPrefix(file, "../") {
		return ""
	}
	return file
}

func oweAfter(change critic.Obligation, when *critic.When) (owed []critic.Obligation) {
	change.Severity, change.Literal = critic.High, true
	for _, command := range when.Run {
		o := change
		o.Category, o.Expects = critic.AuthoredNotExecuted, critic.Expects{Kind: critic.KindCommand, Targets: []string{command}, Passing: true}
		o.Action, o.Basis = "Run "+command+", and make it pass", change.Quote+" changed, so .lacuna.yaml asks that "+command+" passes afterwards"
		owed = append(owed, o)
	}
	for _, file := range when.Change {
		o := change
		o.Category, o.Expects, o.Since = critic.RequestNotDone, critic.Expects{Kind: critic.KindWrite, Targets: []string{file}}, 0
		o.Action, o.Basis = "Update "+file, change.Quote+" changed, so .lacuna.yaml asks that "+file+" changes too"
		owed = append(owed, o)
	}
	return owed
}
