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
func (s *Session) keepDeeds(ledger *critic.Ledger) {
	type identity struct {
		command, targets string
		outcome          critic.Outcome
		partial          bool
	}
	seen := map[identity]bool{}
	var deeds []deed
	for _, kind := range ledger.Kinds() {
		clear(seen)
		deeds = deeds[:0]
		for _, action := range slices.Backward(ledger.Between(kind, 0, critic.Never)) {
			id := identity{action.Command, strings.Join(action.Targets, "\x00"), action.Outcome, action.Partial}
			if !seen[id] && slices.Contains([]critic.Outcome{critic.Succeeded, critic.Unknown, critic.Failed}, action.Outcome) {
				seen[id], deeds = true, append(deeds, s.deedOf(action))
			}
		}
		if slices.Reverse(deeds); len(deeds) > 0 && kind != critic.KindStage {
			s.Did = append(s.Did, kind)
			addPart(s, deedsPrefix+string(kind), deeds)
		}
	}
}

func (s *Session) deedOf(action *critic.Action) deed {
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
	return d
}

// actionsOf returns the session's actions of some kinds, or of all for nil, that came after a time.
func (s *Session) actionsOf(kinds []critic.Kind, after time.Time) []*critic.Action {
	var parts map[string][]byte
	var actions []*critic.Action
	for _, kind := range s.Did {
		if kinds != nil && !slices.Contains(kinds, kind) {
			continue
		}
		if parts == nil {
			parts = s.loadParts()
		}
		for _, d := range decodePart[deed](parts[deedsPrefix+string(kind)]) {
			if d.Time > after.UnixMilli() {
				actions = append(actions, d.action(kind, len(actions)+1))
			}
		}
	}
	return actions
}

func (d *deed) action(kind critic.Kind, seq int) *critic.Action {
	call := &critic.Call{Tool: d.Command, Input: d.Input, Status: critic.CallOK}
	if d.Unseen {
		call.Status = critic.CallUnknown
	}
	return &critic.Action{
		Kind: kind, Targets: d.Targets, Command: d.Command, Outcome: d.Outcome, Partial: d.Partial,
		Extensions: d.Extensions, Call: call, Seq: seq,
	}
}
