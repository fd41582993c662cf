package agent

import (
	"fmt"
	"slices"
	"time"

	"github.com/lacuna-critic/lacuna/critic"
)

// closeKept marks each open item that a later session of its repository did.
func (a *Agent) closeKept(sessions []*Session) {
	repositories := map[string][]*Session{}
	for _, s := range slices.Backward(sessions) {
		if s.Repository != "" {
			repositories[s.Repository] = append(repositories[s.Repository], s)
		}
	}
	for _, peers := range repositories {
		rules, err := a.Rules(peers[0].Dir)
		if err != nil {
			continue
		}
		later := laterWork{peers: peers, within: max(a.Expiry, DefaultExpiry), interpreter: rules.Interpreter, answers: map[string][]answer{}}
		for _, s := range peers {
			for _, item := range s.Open {
				item.KeptIn = later.keeper(s, item)
			}
		}
	}
}

// laterWork asks the sessions of one repository, oldest first, what they did.
type laterWork struct {
	peers       []*Session
	within      time.Duration
	interpreter critic.Interpreter
	// answers holds each peer's last answer to each question. Without it a gap that
	// recurs in every session would be settled once for every pair of them.
	answers map[string][]answer
}

type answer struct {
	asked, kept bool
	after       time.Time
}

// keeper returns the id of the first session that did, after the item, what it owed.
func (l *laterWork) keeper(owner *Session, item *Item) string {
	// A count or a commit's hash was a fact about that session, which no later one can match.
	expects := item.Expects
	if expects.Count = 0; expects.Kind == critic.KindCommit {
		expects.Targets = nil
	}
	question := fmt.Sprint(item.Category, expects)
	if l.answers[question] == nil {
		l.answers[question] = make([]answer, len(l.peers))
	}
	answers, deadline := l.answers[question], item.Time.Add(l.within)
	for i, peer := range l.peers {
		if !peer.Ended.After(item.Time) || peer.Started.After(deadline) || peer.ID == owner.ID {
			continue
		}
		var after time.Time
		if !peer.Started.After(item.Time) {
			after = item.Time
		}
		if !answers[i].asked || !answers[i].after.Equal(after) {
			answers[i] = answer{true, l.did(peer, critic.Obligation{Category: item.Category, Expects: expects, Turn: item.Turn}, after), after}
		}
		if answers[i].kept {
			return peer.ID
		}
	}
	return ""
}

// did settles an obligation against what a session did after a time.
func (l *laterWork) did(s *Session, owed critic.Obligation, after time.Time) bool {
	kinds := owed.Expects.DoneBy()
	if kinds == nil {
		kinds = s.kindsDone()
	}
	var actions []*critic.Action
	for _, kind := range kinds {
		actions = append(actions, s.actionsAfter(kind, after)...)
	}
	for i, action := range actions {
		action.Seq = i + 1
	}
	return len(actions) > 0 && critic.LedgerOf(actions, l.interpreter).Settle(owed).State == critic.Discharged
}
