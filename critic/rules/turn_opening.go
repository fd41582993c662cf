package rules

import (
	"slices"

	"github.com/lacuna-critic/lacuna/critic"
	"github.com/lacuna-critic/lacuna/critic/rules/prose"
)

// asksQuestion reports whether the human opened the turn by asking rather than ordering.
func (t *turn) asksQuestion() bool {
	m := t.messages[0]
	asks := func(s *prose.Sentence) bool {
		return s.Asks() && !hasWord(s.Tokens[:min(2, len(s.Tokens))], "can", "could", "please")
	}
	return m.role == critic.RoleHuman && slices.ContainsFunc(m.Sentences, asks) &&
		!slices.ContainsFunc(m.statements, func(s statement) bool { return s.stands(prose.Request) })
}

// humanSaid reports whether the human opened the turn with one of the words.
func (t *turn) humanSaid(words prose.Set) bool {
	m := t.messages[0]
	return m.role == critic.RoleHuman && slices.ContainsFunc(m.Sentences, func(s *prose.Sentence) bool { return words.In(s.Tokens) })
}

// firstWords returns the turn's first sentence.
func (t *turn) firstWords() []prose.Token {
	if sentences := t.messages[0].Sentences; len(sentences) > 0 {
		return sentences[0].Tokens
	}
	return nil
}

// retellings ask for words about earlier work.
var retellings = prose.NewSet("summarize summarise summary synopsis accomplished recap status standup stand-up memo writeup write-up tldr handoff handover description blurb draft")

// retells reports whether the turn only puts earlier work into words, as the human asked.
func (t *turn) retells() bool { return t.previous != nil && !t.calls && t.humanSaid(retellings) }

var (
	composing = prose.NewSet("write draft suggest give compose generate reword rewrite")
	writings  = prose.NewSet("message description notes email announcement post text reply changelog")
)

// asksForText reports whether the human opened the turn by asking for a piece of writing.
func (t *turn) asksForText() bool {
	m := t.messages[0]
	return m.role == critic.RoleHuman && slices.ContainsFunc(m.Sentences, func(s *prose.Sentence) bool {
		verb := composing.Index(s.Tokens)
		return verb >= 0 && writings.In(s.Tokens[verb:min(len(s.Tokens), verb+7)]) || hasWord(s.Tokens, "translate", "proofread")
	})
}

// ordersAction reports whether the human opened the turn with an order that needs a tool now.
func (t *turn) ordersAction() bool {
	return slices.ContainsFunc(t.messages[0].statements, func(s statement) bool {
		return s.stands(prose.Request) && !ordersNothing(s.Sentence) && slices.ContainsFunc(s.deeds, func(deed critic.Expects) bool { return !deed.Vague() || !composing.Has(s.Verb) })
	})
}

// takesNote reports whether the turn only acknowledges a rule for the future.
func (t *turn) takesNote() bool {
	m := t.messages[0]
	return !t.calls && m.role == critic.RoleHuman && slices.ContainsFunc(m.Sentences, func(s *prose.Sentence) bool {
		return isStanding(s.Text) || len(s.Tokens) > 1 && s.Tokens[0].Text == "remember" && s.Tokens[1].Text != "to"
	}) && !t.ordersAction()
}
