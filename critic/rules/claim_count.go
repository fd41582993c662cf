package rules

import (
	"maps"
	"slices"
	"strings"

	"github.com/lacuna-critic/lacuna/critic"
	"github.com/lacuna-critic/lacuna/critic/rules/prose"
)

// coverageNouns are dimensions whether or not the record has declared them.
var coverageNouns = prose.NewSet("target platform locale language region device browser shard partition architecture environment tenant")

// hedges mark a sentence that does not assert "all".
var hedges = prose.NewSet("not no never will should would could if except but only remaining to-do")

func countClaims(l *critic.Ledger) []critic.Obligation {
	var owed []critic.Obligation
	for _, words := range stageWordsOf(l) {
		owed = append(owed, wordsCoverage(l, words)...)
	}
	for _, t := range turnsOf(l) {
		t.said(critic.RoleAgent, func(m *message, s *statement) {
			count, noun := allOf(s.Object)
			if s.stands(prose.Claim) && s.Sense == prose.Look && noun == "file" && !t.serves {
				o := m.owe(t, s.Sentence, critic.SubsetCoverage, critic.Expects{Kind: critic.KindRead, Count: count})
				o.Action, o.Basis = "Read the rest of the files, or correct the count", "claimed at "+m.at.String()
				owed = append(owed, o)
			}
		})
	}
	return owed
}

// wordsCoverage owes the coverage behind each "all N things" of a stage's words.
func wordsCoverage(l *critic.Ledger, words stageWords) []critic.Obligation {
	var owed []critic.Obligation
	for _, sentence := range words.Sentences {
		count, noun := allOf(sentence.Tokens)
		if count == 0 || hedges.In(sentence.Tokens) || nounKinds()[noun] != "" {
			continue
		}
		dimension := noun
		switch {
		case l.HasDimension(noun):
		case len(words.stage.Covered) == 1 && coverageNouns.Has(noun):
			dimension = slices.Collect(maps.Keys(words.stage.Covered))[0]
		case noun == "file" || noun == "source" || noun == "document":
			if slices.ContainsFunc(words.statements, func(s statement) bool { return s.Sentence == sentence && s.Sense == prose.Look }) {
				owed = append(owed, words.owe(nil, sentence, critic.ClaimWithoutEvidence, critic.Expects{Kind: critic.KindRead, Count: count}))
			}
			continue
		case !coverageNouns.Has(noun):
			continue
		}
		o := words.owe(nil, sentence, critic.ClaimWithoutEvidence, critic.Expects{Kind: critic.KindCover, Dimension: dimension, Count: count})
		o.Basis = "claimed at " + o.At.String()
		owed = append(owed, o)
	}
	return owed
}

// allOf finds "all five targets" or "both locales", and returns the count and the singular noun.
func allOf(tokens []prose.Token) (int, string) {
	for i, token := range tokens {
		count, counted := token.Number()
		if !counted || token.Text != "both" && !slices.ContainsFunc(tokens[max(0, i-3):i], func(t prose.Token) bool { return t.Text == "all" }) {
			continue
		}
		for _, noun := range tokens[i+1 : min(len(tokens), i+4)] {
			if strings.HasSuffix(noun.Text, "s") {
				return count, critic.NormalDimension(noun.Text)
			}
		}
	}
	return 0, ""
}
