package formats

import (
	"cmp"
	"iter"
	"strings"

	"github.com/lacuna-critic/lacuna/critic"
)

// isMiniSWEAgentMessage matches a command's result, which arrives in the user's role.
func isMiniSWEAgentMessage(message value) bool {
	return message.Get("role").Is("user") && startsWith(message.Get("content").Word(), "<returncode>")
}

func isMiniSWEAgent(document value) bool {
	return startsWith(document.Get("trajectory_format").Word(), "mini-swe-agent")
}

func readMiniSWEAgent(src *source, document value) (*critic.Record, error) {
	return readMiniSWEAgentMessages(src, document.Get("messages").Items())
}

func readMiniSWEAgentMessages(src *source, messages iter.Seq[value]) (*critic.Record, error) {
	c := newConversation()
	for message := range messages {
		at := src.atTime(message, cmp.Or(message.Get("timestamp"), message.Path("extra", "timestamp")))
		text := everything.content(message.Get("content"))
		switch role := message.Get("role"); {
		case role.Is("assistant"):
			update(&c.model, message.Path("extra", "response", "model"))
			clear(c.pending)
			prose, command := cutCommandFence(text)
			c.say(critic.RoleAgent, prose, at)
			if command != "" {
				c.await("", c.shell(command, at))
			}
			for entry := range message.Get("tool_calls").Items() {
				c.await("", c.call(entry.Path("function", "name").Text(), inputOf(entry.Path("function", "arguments")), at))
			}
		case role.Is("user") && len(c.events) == 0:
			c.harnessPrompt(text, at)
		case role.Is("user") || role.Is("tool"):
			switch call, code := c.answered(""), numberAfter(text, "<returncode>"); {
			case call != nil && code != nil:
				call.Output = commandBudget.clip(cmp.Or(inside(text, "output"), joinLines(inside(text, "output_head"), inside(text, "output_tail"))))
				finish(call, code)
			case call != nil && role.Is("tool"):
				plainResult(call, message.Get("content"))
			default:
				c.say(critic.RoleNotice, text, at)
			}
		}
	}
	return c.record("mini-swe-agent"), nil
}

func cutCommandFence(text string) (prose, command string) {
	for _, fence := range []string{"```mswea_bash_command", "```bash"} {
		if prose, rest, found := strings.Cut(text, fence); found {
			command, _, _ = strings.Cut(rest, "\n```")
			return strings.TrimPrefix(prose, "THOUGHT:"), strings.TrimSpace(command)
		}
	}
	return text, ""
}
