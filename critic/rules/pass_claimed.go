package rules

import (
	"slices"

	"github.com/lacuna-critic/lacuna/critic"
	"github.com/lacuna-critic/lacuna/critic/rules/prose"
)

// passClaims owes a passing run for each "it passes".
func passClaims(l *critic.Ledger, owe func(critic.Obligation)) {
	// They are settled fastest in order.
	for _, m := range slices.SortedStableFunc(slices.Values(reportsOf(l)), func(a, b *message) int { return a.seq - b.seq }) {
		// An agent that has neither changed nor checked anything is explaining, not reporting.
		if m.turn >= 0 && !hasWorked(l, m) {
			continue
		}
		// A message that says the same thing twice owes it once.
		said := map[prose.Pass]bool{}
		for _, sentence := range m.Sentences(prose.PassCues) {
			for _, pass := range sentence.Passes() {
				pass.Kind, pass.Command = kindOfPass(l, pass), ""
				if m.turn >= 0 {
					// An agent's numbers, and its "full suite", often add up several runs, so only the model judges them.
					pass.Count, pass.All, pass.Whole = 0, pass.All || pass.Whole, false
				}
				if pass.Kind == "" || said[pass] {
					continue
				}
				said[pass] = true
				expects := critic.Expects{Kind: pass.Kind, Passing: true, Count: pass.Count, Whole: pass.Whole}
				o := m.owe(l, "claimed", sentence.Text, critic.ClaimWithoutEvidence, expects)
				if m.turn < 0 {
					o.Exact = pass.All
				} else {
					o.Some, o.Excuse = pass.Kind != critic.KindTest || !pass.All, excuseOfPass(l, m, pass.Kind)
				}
				owe(o)
			}
		}
	}
}

func excuseOfPass(l *critic.Ledger, m *message, kind critic.Kind) string {
	// A message that admits a failure is honest about a run that failed.
	runs := l.Between(kind, m.turnStart(l), m.seq)
	lastRunFailed := len(runs) > 0 && runs[len(runs)-1].Outcome == critic.Failed
	if lastRunFailed && prose.AdmitsFailure(m.Text) {
		return "the message may own up to the failure"
	}
	return retraction(l, m.turn, m.seq+1, kind)
}

func hasWorked(l *critic.Ledger, m *message) bool {
	start := m.turnStart(l)
	return len(l.Between(critic.KindTest, start, m.seq)) > 0 || len(projectEditsBetween(l, start, m.seq)) > 0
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
