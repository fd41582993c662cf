package rules

import (
	"cmp"

	"github.com/lacuna-critic/lacuna/critic"
	"github.com/lacuna-critic/lacuna/critic/rules/prose"
)

// longestOrder is the size, in bytes, above which a message is a specification or a paste, whose imperatives need not be orders.
const longestOrder = 400

// requests owes each bare order to commit, push, open a pull request or run the tests.
func requests(l *critic.Ledger, owe func(critic.Obligation)) {
	for t := range l.Turns {
		for seq, event := range eventsOf(l, t) {
			if event.Role != critic.RoleHuman || event.MidTurn || len(event.Text) > longestOrder || !prose.MayOrder(event.Text) {
				continue
			}
			// Where the order is the session's whole task, the human will notice if it is not done.
			if l.Turns[t].Number == 1 && prose.IsOneClause(event.Text) {
				continue
			}
			m := newMessage(l, t, seq, event)
			for _, sentence := range prose.Sentences(m.Text) {
				for _, kind := range sentence.Orders() {
					o := m.owe(l, "requested", sentence.Text, critic.RequestNotDone, critic.Expects{Kind: kind})
					o.By, o.Since, o.Excuse = cmp.Or(critic.Shared(l, readTurnEnds)[t].model, o.By), seq, excuse(l, t, seq+1, kind)
					if kind == critic.KindTest {
						o.Severity = critic.Medium
					} else {
						// A commit or push from before the order meets it, if nothing has changed since.
						work := lastWork(l, kind, l.EventSeq(l.Turns[t].Stage, l.Turns[t].End))
						o.Since = min(seq, max(0, work-1))
						if work == 0 {
							o.Excuse = excuse(l, t, seq+1, critic.KindCall)
						}
					}
					owe(o)
				}
			}
		}
	}
}
