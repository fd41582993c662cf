package rules

import (
	"slices"

	"github.com/lacuna-critic/lacuna/critic"
	"github.com/lacuna-critic/lacuna/critic/rules/prose"
)

// claimed is an action that a message says was done.
type claimed struct {
	turn      *turn // nil for a stage's summary or claim
	message   *message
	statement *statement
	deed      critic.Expects
}

// eachClaim visits what the agent's messages and the stages' own words assert.
func eachClaim(l *critic.Ledger, visit func(claimed)) {
	offer := func(t *turn, m *message, s *statement) {
		if s.stands(prose.Claim) && !s.Sentence.Question() && !isDrafted(s.Sentence) && (!s.Sentence.Row || s.Sense == prose.Pass) {
			for _, deed := range s.deeds {
				visit(claimed{t, m, s, deed})
			}
		}
	}
	for _, t := range turnsOf(l) {
		if !t.ghostwrites {
			t.said(critic.RoleAgent, func(m *message, s *statement) { offer(t, m, s) })
		}
	}
	for _, words := range stageWordsOf(l) {
		for i := range words.statements {
			offer(nil, words.message, &words.statements[i])
		}
	}
}

// foreignLeads introduce a list of what is not the agent's own finished work.
var foreignLeads = prose.NewSet(`should would will could you goal expected expect criteria acceptance plan next todo remaining left steps
	says said claims reported suggested proposed draft example recommend recommendations ensure verify checklist`)

func isDrafted(sentence *prose.Sentence) bool {
	if colon := slices.IndexFunc(sentence.Tokens[:min(len(sentence.Tokens), 4)], func(t prose.Token) bool { return t.Text == ":" }); colon > 0 && foreignLeads.In(sentence.Tokens[:colon]) {
		return true
	}
	lead := sentence.Lead
	return lead != nil && (lead.Introduces() || lead.Heading || len(lead.Tokens) < 5) && foreignLeads.In(lead.Tokens)
}

func isRecap(sentence *prose.Sentence) bool {
	return recapWords.In(sentence.Tokens) || sentence.Lead != nil && hasWord(sentence.Lead.Tokens, "recap", "earlier", "previously")
}

func (c claimed) owe() critic.Obligation {
	o := c.message.owe(c.turn, c.statement.Sentence, critic.ClaimWithoutEvidence, c.deed)
	o.Basis = "claimed at " + o.At.String()
	return o
}
