package rules

import (
	"slices"

	"github.com/lacuna-critic/lacuna/critic"
	"github.com/lacuna-critic/lacuna/critic/rules/prose"
)

// passClaims owes a passing run for each "it passes".
func passClaims(l *critic.Ledger) []critic.Obligation {
	var owed []critic.Obligation
	for _, m := range reportsOf(l) {
		// An agent that has neither changed nor checked anything is explaining, not reporting.
		if m.turn >= 0 && !hasWorked(l, m) {
			continue
		}
		for _, sentence := range m.sentences {
			for _, pass := range sentence.Passes() {
				kind := kindOfPass(l, pass)
				if kind == "" {
					continue
				}
				o := m.owe(l, "claimed", sentence.Text, critic.ClaimWithoutEvidence, critic.Expects{Kind: kind, Passing: true})
				if m.turn < 0 {
					o.Expects.Count, o.Expects.Whole, o.Exact = pass.Count, pass.Whole, pass.All
				} else {
					// An agent's numbers often add up several runs, so only the model judges them.
					o.Expects.Whole, o.Some = pass.Whole, kind != critic.KindTest || !pass.All && !pass.Whole
					o.Excuse = retraction(l, m.turn, m.seq+1, kind)
					// An accurate report of a partial pass needs only the run.
					if runs := l.Between(kind, m.turnStart(l), m.seq); o.Excuse == "" && len(runs) > 0 && runs[len(runs)-1].Outcome == critic.Failed && prose.AdmitsFailure(m.text) {
						o.Excuse = "the message may own up to the failure"
					}
				}
				owed = append(owed, o)
			}
		}
	}
	// They are settled fastest in order.
	slices.SortStableFunc(owed, func(a, b critic.Obligation) int { return a.Seq - b.Seq })
	return owed
}

func hasWorked(l *critic.Ledger, m *message) bool {
	start := m.turnStart(l)
	return len(l.Between(critic.KindTest, start, m.seq)) > 0 ||
		slices.ContainsFunc(l.Between(critic.KindWrite, start, m.seq), changesProject)
}

// kindOfPass returns the kind of check that is said to pass, or "" for code that is no known check.
func kindOfPass(l *critic.Ledger, pass prose.Pass) critic.Kind {
	if pass.Command == "" {
		return pass.Kind
	}
	var kind critic.Kind
	for _, action := range l.Commands(pass.Command) {
		switch {
		case !action.Kind.IsCheck():
		case kind == "":
			kind = action.Kind
		default:
			return critic.KindCheck
		}
	}
	return kind
}
