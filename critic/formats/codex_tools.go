package formats

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/lacuna-critic/lacuna/critic"
)

// Codex numbers shell sessions and script cells separately.
const codexShellJob, codexCellJob = "session ", "cell "

func (s *codexSession) toolCall(item value, at critic.Place) {
	id, tool := item.Get("call_id").Text(), cmp.Or(item.Get("name").Text(), "shell")
	arguments := embedded(item.Any("arguments", "input", "action"))
	job := ""
	switch tool {
	case "write_stdin":
		job = codexShellJob + arguments.Get("session_id").Text()
	case "wait":
		job = codexCellJob + arguments.Get("cell_id").Text()
	case "exec":
		if script := arguments.Text(); strings.Count(script, "tools.") == 1 && strings.Contains(script, "tools.write_stdin(") {
			if session := numberAfter(strings.ReplaceAll(script, `"`, ""), "session_id"); session != nil {
				job = codexShellJob + strconv.Itoa(*session)
			}
		}
	}
	if s.poll(id, job) != nil {
		return
	}
	if namespace := item.Get("namespace").Text(); strings.HasPrefix(namespace, "mcp__") {
		tool = strings.TrimSuffix(namespace, "__") + "__" + strings.TrimPrefix(tool, "_")
	}
	call := s.call(tool, inputOf(arguments), at)
	call.Dir = cmp.Or(arguments.Any("workdir", "working_directory").Text(), call.Dir)
	s.await(id, call)
	if tool == "exec" {
		s.scripts = append(s.scripts, call)
	}
}

func (s *codexSession) toolOutput(item, line value) {
	call := s.answered(item.Get("call_id").Text())
	if call == nil || s.complete[call] {
		return
	}
	output := item.Get("output")
	text := commandBudget.content(output)
	switch {
	case call.Background && startsWith(text, "write_stdin failed", "aborted by user"):
	case startsWith(text, "You are the newly spawned agent"):
		s.endInheritance()
	case startsWith(text, "failed to parse function arguments", "apply_patch verification failed",
		"unsupported call", "unsupported custom tool call", "collab spawn failed"):
		call.Output, call.Status = text, critic.CallRejected
	case isCodexDenial(text):
		call.Output, call.Status = text, critic.CallDenied
	case startsWith(text, "aborted", "exec_command failed", "execution error"):
		call.Output, call.Status = text, critic.CallError
	case startsWith(text, "Script "):
		s.scriptOutput(call, text, output)
	case startsWith(text, "{") && s.structuredOutput(call, embedded(output), line):
	default:
		s.shellOutput(call, text)
	}
}

// isCodexDenial reports whether a result is Codex's note that the user refused the call, and not output with the same words.
func isCodexDenial(text string) bool {
	mayBeNote := len(text) < 400 && !strings.Contains(text, "Output:")
	return mayBeNote && (strings.Contains(text, "rejected by user") || strings.Contains(text, "Rejected("))
}

// shellOutput reads the header that Codex puts above a command's output.
func (s *codexSession) shellOutput(call *critic.Call, text string) {
	header, body, found := strings.Cut(text, "\nOutput:")
	if !found || !startsWith(header, "Chunk ID:", "Command:", "Exit code:", "Wall time") {
		header, body = "", text
	}
	addOutput(call, strings.TrimPrefix(body, "\n"))
	if session := wordAfter(header, "\nProcess running with session ID "); session != "" {
		if call.ExitCode == nil {
			s.detach(codexShellJob+session, call)
		}
		return
	}
	finish(call, cmp.Or(numberAfter(header, "\nProcess exited with code"), numberAfter(header, "Exit code:"), call.ExitCode))
}

// scriptOutput reads the result of JavaScript. That a script completed says
// nothing of its commands, unless it printed their results whole.
func (s *codexSession) scriptOutput(call *critic.Call, text string, output value) {
	header, body, _ := strings.Cut(text, "\nOutput:")
	var exitCode *int
	session := ""
	if strings.Contains(body, `"wall_time_seconds"`) {
		var printed []string
		_, whole, _ := strings.Cut(everything.content(output), "\nOutput:")
		for line := range strings.SplitSeq(whole, "\n") {
			if result := jsonIn(line); result.Has("wall_time_seconds") {
				line, session = result.Get("output").Text(), cmp.Or(result.Get("session_id").Text(), session)
				if code := intOf(result.Get("exit_code")); code != nil && (exitCode == nil || *exitCode == 0) {
					exitCode = code
				}
			}
			printed = append(printed, line)
		}
		body = strings.Join(printed, "\n")
	}
	addOutput(call, strings.TrimLeft(body, "\n"))
	switch {
	case startsWith(header, "Script running"):
		s.detach(codexCellJob+wordAfter(header, "cell ID "), call)
	case !startsWith(header, "Script completed"):
		call.Status = critic.CallError
	case session != "":
		s.detach(codexShellJob+session, call)
	default:
		finish(call, exitCode)
	}
}

// structuredOutput reads the results that are JSON, and reports whether this was one.
func (s *codexSession) structuredOutput(call *critic.Call, result, line value) bool {
	if code := intOf(result.Path("metadata", "exit_code")); code != nil {
		call.Output = commandBudget.text(result.Get("output"))
		finish(call, code)
		return true
	}
	switch call.Tool {
	case "spawn_agent":
		if thread := result.Get("agent_id").Text(); thread != "" {
			s.launches = append(s.launches, subagentLaunch{call, thread})
			s.detach(thread, call)
		}
		// Newer versions name the thread in an item of its own, which has come by now.
		return call.Background
	case "wait_agent", "wait":
		for thread, status := range result.Get("status").Members() {
			s.subagentStatus(thread, status)
		}
	case "request_user_input":
		var answers []string
		for _, answer := range result.Get("answers").Members() {
			answers = append(answers, everything.content(answer.Get("answers")))
		}
		s.interject(strings.Join(answers, "\n"), s.place(line))
	}
	return false
}

func (s *codexSession) subagentNotice(text string, at critic.Place) {
	notice := jsonIn(text)
	if !s.subagentStatus(notice.Any("agent_path", "agent_id").Text(), notice.Get("status")) {
		s.say(critic.RoleNotice, cmp.Or(notice.Path("status", "completed").Text(), text), at)
	}
}

// subagentStatus makes a subagent's report the output of the call that launched it.
func (s *codexSession) subagentStatus(thread string, status value) bool {
	call := s.jobs[thread]
	if call == nil {
		return false
	}
	if report := commandBudget.text(status.Any("completed", "errored")); !strings.HasSuffix(call.Output, report) {
		addOutput(call, report)
	}
	if status.Has("completed") {
		call.Status = critic.CallOK
	} else if status.Has("errored") {
		call.Status = critic.CallError
	}
	return true
}

// commandEnd takes the end of a background command that the agent never polled.
func (s *codexSession) commandEnd(event value) {
	call := s.jobs[codexShellJob+event.Get("process_id").Text()]
	if code := intOf(event.Get("exit_code")); call != nil && code != nil && call.Status == critic.CallRunning {
		finish(call, code)
		if whole := commandBudget.text(event.Get("aggregated_output")); whole != "" {
			call.Output, s.complete[call] = whole, true
		}
	}
}
