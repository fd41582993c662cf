package model

import (
	"fmt"
	"slices"
	"strings"

	"github.com/lacuna-critic/lacuna/critic"
)

// The model needs only to recognise an action: code holds the whole ledger.
const (
	maxCommandBytes = 80
	maxPathBytes    = 60
	maxListed       = 12
)

// worklog writes the "did" lines of one stretch of work between two messages.
// Reads share a line, as do edits; searches are left out; any other call has its own.
type worklog struct {
	digest  *digest
	stage   int
	entries []*entry
}

type entry struct {
	verb    string
	items   []string
	actions []*critic.Action
}

// note adds item to the stretch's line for verb.
func (w *worklog) note(verb, item string, actions []*critic.Action) {
	// A line is looked for only nearby, which keeps a long stretch linear and roughly in order.
	recent := w.entries[max(0, len(w.entries)-2*maxListed):]
	i := slices.IndexFunc(recent, func(e *entry) bool { return e.verb == verb })
	e := &entry{verb: verb}
	if i >= 0 {
		e = recent[i]
	} else {
		w.entries = append(w.entries, e)
	}
	e.actions = append(e.actions, actions...)
	if item = tail(item, maxPathBytes); item != "" && !slices.Contains(e.items[:min(len(e.items), maxListed)], item) {
		e.items = append(e.items, item)
	}
}

func (w *worklog) call(event *critic.Event, actions []*critic.Action) {
	var commands []string
	var notable []*critic.Action
	for _, action := range actions {
		verb := routineVerb(action)
		switch {
		case action.Kind == critic.KindSearch:
		case verb != "":
			for _, target := range action.Targets {
				w.note(verb, w.relative(target), []*critic.Action{action})
			}
		default:
			notable = append(notable, action)
			if !slices.Contains(commands, action.Command) {
				commands = append(commands, action.Command)
			}
		}
	}
	switch call := event.Call; {
	case len(notable) == 0:
	case len(commands) == 1 && (commands[0] == call.Tool || commands[0] == ""):
		w.command(call.Tool+" "+w.relative(head(call.Input, 4*maxCommandBytes)), notable)
	default:
		w.command(w.relative(strings.Join(commands, "; ")), notable)
	}
}

// routineVerb names the shared line that an action goes on, if any.
func routineVerb(action *critic.Action) string {
	switch {
	case !took(action):
		return ""
	case action.Kind == critic.KindRead && len(action.Targets) > 0:
		return "read"
	case action.Kind == critic.KindWrite && len(action.Targets) > 0:
		return "wrote"
	}
	return ""
}

// took reports whether an action ran and the record shows no failure of it.
func took(action *critic.Action) bool {
	return action.Outcome == critic.Succeeded || action.Outcome == critic.Unknown
}

func (w *worklog) command(text string, actions []*critic.Action) {
	text = clip(text, maxCommandBytes)
	if i := slices.IndexFunc(actions, func(a *critic.Action) bool { return !took(a) }); i >= 0 {
		text += " (" + string(actions[i].Outcome) + ")"
	}
	w.note(text, "", actions)
}

func (w *worklog) relative(text string) string {
	if dir := w.digest.ledger.Record.Session.Dir; len(dir) > 1 {
		return strings.ReplaceAll(text, dir+"/", "")
	}
	return text
}

func (w *worklog) flush() {
	for _, e := range w.entries {
		text := e.verb + " " + strings.Join(e.items[:min(len(e.items), maxListed)], ", ")
		if more := len(e.items) - maxListed; more > 0 {
			text += fmt.Sprintf(" and %d more", more)
		}
		did := line{voice: voiceDid, stage: w.stage, actions: e.actions, kinds: checkKinds}
		if len(e.actions) > 0 {
			did.at, did.seq = e.actions[0].At, e.actions[0].Seq
		}
		w.digest.add(did, text)
	}
	w.entries = nil
}
