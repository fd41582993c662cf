package model

import (
	"cmp"
	"slices"
	"strings"

	"github.com/lacuna-critic/lacuna/critic"
	"github.com/lacuna-critic/lacuna/critic/actions"
)

// The bytes that are kept of each kind of text. What is longer loses its middle.
const (
	humanBytes   = 12_000
	closingBytes = 2600
	// skillBytes is less, because most steps of a skill will not apply.
	skillBytes   = 800
	messageBytes = 360
	noticeBytes  = 150
)

// addConversation adds a line for each event of a stage.
func (d *digest) addConversation(s int) {
	stage := &d.ledger.Record.Stages[s]
	closing, lastTest := d.turnEnds(s)
	var plan actions.Plan
	noticed := map[string]bool{}
	for e := range stage.Events {
		event := &stage.Events[e]
		l := line{voice: voiceCall, stage: s, seq: d.ledger.EventSeq(s, e), at: event.At, by: cmp.Or(event.Model, stage.By)}
		l.actions = d.actions[critic.Ref{Stage: s, Field: critic.FieldEvents, Index: e}]
		say := func(v voice, text string, limit int) {
			l.voice = v
			d.addWords(l, shorten(d.relative(text), limit))
		}
		switch call := event.Call; {
		case call != nil && event.Subagent:
			l.voice = voiceSub
			d.addCall(l, call, lastTest[e])
		case call != nil:
			if before := slices.Clone(plan.Items); plan.Apply(call) {
				say(voiceTodo, planChanges(before, plan.Items), humanBytes)
			} else {
				d.addCall(l, call, lastTest[e])
			}
		case event.Subagent || event.Abandoned || !d.ledger.Current(s):
		case event.Role == critic.RoleHuman:
			say(voiceHuman, event.Text, humanBytes)
		case event.Role == critic.RoleBrief && actions.IsSkill(event.Text):
			say(voicePlan, event.Text, skillBytes)
		case event.Role == critic.RoleBrief:
			say(voicePlan, event.Text, humanBytes)
		case event.Role == critic.RoleAgent && closing[e]:
			say(voiceAgent, event.Text, closingBytes)
		case event.Role == critic.RoleAgent:
			say(voiceAgent, event.Text, messageBytes)
		case event.Role == critic.RoleAttachment:
			say(voiceNotice, "the agent was given the content of "+event.Text, noticeBytes)
		case event.Role == critic.RoleInterrupt:
			say(voiceNotice, "the turn was interrupted: "+event.Text, noticeBytes)
		case len(l.actions) > 0 || !noticed[event.Text]:
			// A hook may say the same thing after every call.
			noticed[event.Text] = true
			say(voiceNotice, event.Text, noticeBytes)
		}
	}
}

// turnEnds finds the events that deserve more room: each message with which the
// agent stopped, and the last run of tests before it, on which its claims rest.
func (d *digest) turnEnds(s int) (closing, lastTest map[int]bool) {
	closing, lastTest = map[int]bool{}, map[int]bool{}
	stopped, wantsTest := true, false
	for e, event := range slices.Backward(d.ledger.Record.Stages[s].Events) {
		did := line{actions: d.actions[critic.Ref{Stage: s, Field: critic.FieldEvents, Index: e}]}
		if wantsTest && event.Call != nil && did.has(critic.KindTest) {
			lastTest[e], wantsTest = true, false
		}
		if event.Subagent {
			continue
		}
		if event.Role == critic.RoleAgent && stopped {
			closing[e], wantsTest = true, true
		}
		stopped = event.Role != critic.RoleAgent && (event.Call == nil || event.Call.ByHuman)
	}
	return closing, lastTest
}

// planChanges describes the items of a to-do list that are new, or whose state has changed.
func planChanges(before, after []actions.PlanItem) string {
	known := make(map[actions.PlanItem]bool, len(before))
	for _, item := range before {
		known[item] = true
	}
	var changes []string
	for _, item := range after {
		switch text := shorten(item.Text, commandBytes); {
		case known[item]:
		case item.Closed:
			changes = append(changes, "(closed) "+text)
		case item.Started:
			changes = append(changes, "(started) "+text)
		default:
			changes = append(changes, "(to do) "+text)
		}
	}
	return strings.Join(changes, "; ")
}

// relative drops the session's folder from the paths in text.
func (d *digest) relative(text string) string {
	dir := d.ledger.Record.Session.Dir
	if len(dir) < 2 || !strings.Contains(text, dir) {
		return text
	}
	text = strings.ReplaceAll(strings.TrimPrefix(text, "cd "+dir+" && "), dir+"/", "")
	return strings.ReplaceAll(text, " "+dir+" ", " . ")
}
