package formats

import (
	"slices"
	"strings"

	"github.com/lacuna-critic/lacuna/critic"
)

// completedItem reads what Codex itself saw happen, which a call's output may not say.
func (s *codexSession) completedItem(item, line value) {
	switch string(item.Get("type").Word()) {
	case "CommandExecution":
		s.commandExecuted(item, line)
	case "SubAgentActivity":
		path := item.Get("agent_path").Text()
		if waiting := s.pending[item.Get("id").Text()]; item.Get("kind").Is("started") && len(waiting) > 0 {
			s.launches = append(s.launches, subagentLaunch{waiting[0], item.Get("agent_thread_id").Text()})
			s.detach(path, waiting[0])
		} else if call := s.jobs[path]; call != nil && item.Get("kind").Is("completed") {
			call.Status = critic.CallOK
		}
	}
}

// commandExecuted takes the end of a command: a background job's, or one that a script ran.
func (s *codexSession) commandExecuted(item, line value) {
	exitCode := intOf(item.Get("exit_code"))
	if s.jobs[codexShellJob+item.Get("process_id").Text()] != nil || exitCode == nil {
		s.commandEnd(item)
		return
	}
	// The command is the last word of: bash -c COMMAND.
	var command string
	for word := range item.Get("command").Each() {
		command = word.Text()
	}
	call := &critic.Call{Tool: "exec_command", Input: inputWith("cmd", command), Output: commandBudget.text(item.Get("aggregated_output"))}
	call.Dir = strings.TrimPrefix(item.Get("cwd").Text(), "file://")
	finish(call, exitCode)
	if script := s.scriptOf(command); script != nil {
		s.executed[script] = append(s.executed[script], critic.Event{Role: critic.RoleCall, Call: call, Model: s.model, At: s.place(line)})
	}
}

// scriptsSearched is how far back a command that outlived its script is looked for.
const scriptsSearched = 50

// scriptOf returns the latest script whose text contains a command, or else the one that is running.
func (s *codexSession) scriptOf(command string) *critic.Call {
	firstLine, _, _ := strings.Cut(command, "\n")
	escaped := strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(firstLine)
	var running *critic.Call
	for _, script := range slices.Backward(s.scripts[max(0, len(s.scripts)-scriptsSearched):]) {
		isRunning := script.Status == critic.CallUnknown || script.Status == critic.CallRunning
		spells := strings.Contains(script.Input, firstLine) || strings.Contains(script.Input, escaped)
		if spells && (isRunning || len(s.executed[script]) < strings.Count(script.Input, "tools.exec_command(")) {
			return script
		}
		if running == nil && isRunning {
			running = script
		}
	}
	return running
}

// unpackScripts puts the commands that each script ran after it, with their exit
// codes. They take the place of a script that is seen to have done nothing else.
func (s *codexSession) unpackScripts() {
	if len(s.executed) == 0 {
		return
	}
	var events []critic.Event
	for _, event := range s.events {
		commands := s.executed[event.Call]
		if len(commands) == 0 || !onlyRan(event.Call.Input, len(commands)) {
			events = append(events, event)
		}
		for _, command := range commands {
			command.Abandoned = event.Abandoned
			events = append(events, command)
		}
	}
	s.events = events
}

func onlyRan(script string, commands int) bool {
	calls := strings.Count(script, "tools.")
	return calls == strings.Count(script, "tools.exec_command(") && calls <= commands
}

// agentMessage reads what one agent of a team sent another: a subagent's report, or a task.
func (s *codexSession) agentMessage(item, line value) {
	header, text, _ := strings.Cut(everything.content(item.Get("content")), "Payload:")
	if call := s.jobs[item.Get("author").Text()]; call != nil {
		addOutput(call, strings.TrimSpace(text))
	} else if strings.Contains(header, "NEW_TASK") {
		s.say(critic.RoleBrief, text, s.place(line))
	}
}
