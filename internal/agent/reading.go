package agent

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/lacuna-critic/lacuna/critic"
	"github.com/lacuna-critic/lacuna/internal/agent/host"
)

// reading is a transcript as it stood when it was read.
type reading struct {
	transcript host.Transcript
	record     *critic.Record
	// dir is the session's working directory.
	dir string
	// amended is set once the record holds words that the file does not.
	amended bool
}

var errNoConversation = errors.New("it holds no conversation")

// read parses a transcript. The directory that the transcript names outranks dir,
// since an agent that changes directory has not changed project.
func (a *Agent) read(transcript host.Transcript, dir string) (*reading, error) {
	record, err := a.Read(transcript.Path)
	if err != nil {
		return nil, err
	}
	if len(record.Stages) != 1 || len(record.Stages[0].Events) == 0 {
		return nil, fmt.Errorf("%s: %w", transcript.Path, errNoConversation)
	}
	if record.Session.ID == "" {
		name, _, _ := strings.Cut(filepath.Base(transcript.Path), ".json")
		record.ID, record.Session.ID = name, name
	}
	return &reading{transcript: transcript, record: record, dir: cmp.Or(record.Session.Dir, dir)}, nil
}

func (r *reading) events() []critic.Event { return r.record.Stages[0].Events }

func (r *reading) host() string {
	if r.transcript.Host != nil {
		return r.transcript.Host.Name
	}
	return r.record.Format
}

// unrecorded returns the part of an agent's final message that the transcript
// does not end with. Hosts write transcripts late.
func (r *reading) unrecorded(message string) string {
	events, message := r.events(), strings.TrimSpace(message)
	for i := len(events) - 1; i >= 0 && events[i].Role != critic.RoleHuman; i-- {
		event := &events[i]
		text := strings.TrimSpace(event.Text)
		if event.Role != critic.RoleAgent || event.Subagent || text == "" {
			continue
		}
		// Only Gemini CLI sends the turn's earlier text too. Elsewhere, words that
		// repeat what came before a tool call are a new statement.
		at := strings.LastIndex(message, text)
		if at >= 0 && (r.transcript.Host == host.Gemini || i == len(events)-1 && (at == 0 || strings.HasSuffix(message, text))) {
			message = message[at+len(text):]
		}
		break
	}
	return strings.TrimSpace(message)
}

// addFinalMessage adds an agent's words to the end of the conversation, which ends its turn.
func (r *reading) addFinalMessage(text, model string) {
	events := r.events()
	// It has no line yet, so evidence names it in words.
	at := critic.Place{Pointer: "the final message"}
	for i := len(events) - 1; i >= 0 && (model == "" || at.Time == ""); i-- {
		if !events[i].Subagent {
			model, at.Time = cmp.Or(model, events[i].Model), cmp.Or(at.Time, events[i].At.Time)
		}
	}
	stage := &r.record.Stages[0]
	r.amended = true
	stage.Events = append(stage.Events, critic.Event{Role: critic.RoleAgent, Text: text, Model: model, At: at})
}
