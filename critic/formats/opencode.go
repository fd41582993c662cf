package formats

import (
	"cmp"
	"strings"

	"github.com/lacuna-critic/lacuna/critic"
)

func isOpenCode(document value) bool {
	messages := document.Get("messages")
	return document.Get("info").Has("id") && messages.IsArray() && (messages.First().Has("parts") || !messages.First().Exists())
}

func readOpenCode(src *source, document value) (*critic.Record, error) {
	c := newConversation()
	info := document.Get("info")
	c.session = critic.Session{ID: info.Get("id").Text(), Dir: info.Get("directory").Text()}
	c.dir = c.session.Dir
	prompter := critic.RoleHuman
	if info.Get("parentID").Exists() {
		prompter = critic.RoleBrief
	}
	reverted, revertedFrom := info.Path("revert", "messageID").Text(), -1
	for message := range document.Get("messages").Items() {
		if reverted != "" && message.Path("info", "id").Is(reverted) {
			revertedFrom = len(c.events)
		}
		openCodeMessage(src, c, message, prompter)
	}
	for i := revertedFrom; i >= 0 && i < len(c.events); i++ {
		c.events[i].Abandoned = true
	}
	return c.record("opencode"), nil
}

func openCodeMessage(src *source, c *conversation, message value, prompter critic.Role) {
	info := message.Get("info")
	created := info.Path("time", "created")
	update(&c.model, info.Get("modelID"))
	update(&c.dir, info.Path("path", "cwd"))
	role := critic.RoleAgent
	if info.Get("role").Is("user") {
		role = prompter
	} else if info.Get("summary").True() {
		role = critic.RoleNotice
	}
	for part := range message.Get("parts").Items() {
		switch string(part.Get("type").Word()) {
		case "text":
			if !part.Get("synthetic").True() && !part.Get("ignored").True() {
				c.say(role, part.Get("text").Text(), src.atTime(part, created))
			}
		case "file":
			c.say(critic.RoleAttachment, cmp.Or(part.Path("source", "path"), part.Get("filename")).Text(), src.atTime(part, created))
		case "tool":
			state := part.Get("state")
			call := c.call(part.Get("tool").Text(), inputOf(state.Get("input")), src.atTime(part, cmp.Or(state.Path("time", "start"), created)))
			call.Dir = cmp.Or(state.Path("input", "workdir").Text(), call.Dir)
			openCodeResult(call, state)
			if child := state.Path("metadata", "sessionId").Text(); call.Tool == "task" && child != "" {
				src.followFile(c, call, child+".json", src.siblings)
			}
			if call.Tool == "question" {
				var answers []string
				for answer := range state.Path("metadata", "answers").Items() {
					answers = append(answers, everything.content(answer))
				}
				c.interject(strings.Join(answers, "\n"), src.atTime(part, created))
			}
		}
	}
	if failure := info.Get("error"); failure.Exists() {
		c.say(critic.RoleInterrupt, fileBudget.text(failure.Path("data", "message")), src.atTime(failure, created))
	}
}

func openCodeResult(call *critic.Call, state value) {
	call.Output = outputBudget(call.Tool).text(state.Any("output", "error"))
	switch metadata := state.Get("metadata"); string(state.Get("status").Word()) {
	case "completed":
		finish(call, intOf(metadata.Get("exit")))
		// A command that was killed, or timed out, has a null exit.
		if metadata.Has("exit") && call.ExitCode == nil {
			call.Status = critic.CallUnknown
		}
		call.Partial = call.Tool == "read" && metadata.Get("truncated").True()
	case "error":
		call.Status = critic.CallError
		if strings.Contains(call.Output, "user rejected permission") || strings.Contains(call.Output, "user has specified a rule") {
			call.Status = critic.CallDenied
		}
	}
}
