package formats

import (
	"cmp"
	"iter"
	"path/filepath"
	"strings"

	"github.com/lacuna-critic/lacuna/critic"
)

func isClaudeCode(line value) bool {
	switch string(line.Get("type").Word()) {
	case "user", "assistant":
		return line.Get("message").Has("content")
	case "summary":
		return line.Has("leafUuid")
	case "file-history-snapshot", "queue-operation", "permission-mode":
		return true
	}
	return line.Has("parentUuid") && line.Has("sessionId")
}

// claudeSession reads one Claude Code conversation: a session's, or a subagent's.
type claudeSession struct {
	*conversation
	src *source
	// current is the record being read, which stands on line or is nested in it.
	current, line value
	// ownsSidechain is set where sidechain records are the conversation itself.
	ownsSidechain bool
	// isInline is set on a subagent whose records are in its parent's file.
	isInline bool
	agentID  string
	// launches are the calls that started subagents, in order.
	launches []subagentLaunch
	inline   map[*critic.Call]*claudeSession
	// prompts holds the last prompt that followed each record, to notice a rewind.
	prompts map[string]claudePrompt
	// rewinds maps the first event of an abandoned branch to the one after its last.
	rewinds map[int]int
	// command is how many events there were after a slash command's arguments.
	command  int
	humanRan *critic.Call
}

type claudePrompt struct {
	uuid  string
	event int
}

func newClaudeSession(src *source, c *conversation) *claudeSession {
	return &claudeSession{
		conversation: c, src: src,
		inline: map[*critic.Call]*claudeSession{}, prompts: map[string]claudePrompt{}, rewinds: map[int]int{},
	}
}

func readClaudeCode(src *source, lines iter.Seq[value]) (*critic.Record, error) {
	s := newClaudeSession(src, newConversation())
	s.readAll(lines)
	s.followSubagents(filepath.Join(strings.TrimSuffix(src.name, filepath.Ext(src.name)), "subagents"), filepath.Dir(src.name))
	record := s.record("claude-code")
	if s.ownsSidechain && s.agentID != "" && len(record.Stages) > 0 {
		record.Stages[0].Key += "/" + s.agentID
	}
	return record, nil
}

func (s *claudeSession) readAll(lines iter.Seq[value]) {
	for line := range lines {
		s.read(line, line)
	}
	until := 0
	for i := range s.events {
		until = max(until, s.rewinds[i])
		s.events[i].Abandoned = i < until
	}
}

// followSubagents reads the file of each subagent that the session launched.
func (s *claudeSession) followSubagents(folders ...string) {
	for _, launch := range s.launches {
		if launch.agentID == "" {
			continue
		}
		name := "agent-" + launch.agentID + ".jsonl"
		src := s.src.related(name, func() []string { return filesNamed(name, folders) })
		if src == nil {
			continue
		}
		child := newClaudeSession(src, newConversation())
		if src.follow(child.readAll) {
			child.followSubagents(folders...)
			s.adopt(launch.call, child.conversation)
		}
	}
}

func (s *claudeSession) read(record, line value) {
	kind := string(record.Get("type").Word())
	switch kind {
	case "user", "assistant", "attachment", "system":
	case "progress":
		s.progress(record)
		return
	default:
		return
	}
	if record.Get("isSidechain").True() || record.Get("parent_tool_use_id").Exists() {
		if len(s.events) == 0 {
			s.ownsSidechain, s.agentID = true, record.Get("agentId").Text()
		}
		if !s.ownsSidechain {
			s.sidechain(record)
			return
		}
	} else if s.ownsSidechain && !s.isInline && kind == "user" {
		// The file only began with a subagent's records.
		s.ownsSidechain = false
		for i := range s.events {
			s.events[i].Subagent = true
		}
	}
	update(&s.dir, record.Get("cwd"))
	update(&s.session.Branch, record.Get("gitBranch"))
	if s.session.ID == "" {
		s.session.ID = record.Any("sessionId", "session_id").Text()
	}
	if s.session.FirstMessage == "" && kind == "user" {
		s.session.FirstMessage = record.Get("uuid").Text()
	}
	s.session.Dir = cmp.Or(s.session.Dir, s.dir)
	s.line, s.current = line, record
	switch kind {
	case "assistant":
		s.assistant(record)
	case "user":
		s.user(record)
	case "attachment":
		s.attachment(record.Get("attachment"))
	case "system":
		s.system(record)
	}
}

// at is the current record's place. Half of all records never need theirs.
func (s *claudeSession) at() critic.Place { return s.src.atTime(s.line, s.current.Get("timestamp")) }

func (s *claudeSession) inlineSession(call *critic.Call) *claudeSession {
	if s.inline[call] == nil {
		s.inline[call] = newClaudeSession(s.src, s.subagent(call))
		s.inline[call].ownsSidechain, s.inline[call].isInline, s.inline[call].dir = true, true, s.dir
	}
	return s.inline[call]
}

// progress reads the copy of a subagent's record that some versions keep in the parent's file.
func (s *claudeSession) progress(record value) {
	data := record.Get("data")
	if !data.Get("type").Is("agent_progress") {
		return
	}
	if waiting := s.pending[record.Get("parentToolUseID").Text()]; len(waiting) > 0 {
		s.inlineSession(waiting[0]).read(data.Get("message"), record)
	}
}

// sidechain gives an inline subagent's record to the call that it names, else to the latest launch.
func (s *claudeSession) sidechain(record value) {
	if waiting := s.pending[record.Get("parent_tool_use_id").Text()]; len(waiting) > 0 {
		s.inlineSession(waiting[0]).read(record, record)
	} else if len(s.launches) > 0 {
		s.inlineSession(s.launches[len(s.launches)-1].call).read(record, record)
	}
}

func (s *claudeSession) assistant(record value) {
	message := record.Get("message")
	if message.Get("model").Is("<synthetic>") {
		if record.Get("isApiErrorMessage").True() {
			s.say(critic.RoleInterrupt, fileBudget.content(message.Get("content")), s.at())
		}
		return
	}
	update(&s.model, message.Get("model"))
	for block := range message.Get("content").Each() {
		switch string(block.Get("type").Word()) {
		case "text":
			s.say(critic.RoleAgent, block.Get("text").Text(), s.at())
		case "":
			s.say(critic.RoleAgent, block.Text(), s.at())
		case "tool_use":
			s.toolUse(block)
		case "thinking":
		default:
			s.serverTool(block, s.at())
		}
	}
}

func (s *claudeSession) attachment(attachment value) {
	switch string(attachment.Get("type").Word()) {
	case "queued_command":
		text := everything.content(attachment.Get("prompt"))
		if mode := attachment.Get("commandMode"); strings.HasPrefix(text, "<task-notification>") {
			s.notifications(text)
		} else if attachment.Get("isMeta").True() || mode.Exists() && !mode.Is("prompt") || !isHumanOrigin(attachment) {
			s.say(critic.RoleNotice, text, s.at())
		} else {
			s.interject(withoutElements(text, claudeWrappers...), s.at())
		}
	case "file", "directory", "already_read_file", "pdf_reference", "nested_memory", "selected_lines_in_ide":
		s.say(critic.RoleAttachment, attachment.Any("filename", "path").Text(), s.at())
	case "hook_success", "hook_non_blocking_error":
		// JSON is a hook's answer to the client, which records what it means separately.
		if stdout := attachment.Get("stdout"); !attachment.Get("hookEvent").Is("SessionStart") && !startsWith(stdout.Word(), "{") {
			s.say(critic.RoleNotice, joinLines(commandBudget.text(stdout), commandBudget.text(attachment.Get("stderr"))), s.at())
		}
	case "hook_additional_context":
		if !attachment.Get("hookEvent").Is("SessionStart") {
			s.say(critic.RoleNotice, commandBudget.content(attachment.Get("content")), s.at())
		}
	case "hook_blocking_error":
		s.say(critic.RoleNotice, commandBudget.text(attachment.Path("blockingError", "blockingError")), s.at())
	}
}

// system keeps the output of hooks, which early versions wrote as system records.
func (s *claudeSession) system(record value) {
	content := record.Get("content")
	if !record.Has("subtype") && record.Has("toolUseID") && !startsWith(content.Word(), "Running ") {
		s.say(critic.RoleNotice, commandBudget.text(content), s.at())
	}
}
