package host

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"strings"
)

// Moment is the point of a session at which a hook runs.
type Moment int

// The moments that Lacuna tells apart.
const (
	// Other is any event that Lacuna has no part in.
	Other Moment = iota
	Start
	// Prompt is the user's next message.
	Prompt
	// Response is Cursor's report of a message, which its Stop does not repeat.
	Response
	Stop
)

// Event is what a host tells its hook, in one shape for all of them.
type Event struct {
	Host       *Host
	Moment     Moment
	Session    string
	Transcript string
	Dir        string
	Model      string
	// Message is the agent's final text. Gemini CLI sends all the text of the turn.
	Message string
	// Continued is set if the host says that a hook sent the agent back before this stop. Hosts sometimes get it wrong.
	Continued bool
	// CannotAct is set when the turn was cut short, or the agent may only plan.
	CannotAct bool
	// Jobs identifies the background work that will wake the agent.
	Jobs []string
}

type payload struct {
	Name       string `json:"hook_event_name"`
	Session    string `json:"session_id"`
	Transcript string `json:"transcript_path"`
	Dir        string `json:"cwd"`
	Model      any    `json:"model"`
	Message    string `json:"last_assistant_message"`
	Continued  bool   `json:"stop_hook_active"`
	Mode       string `json:"permission_mode"`
	Tasks      []job  `json:"background_tasks"`
	Crons      []job  `json:"session_crons"`

	CodexTurn string `json:"turn_id"`

	GeminiTime     string `json:"timestamp"`
	GeminiResponse string `json:"prompt_response"`

	CursorVersion      string   `json:"cursor_version"`
	CursorConversation string   `json:"conversation_id"`
	CursorRoots        []string `json:"workspace_roots"`
	CursorStatus       string   `json:"status"`
	CursorText         string   `json:"text"`
}

type job struct {
	ID     string `json:"id"`
	Status string `json:"status"`
}

// ParseEvent reads a hook's standard input and detects the host from it, since
// Cursor also runs the hooks in Claude Code's settings.
func ParseEvent(data []byte) (Event, error) {
	var p payload
	if err := json.Unmarshal(bytes.TrimPrefix(data, []byte(byteOrderMark)), &p); err != nil {
		return Event{}, fmt.Errorf("standard input is not a hook event: %w", err)
	}
	if p.Name == "" {
		return Event{}, errors.New("standard input is not a hook event: it has no hook_event_name")
	}
	event := Event{
		Host: p.host(), Moment: p.moment(), Transcript: p.Transcript, Dir: p.Dir,
		Session:   cmp.Or(p.CursorConversation, p.Session, p.Transcript),
		Message:   cmp.Or(p.Message, p.CursorText, strings.TrimPrefix(p.GeminiResponse, "[no response text]")),
		Continued: p.Continued,
		CannotAct: p.Mode == "plan" || p.CursorStatus == "aborted" || p.CursorStatus == "error",
	}
	event.Model, _ = p.Model.(string)
	if event.Dir == "" && len(p.CursorRoots) > 0 {
		event.Dir = p.CursorRoots[0]
	}
	event.Dir, event.Transcript = withoutSlashBeforeDrive(event.Dir), withoutSlashBeforeDrive(event.Transcript)
	for _, j := range append(p.Tasks, p.Crons...) {
		switch j.Status {
		case "completed", "failed", "killed", "stopped":
		default:
			event.Jobs = append(event.Jobs, j.ID)
		}
	}
	return event, nil
}

// withoutSlashBeforeDrive turns /c:/Users, as Cursor spells it on Windows, into c:/Users.
func withoutSlashBeforeDrive(path string) string {
	if len(path) > 3 && path[0] == '/' && path[2:4] == ":/" {
		return path[1:]
	}
	return path
}

func (p *payload) host() *Host {
	switch {
	case p.CursorVersion != "" || p.CursorConversation != "":
		return Cursor
	case p.CodexTurn != "" || strings.HasPrefix(filepath.Base(p.Transcript), "rollout-"):
		return Codex
	case p.Name == "AfterAgent" || p.GeminiTime != "":
		return Gemini
	default:
		return Claude
	}
}

func (p *payload) moment() Moment {
	switch strings.ToLower(p.Name) {
	case "stop", "afteragent":
		return Stop
	case "sessionstart":
		return Start
	case "userpromptsubmit":
		return Prompt
	case "afteragentresponse":
		return Response
	default:
		return Other
	}
}

// Reply is a hook's answer. The zero value lets the host go on in silence.
type Reply struct {
	// Feedback sends the agent back to work.
	Feedback string
	// Context is read by the agent at the start of a session.
	Context string
	// Notice is shown to the user.
	Notice string
}

// Encode writes the reply in the host's protocol. It adds no key beyond those
// needed, because Codex rejects an answer with one that it does not know.
func (r Reply) Encode(h *Host) []byte {
	type specific struct {
		Event   string `json:"hookEventName"`
		Context string `json:"additionalContext"`
	}
	var wire struct {
		Decision      string   `json:"decision,omitempty"`
		Reason        string   `json:"reason,omitempty"`
		Notice        string   `json:"systemMessage,omitempty"`
		Specific      specific `json:"hookSpecificOutput,omitzero"`
		CursorMessage string   `json:"followup_message,omitempty"`
		CursorContext string   `json:"additional_context,omitempty"`
	}
	switch {
	case h == Cursor:
		wire.CursorMessage, wire.CursorContext = r.Feedback, r.Context
	case r.Feedback != "" && h == Gemini:
		wire.Decision, wire.Reason = "deny", r.Feedback
	case r.Feedback != "":
		wire.Decision, wire.Reason = "block", r.Feedback
	case r.Context != "":
		wire.Specific = specific{"SessionStart", r.Context}
	}
	if h != Cursor {
		wire.Notice = r.Notice
	}
	data, _ := json.Marshal(wire) // Strings always encode.
	return append(data, '\n')
}
