package critic

import (
	"cmp"
	"fmt"
	"slices"
)

// rejectedWork is a worker's stage that is no evidence, because it failed, did not run or is stale.
type rejectedWork struct {
	stage *Stage
	// why completes "the last work for it ...".
	why string
	// failure is set where the stage failed, and nothing has been sent in its place.
	failure *Failure
}

// ledgerOfValidWork returns the ledger of a record in which work done for a gap counts only
// if it succeeded and is fresh. Of other work only the edits stay, since they happened.
// The stages keep their indexes.
func ledgerOfValidWork(record *Record, interpreter Interpreter) (*Ledger, []rejectedWork) {
	l := NewLedger(record, interpreter)
	if !slices.ContainsFunc(record.Stages, func(stage Stage) bool { return stage.Answers != "" }) {
		return l, nil
	}
	done, lastEdit := make([][]*Action, len(record.Stages)), &Action{}
	for _, a := range l.Actions {
		s := a.Source.Stage
		done[s] = append(done[s], a)
		if record.Stages[s].Answers == "" && a.IsEdit() && !interpreter.Cosmetic(a) {
			lastEdit = a
		}
	}
	valid, changed := *record, false
	valid.Stages = slices.Clone(record.Stages)
	var rejected []rejectedWork
	judged := l.judgeResults(done, lastEdit)
	for s := range record.Stages {
		stage := &record.Stages[s]
		if stage.Answers == "" {
			continue
		}
		if work := judged[s]; work.why != "" {
			valid.Stages[s], rejected, changed = editsOf(stage, done[s]), append(rejected, work), true
		} else if slices.ContainsFunc(done[s], (*Action).failed) {
			valid.Stages[s], changed = withoutFailedCalls(*stage, done[s]), true
		}
	}
	if changed {
		l = NewLedger(&valid, interpreter)
	}
	return l, rejected
}

func (a *Action) failed() bool { return a.Outcome == Failed || a.Outcome == NeverRan }

// judgeResults judges each worker's stage, by its index. A result fails as a whole, or the half of the
// tests that passed would close the gap. Only coverage, which names what it did, outlasts a failure beside it.
func (l *Ledger) judgeResults(done [][]*Action, lastEdit *Action) map[int]rejectedWork {
	type result struct {
		gap      string
		revision int
	}
	judged, failures := map[int]rejectedWork{}, map[result]string{}
	for s := range l.Record.Stages {
		if stage := &l.Record.Stages[s]; stage.Answers != "" {
			work := l.judgeWork(s, done[s], lastEdit)
			if !l.Current(s) {
				work.failure = nil
			}
			judged[s] = work
			if work.failure != nil {
				failures[result{stage.Answers, stage.Revision}] = work.why
			}
		}
	}
	for s, work := range judged {
		if stage := &l.Record.Stages[s]; work.why == "" && len(stage.Covered) == 0 {
			judged[s] = rejectedWork{stage: stage, why: failures[result{stage.Answers, stage.Revision}]}
		}
	}
	return judged
}

// judgeWork says why a worker's stage counts for nothing. Where it counts, why is empty.
func (l *Ledger) judgeWork(s int, done []*Action, lastEdit *Action) rejectedWork {
	stage := &l.Record.Stages[s]
	fail := func(reason string) rejectedWork {
		return rejectedWork{stage, "failed: " + Clip(reason, 200), stage.failure(reason)}
	}
	if stage.Idle() {
		return rejectedWork{stage: stage, why: "did not run, and only a waiver can excuse that"}
	}
	if stage.Status == StageFailed {
		return fail(cmp.Or(stage.Reason, stage.Summary.Value, "no reason is given"))
	}
	if command := unfixedFailure(stage, done); command != "" {
		return fail(fmt.Sprintf("`%s` failed", Clip(command, 80)))
	}
	mayCheck := func(a *Action) bool {
		return a.Kind.IsCheck() || a.Kind == KindCommand || a.Kind == KindStage && l.interpreter.NamesCheck(stage.Name)
	}
	if slices.ContainsFunc(done, func(a *Action) bool { return a.Seq < lastEdit.Seq && mayCheck(a) }) {
		return rejectedWork{stage: stage, why: fmt.Sprintf("is stale: it was dispatched before the edit at %s", lastEdit.At)}
	}
	return rejectedWork{}
}

// unfixedFailure returns the command that a stage ended on if it failed, or a failed check that did not pass later.
// Any other command may fail on the way, as a search does that finds nothing.
func unfixedFailure(stage *Stage, done []*Action) string {
	if last := len(stage.Ran) - 1; last >= 0 && stage.Ran[last].ExitCode != nil && *stage.Ran[last].ExitCode != 0 {
		return stage.Ran[last].Command
	}
	passed, passedWhole := map[string]bool{}, map[Kind]bool{}
	for _, a := range slices.Backward(done) {
		switch {
		case a.MayHaveWorked():
			// An agent seldom types a check the same way twice.
			whole := len(a.Targets) == 0 && !a.Partial || a.Source.Field == FieldEvents
			passed[a.Command], passedWhole[a.Kind] = true, passedWhole[a.Kind] || whole
		case !a.failed():
		case a.Kind.IsCheck() && !passed[a.Command] && !passedWhole[a.Kind]:
			return a.AsTyped()
		case a.Source.Field == FieldRan && a.Source.Index == len(stage.Ran)-1:
			return a.AsTyped()
		}
	}
	return ""
}

func editsOf(stage *Stage, done []*Action) Stage {
	edits := Stage{Status: StageSuccess, By: stage.By, Answers: stage.Answers, Revision: stage.Revision, At: stage.At}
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
	failed := map[Field][]int{}
	for _, a := range done {
		if a.failed() {
			failed[a.Source.Field] = append(failed[a.Source.Field], a.Source.Index)
		}
	}
	stage.Ran, stage.Events = without(stage.Ran, failed[FieldRan]), without(stage.Events, failed[FieldEvents])
	return stage
}

func without[T any](items []T, sortedIndexes []int) (kept []T) {
	for i, item := range items {
		if _, drop := slices.BinarySearch(sortedIndexes, i); !drop {
			kept = append(kept, item)
		}
	}
	return kept
}

// ReplacedWork returns a test for whether a stage is work for a gap that a later result for that gap has replaced.
func (r *Record) ReplacedWork() func(*Stage) bool {
	latest := map[string]int{}
	for i := range r.Stages {
		latest[r.Stages[i].Answers] = max(latest[r.Stages[i].Answers], r.Stages[i].Revision)
	}
	return func(stage *Stage) bool { return stage.Answers != "" && stage.Revision < latest[stage.Answers] }
}

// reportRejected tells each open gap why its last work did not count, and lists the failures.
func (r *Result) reportRejected(rejected []rejectedWork) {
	replaced, why := r.Record.ReplacedWork(), map[string]string{}
	for _, work := range rejected {
		if replaced(work.stage) {
			continue
		}
		why[work.stage.Answers] = work.why
		if work.failure != nil {
			r.Verdict.Failed = append(r.Verdict.Failed, *work.failure)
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
	return l.Record.Stages[stage].Answers == o.GapID(l.scope)
}
