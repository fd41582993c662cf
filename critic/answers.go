package critic

import (
	"cmp"
	"fmt"
	"slices"
)

// setback is a worker's stage that counts for nothing.
type setback struct {
	stage *Stage
	// why completes "the last work for it ...".
	why string
	// failure is set where the stage failed, and nothing has been sent in its place.
	failure *Failure
}

// withSoundWork returns the ledger of a record in which work done for a gap counts only
// if it succeeded and is fresh. Of other work only the edits stay, since they happened.
// The stages keep their indexes.
func withSoundWork(record *Record, interpreter Interpreter) (*Ledger, []setback) {
	l := NewLedger(record, interpreter)
	if !slices.ContainsFunc(record.Stages, func(stage Stage) bool { return stage.Answers != "" }) {
		return l, nil
	}
	done, lastEdit := make([][]*Action, len(record.Stages)), &Action{}
	for _, a := range l.Actions {
		s := a.Source.Stage
		if done[s] = append(done[s], a); record.Stages[s].Answers == "" && a.IsEdit() && !interpreter.Cosmetic(a) {
			lastEdit = a
		}
	}
	sound, changed := *record, false
	sound.Stages = slices.Clone(record.Stages)
	var setbacks []setback
	judged := l.judgeResults(done, lastEdit)
	for s := range record.Stages {
		stage := &record.Stages[s]
		if stage.Answers == "" {
			continue
		}
		if back := judged[s]; back.why != "" {
			sound.Stages[s], setbacks, changed = editsOf(stage, done[s]), append(setbacks, back), true
		} else if slices.ContainsFunc(done[s], (*Action).failed) {
			sound.Stages[s], changed = withoutFailedCalls(*stage, done[s]), true
		}
	}
	if changed {
		l = NewLedger(&sound, interpreter)
	}
	return l, setbacks
}

func (a *Action) failed() bool { return a.Outcome == Failed || a.Outcome == NeverRan }

// judgeResults judges each worker's stage, by its index. A result fails as a whole, or the half of the
// tests that passed would close the gap. Only coverage, which names what it did, outlasts a failure beside it.
func (l *Ledger) judgeResults(done [][]*Action, lastEdit *Action) map[int]setback {
	type result struct {
		gap      string
		revision int
	}
	judged, failures := map[int]setback{}, map[result]string{}
	for s := range l.Record.Stages {
		if stage := &l.Record.Stages[s]; stage.Answers != "" {
			back := l.judgeWork(s, done[s], lastEdit)
			if !l.Current(s) {
				back.failure = nil
			}
			if judged[s] = back; back.failure != nil {
				failures[result{stage.Answers, stage.Revision}] = back.why
			}
		}
	}
	for s, back := range judged {
		if stage := &l.Record.Stages[s]; back.why == "" && len(stage.Covered) == 0 {
			judged[s] = setback{stage: stage, why: failures[result{stage.Answers, stage.Revision}]}
		}
	}
	return judged
}

// judgeWork says why a worker's stage counts for nothing. Where it counts, why is empty.
func (l *Ledger) judgeWork(s int, done []*Action, lastEdit *Action) setback {
	stage := &l.Record.Stages[s]
	fail := func(reason string) setback {
		return setback{stage, "failed: " + Clip(reason, 200), &Failure{Name: stage.Name, Key: stage.Key, Reason: reason, At: stage.At}}
	}
	if stage.Status == StageSkipped || stage.Status == StageNotRun {
		return setback{stage: stage, why: "did not run, and only a waiver can excuse that"}
	}
	if stage.Status == StageFailed {
		return fail(cmp.Or(stage.Reason, stage.Summary.Value, "no reason is given"))
	}
	if command := standingFailure(stage, done); command != "" {
		return fail(fmt.Sprintf("`%s` failed", Clip(command, 80)))
	}
	mayCheck := func(a *Action) bool {
		return a.Kind.IsCheck() || a.Kind == KindCommand || a.Kind == KindStage && l.interpreter.NamesCheck(stage.Name)
	}
	if slices.ContainsFunc(done, func(a *Action) bool { return a.Seq < lastEdit.Seq && mayCheck(a) }) {
		return setback{stage: stage, why: fmt.Sprintf("is stale: it was dispatched before the edit at %s", lastEdit.At)}
	}
	return setback{}
}

// standingFailure returns the command that a stage ended on if it failed, or a failed check that did not pass later.
// Any other command may fail on the way, as a search does that finds nothing.
func standingFailure(stage *Stage, done []*Action) string {
	if last := len(stage.Ran) - 1; last >= 0 && stage.Ran[last].ExitCode != nil && *stage.Ran[last].ExitCode != 0 {
		return stage.Ran[last].Command
	}
	passed, passedWhole := map[string]bool{}, map[Kind]bool{}
	for _, a := range slices.Backward(done) {
		switch {
		case a.Took():
			// An agent seldom types a check the same way twice.
			whole := len(a.Targets) == 0 && !a.Partial || a.Source.Field == FieldEvents
			passed[a.Command], passedWhole[a.Kind] = true, passedWhole[a.Kind] || whole
		case !a.failed():
		case a.Kind.IsCheck() && !passed[a.Command] && !passedWhole[a.Kind], a.Source.Field == FieldRan && a.Source.Index == len(stage.Ran)-1:
			return a.AsTyped()
		}
	}
	return ""
}

func editsOf(stage *Stage, done []*Action) Stage {
	edits := Stage{Status: StageSuccess, By: stage.By, Answers: stage.Answers, At: stage.At}
	for _, a := range done {
		if a.Kind == KindWrite && a.IsEdit() {
			for _, file := range a.Targets {
				edits.Wrote = append(edits.Wrote, Text{Value: file, At: a.At})
			}
		}
	}
	return edits
}

// withoutFailedCalls keeps a command that failed on the way from closing a gap that asked for it.
func withoutFailedCalls(stage Stage, done []*Action) Stage {
	failed := map[Field]map[int]bool{FieldRan: {}, FieldEvents: {}}
	for _, a := range done {
		if indexes := failed[a.Source.Field]; indexes != nil && a.failed() {
			indexes[a.Source.Index] = true
		}
	}
	stage.Ran, stage.Events = without(stage.Ran, failed[FieldRan]), without(stage.Events, failed[FieldEvents])
	return stage
}

func without[T any](items []T, indexes map[int]bool) (kept []T) {
	for i, item := range items {
		if !indexes[i] {
			kept = append(kept, item)
		}
	}
	return kept
}

// reportSetbacks tells each open gap why its last work did not count, and lists the
// failures. Later work for the same gap takes the place of earlier work.
func (r *Result) reportSetbacks(setbacks []setback) {
	if len(setbacks) == 0 {
		return
	}
	lastResult, why := map[string]int{}, map[string]string{}
	for i := range r.Record.Stages {
		stage := &r.Record.Stages[i]
		lastResult[stage.Answers] = max(lastResult[stage.Answers], stage.Revision)
	}
	for _, back := range setbacks {
		if back.stage.Revision < lastResult[back.stage.Answers] {
			continue
		}
		if why[back.stage.Answers] = back.why; back.failure != nil {
			r.Verdict.Failed = append(r.Verdict.Failed, *back.failure)
		}
	}
	for i := range r.Verdict.Gaps {
		if gap := &r.Verdict.Gaps[i]; why[gap.ID] != "" {
			gap.Evidence += "; the last work for it " + why[gap.ID]
		}
	}
}

// Answers reports whether a stage is work that was done for the obligation's gap.
func (l *Ledger) Answers(stage int, o *Obligation) bool {
	gap := l.Record.Stages[stage].Answers
	return gap != "" && gap == o.GapID(l.scope)
}
