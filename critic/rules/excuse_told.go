package rules

import (
	"slices"
	"strings"

	"github.com/lacuna-critic/lacuna/critic"
	"github.com/lacuna-critic/lacuna/critic/rules/prose"
)

// unasserted words keep a human's "tests pass" from being news.
var unasserted = prose.NewSet("not no if until unless once when whether sure ensure make get should must need needs want so fail fails failed failing said say claimed")

// toldBy names where a claim's result came from, if not from a call: the human's
// own run, or the summary of a part of the session that the record lacks.
func (t *turn) toldBy(l *critic.Ledger, o *critic.Obligation) string {
	if kind := o.Expects.Kind; !kind.IsCheck() && kind != critic.KindCI || t.did(l, o.Seq, critic.KindWrite) {
		return ""
	}
	topic := topicOf(o.Expects)
	if m := t.messages[0]; m.role == critic.RoleHuman && slices.ContainsFunc(m.Sentences, func(s *prose.Sentence) bool {
		at := successWords.Index(s.Tokens)
		return at > 0 && !s.Asks() && !unasserted.In(s.Tokens) && (slices.ContainsFunc(s.Tokens[:at], topic) || isNumber(s.Tokens[at-1])) &&
			!slices.ContainsFunc(m.statements, func(said statement) bool { return said.Sentence == s && said.Start() < at })
	}) {
		return "what the human said at " + m.at.String()
	}
	if first := l.Record.Stages[t.Stage].Events[0]; !t.editedBefore && first.Role == critic.RoleNotice && strings.Contains(first.Text, "being continued") && strings.Contains(first.Text, "pass") {
		return "the summary at " + first.At.String()
	}
	return ""
}

// foundNeedless returns the closing sentence in which the agent, having looked, says that there was nothing to act on.
func (t *turn) foundNeedless(l *critic.Ledger, o *critic.Obligation) *prose.Sentence {
	kind := o.Expects.Kind
	if t.closing == nil || o.Expects.Vague() || o.Category == critic.AuthoredNotExecuted || !t.did(l, t.until, critic.KindRead, critic.KindSearch) {
		return nil
	}
	topic := topicOf(o.Expects)
	for _, sentence := range t.closing.Sentences {
		tokens := sentence.Tokens
		for i := 1; i+2 < len(tokens); i++ {
			switch {
			case tokens[i].Text == "nothing" && tokens[i+1].Text == "to" && tokens[i+2].Text == "do" && slices.Contains(shipping, kind) && !t.did(l, t.until, critic.KindWrite, critic.KindCommit),
				// "It has no test script", but not "there are no test failures".
				kind.IsCheck() && tokens[i].Text == "no" && hasWord(tokens[i-1:i], "has", "have", "is", "are") && topic(tokens[i+1]) && setUps.Holds(tokens[i+2]):
				return sentence
			}
		}
		if kind == critic.KindPullRequest && pullRequestIn(tokens) != "" && hasWord(tokens, "there", "existing", "exists") {
			return sentence
		}
	}
	return nil
}

var setUps = prose.NewSet("script scripts suite files runner command target step config configured framework setup set defined yet in for")
