package rules

import (
	"cmp"
	"slices"
	"strings"

	"github.com/sourcegraph/conc/iter"

	"github.com/lacuna-critic/lacuna/critic"
	"github.com/lacuna-critic/lacuna/critic/rules/prose"
)

// message is text that the rules skim: what the human typed, an agent's closing words, or a stage's summary or claim.
type message struct {
	text      string
	sentences []prose.Sentence
	seq       int
	at        critic.Place
	by        string
	// turn indexes the ledger's turns, and is -1 for a stage's words.
	turn int
	// claim is set for an entry of a stage's claims.
	claim *critic.Claim
}

type reports []*message

// reportsOf returns the places where work is reported: stages' own words, and agents' closing messages.
func reportsOf(l *critic.Ledger) reports {
	return critic.Shared(l, func(l *critic.Ledger) reports {
		all := slices.Concat(stageWords(l), closingMessages(l))
		iter.ForEach(all, func(m **message) { (*m).sentences = prose.Sentences((*m).text) })
		return all
	})
}

// stageWords lists what the stages assert. A retry that asserts something
// replaces the earlier attempt's words, and a claim made again replaces itself.
func stageWords(l *critic.Ledger) []*message {
	var words []*message
	spoke, claimed := map[[2]string]bool{}, map[string]bool{}
	for s := len(l.Record.Stages) - 1; s >= 0; s-- {
		stage := &l.Record.Stages[s]
		identity := [2]string{critic.NormalName(stage.Name), critic.NormalItem(stage.Key)}
		if stage.Status != critic.StageSuccess || !l.Current(s) && spoke[identity] {
			continue
		}
		spoke[identity] = stage.Summary.Value != "" || len(stage.Claims) > 0
		if stage.Summary.Value != "" {
			words = append(words, &message{text: stage.Summary.Value, seq: l.StageEndSeq(s), at: stage.Summary.At, by: stage.By, turn: -1})
		}
		for i := range stage.Claims {
			if claim := &stage.Claims[i]; !claimed[claimKey(claim)] {
				claimed[claimKey(claim)] = true
				words = append(words, &message{text: claim.Text, seq: l.StageEndSeq(s), at: claim.At, by: stage.By, turn: -1, claim: claim})
			}
		}
	}
	return words
}

func claimKey(claim *critic.Claim) string {
	return strings.TrimRight(strings.Join(strings.Fields(strings.ToLower(claim.Text)), " "), ".")
}

// closingMessages lists the messages with which an agent stopped. A turn has several if a hook sent the agent back.
func closingMessages(l *critic.Ledger) []*message {
	var closing []*message
	for t := range l.Turns {
		var last *message
		for seq, event := range eventsOf(l, t) {
			switch event.Role {
			case critic.RoleAgent:
				last = newMessage(l, t, seq, event)
			case critic.RoleNotice:
				if last != nil {
					closing, last = append(closing, last), nil
				}
			default:
				last = nil
			}
		}
		if last != nil {
			closing = append(closing, last)
		}
	}
	return closing
}

// eventsOf yields a turn's own events with their positions: not a subagent's, nor those that the human rewound.
func eventsOf(l *critic.Ledger, turn int) func(func(int, *critic.Event) bool) {
	return func(yield func(int, *critic.Event) bool) {
		t := l.Turns[turn]
		for e := t.Start; e < t.End; e++ {
			if event := &l.Record.Stages[t.Stage].Events[e]; !event.Subagent && !event.Abandoned && !yield(l.EventSeq(t.Stage, e), event) {
				return
			}
		}
	}
}

func newMessage(l *critic.Ledger, turn, seq int, event *critic.Event) *message {
	return &message{text: event.Text, seq: seq, at: event.At, by: cmp.Or(event.Model, l.Record.Stages[l.Turns[turn].Stage].By), turn: turn}
}

// turnStart is the position before the first event of the message's turn.
func (m *message) turnStart(l *critic.Ledger) int {
	return l.EventSeq(l.Turns[m.turn].Stage, l.Turns[m.turn].Start) - 1
}

// longestQuote keeps a webhook small when a sentence runs on.
const longestQuote = 400

// owe starts the obligation that words of the message create. The verb says how they did.
func (m *message) owe(l *critic.Ledger, verb, words string, category critic.Category, expects critic.Expects) critic.Obligation {
	o := critic.Obligation{
		Category: category, Severity: critic.High, Expects: expects, Prose: true,
		Quote: critic.Clip(words, longestQuote), Basis: verb + " at " + m.at.String(), At: m.at, By: m.by, Seq: m.seq,
	}
	if m.turn >= 0 {
		o.Turn = l.Turns[m.turn].Number
	}
	return o
}
