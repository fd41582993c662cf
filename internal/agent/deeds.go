package agent

import (
	"slices"
	"strings"
	"time"

	"github.com/lacuna-critic/lacuna/critic"
)

// deed is as much of an action as it takes to settle another session's obligation.
type deed struct {
	Targets    []string       `json:"t,omitempty"`
	Command    string         `json:"c,omitempty"`
	Input      string         `json:"i,omitempty"`
	Outcome    critic.Outcome `json:"o"`
	Partial    bool           `json:"p,omitempty"`
	Extensions []string       `json:"e,omitempty"`
	// Unseen is set where the transcript has no result for the call.
	Unseen bool `json:"u,omitempty"`
	// Time is in Unix milliseconds.
	Time int64 `json:"at"`
}

const (
	deedsPrefix = "did-"
	// deedBytes keeps a command's arguments and the start of an edit.
	deedBytes = 300
)

// keepDeeds stores what the session did, by kind. Of a repeated action, only the last matters.
func (s *Session) keepDeeds(actions []*critic.Action) {
	type identity struct {
		kind             critic.Kind
		command, targets string
		outcome          critic.Outcome
		partial          bool
	}
	seen := map[identity]bool{}
	deeds := map[critic.Kind][]deed{}
	for _, action := range slices.Backward(actions) {
		id := identity{action.Kind, action.Command, strings.Join(action.Targets, "\x00"), action.Outcome, action.Partial}
		if seen[id] || action.Kind == critic.KindStage || !slices.Contains([]critic.Outcome{critic.Succeeded, critic.Unknown, critic.Failed}, action.Outcome) {
			continue
		}
		seen[id] = true
		d := deed{
			Command: critic.Clip(action.Command, deedBytes), Outcome: action.Outcome, Partial: action.Partial,
			Extensions: action.Extensions, Time: timeOr(action.At.Time, s.Ended).UnixMilli(),
		}
		for _, target := range action.Targets {
			d.Targets = append(d.Targets, critic.Clip(target, deedBytes))
		}
		if call := action.Call; call != nil {
			d.Unseen = call.Status == critic.CallUnknown
			if action.Kind == critic.KindWrite || action.Kind == critic.KindTool {
				d.Input = critic.Clip(call.Input, deedBytes)
			}
		}
		deeds[action.Kind] = append(deeds[action.Kind], d)
	}
	for kind, list := range deeds {
		slices.Reverse(list)
		encodePart(s, deedsPrefix+string(kind), list)
	}
}

// kindsDone lists the kinds of action that the session has.
func (s *Session) kindsDone() []critic.Kind {
	var kinds []critic.Kind
	for name := range s.parts {
		if kind, ok := strings.CutPrefix(name, deedsPrefix); ok {
			kinds = append(kinds, critic.Kind(kind))
		}
	}
	return kinds
}

// actionsAfter returns the session's actions of one kind that came after a time.
func (s *Session) actionsAfter(kind critic.Kind, after time.Time) []*critic.Action {
	var actions []*critic.Action
	for _, d := range decodePart[deed](s, deedsPrefix+string(kind)) {
		if d.Time <= after.UnixMilli() {
			continue
		}
		call := &critic.Call{Tool: d.Command, Input: d.Input, Status: critic.CallOK}
		if d.Unseen {
			call.Status = critic.CallUnknown
		}
		actions = append(actions, &critic.Action{
			Kind: kind, Targets: d.Targets, Command: d.Command, Outcome: d.Outcome, Partial: d.Partial,
			Extensions: d.Extensions, Call: call,
		})
	}
	return actions
}
