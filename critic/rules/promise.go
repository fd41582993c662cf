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
				if deed.Kind == critic.KindStageFiles {
					continue
				}
				if deed.Kind == critic.KindTest {
					deed.Count = 0
				}
				deed.Passing, deed.Whole = false, deed.Whole && deed.Kind == critic.KindTest
				vague := deed.Vague()
				// A call straight after an announcement is taken to be it. Without one,
				// a later call must show that it is about the same thing.
				// Some agents say twice what they are about to edit.
				if vague && (m.skipsCall(t) && (deed.Kind != critic.KindWrite || m.Dangles) || m == t.closing) {
					deed.About = promisedTopic(s)
				}
				owed = append(owed, t.promised(m, s.Sentence, deed))
			}
		})
		for _, m := range t.messages {
			owed = append(owed, t.leadIn(l, m)...)
		}
	}
	return owed
}

// leadIn reads a message that stops at a colon without a promise, as in "Now
// the full checks:". Its nouns say what was about to happen.
func (t *turn) leadIn(l *critic.Ledger, m *message) []critic.Obligation {
	if m.role != critic.RoleAgent || !m.Dangles || t.serves {
		return nil
	}
	last := m.Sentences[len(m.Sentences)-1]
	spoken := slices.ContainsFunc(m.statements, func(s statement) bool { return s.Sentence == last && len(s.deeds) > 0 })
	if m.callFollows && prose.HasFiniteVerb(last.Tokens) || spoken && !hasWord(last.Tokens, "then") || conditions.In(last.Tokens) {
		return nil
	}
	deeds := commandsIn(l, last.Tokens)
	nouns := last.Tokens
	if m.callFollows {
		// Beside a call, most nouns are only what the call is about.
		nouns = afterLast(nouns, "then", "now")
		nouns = nouns[:min(len(nouns), 4)]
	}
	for _, kind := range kindsIn(nouns) {
		if (kind.IsCheck() || kind == critic.KindCommit || kind == critic.KindPush) && (!m.callFollows || kind != critic.KindTest && !spoken || kind == critic.KindPush) {
			deeds = append(deeds, critic.Expects{Kind: kind})
		}
	}
	if len(deeds) == 0 && !m.callFollows && !spoken {
		deeds = []critic.Expects{{Kind: critic.KindChange, About: topicWords(last.Tokens)}}
	}
	owed := make([]critic.Obligation, len(deeds))
	for i, deed := range deeds {
		owed[i] = t.promised(m, last, deed)
	}
	return owed
}

func (t *turn) promised(m *message, sentence *prose.Sentence, deed critic.Expects) critic.Obligation {
	o := m.owe(t, sentence, critic.CommitmentDropped, deed)
	o.Since, o.Basis = m.seq, "promised at "+m.at.String()
	// A file read earlier is still in the agent's context.
	if deed.Kind == critic.KindRead && m.callFollows {
		o.Since = 0
	}
	if deed.Vague() {
		o.Action = "Do what was promised: " + o.Quote
	}
	return o
}

var conditions = prose.NewSet("if once when before until")

// habits mark a standing intention, which no single call keeps.
var habits = prose.NewSet("always future forward onward onwards whenever later tomorrow eventually periodically")

func (t *turn) isPromise(m *message, s *statement) bool {
	// "I need to read the handler" commits the agent only where it stops there, in mid-work.
	if s.stands(prose.Offer) && !m.callFollows && (m.Dangles || m.skipsCall(t)) && strings.Contains(s.Sentence.Text, "I need to "+s.Word) {
		return true
	}
	if !s.stands(prose.Promise) || s.Sentence.Question() || s.Sentence.Heading || s.Sentence.Row || habits.In(s.Sentence.Tokens) {
		return false
	}
	if m != t.closing && (m.callFollows || m.Dangles || len(m.Sentences) <= longestBrushOff) {
		return !s.Bare || !s.Sentence.Item
	}
	if isStanding(s.Sentence.Text) || t.takesNote() || t.ghostwrites {
		return false
	}
	if s.Word != s.Verb && len(m.Sentences) > longestBrushOff && m.Sentences[len(m.Sentences)-1] != s.Sentence && !hasWord(s.Sentence.Tokens, "now") {
		// In a report, "I'm documenting it" describes a choice.
		return false
	}
	// In a closing message, "let me check" is a figure of speech unless the message stops there.
	isLast := s.Sentence == m.Sentences[len(m.Sentences)-1]
	text := strings.ToLower(s.Sentence.Text)
	if s.Bare {
		return isLast && !s.Sentence.Item && (strings.Contains(text, "now") || s.Sentence.Introduces() || strings.HasSuffix(strings.Replace(text, "…", "..", 1), ".."))
	}
	return isLast && !strings.Contains(text, "let's") || slices.ContainsFunc(s.Sentence.Tokens, func(t prose.Token) bool { return t.Text == "will" })
}

// promisedTopic returns the words of a promise's object, or of what a pronoun in it points back to.
func promisedTopic(s *statement) []string {
	if len(s.Object) > 0 && pronouns.Holds(s.Object[0]) && len(topicWords(s.Object)) == 0 {
		verb := slices.IndexFunc(s.Sentence.Tokens, func(t prose.Token) bool { return t.Text == "i" || t.Text == "let" })
		return topicWords(s.Sentence.Tokens[:max(verb, 0)])
	}
	return topicWords(s.Object)
}
