package critic

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
)

// conclude turns the settlements into the verdict: one gap for each group of them, less what is waived.
func (r *Result) conclude(prior *Prior, rejected []rejectedWork) {
	record, verdict := r.Record, &r.Verdict
	verdict.Pipeline, verdict.Warnings = record.Pipeline, record.Warnings
	verdict.Revision, verdict.Pass = 1, 1
	verdict.Checked += len(r.Settled) + verdict.MoreGaps

	var open []*Settlement
	for i := range r.Settled {
		settled := &r.Settled[i]
		if prior.excusedTooLate(settled) {
			settled.State = Open
			settled.Why += "; that came after the gap opened, so it needs evidence or a waiver"
		}
		switch settled.State {
		case Open:
			open = append(open, settled)
		case Excused:
			// The stage that was skipped has a note of its own.
			if settled.Rule != HistoryRule {
				verdict.Excused = append(verdict.Excused, settled.note(r.Ledger.scope))
			}
		case Unverifiable:
			verdict.Unverifiable = append(verdict.Unverifiable, settled.note(r.Ledger.scope))
		case Discharged:
		}
	}
	names, groups := GroupBy(open, (*Settlement).Absence)
	r.gapIDs, verdict.Gaps = make(map[string]string, len(names)), slices.Grow(verdict.Gaps, len(names))
	for _, name := range names {
		group := groups[name]
		slices.SortStableFunc(group, func(a, b *Settlement) int { return cmp.Compare(a.Seq, b.Seq) })
		r.gapIDs[name] = group[0].GapID(r.Ledger.scope)
		r.addGap(r.gapIDs[name], group, prior)
	}
	slices.SortStableFunc(verdict.Gaps, func(a, b Gap) int {
		return cmp.Or(cmp.Compare(a.At.File, b.At.File), cmp.Compare(a.At.Line, b.At.Line))
	})
	orderGaps(record, verdict.Gaps)
	verdict.Failed = append(verdict.Failed, r.Ledger.failures()...)
	r.reportRejected(rejected)

	switch {
	case r.Ledger.stageRunning():
		verdict.Status = StatusWaiting
	case len(verdict.Gaps)+verdict.MoreGaps > 0:
		verdict.Status = StatusIncomplete
	case prior.FailOnFailed && len(verdict.Failed) == 1:
		verdict.Status, verdict.Reason = StatusUnresolved, "the stage "+Clip(cmp.Or(verdict.Failed[0].Name, "with no name"), 200)+" failed"
	case prior.FailOnFailed && len(verdict.Failed) > 1:
		verdict.Status, verdict.Reason = StatusUnresolved, fmt.Sprint(len(verdict.Failed), " stages failed")
	default:
		verdict.Status = StatusComplete
	}
}

// GapOf returns the id of the gap that an open settlement is part of.
func (r *Result) GapOf(settled *Settlement) string { return r.gapIDs[settled.Absence()] }

const (
	// These keep a gap, which is also a webhook, small.
	mostRelated  = 32
	mostAbsences = 1000
)

// gapOf merges open obligations into one gap, which takes its wording and place from the first.
func gapOf(id string, group []*Settlement) Gap {
	first := group[0]
	gap := Gap{
		ID: id, Category: first.Category, Action: first.Action, Evidence: first.Why, Quote: first.Quote, Severity: first.Severity,
		Classification: AutoFixable, Expects: first.Expects, At: first.At, By: first.By, FoundBy: RulesCritic, Rule: first.Rule,
		Absences: absencesOf(group),
	}
	gap.Fingerprint = FingerprintOf(gap.Absences)
	if first.Rule == ModelCritic {
		gap.FoundBy = ModelCritic
	}
	gap.Expects.Targets, gap.Expects.Keys = nil, nil
	if first.By != "" {
		gap.Labels = []string{"missed-by-" + first.By}
	}
	placed := map[Place]bool{first.At: true}
	for _, settled := range group {
		if settled.ToolMissing {
			gap.Classification = ManualReview
		}
		if settled.Severity == High || gap.Severity == Low {
			gap.Severity = settled.Severity
		}
		gap.Expects.Targets = append(gap.Expects.Targets, settled.Owed().Targets...)
		gap.Expects.Keys = append(gap.Expects.Keys, settled.Expects.Keys...)
		gap.Expects.Passing = gap.Expects.Passing || settled.Expects.Passing
		gap.Expects.Whole = gap.Expects.Whole || settled.Expects.Whole
		for _, at := range append([]Place{settled.At}, settled.Related...) {
			if !placed[at] && len(gap.Related) < mostRelated {
				placed[at] = true
				gap.Related = append(gap.Related, at)
			}
		}
	}
	gap.Expects.Targets, gap.Expects.Keys = distinct(gap.Expects.Targets, NormalPath), distinct(gap.Expects.Keys, NormalItem)
	if first.autoWorded {
		gap.Action = gap.Expects.Describe()
	}
	if named := first.Owed().Targets; len(named) > 0 && len(gap.Expects.Targets) > len(named) {
		gap.Evidence += ", nor of " + strconv.Itoa(len(gap.Expects.Targets)-len(named)) + " more"
	}
	return gap
}

// absencesOf lists the first things that a group lacks, each once.
func absencesOf(group []*Settlement) (absences []Absence) {
	seen := map[string]bool{}
	for _, settled := range group {
		for part := range settled.parts {
			if len(absences) == mostAbsences {
				return absences
			}
			if absence := part.absence(); !seen[absence.Fingerprint] {
				seen[absence.Fingerprint], absences = true, append(absences, absence)
			}
		}
	}
	return absences
}

func (s *Settlement) note(scope string) Note {
	return Note{ID: s.GapID(scope), Category: s.Category, Action: s.Action, Reason: s.Why, Quote: s.Quote, At: s.At, Rule: s.Rule}
}
