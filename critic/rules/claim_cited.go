package rules

import (
	"slices"

	"github.com/lacuna-critic/lacuna/critic"
	"github.com/lacuna-critic/lacuna/critic/rules/prose"
)

func citedClaims(l *critic.Ledger) []critic.Obligation {
	var owed []critic.Obligation
	for _, words := range stageWordsOf(l) {
		if words.claim == nil {
			continue
		}
		o := words.owe(nil, &prose.Sentence{Text: words.claim.Text}, critic.ClaimWithoutEvidence, critic.Expects{Kind: critic.KindEvidence})
		o.Severity = critic.Medium
		for _, cited := range words.claim.Evidence {
			o.Expects.Targets, o.Basis = []string{cited}, "cited at "+o.At.String()
			owed = append(owed, o)
		}
		if len(words.claim.Evidence) == 0 && !isCheckable(l, words) {
			o.Key = "uncited|" + claimKey(words.claim)
			owed = append(owed, o)
		}
	}
	return owed
}

// isCheckable reports whether another rule can hold the claim to the ledger without a citation.
func isCheckable(l *critic.Ledger, words stageWords) bool {
	return len(wordsCoverage(l, words)) > 0 || slices.ContainsFunc(words.statements, func(s statement) bool {
		return s.stands(prose.Claim) && slices.ContainsFunc(s.deeds, func(deed critic.Expects) bool {
			return deed.Passing || claimed{nil, words.message, &s, deed}.countsInStage(l)
		})
	})
}
