package formats

import (
	"cmp"
	"iter"
	"strings"

	"github.com/lacuna-critic/lacuna/critic"
)

func isCopilot(line value) bool {
	switch string(line.Get("type").Word()) {
	case "session.start", "user.message", "assistant.message", "tool.execution_start":
		return line.Get("data").IsObject()
	}
	return false
}

type copilotSession struct {
	*conversation
	src *source
	// launched holds each call by its id, which a subagent's events name.
	launched map[string]*critic.Call
	// agents holds the conversation of each subagent.
	agents map[string]*conversation
}

func readCopilot(src *source, lines iter.Seq[value]) (*critic.Record, error) {
	s := &copilotSession{conversation: newConversation(), src: src, launched: map[string]*critic.Call{}, agents: map[string]*conversation{}}
	for line := range lines {
		s.read(line)
	}
	return s.record("copilot-cli"), nil
}

// speaker returns the conversation that a line belongs to, and whether that is a subagent's.
func (s *copilotSession) speaker(line value) (*conversation, bool) {
	agent := cmp.Or(line.Get("agentId"), line.Path("data", "parentToolCallId")).Text()
	if agent == "" {
		return s.conversation, false
	}
	if s.agents[agent] == nil {
		s.agents[agent] = newConversation()
		if call := cmp.Or(s.launched[agent], s.launched[line.Path("data", "toolCallId").Text()]); call != nil {
			s.subagents[call] = s.agents[agent]
		}
	}
	return s.agents[agent], true
}

func (s *copilotSession) read(line value) {
	kind, data := line.Get("type").Word(), line.Get("data")
	if startsWith(kind, "hook.") {
		return
	}
	c, isSubagent := s.speaker(line)
	at := s.src.atTime(line, line.Get("timestamp"))
	update(&c.model, data.Any("model", "newModel", "selectedModel"))
	switch string(kind) {
	case "session.start":
		context := data.Get("context")
		s.session = critic.Session{ID: data.Get("sessionId").Text(), Dir: context.Get("cwd").Text(), Branch: context.Get("branch").Text()}
		s.dir = s.session.Dir
	case "session.context_changed":
		update(&s.dir, data.Get("cwd"))
	case "user.message":
		role := critic.RoleHuman
		if source := data.Get("source"); startsWith(source.Word(), "skill", "agent") {
			role = critic.RoleBrief
		} else if source.Exists() && !source.Is("user") {
			role = critic.RoleNotice
		}
		c.say(role, data.Get("content").Text(), at)
		for attachment := range data.Get("attachments").Items() {
			c.say(critic.RoleAttachment, attachment.Any("path", "filePath").Text(), at)
		}
	case "assistant.message":
		c.say(critic.RoleAgent, data.Get("content").Text(), at)
	case "tool.execution_start":
		id, tool, arguments := data.Get("toolCallId").Text(), data.Get("toolName").Text(), data.Get("arguments")
		if startsWith(tool, "read_", "write_") && c.poll(id, arguments.Get("shellId").Text()) != nil {
			return
		}
		call := c.call(tool, inputOf(arguments), at)
		c.await(id, call)
		if !isSubagent {
			s.launched[id] = call
		}
	case "tool.execution_complete":
		if call := c.answered(data.Get("toolCallId").Text()); call != nil {
			copilotResult(c, call, data, at)
		}
	case "abort", "session.error":
		c.say(critic.RoleInterrupt, fileBudget.text(data.Any("reason", "message")), at)
	case "session.compaction_complete", "system.notification":
		c.say(critic.RoleNotice, data.Any("summaryContent", "content").Text(), at)
	}
}

func copilotResult(c *conversation, call *critic.Call, data value, at critic.Place) {
	if !data.Get("success").True() {
		if failure := data.Get("error"); !call.Background {
			call.Output, call.Status = commandBudget.text(cmp.Or(failure.Get("message"), failure)), critic.CallError
			if code := failure.Get("code"); code.Is("denied") || code.Is("rejected") {
				call.Status = critic.CallDenied
			}
		}
		return
	}
	text := outputBudget(call.Tool).content(data.Path("result", "content"))
	if call.Tool != "bash" && call.Tool != "powershell" {
		call.Output, call.Status = text, critic.CallOK
		if _, answer, found := strings.Cut(text, ": "); found && call.Tool == "ask_user" {
			c.interject(answer, at)
		}
		return
	}
	// A command that exits non-zero is still a success here. Its last line says how it ended.
	text = strings.TrimSpace(text)
	start := strings.LastIndex("\n"+text, "\n<")
	trailer := text[max(start, 0):]
	switch exitCode := numberAfter(trailer, "with exit code"); {
	case start >= 0 && exitCode != nil:
		addOutput(call, strings.TrimSuffix(text[:start], "\n"))
		finish(call, exitCode)
	case start >= 0 && strings.Contains(trailer, "shellId: "):
		addOutput(call, text[:start])
		c.detach(wordAfter(trailer, "shellId: "), call)
	default:
		addOutput(call, text)
		if !call.Background {
			finish(call, nil)
		}
	}
}
