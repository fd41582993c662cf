package formats

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/lacuna-critic/lacuna/critic"
)

// tracedConversation rebuilds one conversation from spans, each of which repeats its history.
type tracedConversation struct {
	*conversation
	// said holds the words already added, and calls the calls, by id or else by tool and input.
	said  map[[2]string]bool
	calls map[string]*critic.Call
	// asked holds the traces whose request is known.
	asked map[string]bool
	// early holds the position of a trace's first call, which may come before its request is known.
	early map[string]int
	// answer is the agent's last message, if it ended its turn with that.
	answer string
	// reply is the last output of a model, and repliedAt its time.
	reply     []string
	repliedAt int
	read      []critic.Text
}

// conversationStages takes a conversation's spans in order of their start.
func conversationStages(key string, spans []*span, all map[[2]string]*span) []critic.Stage {
	t := &tracedConversation{
		conversation: newConversation(),
		said:         map[[2]string]bool{}, calls: map[string]*critic.Call{}, asked: map[string]bool{}, early: map[string]int{},
	}
	t.session.ID = key
	type moment struct {
		time int
		play func()
	}
	var moments []moment
	wrappers := wrappersOf(spans, all)
	for _, s := range spans {
		switch kind := s.kind(); {
		case kind == toolSpan:
			moments = append(moments, moment{s.start, func() { t.tool(s) }})
		case kind == retrievalSpan:
			moments = append(moments, moment{s.start, func() { t.retrieval(s) }})
		case (kind == modelSpan || kind == agentSpan && s.get("gen_ai.input.messages", "gen_ai.output.messages") != "") && !wrappers[s]:
			moments = append(moments, moment{s.start, func() { t.input(s) }}, moment{s.end, func() { t.output(s) }})
		case kind != modelSpan:
			moments = append(moments, moment{s.start, func() { t.request(s) }})
		}
	}
	slices.SortStableFunc(moments, func(a, b moment) int { return cmp.Compare(a.time, b.time) })
	for _, m := range moments {
		m.play()
	}
	stages := t.record(otlpFormat).Stages
	if len(stages) == 0 {
		stages = []critic.Stage{{Name: otlpFormat, Key: key, Status: critic.StageSuccess, At: spans[0].at}}
	}
	stages[0].Read = t.read
	return stages
}

// wrappersOf returns the spans that hold a model's span with messages, and so only repeat it.
func wrappersOf(spans []*span, all map[[2]string]*span) map[*span]bool {
	wrappers := map[*span]bool{}
	parentOf := func(s *span) *span { return all[[2]string{s.trace, s.parent}] }
	for _, s := range spans {
		output := s.get("gen_ai.output.messages", "llm.output_messages.0.message.role",
			"gen_ai.completion.0.role", "gcp.vertex.agent.llm_response")
		if s.kind() != modelSpan || output == "" {
			continue
		}
		for parent := parentOf(s); parent != nil && parent != s && !wrappers[parent]; parent = parentOf(parent) {
			wrappers[parent] = true
		}
	}
	return wrappers
}

// request takes a trace's request from an outer span, where no template has wrapped it yet.
func (t *tracedConversation) request(s *span) {
	if text := strings.TrimSpace(s.get("input.value")); text != "" && !t.asked[s.trace] && !startsWith(text, "{", "[") {
		t.asked[s.trace], t.said[[2]string{t.answer, text}] = true, true
		t.say(critic.RoleHuman, text, s.at)
	}
}

// input adds what is new in a model's input. Frameworks put their own text in
// the user's role, so only a trace's first prompt, or a reply to the agent's
// last answer, is taken for a person's.
func (t *tracedConversation) input(s *span) {
	t.model = cmp.Or(s.get("gen_ai.response.model", "gen_ai.request.model", "llm.model_name"), t.model)
	isFirst, previous := !t.asked[s.trace], ""
	if start, found := t.early[s.trace]; found && isFirst {
		// The request shows only now, but came before the work that the trace has done so far.
		work := slices.Clone(t.events[start:])
		t.events = t.events[:start]
		delete(t.early, s.trace)
		defer func() { t.events = append(t.events, work...) }()
	}
	for _, message := range s.inputMessages() {
		t.addResults(message.results)
		switch message.role {
		case "assistant", "model", "ai":
			previous = message.text
			if isFirst {
				t.agent(message, s.at, true)
			}
		case "user", "human":
			if message.text == "" || t.said[[2]string{previous, message.text}] {
				continue
			}
			role := critic.RoleNotice
			if isFirst || previous != "" && previous == t.answer {
				role, t.asked[s.trace] = critic.RoleHuman, true
			}
			t.said[[2]string{previous, message.text}] = true
			t.say(role, message.text, s.at)
		}
	}
}

func (t *tracedConversation) output(s *span) {
	messages, reply := s.outputMessages(), []string(nil)
	for _, message := range messages {
		reply = append(reply, message.text)
		for _, call := range message.calls {
			reply = append(reply, call.tool, call.input)
		}
	}
	// A framework and the model's SDK may each trace the same request.
	if slices.Equal(reply, t.reply) && s.start < t.repliedAt {
		return
	}
	t.reply, t.repliedAt = reply, s.end
	for _, message := range messages {
		t.agent(message, s.at, false)
	}
}

func (t *tracedConversation) agent(message spanMessage, at critic.Place, isHistory bool) {
	for _, c := range message.calls {
		if c.byServer {
			t.addCall(c, at, isHistory)
		}
	}
	t.addResults(message.results)
	if words := [2]string{"agent", message.text}; !isHistory || !t.said[words] {
		t.said[words] = true
		t.say(critic.RoleAgent, message.text, at)
	}
	t.answer = message.text
	for _, c := range message.calls {
		if !c.byServer {
			t.addCall(c, at, isHistory)
			t.answer = ""
		}
	}
}

func (t *tracedConversation) addCall(c spanCall, at critic.Place, isHistory bool) {
	key := cmp.Or(c.id, c.tool+c.input)
	if t.calls[key] == nil || c.id == "" && !isHistory {
		t.calls[key] = t.call(c.tool, c.input, at)
		t.await("tool "+c.tool, t.calls[key])
		if c.id == "" {
			t.await("", t.calls[key])
		}
	}
}

func (t *tracedConversation) addResults(results []spanResult) {
	for _, result := range results {
		if call := cmp.Or(t.calls[result.id], t.answered("")); call != nil && call.Status == critic.CallUnknown {
			textResult(call, result.output)
		}
	}
}

// tool gives a tool's span to the call that asked for it, if a model's span showed one.
func (t *tracedConversation) tool(s *span) {
	t.noteEarly(s)
	id := s.get("gen_ai.tool.call.id", "tool.id")
	name := cmp.Or(s.get("gen_ai.tool.name", "tool.name", "traceloop.entity.name"), strings.TrimPrefix(s.name, "execute_tool "))
	call := t.calls[id]
	for call == nil && len(t.pending["tool "+name]) > 0 {
		if waiting := t.answered("tool " + name); waiting.Status == critic.CallUnknown {
			call = waiting
		}
	}
	if call == nil {
		call = t.call(name, "", s.at)
		if id != "" {
			t.calls[id] = call
		}
	}
	arguments := s.get("gen_ai.tool.call.arguments", "gcp.vertex.agent.tool_call_args", "input.value", "traceloop.entity.input")
	call.Input = cmp.Or(call.Input, inputOfText(arguments))
	textResult(call, s.get("gen_ai.tool.call.result", "gcp.vertex.agent.tool_response", "output.value", "traceloop.entity.output"))
	if code, err := strconv.Atoi(s.get("process.exit.code")); err == nil {
		finish(call, &code)
	}
	if s.failed || s.get("error.type") != "" {
		call.Status = critic.CallError
	}
}

func (t *tracedConversation) noteEarly(s *span) {
	if _, found := t.early[s.trace]; !found {
		t.early[s.trace] = len(t.events)
	}
}

func (t *tracedConversation) retrieval(s *span) {
	t.noteEarly(s)
	call := t.call("search", inputWith("query", s.get("input.value", "gen_ai.retrieval.query.text")), s.at)
	call.Status = critic.CallOK
	if s.failed {
		call.Status = critic.CallError
	}
	for _, document := range s.indexed("retrieval.documents.") {
		if source := jsonIn(document["document.metadata"]).Any("source", "url", "file_path").Text(); source != "" {
			t.read = append(t.read, critic.Text{Value: source, At: s.at})
		}
	}
}
