package formats

import (
	"cmp"
	"iter"
	"path/filepath"
	"slices"
	"strings"

	"github.com/lacuna-critic/lacuna/critic"
)

// isGemini matches a whole session, or the header or a message of its line form.
func isGemini(v value) bool {
	return v.Has("sessionId") && (v.Has("projectHash") || v.Has("startTime") && v.Has("messages")) || v.Get("type").Is("gemini")
}

// geminiSession replays Gemini CLI's log, in which a message is written again as it grows.
type geminiSession struct {
	src      *source
	id       string
	messages []geminiMessage
	index    map[string]int
	// live holds the messages that no rewind has given up.
	live []int
	// subagents holds the id of the subagent that a call launched.
	subagents map[*critic.Call]string
}

type geminiMessage struct {
	events    []critic.Event
	abandoned bool
}

func readGemini(src *source, records iter.Seq[value]) (*critic.Record, error) {
	s := &geminiSession{src: src, index: map[string]int{}, subagents: map[*critic.Call]string{}}
	for record := range records {
		s.id = cmp.Or(s.id, record.Get("sessionId").Text())
		if record.Has("type") {
			s.put(record)
		} else if target := record.Get("$rewindTo"); target.Exists() {
			s.rewind(target.Text())
		}
		// A checkpoint repeats the history, with old tool output masked.
		for message := range cmp.Or(record.Get("$set"), record).Get("messages").Items() {
			if _, known := s.index[message.Get("id").Text()]; !known || !record.Has("$set") {
				s.put(message)
			}
		}
	}
	c := newConversation()
	c.session.ID = s.id
	for _, message := range s.messages {
		for _, event := range message.events {
			event.Abandoned = message.abandoned
			c.events = append(c.events, event)
			c.session.Planning = geminiPlanning(event, c.session.Planning)
			if id := s.subagents[event.Call]; id != "" {
				folder := filepath.Join(filepath.Dir(src.name), filepath.Base(filepath.Clean("/"+s.id)))
				src.followFile(c, event.Call, id+".jsonl", func() []string { return filesNamed(id+".jsonl", []string{folder}) })
			}
		}
	}
	return c.record("gemini-cli"), nil
}

const geminiLeftPlanMode = "User has manually exited Plan Mode"

// geminiPlanning reports whether the agent may only plan after an event. Gemini CLI
// does not record its mode, so this goes by the tools that only one mode allows.
func geminiPlanning(event critic.Event, before bool) bool {
	call := event.Call
	switch {
	case call == nil:
		return before && !strings.HasPrefix(event.Text, geminiLeftPlanMode)
	case call.Tool == "exit_plan_mode":
		return !startsWith(call.Output, "Plan approved") && !strings.Contains(call.Output, "not currently in Plan Mode")
	case call.Status == critic.CallDenied:
		return before || strings.Contains(call.Output, "You are in Plan Mode")
	case call.Status == critic.CallRejected:
		return before
	case call.Tool == "write_file" || call.Tool == "replace":
		path := strings.ReplaceAll(jsonIn(call.Input).Get("file_path").Text(), `\`, "/")
		return strings.Contains(path, ".gemini/tmp/") && strings.Contains(path, "/plans/") || before && strings.HasSuffix(path, ".md")
	}
	return call.Tool == "enter_plan_mode" || before && call.Tool != "run_shell_command"
}

func (s *geminiSession) put(message value) {
	c := &conversation{model: message.Get("model").Text()}
	s.read(c, message)
	id := message.Get("id").Text()
	if i, known := s.index[id]; known && id != "" && id != "REDACTED" {
		s.messages[i].events = c.events
		return
	}
	s.index[id], s.live = len(s.messages), append(s.live, len(s.messages))
	s.messages = append(s.messages, geminiMessage{events: c.events})
}

func (s *geminiSession) rewind(id string) {
	first, known := s.index[id]
	if !known {
		return
	}
	kept, _ := slices.BinarySearch(s.live, first)
	for _, i := range s.live[kept:] {
		s.messages[i].abandoned = true
	}
	s.live = s.live[:kept]
}

func (s *geminiSession) read(c *conversation, message value) {
	at := s.src.atTime(message, message.Get("timestamp"))
	text := geminiText(message.Get("content"))
	switch string(message.Get("type").Word()) {
	case "user":
		geminiPrompt(c, text, at)
	case "gemini":
		c.say(critic.RoleAgent, text, at)
		for entry := range message.Get("toolCalls").Items() {
			place := s.src.atTime(entry, cmp.Or(entry.Get("timestamp"), message.Get("timestamp")))
			call := c.call(entry.Get("name").Text(), inputOf(entry.Get("args")), place)
			geminiResult(call, entry)
			if id := entry.Get("agentId").Text(); id != "" {
				s.subagents[call] = id
			}
		}
	case "error":
		c.say(critic.RoleInterrupt, fileBudget.clip(text), at)
	case "info":
		if strings.HasPrefix(text, "Request cancelled") {
			c.say(critic.RoleInterrupt, text, at)
		}
	}
}

// geminiText returns the visible text of a string or a list of parts.
func geminiText(content value) string {
	var texts []string
	for part := range content.Each() {
		if text := cmp.Or(part.Get("text"), part); text.IsString() && !part.Get("thought").True() {
			texts = append(texts, text.Text())
		}
	}
	return strings.Join(texts, "\n")
}

func geminiPrompt(c *conversation, text string, at critic.Place) {
	text = withoutElements(text, "hook_context", "session_context", "loaded_context")
	text, attached, _ := strings.Cut(text, "--- Content from referenced files ---")
	if strings.Contains(text, "<state_snapshot>") || startsWith(strings.TrimSpace(text), "System: ", geminiLeftPlanMode,
		"Here is the user's editor context", "Here is a summary of changes in the user's editor") {
		c.say(critic.RoleNotice, text, at)
		return
	}
	c.say(critic.RoleHuman, text, at)
	for line := range strings.Lines(attached) {
		if path, found := strings.CutPrefix(line, "Content from @"); found {
			c.say(critic.RoleAttachment, strings.TrimRight(path, ":\r\n"), at)
		}
	}
}

func geminiResult(call *critic.Call, entry value) {
	var response value
	for part := range entry.Get("result").Each() {
		response = cmp.Or(response, part.Path("functionResponse", "response"))
	}
	call.Output = outputBudget(call.Tool).content(response.Any("output", "error"))
	switch string(entry.Get("status").Word()) {
	case "success":
		call.Status = critic.CallOK
		call.Partial = strings.Contains(call.Output, "IMPORTANT: The file content has been truncated")
		if call.Tool == "run_shell_command" {
			geminiShellResult(call)
		}
	case "cancelled":
		call.Status = critic.CallDenied
	case "error":
		call.Status = critic.CallError
		if startsWith(call.Output, "Tool execution denied", "Tool execution blocked") {
			call.Status = critic.CallDenied
		} else if startsWith(call.Output, `Tool "`, "params ") {
			call.Status = critic.CallRejected
		}
	}
}

// geminiShellResult peels the labelled lines off a command's output. Recent
// versions leave out the exit code when it is 0.
func geminiShellResult(call *critic.Call) {
	text := strings.TrimSpace(call.Output)
	if strings.HasPrefix(text, "<untrusted_context") {
		// The tag has a source attribute where the command reaches the network.
		_, text, _ = strings.Cut(text, ">")
		text = strings.TrimSpace(strings.TrimSuffix(text, "</untrusted_context>"))
	}
	if startsWith(text, "Command is running in background", "Command moved to background") {
		call.Status, call.Background = critic.CallRunning, true
		return
	}
	if startsWith(text, "Command: ") {
		_, text, _ = strings.Cut(text, "\nOutput: ")
	} else if rest, found := strings.CutPrefix(text, "Output: "); found {
		text = rest
	} else {
		call.Status = critic.CallUnknown // cancelled, timed out or summarised
		return
	}
	exitCode := new(0)
	for _, label := range []string{"Process Group PGID: ", "Background PIDs: ", "Signal: ", "Exit Code: ", "Error: (none)"} {
		end := strings.LastIndexByte(text, '\n')
		if line := text[end+1:]; end >= 0 && strings.HasPrefix(line, label) {
			text = text[:end]
			if label == "Exit Code: " {
				exitCode = numberAfter(line, label)
			} else if label == "Signal: " && !startsWith(line, "Signal: 0", "Signal: (none)") {
				exitCode = nil
			}
		}
	}
	call.Output = strings.TrimPrefix(text, "(empty)")
	finish(call, exitCode)
	if exitCode == nil {
		call.Status = critic.CallError
	}
}
