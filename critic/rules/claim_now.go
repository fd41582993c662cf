package rules

import (
	"slices"

	"github.com/lacuna-critic/lacuna/critic"
	"github.com/lacuna-critic/lacuna/critic/rules/prose"
)

// longestChangedThing keeps a "now" deep in a sentence from being read as its news.
const longestChangedThing = 6

var (
	// notEdited marks words before "now" that name no edited thing: a person, a clause, or what git or CI changes.
	notEdited = prose.NewSet("i we you they he she if when once until for from by right and but , : ci pr checks tests suite build branch tree")
	// outcomes may be true now through the human's doing, as in "it works now".
	outcomes = prose.NewSet("pass passes passing green works working builds compiles succeeds running fails failing complete done finished clear")
	// inquiries ask for an account of the code as it stands.
	inquiries = prose.NewSet("explain describe tell show review check verify look read thoughts")
)

// changedThing returns the subject of "the parser now accepts tabs", or nothing.
func (m *message) changedThing(sentence *prose.Sentence) []prose.Token {
	tokens := sentence.Tokens
	now := slices.IndexFunc(tokens[:min(len(tokens), longestChangedThing+1)], func(t prose.Token) bool { return t.Text == "now" })
	if now < 1 || now+2 >= len(tokens) || sentence.Question() || notEdited.In(tokens[:now]) || outcomes.In(tokens[now-1:now+2]) ||
		slices.ContainsFunc(m.statements, func(s statement) bool { return s.Sentence == sentence && s.Mood != prose.Claim }) {
		return nil
	}
	return tokens[:now]
}

// reportsChange reports whether the message opens by saying what is different now.
func (m *message) reportsChange(sentence *prose.Sentence) bool {
	return m.opens(sentence) && m.changedThing(sentence) != nil
}

// fileOf returns the file that a subject is, and not one that it only lies in.
func fileOf(subject []prose.Token) string {
	if last := subject[len(subject)-1]; len(headOf(subject)) == len(subject) && !critic.IsURL(last.Raw()) {
		return fileName(last)
	}
	return ""
}

// works reports whether the agent worked on the code. Asked for an account, or having
// read a diff, it may be telling what someone else's change does.
func (t *turn) works(l *critic.Ledger) bool {
	return !t.humanSaid(inquiries) && !slices.ContainsFunc(t.messages[0].Sentences, (*prose.Sentence).Asks) && !t.humanSaid(retellings) && !t.readsDiff(l) &&
		t.did(l, t.until, critic.KindRead, critic.KindSearch, critic.KindWrite, critic.KindTest, critic.KindBuild, critic.KindLint, critic.KindTypecheck)
}
