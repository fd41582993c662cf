package formats

import (
	"strings"

	"github.com/lacuna-critic/lacuna/critic"
)

func (s *claudeSession) toolUse(block value) {
	id, tool, input := block.Get("id").Text(), block.Get("name").Text(), block.Get("input")
	switch tool {
	case "BashOutput", "TaskOutput", "AgentOutputTool":
		if s.poll(id, input.Any("bash_id", "task_id", "agentId").Text()) != nil {
			return
		}
	case "Read":
		// Long output of a background job is fetched by reading its file.
		if s.poll(id, input.Get("file_path").Text()) != nil {
			return
		}
	case "KillShell", "KillBash", "TaskStop":
		if job := s.jobs[input.Any("shell_id", "task_id").Text()]; job != nil {
			endJob(job, "killed", nil)
		}
	}
	call := s.call(tool, "", s.at())
	s.src.setInput(call, input)
	s.await(id, call)
	if tool == "Task" || tool == "Agent" {
		s.launches = append(s.launches, subagentLaunch{call: call})
	}
}

// toolResult reads a result, with the details that the client keeps beside it.
func (s *claudeSession) toolResult(block, details value) {
	call := s.answered(block.Get("tool_use_id").Text())
	if call == nil {
		return
	}
	output := outputBudget(call.Tool).content(block.Get("content"))
	output = strings.TrimRight(withoutElements(output, "system-reminder"), "\n")
	switch failed := block.Get("is_error").True(); {
	case call.Background:
		if !failed {
			pollResult(call, output, details)
		}
	case failed:
		s.toolError(call, output, block)
	default:
		call.Output, call.Status = output, critic.CallOK
		s.toolDetails(call, details)
	}
}

func pollResult(call *critic.Call, output string, details value) {
	if file := details.Get("file"); file.Exists() {
		call.Output = commandBudget.text(file.Get("content"))
		return
	}
	if whole := inside(output, "output"); whole != "" {
		call.Output = whole
	} else {
		addOutput(call, joinLines(inside(output, "stdout"), inside(output, "stderr")))
	}
	endJob(call, inside(output, "status"), numberAfter(output, "<exit_code>"))
}

func (s *claudeSession) toolError(call *critic.Call, output string, block value) {
	call.Output, call.Status = output, critic.CallError
	firstLine, rest, _ := strings.Cut(output, "\n")
	switch {
	case strings.HasPrefix(output, "Exit code "):
		call.Output, call.ExitCode = rest, numberAfter(firstLine, "Exit code")
	case strings.HasPrefix(output, "<tool_use_error>"):
		call.Output, call.Status = inside(output, "tool_use_error"), critic.CallRejected
	case strings.HasPrefix(output, "[Request interrupted by user"):
		call.Status = critic.CallDenied
	case startsWith(output, "The user doesn't want to", "Permission to use ", "Permission for this ",
		"Claude requested permissions", "User rejected"):
		call.Status = critic.CallDenied
		_, said, _ := strings.Cut(everything.content(block.Get("content")), "the user said:")
		said, _, _ = strings.Cut(said, "\n\nNote: The user's next message")
		s.interject(withoutElements(said, "system-reminder"), s.at())
	case strings.HasPrefix(firstLine, "PreToolUse:"):
		call.Status = critic.CallDenied
	}
}

func (s *claudeSession) toolDetails(call *critic.Call, details value) {
	switch call.Tool {
	case "Bash", "PowerShell":
		s.shellDetails(call, details)
	case "Read":
		file := details.Get("file")
		lines, _ := file.Get("numLines").Int()
		total, _ := file.Get("totalLines").Int()
		call.Partial = lines+1 < total // the total counts the empty line after the last newline
	case "Task", "Agent":
		agentID := details.Any("agentId", "agent_id").Text()
		for i := len(s.launches) - 1; i >= 0; i-- {
			if s.launches[i].call == call {
				s.launches[i].agentID = agentID
				break
			}
		}
		if status := details.Get("status"); status.Is("async_launched") || status.Is("teammate_spawned") {
			call.Output = ""
			s.detach(agentID, call)
		}
	case "AskUserQuestion":
		var answers []string
		for _, answer := range details.Get("answers").Members() {
			answers = append(answers, everything.content(answer))
		}
		s.interject(strings.Join(answers, "\n"), s.at())
	case "ExitPlanMode":
		s.say(critic.RoleBrief, details.Get("plan").Text(), s.at())
	case "Workflow", "Monitor":
		if job := details.Any("taskId", "task_id").Text(); job != "" {
			s.detach(job, call)
		}
	}
}

func (s *claudeSession) shellDetails(call *critic.Call, details value) {
	job := details.Get("backgroundTaskId").Text()
	if job == "" && strings.HasPrefix(call.Output, "Command running in background") {
		job = wordAfter(call.Output, "with ID: ")
	}
	switch {
	case job != "":
		_, file, _ := strings.Cut(call.Output, "written to: ")
		if file, _, found := strings.Cut(file, ".output"); found {
			s.jobs[file+".output"] = call
		}
		call.Output = ""
		s.detach(job, call)
	case details.Get("interrupted").True():
		call.Status = critic.CallUnknown
	case !details.Get("returnCodeInterpretation").Exists():
		call.ExitCode = new(0)
	}
	if strings.HasPrefix(call.Output, "<persisted-output>") && details.Has("stdout") {
		call.Output = commandBudget.text(details.Get("stdout"))
	}
}
