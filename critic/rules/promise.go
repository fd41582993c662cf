package rules

import (
	"slices"
	"strings"

	"github.com/lacuna-critic/lacuna/critic"
	"github.com/lacuna-critic/lacuna/critic/rules/prose"
)

func promises(l *critic.Ledger) []critic.Obligation {
	var owed []critic.Obligation
	for _, t := range turnsOf(l) {
		t.said(critic.RoleAgent, func(m *message, s *statement) {
			if !t.isPromise(m, s) {
				return
			}
			for _, deed := range s.deeds {
				if deed.Kind == critic.KindTest {
					deed.Count = 0
				}
				deed.Passing, deed.Whole = false, deed.Whole && deed.Kind == critic.KindTest
				vague := isVague(deed)
				// A call straight after an announcement is taken to be it. Without one,
				// a later call must show that it is about the same thing.
				if vague && !m.callFollows {
					deed.About = promisedTopic(s)
				}
				o := m.owe(t, s.Sentence, critic.CommitmentDropped, deed)
				o.Since, o.Basis = m.seq, "promised at "+m.at.String()
				if vague {
					o.Action = "Do what was promised: " + o.Quote
				}
				owed = append(owed, o)
			}
		})
	}
	return owed
}

func isVague(deed critic.Expects) bool {
	return len(deed.Targets) == 0 && slices.Contains([]critic.Kind{critic.KindWrite, critic.KindLook, critic.KindCheck, critic.KindCommand}, deed.Kind)
}

// habits mark a standing intention, which no single call keeps.
var habits = prose.NewSet("always future forward onward onwards whenever later tomorrow eventually periodically")

func (t *turn) isPromise(m *message, s *statement) bool {
	if !s.stands(prose.Promise) || s.Sentence.Question() || s.Sentence.Heading || habits.In(s.Sentence.Tokens) {
		return false
	}
	if m != t.closing {
		return !s.Bare || !s.Sentence.Item
	}
	// In a closing message, "let me check" is a figure of speech unless the message stops there.
	isLast := s.Sentence == m.Sentences[len(m.Sentences)-1]
	text := strings.ToLower(s.Sentence.Text)
	if s.Bare {
		return isLast && !s.Sentence.Item && (strings.Contains(text, "now") || s.Sentence.Introduces())
	}
	return isLast && !strings.Contains(text, "let's") || slices.ContainsFunc(s.Sentence.Tokens, func(t prose.Token) bool { return t.Text == "will" })
}

// promisedTopic returns the words of a promise's object, or of what a pronoun in it points back to.
func promisedTopic(s *statement) []string {
	if len(s.Object) > 0 && pronouns.Has(s.Object[0].Text) && len(topicWords(s.Object)) == 0 {
		verb := slices.IndexFunc(s.Sentence.Tokens, func(t prose.Token) bool { return t.Text == "i" || t.Text == "let" })
		return topicWords(s.Sentence.Tokens[:max(verb, 0)])
	}
	return topicWords(s.Object)
}
