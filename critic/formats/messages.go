package formats

import (
	"cmp"
	"iter"
	"strings"

	"github.com/lacuna-critic/lacuna/critic"
)

// isMessage matches a message of OpenAI's or Anthropic's APIs.
func isMessage(v value) bool {
	return v.Get("role").IsString() && (v.Has("content") || v.Has("tool_calls")) || v.Get("type").Is("function_call") && v.Has("call_id")
}

// isChat matches a request body: messages, with nothing of a run record but a name.
func isChat(document value) bool {
	return isMessage(document.Any("messages", "input").First()) && !hasRunRecordBody(document)
}

func readChat(src *source, document value) (*critic.Record, error) {
	c := newChat(src)
	c.model = document.Get("model").Text()
	if err := c.readAll(document.Any("messages", "input").Items()); err != nil {
		return nil, err
	}
	record := c.record(c.format)
	record.ID, record.Pipeline, record.Goal = document.Get("id").Text(), document.Get("pipeline").Text(), document.Get("goal").Text()
	record.Context = joinLines(everything.content(document.Get("context")), joinLines(commandBudget.content(document.Get("system")), c.system))
	return record, nil
}

func readMessageList(src *source, messages iter.Seq[value]) (*critic.Record, error) {
	c := newChat(src)
	if err := c.readAll(messages); err != nil {
		return nil, err
	}
	record := c.record(c.format)
	record.Context = c.system
	return record, nil
}

// chat reads API messages. The two vendors' shapes do not clash, so one reader takes both.
type chat struct {
	*conversation
	src    *source
	format string
	system string
}

func newChat(src *source) *chat {
	return &chat{conversation: newConversation(), src: src, format: "openai"}
}

func (c *chat) readAll(messages iter.Seq[value]) error {
	for message := range messages {
		if err := c.read(message); err != nil {
			return err
		}
	}
	return nil
}

func (c *chat) read(message value) error {
	at := c.src.atTime(message, message.Any("timestamp", "created_at"))
	content := message.Get("content")
	switch role := strings.ToLower(strings.TrimSpace(message.Get("role").Text())); role {
	case "system", "developer":
		c.system = cmp.Or(c.system, commandBudget.content(content))
	case "user", "human":
		c.user(content, at)
	case "assistant", "ai", "model":
		update(&c.model, message.Get("model"))
		c.assistant(message, at)
	case "tool", "function":
		c.result(message.Any("tool_call_id", "name").Text(), content, message.Get("status").Is("error") || message.Get("is_error").True())
	case "":
		return c.responseItem(message, at)
	default:
		return faultAt(message.Get("role"), "unknown role %q; use user, assistant, tool or system", role)
	}
	return nil
}

// responseItem reads what the Responses API lists beside messages.
func (c *chat) responseItem(item value, at critic.Place) error {
	switch string(item.Get("type").Word()) {
	case "function_call", "custom_tool_call":
		c.await(item.Get("call_id").Text(), c.call(item.Get("name").Text(), inputOf(item.Any("arguments", "input")), at))
	case "function_call_output", "custom_tool_call_output":
		c.result(item.Get("call_id").Text(), item.Get("output"), false)
	case "web_search_call":
		c.webSearch(item, at)
	case "":
		return faultAt(item, "a message needs a role")
	}
	return nil
}

func (c *chat) user(content value, at critic.Place) {
	var texts []string
	for block := range content.Each() {
		if block.Get("type").Is("tool_result") {
			c.result(block.Get("tool_use_id").Text(), block.Get("content"), block.Get("is_error").True())
		} else {
			texts = append(texts, everything.content(block))
		}
	}
	c.say(critic.RoleHuman, withoutElements(strings.Join(texts, "\n"), "system-reminder"), at)
}

func (c *chat) assistant(message value, at critic.Place) {
	for block := range message.Any("content", "refusal").Each() {
		switch text := block.Any("text", "refusal"); {
		case block.IsString():
			c.say(critic.RoleAgent, block.Text(), at)
		case block.Get("type").Is("tool_use"):
			c.format = "anthropic"
			c.await(block.Get("id").Text(), c.call(block.Get("name").Text(), inputOf(block.Get("input")), at))
		case text.Exists() && !block.Get("type").Is("reasoning"):
			c.say(critic.RoleAgent, text.Text(), at)
		default:
			c.serverTool(block, at)
		}
	}
	for entry := range message.Any("tool_calls", "function_call").Each() {
		function := cmp.Or(entry.Any("function", "custom"), entry)
		name := function.Get("name").Text()
		place := c.src.at(entry)
		place.Time = at.Time
		c.await(cmp.Or(entry.Get("id").Text(), name), c.call(name, inputOf(function.Any("arguments", "args", "input")), place))
	}
}

func (c *chat) result(id string, content value, failed bool) {
	if call := c.answered(id); call != nil {
		plainResult(call, content)
		if failed {
			call.Status = critic.CallError
		}
	}
}

// serverTool reads the blocks of a tool that Anthropic's API ran itself.
func (c *conversation) serverTool(block value, at critic.Place) {
	kind := block.Get("type").Word()
	if startsWith(kind, "server_tool_use", "mcp_tool_use") {
		c.await(block.Get("id").Text(), c.call(block.Get("name").Text(), inputOf(block.Get("input")), at))
	} else if id := block.Get("tool_use_id"); id.Exists() {
		if call := c.answered(id.Text()); call != nil {
			content := block.Get("content")
			call.Output = outputBudget(call.Tool).content(cmp.Or(content.Get("stdout"), content))
			finish(call, intOf(content.Get("return_code")))
			if content.Has("error_code") || block.Get("is_error").True() {
				call.Status = critic.CallError
			}
		}
	}
}
