package agent

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/lacuna-critic/lacuna/critic"
	"github.com/lacuna-critic/lacuna/critic/settle"
)

// markKeptLater marks each open item that a later session of the same repository did. With a budget, it stops after
// reading that many bytes, and drops from the history the sessions whose items it could not finish checking.
func (a *Agent) markKeptLater(ctx context.Context, history *History, budget int64) {
	repositories := map[string][]*Session{}
	for _, s := range slices.Backward(history.Sessions) {
		if s.Repository != "" {
			repositories[s.Repository] = append(repositories[s.Repository], s)
		}
	}
	inParallel(ctx, slices.Collect(maps.Values(repositories)), func(sessions []*Session) {
		later := laterWork{Agent: a, sessions: sessions, budget: budget}
		for _, s := range slices.Backward(sessions) {
			for _, item := range s.Open {
				if isRecognisable(item.Expects) {
					later.items = append(later.items, newOpenItem(s, item))
				}
			}
		}
		if len(sessions) == 1 || len(later.items) == 0 {
			return
		}
		later.cache = a.loadLaterCache(sessions)
		for _, open := range later.items {
			later.findSessionThatMet(open)
		}
		later.cache.save()
	})
	all := len(history.Sessions)
	history.Sessions = slices.DeleteFunc(history.Sessions, func(s *Session) bool { return s.notReached })
	history.Partial = history.Partial || len(history.Sessions) < all
}

// isRecognisable reports whether code can tell the expected action from a session's other work.
// "Some command" or "some edit" would be met by almost any session.
func isRecognisable(expects critic.Expects) bool {
	switch expects.Kind {
	case critic.KindCall:
		return false
	case critic.KindCommit, critic.KindPush, critic.KindMerge, critic.KindPullRequest, critic.KindDeploy:
		return true
	default:
		return expects.Kind.IsCheck() || len(expects.Targets) > 0
	}
}

// openItem is an item left open, as a later session could meet it.
type openItem struct {
	*Item
	owner   *Session
	expects critic.Expects
	// kinds are the kinds of action that could meet it, or nil for any.
	kinds []critic.Kind
	// question is the item's key in the laterCache. Items that expect the same work share it.
	question string
}

func newOpenItem(owner *Session, item *Item) *openItem {
	expects := item.Expects
	// A count or a commit's hash was a fact about that session, which no later one can match.
	if expects.Count = 0; expects.Kind == critic.KindCommit {
		expects.Targets = nil
	}
	return &openItem{item, owner, expects, settle.Kinds(expects), fmt.Sprintf("%s %#v", item.Category, expects)}
}

// laterWork checks one repository's open items, newest first, against its sessions, oldest first.
type laterWork struct {
	*Agent
	sessions []*Session
	items    []*openItem
	cache    *laterCache

	budget, bytesRead int64
}

func (l *laterWork) overBudget() bool { return l.budget > 0 && l.bytesRead >= l.budget }

// answerOf returns where the cache keeps whether a session met an item, or nil if it cannot have.
func (l *laterWork) answerOf(session int, open *openItem) *answer {
	s := l.sessions[session]
	inTime := s.Ended.After(open.Time) && !s.Started.After(open.Time.Add(max(l.Expiry, DefaultExpiry)))
	if !inTime || s.ID == open.owner.ID {
		return nil
	}
	if open.kinds != nil && !slices.ContainsFunc(open.kinds, func(kind critic.Kind) bool { return slices.Contains(s.Did, kind) }) {
		return nil
	}
	if s.Started.After(open.Time) {
		return &l.cache.answersTo(open.question)[session]
	}
	// A session that was already running may have done it too early.
	return &l.cache.answersTo(open.question + open.Time.String())[session]
}

// findSessionThatMet notes on an item the first session that met it.
func (l *laterWork) findSessionThatMet(open *openItem) {
	for i, s := range l.sessions {
		known := l.answerOf(i, open)
		if known == nil {
			continue
		}
		if *known == unasked && !l.overBudget() {
			l.answerAll(i)
		}
		switch *known {
		case yes:
			open.KeptIn = s.ID
			return
		case unasked:
			open.owner.notReached = true
			return
		}
	}
}

// answerAll reads a session again and settles every open item against its ledger, so that it is read only once.
func (l *laterWork) answerAll(session int) {
	s := l.sessions[session]
	l.bytesRead += max(s.transcript.Size, minReadCost)
	l.cache.changed = true
	ledger := l.ledgerOf(s)
	for _, open := range l.items {
		if known := l.answerOf(session, open); known != nil && *known == unasked {
			if *known = no; ledger != nil && meets(ledger, s, open) {
				*known = yes
			}
		}
	}
}

// ledgerOf returns nil for a transcript that can no longer be read.
func (l *laterWork) ledgerOf(s *Session) *critic.Ledger {
	rules, err := l.Rules(s.Dir)
	if err != nil {
		return nil
	}
	r, err := l.read(s.transcript, s.Dir)
	if err != nil {
		return nil
	}
	return critic.NewLedger(r.record, rules.Interpreter)
}

// meets settles an item as if the session had been asked for it at the moment that it was left open.
func meets(ledger *critic.Ledger, s *Session, open *openItem) bool {
	next := slices.IndexFunc(ledger.Actions, func(a *critic.Action) bool {
		return a.Kind != critic.KindStage && timeOr(a.At.Time, s.Ended).After(open.Time)
	})
	if next < 0 {
		return false
	}
	position := ledger.Actions[next].Seq - 1
	owed := critic.Obligation{Category: open.Category, Expects: open.expects, Turn: 1, Seq: position, Since: position}
	return settle.Obligation(ledger, owed).State == critic.Discharged
}
