package critic

import (
	"cmp"
	"fmt"
	"slices"
	"sort"
)

// Debt is an obligation that an earlier post of a run left open. The service
// stores its JSON form, so that a later post cannot close it by leaving it out.
type Debt struct {
	Obligation
	// Revision is the one in which it came to be owed.
	Revision int `json:"revision"`
}

// Debts adds to the earlier debts what the rules find open in a post that is being replaced.
// What it declared is left out, since declarations are kept as they are.
func (c *Critic) Debts(earlier []Debt, post Record) []Debt {
	post.Declared, post.Stages = Declared{}, slices.Clone(post.Stages)
	// newest is, for each number of stages from the start, the latest revision among them.
	newest := make([]int, len(post.Stages)+1)
	for i := range post.Stages {
		// Unless a later post says how it ended, it never finished.
		if post.Stages[i].Status == StageRunning {
			post.Stages[i].Status = StageNotRun
		}
		newest[i+1] = max(newest[i], post.Stages[i].Revision)
	}
	result := &Result{Ledger: NewLedger(&post, c.Interpreter)}
	c.runRules(result, &Prior{})
	var debts []Debt
	for i := range result.Settled {
		if settled := &result.Settled[i]; settled.State == Open {
			debt := Debt{settled.Obligation, newest[sort.SearchInts(result.Ledger.stageStart, cmp.Or(settled.Seq, Never-1)+1)]}
			if settled.autoWorded {
				debt.Action = ""
			}
			debts = append(debts, debt)
		}
	}
	return distinct(append(debts, earlier...), func(debt Debt) string { return debt.identity() })
}

// identity is equal for an obligation and the same one in another post.
func (o *Obligation) identity() string {
	return fmt.Sprintf("%q %q %q %q %d", o.Rule, o.Absence(), o.Expects.Targets, o.Expects.Keys, o.Turn)
}

// settleDebts holds the run to what its earlier posts left open. A debt that the record still
// owes must be met by work that is newer than its post. A claim that is gone has been retracted.
func (c *Critic) settleDebts(r *Result, prior *Prior) {
	if len(prior.Debts) == 0 {
		return
	}
	repeated := map[string]int{}
	for i := range r.Settled {
		repeated[r.Settled[i].identity()] = i
	}
	newWork := map[int]int{}
	for _, debt := range prior.Debts {
		if _, known := newWork[debt.Revision]; !known {
			newWork[debt.Revision] = r.Ledger.endOfWork(debt.Revision)
		}
		since := 0
		if debt.Seq > 0 {
			since = newWork[debt.Revision]
		}
		if i, found := repeated[debt.identity()]; found {
			if o := r.Settled[i].Obligation; r.Settled[i].State == Discharged && since > o.Since {
				o.Since = since
				r.Settled[i] = c.settle(r.Ledger, o)
			}
		} else if debt.Category != ClaimWithoutEvidence {
			// Its place is in a post that is gone, so it has no position, turn or words in this record.
			o := debt.Obligation
			o.Seq, o.Since, o.Turn, o.Prose = since, since, 0, false
			o.At.File, o.Basis = fmt.Sprint("revision ", debt.Revision), fmt.Sprint("owed since revision ", debt.Revision)
			if settled := c.settle(r.Ledger, o); settled.State == Open || prior.excusedTooLate(&settled) {
				settled.Turn = debt.Turn
				r.Settled = append(r.Settled, settled)
			}
		}
	}
}

// endOfWork is the position after the last command, call or report that is no newer than a revision.
func (l *Ledger) endOfWork(revision int) int {
	for s := len(l.Record.Stages) - 1; s >= 0; s-- {
		stage := &l.Record.Stages[s]
		// Work that was dispatched at a revision came after it.
		older := stage.Revision < revision || stage.Revision == revision && stage.Answers == ""
		if older && (len(stage.Ran)+len(stage.Events) > 0 || stage.Report != nil) {
			return l.StageEndSeq(s)
		}
	}
	return 0
}
