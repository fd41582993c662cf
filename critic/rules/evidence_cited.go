package rules

import (
	"slices"

	"github.com/lacuna-critic/lacuna/critic"
	"github.com/lacuna-critic/lacuna/critic/rules/prose"
)

// citedClaims owes what each of a stage's claims cites, or a citation.
func citedClaims(l *critic.Ledger, owe func(critic.Obligation)) {
	isClosed := func(s prose.Sentence) bool { return isClosedForm(l, s) }
	for _, m := range reportsOf(l) {
		if m.claim == nil {
			continue
		}
		o := m.owe(l, "cited", m.Text, critic.ClaimWithoutEvidence, critic.Expects{Kind: critic.KindEvidence})
		o.Severity, o.Prose = critic.Medium, false
		for _, cited := range m.claim.Evidence {
			o.Expects.Targets = []string{cited}
			owe(o)
		}
		if len(m.claim.Evidence) == 0 && !slices.ContainsFunc(prose.Sentences(m.Text), isClosed) {
			o.Key, o.Basis = "uncited|"+claimKey(m.claim), ""
			owe(o)
		}
	}
}

// isClosedForm reports whether a sentence can be held to the ledger without a citation.
func isClosedForm(l *critic.Ledger, sentence prose.Sentence) bool {
	_, counts := claimedCoverage(l, sentence)
	isKnownCheck := func(pass prose.Pass) bool { return kindOfPass(l, pass) != "" }
	return counts || len(sentence.Shipped()) > 0 || slices.ContainsFunc(sentence.Passes(), isKnownCheck)
}
