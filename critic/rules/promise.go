package rules

import (
	"slices"
	"strings"

	"github.com/lacuna-critic/lacuna/critic"
	"github.com/lacuna-critic/lacuna/critic/actions"
	"github.com/lacuna-critic/lacuna/critic/rules/prose"
)

// promises owes a call for each "I will" on which an agent stopped.
func promises(l *critic.Ledger, owe func(critic.Obligation)) {
	for _, m := range reportsOf(l) {
		sentences := m.Sentences(prose.PromiseCues)
		if m.turn < 0 || len(sentences) == 0 {
			continue
		}
		last := sentences[len(sentences)-1]
		order, found := last.Promise()
		if !found {
			continue
		}
		o := m.owe(l, "promised", last.Text, critic.CommitmentDropped, promised(order))
		o.Since, o.Excuse = m.seq, excuse(l, m.turn, m.seq+1, critic.KindCall)
		if o.Expects.Kind == critic.KindCall {
			o.Action, o.Key = "Do what was promised: "+o.Quote, "promise|"+strings.Join(critic.Words(o.Quote), " ")
		}
		owe(o)
	}
}

// promised says what would keep a promise. Unless that is plain, any later call may be it.
func promised(order prose.Sentence) critic.Expects {
	if kinds := order.Orders(); len(kinds) > 0 {
		return critic.Expects{Kind: kinds[0]}
	}
	if code, runs := strings.CutPrefix(order.Text, "run `"); runs {
		command, _, _ := strings.Cut(code, "`")
		return critic.Expects{Kind: critic.KindCommand, Targets: []string{command}}
	}
	words := strings.Fields(order.Text)
	if len(words) > 1 && slices.Contains([]string{"update", "create", "write"}, words[0]) {
		if file := strings.Trim(strings.TrimRight(words[1], ".,"), "`"); actions.IsFile(file) {
			return critic.Expects{Kind: critic.KindWrite, Targets: []string{file}}
		}
	}
	return critic.Expects{Kind: critic.KindCall}
}
