package formats

import (
	"cmp"
	"iter"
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
}

type geminiMessage struct {
	events    []critic.Event
	abandoned bool
}

func readGemini(src *source, records iter.Seq[value]) (*critic.Record, error) {
	s := &geminiSession{src: src, index: map[string]int{}}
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
		}
	}
	return c.record("gemini-cli"), nil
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
			geminiResult(c.call(entry.Get("name").Text(), inputOf(entry.Get("args")), place), entry)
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
	text, attached, _ := strings.Cut(withoutElements(text, "hook_context", "session_context"), "--- Content from referenced files ---")
	if strings.Contains(text, "<state_snapshot>") || startsWith(strings.TrimSpace(text), "System: ", "Here is the user's editor context", "Here is a summary of changes in the user's editor") {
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
		if call.Status = critic.CallError; startsWith(call.Output, "Tool execution denied", "Tool execution blocked") {
			call.Status = critic.CallDenied
		} else if startsWith(call.Output, `Tool "`, "params ") {
			call.Status = critic.CallRejected
		}
	}
}

// geminiShellResult peels the labelled lines off a command's output. Recent
// versions leave out the exit code when it is 0.
func geminiShellResult(call *critic.Call) {
	text := strings.TrimSpace(cmp.Or(inside(call.Output, "untrusted_context"), call.Output))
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
			if text = text[:end]; label == "Exit Code: " {
				exitCode = numberAfter(line, label)
			} else if label == "Signal: " && !startsWith(line, "Signal: 0", "Signal: (none)") {
				exitCode = nil
			}
		}
	}
	call.Output = strings.TrimPrefix(text, "(empty)")
	if finish(call, exitCode); exitCode == nil {
		call.Status = critic.CallError
	}
}
