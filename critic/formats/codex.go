package formats

import (
	"cmp"
	"html"
	"iter"
	"strings"

	"github.com/lacuna-critic/lacuna/critic"
)

func isCodex(line value) bool {
	switch string(line.Get("type").Word()) {
	case "session_meta", "response_item", "event_msg", "turn_context":
		return line.Has("payload")
	}
	return line.Get("record_type").Is("state")
}

// codexSession reads one Codex rollout.
type codexSession struct {
	*conversation
	src *source
	// isChild is set where the prompts come from a parent agent.
	isChild bool
	// isFollowed is set where the rollout is read as part of its parent's.
	isFollowed bool
	// inherited is how many events a fork copied from its parent.
	inherited int
	// ownFrom, where the header gives it, is the ordinal of the first line that was not copied.
	ownFrom int
	// echo is the last message, which Codex writes twice: as an item and as an event.
	echo codexEcho
	// turns holds the first event of each prompt that has not been rolled back.
	turns    []int
	launches []subagentLaunch
	// complete holds the jobs whose whole output is known, which a later poll only repeats.
	complete map[*critic.Call]bool
	// scripts are the calls that ran JavaScript, and executed holds the commands that each ran.
	scripts  []*critic.Call
	executed map[*critic.Call][]critic.Event
}

type codexEcho struct {
	role    critic.Role
	event   int
	isEvent bool
}

func readCodex(src *source, lines iter.Seq[value]) (*critic.Record, error) {
	s := newCodexSession(src)
	s.readAll(lines)
	return s.record("codex"), nil
}

func newCodexSession(src *source) *codexSession {
	return &codexSession{
		conversation: newConversation(), src: src,
		complete: map[*critic.Call]bool{}, executed: map[*critic.Call][]critic.Event{},
	}
}

func (s *codexSession) readAll(lines iter.Seq[value]) {
	for line := range lines {
		if ordinal, _ := line.Get("ordinal").Int(); ordinal > 0 && ordinal == s.ownFrom {
			s.endInheritance()
		}
		switch payload := line.Get("payload"); string(line.Get("type").Word()) {
		case "session_meta":
			s.meta(payload)
		case "turn_context":
			update(&s.model, payload.Get("model"))
			update(&s.dir, payload.Get("cwd"))
		case "response_item":
			s.item(payload, line)
		case "event_msg":
			s.event(payload, line)
		case "compacted":
			s.say(critic.RoleNotice, payload.Get("message").Text(), s.place(line))
		case "":
			s.meta(line) // the earliest rollouts wrap nothing in a payload
		default:
			s.item(line, line)
		}
	}
	if s.isFollowed {
		s.events = s.events[s.inherited:]
	}
	s.unpackScripts()
	for _, launch := range s.launches {
		if src := s.src.related(launch.agentID+".jsonl", s.src.siblings); src != nil {
			child := newCodexSession(src)
			child.isFollowed = true
			if src.follow(child.readAll) {
				s.adopt(launch.call, child.conversation)
			}
		}
	}
}

func (s *codexSession) place(line value) critic.Place {
	return s.src.atTime(line, line.Get("timestamp"))
}

// meta keeps the first header: a forked session repeats its parent's.
func (s *codexSession) meta(meta value) {
	if s.session.ID == "" {
		s.session = critic.Session{ID: meta.Get("id").Text(), Dir: meta.Get("cwd").Text(), Branch: meta.Path("git", "branch").Text()}
		s.dir, s.isChild = s.session.Dir, meta.Get("source").Has("subagent")
		s.ownFrom, _ = meta.Get("subagent_history_start_ordinal").Int()
	}
}

// endInheritance marks what came so far as the parent's history: evidence, but not this agent's words.
func (s *codexSession) endInheritance() {
	s.rollBack(len(s.turns))
	s.inherited, s.launches = len(s.events), nil
}

func (s *codexSession) item(item, line value) {
	switch string(item.Get("type").Word()) {
	case "message":
		if role := item.Get("role"); role.Is("assistant") {
			s.message(critic.RoleAgent, everything.content(item.Get("content")), false, line)
		} else if role.Is("user") {
			s.userItem(item, line)
		}
	case "function_call", "custom_tool_call", "local_shell_call":
		s.toolCall(item, s.place(line))
	case "function_call_output", "custom_tool_call_output":
		s.toolOutput(item, line)
	case "agent_message":
		s.agentMessage(item, line)
	case "web_search_call":
		s.webSearch(item, s.place(line))
	}
}

func (s *codexSession) event(event, line value) {
	switch string(event.Get("type").Word()) {
	case "user_message":
		s.message(critic.RoleHuman, event.Get("message").Text(), true, line)
	case "agent_message":
		s.message(critic.RoleAgent, event.Get("message").Text(), true, line)
	case "task_started":
		s.session.Planning = event.Get("collaboration_mode_kind").Is("plan")
	case "item_completed":
		s.completedItem(event.Get("item"), line)
	case "exec_command_end":
		s.commandEnd(event)
	case "turn_aborted":
		s.say(critic.RoleInterrupt, event.Get("reason").Text(), s.place(line))
	case "error":
		s.say(critic.RoleInterrupt, fileBudget.text(event.Get("message")), s.place(line))
	case "thread_rolled_back":
		count, _ := event.Get("num_turns").Int()
		s.rollBack(count)
	}
}

// message adds a message once. Of a prompt's two copies the event is what was typed.
func (s *codexSession) message(role critic.Role, text string, isEvent bool, line value) {
	if role == critic.RoleHuman {
		if _, request, found := strings.Cut(text, "## My request for Codex:"); found && strings.HasPrefix(strings.TrimSpace(text), "# ") &&
			!strings.Contains(text, "# Diff comments") && strings.TrimSpace(request) != "" {
			text = request
		}
	}
	if text = strings.TrimSpace(text); text == "" {
		return
	}
	if echo := s.echo; echo.role == role && echo.isEvent != isEvent && echo.event == len(s.events)-1 {
		s.echo = (codexEcho{})
		if isEvent && role == critic.RoleHuman {
			s.events[echo.event].Text = text
		}
		return
	}
	s.echo = codexEcho{role: role, event: len(s.events), isEvent: isEvent}
	if role == critic.RoleHuman {
		s.turns = append(s.turns, len(s.events))
		if s.isChild {
			role = critic.RoleBrief
		}
	}
	s.say(role, text, s.place(line))
}

// userItem tells a prompt from what Codex itself puts in the user's role.
func (s *codexSession) userItem(item, line value) {
	var typed []string
	for block := range item.Get("content").Each() {
		if startsWith(block.Get("text").Word(), "# AGENTS.md instructions", "<image", "</image>") {
			continue
		}
		text := strings.TrimSpace(everything.content(block))
		switch tag := wholeElement(text); tag {
		case "":
			typed = append(typed, text)
		case "subagent_notification":
			s.subagentNotice(inside(text, tag), s.place(line))
		case "hook_prompt":
			s.say(critic.RoleNotice, html.UnescapeString(text), s.place(line))
		case "user_action":
			s.say(critic.RoleNotice, text, s.place(line))
		case "skill":
			s.say(critic.RoleAttachment, inside(text, "path"), s.place(line))
			s.say(critic.RoleBrief, text, s.place(line))
		case "user_shell_command":
			result := inside(text, "result")
			call := s.shell(inside(text, "command"), s.place(line))
			call.ByHuman = true
			s.shellOutput(call, result)
		}
	}
	text := strings.Join(typed, "\n")
	if startsWith(text, "Warning: apply_patch was requested", "Warning: The maximum number of unified exec",
		"Another language model started") {
		s.say(critic.RoleNotice, text, s.place(line))
	} else {
		s.message(critic.RoleHuman, text, false, line)
	}
}

// wholeElement returns the name of the element that text consists of, if it is one.
func wholeElement(text string) string {
	if !strings.HasPrefix(text, "<") {
		return ""
	}
	if tag := wordAfter(text, "<"); strings.HasSuffix(text, "</"+tag+">") {
		return tag
	}
	return ""
}

func (s *codexSession) rollBack(turns int) {
	if turns = min(turns, len(s.turns)); turns <= 0 {
		return
	}
	kept := len(s.turns) - turns
	for i := s.turns[kept]; i < len(s.events); i++ {
		s.events[i].Abandoned = true
	}
	s.turns = s.turns[:kept]
}

// webSearch reads a search that OpenAI's API ran itself.
func (c *conversation) webSearch(item value, at critic.Place) {
	action := item.Get("action")
	var call *critic.Call
	if url := action.Get("url").Text(); url != "" {
		call = c.call("web_fetch", inputWith("url", url), at)
	} else {
		call = c.call("web_search", inputWith("query", cmp.Or(action.Get("query").Text(), action.Get("queries").First().Text())), at)
	}
	call.Status = critic.CallOK
	if item.Get("status").Is("failed") {
		call.Status = critic.CallError
	}
}
