package agent

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/lacuna-critic/lacuna/critic"
	"github.com/lacuna-critic/lacuna/critic/settle"
)

// closeKept marks each open item that a later session of its repository did. If
// hurried, it gives up on older sessions after a bounded effort, and drops them.
func (a *Agent) closeKept(ctx context.Context, history *History, hurried bool) {
	repositories := map[string][]*Session{}
	for _, s := range slices.Backward(history.Sessions) {
		if s.Repository != "" {
			repositories[s.Repository] = append(repositories[s.Repository], s)
		}
	}
	inParallel(ctx, slices.Collect(maps.Values(repositories)), func(peers []*Session) {
		if len(peers) == 1 || !slices.ContainsFunc(peers, func(s *Session) bool { return len(s.Open) > 0 }) {
			return
		}
		rules, err := a.Rules(peers[0].Dir)
		if err != nil {
			return
		}
		later := laterWork{
			peers: peers, within: max(a.Expiry, DefaultExpiry), interpreter: rules.Interpreter,
			answers: a.loadAnswers(peers), ledgers: map[ledgerKey]*critic.Ledger{},
		}
		for _, s := range slices.Backward(peers) {
			if s.unsettled = hurried && later.effort() > hurriedEffort; s.unsettled {
				continue
			}
			for _, item := range s.Open {
				item.KeptIn = later.keeper(s, item)
			}
		}
		later.answers.save(peers[0].unsettled)
	})
	all := len(history.Sessions)
	history.Sessions = slices.DeleteFunc(history.Sessions, func(s *Session) bool { return s.unsettled })
	history.Partial = history.Partial || len(history.Sessions) < all
}

// Effort is counted in new answers. Loading a session's actions takes as long as many.
const hurriedEffort, loadEffort = 4000, 30

func (l *laterWork) effort() int { return l.answers.found + loadEffort*len(l.ledgers) }

// laterWork asks the sessions of one repository, oldest first, what they did.
type laterWork struct {
	peers       []*Session
	within      time.Duration
	interpreter critic.Interpreter
	answers     *answers
	ledgers     map[ledgerKey]*critic.Ledger
}

type ledgerKey struct {
	session *Session
	kind    critic.Kind
	anyKind bool
}

// keeper returns the id of the first session that did, after the item, what it owed.
func (l *laterWork) keeper(owner *Session, item *Item) string {
	owed := critic.Obligation{Category: item.Category, Expects: item.Expects, Turn: 1}
	// A count or a commit's hash was a fact about that session, which no later one can match.
	if owed.Expects.Count = 0; owed.Expects.Kind == critic.KindCommit {
		owed.Expects.Targets = nil
	}
	question := fmt.Sprintf("%s %#v", owed.Category, owed.Expects)
	ever, deadline := l.answers.to(question), item.Time.Add(l.within)
	for i, peer := range l.peers {
		if ever[i] == no || !peer.Ended.After(item.Time) || peer.Started.After(deadline) || peer.ID == owner.ID {
			continue
		}
		if !l.answers.ask(ever, i, func() bool { return discharges(l.ledger(peer, owed.Expects), owed) }) {
			continue
		}
		// A session that was already running may have done it too early.
		if peer.Started.After(item.Time) || l.answers.ask(l.answers.to(question+item.Time.String()), i, func() bool {
			return discharges(critic.LedgerOf(peer.actionsOf(settle.Kinds(owed.Expects), item.Time), l.interpreter), owed)
		}) {
			return peer.ID
		}
	}
	return ""
}

func (l *laterWork) ledger(s *Session, expects critic.Expects) *critic.Ledger {
	kinds := settle.Kinds(expects)
	key := ledgerKey{s, expects.Kind, kinds == nil}
	if l.ledgers[key] == nil {
		l.ledgers[key] = critic.LedgerOf(s.actionsOf(kinds, time.Time{}), l.interpreter)
	}
	return l.ledgers[key]
}

func discharges(ledger *critic.Ledger, owed critic.Obligation) bool {
	return len(ledger.Actions) > 0 && settle.Obligation(ledger, owed).State == critic.Discharged
}
