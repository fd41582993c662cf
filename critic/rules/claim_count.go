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
var hedges = prose.NewSet("not no never will should would could if except but only remaining to-do skipped failed missing")

func countClaims(l *critic.Ledger) []critic.Obligation {
	var owed []critic.Obligation
	for _, words := range stageWordsOf(l) {
		owed = append(owed, wordsCoverage(l, words)...)
	}
	for _, t := range turnsOf(l) {
		t.said(critic.RoleAgent, func(m *message, s *statement) {
			count, noun := allOf(s.Object, nil)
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
		count, noun := allOf(sentence.Tokens, words.stage.Covered)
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

// allOf finds "all five targets" or "both locales", and returns the count and the
// singular noun. For a dimension that the stage reports, a bare number will do.
func allOf(tokens []prose.Token, covered map[string]critic.Coverage) (int, string) {
	for i, token := range tokens {
		count, counted := token.Number()
		if !counted {
			continue
		}
		phrase := tokens[i+1 : min(len(tokens), i+4)]
		plural := slices.IndexFunc(phrase, func(t prose.Token) bool { return strings.HasSuffix(t.Text, "s") })
		if plural < 0 {
			continue
		}
		noun := critic.NormalDimension(phrase[plural].Text)
		reported := slices.ContainsFunc(slices.Collect(maps.Keys(covered)), func(dimension string) bool { return critic.NormalDimension(dimension) == noun })
		if reported || token.Text == "both" || hasWord(tokens[max(0, i-3):i], "all") {
			return count, noun
		}
	}
	return 0, ""
}
