package rules

import (
	"slices"

	"github.com/lacuna-critic/lacuna/critic"
	"github.com/lacuna-critic/lacuna/critic/rules/prose"
	"github.com/lacuna-critic/lacuna/critic/settle"
)

// countClaims owes the coverage behind each "all N" of a dimension that some stage reports.
func countClaims(l *critic.Ledger, owe func(critic.Obligation)) {
	if !slices.ContainsFunc(l.Record.Stages, func(stage critic.Stage) bool { return len(stage.Covered) > 0 }) {
		return
	}
	for _, m := range reportsOf(l) {
		for _, sentence := range m.Sentences(prose.CountCues) {
			if expects, found := claimedCoverage(l, sentence); found {
				o := m.owe(l, "claimed", sentence.Text, critic.ClaimWithoutEvidence, expects)
				o.Severity = critic.Medium
				owe(o)
			}
		}
	}
}

func claimedCoverage(l *critic.Ledger, sentence prose.Sentence) (critic.Expects, bool) {
	count, nouns := sentence.AllOf()
	i := slices.IndexFunc(nouns, func(noun string) bool { return settle.HasDimension(l, noun) })
	if i < 0 {
		return critic.Expects{}, false
	}
	return critic.Expects{Kind: critic.KindCover, Dimension: critic.NormalDimension(nouns[i]), Count: count}, true
}
