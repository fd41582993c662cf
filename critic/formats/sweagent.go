package formats

import (
	"cmp"
	"strings"

	"github.com/lacuna-critic/lacuna/critic"
)

func isSWEAgent(document value) bool {
	return document.Get("trajectory").IsArray() && (document.Has("history") || document.Has("info"))
}

// sweAgentRejections start the results of edits that were not made.
var sweAgentRejections = []string{
	"Your proposed edit has introduced new syntax error", "Your edit was not applied", "No replacement was performed",
}

// readSWEAgent reads the steps. The history repeats them, and is read only for the task.
func readSWEAgent(src *source, document value) (*critic.Record, error) {
	c := newConversation()
	c.model = embedded(document.Get("replay_config")).Path("agent", "model", "name").Text()
	for message := range document.Get("history").Items() {
		if message.Get("role").Is("user") && !message.Get("is_demo").True() {
			c.harnessPrompt(everything.content(message.Get("content")), src.at(message))
			break
		}
	}
	openFile := ""
	for step := range document.Get("trajectory").Items() {
		state := embedded(step.Get("state"))
		update(&c.dir, state.Get("working_dir"))
		c.session.Dir = cmp.Or(c.session.Dir, c.dir)
		c.say(critic.RoleAgent, step.Get("thought").Text(), src.at(cmp.Or(step.Get("thought"), step)))
		if action := strings.TrimSpace(step.Get("action").Text()); action != "" {
			call := sweAgentCall(c, action, &openFile, src.at(step.Get("action")))
			call.Output, call.Status = outputBudget(call.Tool).text(step.Get("observation")), critic.CallOK
			if startsWith(call.Output, sweAgentRejections...) {
				call.Status = critic.CallRejected
			}
		}
	}
	if status := document.Path("info", "exit_status"); status.Exists() && !status.Is("submitted") {
		c.say(critic.RoleInterrupt, status.Text(), src.at(status))
	}
	return c.record("swe-agent"), nil
}

// harnessPrompt adds a benchmark's task. The harness's standing advice around it is nobody's request.
func (c *conversation) harnessPrompt(prompt string, at critic.Place) {
	if task := taskIn(prompt); task != "" {
		c.say(critic.RoleHuman, task, at)
	} else {
		c.say(critic.RoleBrief, prompt, at)
	}
}

// sweAgentCall tells SWE-agent's own editor commands, which act on the open file, from the shell's.
func sweAgentCall(c *conversation, action string, openFile *string, at critic.Place) *critic.Call {
	firstLine, _, _ := strings.Cut(action, "\n")
	words := append(strings.Fields(strings.NewReplacer(`"`, "", "'", "").Replace(firstLine)), "", "", "")
	onFile := func(tool, path string) *critic.Call { return c.call(tool, inputWith("path", path), at) }
	switch words[0] {
	case "open":
		*openFile = words[1]
		return onFile("read_file", *openFile)
	case "create":
		*openFile = words[1]
		return onFile("write_file", *openFile)
	case "goto", "scroll_up", "scroll_down":
		return onFile("read_file", *openFile)
	case "edit", "insert", "append":
		return onFile("edit_file", *openFile)
	case "find_file", "search_dir", "search_file":
		return c.call("grep", inputWith("pattern", words[1]), at)
	case "submit":
		return c.call("submit", "", at)
	case "str_replace_editor":
		return onFile(cmp.Or(map[string]string{"view": "read_file", "create": "write_file"}[words[1]], "edit_file"), words[2])
	}
	return c.shell(action, at)
}
