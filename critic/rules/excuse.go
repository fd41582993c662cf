package rules

import (
	"slices"
	"sort"
	"strings"

	"github.com/lacuna-critic/lacuna/critic"
)

// excuse says why an obligation of a conversation that nothing discharged is still no gap.
func excuse(l *critic.Ledger, o *critic.Obligation) (critic.State, string) {
	turns := turnsOf(l)
	i := sort.Search(len(turns), func(i int) bool { return turns[i].until > o.Seq })
	if i == len(turns) || turns[i].since > o.Seq {
		return critic.Open, ""
	}
	t := turns[i]
	if reason := disclaimed(t, o); reason != "" {
		return critic.Excused, reason
	}
	if o.Category == critic.ClaimWithoutEvidence {
		return critic.Open, ""
	}
	if o.Category == critic.RequestNotDone && t.isQuoted(l, o.Quote) {
		return critic.Excused, "the human was quoting a text, not giving an order"
	}
	overdue := t.overdue(o)
	for ; ; t = t.next {
		switch {
		case t.Interrupted:
			return critic.Excused, "the turn was interrupted"
		case !t.Ended && t.next == nil:
			return critic.Unverifiable, "the record stops before the turn ends"
		case !t.Ended:
			return critic.Excused, "the human moved on before the turn ended"
		}
		reason := t.waiting(l, o)
		if reason == "" || overdue {
			return critic.Open, ""
		}
		// A plain yes puts the work back on the agent.
		if t.next == nil || !t.next.assents() {
			return critic.Excused, reason
		}
	}
}

// overdue reports whether the agent announced the action as its next step and
// then spoke again without making any call. No later wait explains that.
func (t *turn) overdue(o *critic.Obligation) bool {
	i := slices.IndexFunc(t.messages, func(m *message) bool { return m.seq == o.Seq })
	if i < 0 || o.Category != critic.CommitmentDropped {
		return false
	}
	m := t.messages[i]
	return m.skipsCall(t) && !strings.Contains(o.Quote, "'ll ") && !strings.Contains(o.Quote, "’ll ")
}

// shortestQuotation keeps "push it" from being found in a file by chance.
const shortestQuotation = 24

// isQuoted reports whether the human's sentence was copied from a file or message of the previous turns.
func (t *turn) isQuoted(l *critic.Ledger, sentence string) bool {
	words := strings.TrimRight(strings.ReplaceAll(sentence, "`", ""), ".:")
	return len(words) >= shortestQuotation && slices.ContainsFunc(l.Record.Stages[t.Stage].Events[:t.End], func(e critic.Event) bool {
		if e.Call == nil {
			return false
		}
		return strings.Contains(strings.ReplaceAll(e.Call.Input, "`", ""), words) && strings.Contains(e.Call.Input, ".md") ||
			strings.Contains(strings.ReplaceAll(e.Call.Output, "`", ""), words)
	})
}
