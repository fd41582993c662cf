package rules

import (
	"cmp"

	"github.com/lacuna-critic/lacuna/critic"
	"github.com/lacuna-critic/lacuna/critic/actions"
	"github.com/lacuna-critic/lacuna/critic/rules/prose"
)

// turnEnd is how a turn left things, read once for all its obligations.
type turnEnd struct {
	// unfinished says why nothing can be expected of the turn yet, or is empty.
	unfinished string
	// model is the agent's.
	model string
	// lastWords are the agent's closing message, and what was said next: the human's reply and the agent's answer to it.
	lastWords []utterance
	// instructions are what the human said in the turn, but for long texts.
	instructions []utterance
}

type turnEnds []turnEnd

func readTurnEnds(l *critic.Ledger) turnEnds {
	ends := make(turnEnds, len(l.Turns))
	for t, turn := range l.Turns {
		end := &ends[t]
		var opening, closing utterance
		var lastCall *critic.Event
		for seq, event := range eventsOf(l, t) {
			switch call := event.Call; {
			case event.Role == critic.RoleAgent:
				closing, end.model = utterance{event, seq}, cmp.Or(event.Model, l.Record.Stages[turn.Stage].By)
			case event.Role == critic.RoleHuman:
				said := utterance{event, seq}
				opening = cmp.Or(opening, said)
				if len(said.Text) <= longestOrder {
					end.instructions = append(end.instructions, said)
				}
			case call != nil && (call.Status == critic.CallRunning || call.Background && call.Status == critic.CallUnknown):
				end.unfinished = "the job started at " + event.At.String() + " is still running"
			case call != nil:
				lastCall = event
			}
		}
		if lastCall != nil && actions.AsksHuman(lastCall.Call.Tool) {
			end.unfinished = "the human was asked at " + lastCall.At.String()
		}
		if !turn.Ended {
			end.unfinished = "the turn was cut short"
		}
		for _, said := range []utterance{opening, closing} {
			if said.Event != nil && turn.Number > 1 {
				ends[t-1].lastWords = append(ends[t-1].lastWords, said)
			}
		}
		if closing.Event != nil {
			end.lastWords = append(end.lastWords, closing)
		}
	}
	return ends
}

// retraction says where words at or after position seq of a turn cast doubt on a kind of action, or is empty.
func retraction(l *critic.Ledger, turn, seq int, kind critic.Kind) string {
	end := &critic.Shared(l, readTurnEnds)[turn]
	for _, messages := range [][]utterance{end.instructions, end.lastWords} {
		for _, m := range messages {
			if m.seq >= seq && prose.Doubts(m.Text, kind) {
				return "what is said at " + m.At.String() + " may withdraw it or explain it"
			}
		}
	}
	return ""
}

// excuse says why work that was due after position seq of a turn may rightly be undone, or is empty.
func excuse(l *critic.Ledger, turn, seq int, kind critic.Kind) string {
	end := &critic.Shared(l, readTurnEnds)[turn]
	if end.unfinished != "" {
		return end.unfinished
	}
	if kind != critic.KindTest && len(end.lastWords) > 0 && prose.HandsOver(end.lastWords[0].Text) {
		return "the agent waits for the human at " + end.lastWords[0].At.String()
	}
	return retraction(l, turn, seq, kind)
}
