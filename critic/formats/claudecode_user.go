package formats

import (
	"strings"

	"github.com/lacuna-critic/lacuna/critic"
)

// claudeWrappers are the elements that the client puts around a person's words.
var claudeWrappers = []string{
	"system-reminder", "ide_opened_file", "ide_selection", "ide_diagnostics", "local-command-caveat", "user-prompt-submit-hook",
}

// claudeNotices start the messages that the client itself writes in the user's role.
var claudeNotices = []string{
	"This session is being continued from a previous conversation", "<teammate-message", "<bash-notification>", "<agent-notification>",
}

func isHumanOrigin(record value) bool {
	kind := record.Path("origin", "kind")
	return !kind.Exists() || kind.Is("human")
}

// user reads a record in the user's role. Only about a tenth of those are typed by a person: the rest are tool results and notices.
func (s *claudeSession) user(record value) {
	var texts []string
	hasResult := false
	for block := range record.Path("message", "content").Each() {
		if block.Get("type").Is("tool_result") {
			s.toolResult(block, record.Any("toolUseResult", "tool_use_result"))
			hasResult = true
		} else {
			texts = append(texts, everything.content(block))
		}
	}
	whole := strings.Join(texts, "\n")
	text := strings.TrimSpace(withoutElements(whole, claudeWrappers...))
	switch {
	case strings.HasPrefix(text, "<task-notification>") && startsWith(inside(text, "summary"), hookFeedback...):
		// A background hook woke the agent, and its words are in the reminder.
		s.say(critic.RoleNotice, "Stop hook feedback:\n"+inside(whole, "system-reminder"), s.at())
	case text == "" || strings.HasPrefix(text, "Caveat: The messages below"):
	case strings.HasPrefix(text, "[Request interrupted by user"):
		marker, rest, _ := strings.Cut(text, "]")
		s.say(critic.RoleInterrupt, marker+"]", s.at())
		s.say(critic.RoleHuman, rest, s.at())
	case strings.HasPrefix(text, "<task-notification>"):
		s.notifications(text)
	case startsWith(text, "<command-name>", "<command-message>"):
		s.slashCommand(record, text)
	case startsWith(text, "<local-command-stdout>", "<local-command-stderr>"):
		// The client ran the command itself, so its arguments asked nothing of the agent.
		if s.command > 0 && s.command == len(s.events) {
			s.events, s.command = s.events[:s.command-1], 0
		}
	case strings.HasPrefix(text, "<bash-input>"):
		s.humanRan = s.shell(inside(text, "bash-input"), s.at())
		s.humanRan.ByHuman = true
	case startsWith(text, "<bash-stdout>", "<bash-stderr>"):
		if s.humanRan != nil {
			s.humanRan.Output = commandBudget.clip(joinLines(inside(text, "bash-stdout"), inside(text, "bash-stderr")))
			s.humanRan.Status, s.humanRan = critic.CallOK, nil
		}
	case record.Get("isCompactSummary").True() || !isHumanOrigin(record) || startsWith(text, claudeNotices...):
		s.say(critic.RoleNotice, text, s.at())
	case s.ownsSidechain, record.Get("isMeta").True(), record.Has("planContent"), strings.HasPrefix(text, "Implement the following plan"):
		s.say(critic.RoleBrief, text, s.at())
	case hasResult:
		s.interject(text, s.at())
	default:
		s.prompt(record, text)
	}
}

func (s *claudeSession) slashCommand(record value, text string) {
	before := len(s.events)
	s.prompt(record, inside(text, "command-args"))
	if len(s.events) > before {
		s.command = len(s.events)
	}
}

// prompt adds a person's words. A second prompt after the same record means
// that they rewound, and gave up everything since the first.
func (s *claudeSession) prompt(record value, text string) {
	if parent := record.Get("parentUuid").Text(); parent != "" && !startsWith(text, hookFeedback...) {
		now := claudePrompt{uuid: record.Get("uuid").Text(), event: len(s.events)}
		if earlier, found := s.prompts[parent]; found && earlier.uuid != now.uuid {
			s.rewinds[earlier.event] = now.event
		}
		s.prompts[parent] = now
	}
	s.say(critic.RoleHuman, text, s.at())
}

// notifications folds the end of each background job into the call that started it.
func (s *claudeSession) notifications(text string) {
	for note := range strings.SplitSeq(text, "<task-notification>") {
		summary, result := inside(note, "summary"), inside(note, "result")
		call, status := s.jobs[inside(note, "task-id")], inside(note, "status")
		if call == nil || status == "" {
			s.say(critic.RoleNotice, joinLines(summary, joinLines(result, inside(note, "event"))), s.at())
			continue
		}
		if result != "" {
			call.Output = commandBudget.clip(result)
		}
		endJob(call, status, numberAfter(summary, "exit code"))
	}
}

// endJob records what the client says of a background job.
func endJob(call *critic.Call, status string, exitCode *int) {
	switch status {
	case "completed":
		finish(call, exitCode)
	case "failed":
		call.Status, call.ExitCode = critic.CallError, exitCode
	case "killed", "stopped":
		if call.Status == critic.CallRunning {
			call.Status = critic.CallUnknown
		}
	}
}
