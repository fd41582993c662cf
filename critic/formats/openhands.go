package formats

import (
	"cmp"
	"iter"
	"strings"

	"github.com/lacuna-critic/lacuna/critic"
)

func isOpenHands(event value) bool {
	isAction := event.Get("action").IsString() && event.Has("args")
	isObservation := event.Get("observation").IsString() && event.Has("extras")
	return event.Has("source") && (isAction || isObservation)
}

func readOpenHands(src *source, events iter.Seq[value]) (*critic.Record, error) {
	c := newConversation()
	for event := range events {
		at := src.atTime(event, event.Get("timestamp"))
		if event.Has("action") {
			openHandsAction(c, event, at)
		} else if !event.Get("observation").Is("null") {
			openHandsObservation(c, event, at)
		}
	}
	return c.record("openhands"), nil
}

func openHandsAction(c *conversation, event value, at critic.Place) {
	action, args, byHuman := event.Get("action").Text(), event.Get("args"), event.Get("source").Is("user")
	update(&c.model, event.Path("tool_call_metadata", "model_response", "model"))
	switch action {
	case "message":
		if text := args.Get("content").Text(); byHuman {
			c.say(critic.RoleHuman, cmp.Or(taskIn(text), text), at)
		} else if event.Get("source").Is("agent") {
			c.say(critic.RoleAgent, text, at)
		}
		return
	case "finish":
		c.say(critic.RoleAgent, cmp.Or(args.Get("final_thought").Text(), args.Get("thought").Text()), at)
		return
	case "system", "null", "recall", "think", "change_agent_state", "condensation", "condensation_request":
		return
	}
	c.say(critic.RoleAgent, args.Get("thought").Text(), at)
	var call *critic.Call
	switch path := args.Get("path").Text(); action {
	case "run":
		if args.Get("is_input").True() || len(args.Get("command").Word()) == 0 {
			c.poll(event.Get("id").Text(), "terminal")
			return
		}
		call = c.shell(args.Get("command").Text(), at)
	case "read":
		call = c.call("read_file", inputWith("path", path), at)
		call.Partial = args.Get("view_range").Exists()
	case "write":
		call = c.call("write_file", inputWith("path", path), at)
	case "edit":
		call = c.call("edit_file", inputWith("path", path), at)
		if args.Get("command").Is("create") || strings.Contains(args.Get("translated_ipython_code").Text(), "'command': 'create'") {
			call.Tool = "write_file"
		}
	case "browse":
		call = c.call("web_fetch", inputWith("url", args.Get("url").Text()), at)
	case "call_tool_mcp":
		call = c.call(args.Get("name").Text(), inputOf(args.Get("arguments")), at)
	default:
		call = c.call(action, inputOf(args), at)
	}
	call.ByHuman = byHuman
	c.await(event.Get("id").Text(), call)
}

func openHandsObservation(c *conversation, event value, at critic.Place) {
	extras := event.Get("extras")
	if state := extras.Get("agent_state"); state.Is("error") || state.Is("paused") {
		c.say(critic.RoleInterrupt, state.Text(), at)
	}
	call := c.answered(event.Get("cause").Text())
	if call == nil {
		return
	}
	addOutput(call, outputBudget(call.Tool).text(event.Get("content")))
	exitCode := intOf(cmp.Or(extras.Path("metadata", "exit_code"), extras.Get("exit_code")))
	switch kind := event.Get("observation"); {
	case kind.Is("user_rejected"):
		call.Status = critic.CallDenied
	case kind.Is("error") || extras.Get("error").True() || call.Tool != "bash" && strings.HasPrefix(call.Output, "ERROR:"):
		call.Status = critic.CallError
	case exitCode != nil && *exitCode == -1:
		c.detach("terminal", call) // it timed out softly, and still runs
	default:
		finish(call, exitCode)
	}
	update(&c.dir, extras.Path("metadata", "working_dir"))
}
