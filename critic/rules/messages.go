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
	prose.Message
	seq int
	at  critic.Place
	by  string
	// turn indexes the ledger's turns, and is -1 for a stage's words.
	turn int
	// claim is set for an entry of a stage's claims.
	claim *critic.Claim
}

// utterance is an event that has words, with its position.
type utterance struct {
	*critic.Event
	seq int
}

type reports []*message

// manyMessages are worth parsing on every core, before the rules ask for them one by one.
const manyMessages = 100

// reportsOf returns the places where work is reported: stages' own words, and agents' closing messages.
func reportsOf(l *critic.Ledger) reports {
	return critic.Shared(l, func(l *critic.Ledger) reports {
		all := slices.Concat(stageWords(l), closingMessages(l))
		if len(all) > manyMessages {
			cues := slices.Concat(prose.PassCues, prose.ShipCues, prose.PromiseCues)
			iter.ForEach(all, func(m **message) { (*m).Sentences(cues) })
		}
		return all
	})
}

// stageWords lists what the stages assert. A retry that asserts something
// replaces the earlier attempt's words, and a claim made again replaces itself.
func stageWords(l *critic.Ledger) []*message {
	var words []*message
	spoke, claimed := map[critic.StageID]bool{}, map[string]bool{}
	for s := len(l.Record.Stages) - 1; s >= 0; s-- {
		stage := &l.Record.Stages[s]
		if stage.Status != critic.StageSuccess || !l.Current(s) && spoke[stage.ID()] {
			continue
		}
		spoke[stage.ID()] = stage.Summary.Value != "" || len(stage.Claims) > 0
		if stage.Summary.Value != "" {
			words = append(words, stageMessage(l, s, stage.Summary.Value, stage.Summary.At, nil))
		}
		for i := range stage.Claims {
			if claim := &stage.Claims[i]; !claimed[claimKey(claim)] {
				claimed[claimKey(claim)] = true
				words = append(words, stageMessage(l, s, claim.Text, claim.At, claim))
			}
		}
	}
	return words
}

func stageMessage(l *critic.Ledger, stage int, text string, at critic.Place, claim *critic.Claim) *message {
	by := l.Record.Stages[stage].By
	return &message{Message: prose.Message{Text: text}, seq: l.StageEndSeq(stage), at: at, by: by, turn: -1, claim: claim}
}

func claimKey(claim *critic.Claim) string {
	return strings.TrimRight(strings.Join(strings.Fields(strings.ToLower(claim.Text)), " "), ".")
}

// closingMessages lists the messages with which an agent stopped. A turn has several if a hook sent the agent back.
func closingMessages(l *critic.Ledger) []*message {
	var closing []*message
	for t := range l.Turns {
		var last utterance
		for seq, event := range eventsOf(l, t) {
			switch event.Role {
			case critic.RoleAgent:
				last = utterance{event, seq}
			case critic.RoleNotice:
				if last.Event != nil {
					closing, last.Event = append(closing, newMessage(l, t, last.seq, last.Event)), nil
				}
			default:
				last.Event = nil
			}
		}
		if last.Event != nil {
			closing = append(closing, newMessage(l, t, last.seq, last.Event))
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
	by := cmp.Or(event.Model, l.Record.Stages[l.Turns[turn].Stage].By)
	return &message{Message: prose.Message{Text: event.Text}, seq: seq, at: event.At, by: by, turn: turn}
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
