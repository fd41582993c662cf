package rules

import (
	"slices"
	"sort"
	"strings"

	"github.com/lacuna-critic/lacuna/critic"
	"github.com/lacuna-critic/lacuna/critic/rules/prose"
)

// turn is a critic.Turn with its messages read.
type turn struct {
	critic.Turn
	messages []*message
	// closing is the agent's last message, where the turn ended with one.
	closing *message
	// since and until bound the turn in the ledger's timeline.
	since, until int
	model        string
	previous     *turn
	next         *turn
	// serves is set where the agent works through a business's tools rather than on code.
	serves bool
	// toolless is set where nothing shows that the agent had any tool.
	toolless bool
	// calls is set if the turn has any.
	calls bool
	// jobs holds the positions of the background calls whose end is not recorded.
	jobs []int
	// editedBefore is set once the session has changed a file.
	editedBefore bool
	// ghostwrites is set where the agent words a text about work that was not its own.
	ghostwrites bool
	// ending caches what the closing message leaves hanging.
	ending *ending
	// undertaken caches where each kind of action was first requested or promised.
	undertaken map[critic.Kind]int
}

// said visits the statements of the turn's messages in one role.
func (t *turn) said(role critic.Role, visit func(*message, *statement)) {
	for _, m := range t.messages {
		if m.role == role {
			for i := range m.statements {
				visit(m, &m.statements[i])
			}
		}
	}
}

// did reports whether the turn has an action of one of the kinds before position until.
func (t *turn) did(l *critic.Ledger, until int, kinds ...critic.Kind) bool {
	return slices.ContainsFunc(kinds, func(kind critic.Kind) bool { return len(l.Between(kind, t.since, until)) > 0 })
}

// readsDiff reports whether the agent looked at a change through git or a forge.
func (t *turn) readsDiff(l *critic.Ledger) bool {
	return slices.ContainsFunc(l.Between(critic.KindRead, t.since, t.until), func(a *critic.Action) bool {
		return strings.HasPrefix(a.Command, "git ") || strings.HasPrefix(a.Command, "gh ")
	})
}

// undertook reports whether the action was requested or promised in this turn, before position seq.
func (t *turn) undertook(kind critic.Kind, seq int) bool {
	if t.undertaken == nil {
		t.undertaken = map[critic.Kind]int{}
		for _, m := range slices.Backward(t.messages) {
			for i := range m.statements {
				for _, deed := range m.statements[i].deeds {
					if s := &m.statements[i]; s.stands(prose.Request) || s.stands(prose.Promise) {
						t.undertaken[deed.Kind] = m.seq
					}
				}
			}
		}
	}
	first, found := t.undertaken[kind]
	return found && first < seq
}

// repeats reports whether the previous turn closed with the same report, and this one asks for nothing new.
func (t *turn) repeats(s *statement) bool {
	if t.previous == nil || t.previous.closing == nil || len(topicWords(s.Object)) == 0 || slices.ContainsFunc(s.deeds, func(deed critic.Expects) bool { return t.undertook(deed.Kind, t.until) }) {
		return false
	}
	return slices.ContainsFunc(t.previous.closing.statements, func(earlier statement) bool {
		return earlier.stands(prose.Claim) && earlier.Verb == s.Verb && slices.Equal(topicWords(earlier.Object), topicWords(s.Object))
	})
}

// justPromised returns the position of the agent's previous message if that announced the action, or 0.
func (t *turn) justPromised(m *message, kind critic.Kind) int {
	if m.previous != nil && slices.ContainsFunc(m.previous.statements, func(s statement) bool {
		return t.isPromise(m.previous, &s) && slices.ContainsFunc(s.deeds, func(deed critic.Expects) bool { return deed.Kind == kind && !deed.Vague() })
	}) {
		return m.previous.seq
	}
	return 0
}

// nearMessages is how many messages after an obligation, and how many closing ones, can excuse it.
const nearMessages = 16

// around returns the turn's messages that can bear on an obligation at position
// seq: the instruction, what follows the obligation, and the close.
func (t *turn) around(seq int) []*message {
	at := max(1, t.indexAt(seq))
	if len(t.messages) <= at+2*nearMessages && at <= nearMessages {
		return t.messages
	}
	end := min(len(t.messages), at+nearMessages)
	return slices.Concat(t.messages[:1], t.messages[at:end], t.messages[max(end, len(t.messages)-nearMessages):])
}

// indexAt returns the index of the first message at or after position seq.
func (t *turn) indexAt(seq int) int {
	return sort.Search(len(t.messages), func(i int) bool { return t.messages[i].seq >= seq })
}
