package formats

import (
	"cmp"
	"strings"

	"github.com/lacuna-critic/lacuna/critic"
	"github.com/lacuna-critic/lacuna/critic/internal/jsontree"
)

func isATIF(document value) bool { return startsWith(document.Get("schema_version").Word(), "ATIF") }

type atifTrajectory struct {
	*conversation
	src *source
	// embedded holds the subagents' trajectories that no call has claimed yet.
	embedded map[string]value
	// handedOff is set while the harness, after a summary, speaks as the user.
	handedOff bool
}

func readATIF(src *source, document value) (*critic.Record, error) {
	c := atifConversation(src, document)
	record := c.record("atif")
	// A continuation shares its session's id, and adds to the first part.
	if first := document.Get("steps").First(); first.Get("is_copied_context").True() && len(record.Stages) > 0 {
		record.Stages[0].Key += "/" + cmp.Or(document.Path("agent", "extra", "continuation_index").Text(), "continued")
	}
	return record, nil
}

func atifConversation(src *source, document value) *conversation {
	t := &atifTrajectory{conversation: newConversation(), src: src, embedded: map[string]value{}}
	t.session.ID, t.model = document.Get("session_id").Text(), document.Path("agent", "model_name").Text()
	for child := range document.Get("subagent_trajectories").Items() {
		t.embedded[child.Get("trajectory_id").Text()] = child
	}
	for step := range document.Get("steps").Items() {
		t.step(step)
	}
	return t.conversation
}

func (t *atifTrajectory) step(step value) {
	at := t.src.atTime(step, step.Get("timestamp"))
	text := everything.content(step.Get("message"))
	switch source := step.Get("source"); {
	case step.Get("is_copied_context").True():
		t.handedOff = true
		t.say(critic.RoleNotice, text, at)
	case source.Is("agent"):
		t.handedOff = false
		update(&t.model, step.Get("model_name"))
		t.agentStep(step, text, at)
	case source.Is("user") && t.handedOff:
		t.say(critic.RoleNotice, text, at)
	case source.Is("user"):
		t.say(critic.RoleHuman, cmp.Or(taskIn(text), text), at)
	case step.Has("observation") && !step.Get("extra").Has("context_management"):
		t.handedOff = true
	}
}

func (t *atifTrajectory) agentStep(step value, text string, at critic.Place) {
	first := len(t.events)
	if calls := step.Get("tool_calls"); calls.First().Exists() {
		t.say(critic.RoleAgent, text, at)
		for entry := range calls.Items() {
			call := t.call(entry.Get("function_name").Text(), inputOf(entry.Get("arguments")), t.src.atTime(entry, step.Get("timestamp")))
			t.await(entry.Get("tool_call_id").Text(), call)
		}
	} else {
		t.callsInText(text, at)
	}
	var calls []*critic.Call
	for _, event := range t.events[first:] {
		if event.Call != nil {
			calls = append(calls, event.Call)
		}
	}
	results := step.Path("observation", "results")
	isShared := results.Len() == 1
	for result := range results.Items() {
		call := t.answered(result.Get("source_call_id").Text())
		if call == nil && len(calls) > 0 {
			// Results without ids come one to a call, or one for them all.
			call = calls[0]
			if isShared {
				call = calls[len(calls)-1]
			}
			calls = calls[1:]
		}
		if call == nil {
			t.say(critic.RoleNotice, commandBudget.content(result.Get("content")), at)
		} else {
			t.result(call, result)
		}
	}
	clear(t.pending)
	t.finalWords(at)
}

func (t *atifTrajectory) result(call *critic.Call, result value) {
	if content := result.Get("content"); content.Exists() {
		plainResult(call, content)
		if code := numberAfter(call.Output, "[The command completed with exit code"); code != nil {
			finish(call, code)
		}
	}
	for reference := range result.Get("subagent_trajectory_ref").Each() {
		id := reference.Get("trajectory_id").Text()
		if child, found := t.embedded[id]; found {
			delete(t.embedded, id)
			merged := t.subagent(call)
			merged.events = append(merged.events, atifConversation(t.src, child).flatten()...)
		}
	}
}

// finalWords turns a closing call to "finish" into the message that it carries.
func (t *atifTrajectory) finalWords(at critic.Place) {
	if last := len(t.events) - 1; last >= 0 && t.events[last].Call != nil && t.events[last].Call.Tool == "finish" {
		input := jsonIn(t.events[last].Call.Input)
		t.events = t.events[:last]
		t.say(critic.RoleAgent, input.Get("message").Text(), at)
	}
}

// callsInText reads the step of a model without function calling, which writes
// its calls as Terminus's JSON or as OpenHands's tags.
func (t *atifTrajectory) callsInText(text string, at critic.Place) {
	if reply := jsonIn(text); reply.Has("commands") {
		t.say(critic.RoleAgent, joinLines(reply.Get("analysis").Text(), reply.Get("plan").Text()), at)
		for command := range reply.Get("commands").Items() {
			t.shell(command.Get("keystrokes").Text(), at)
		}
		return
	}
	prose, function, found := strings.Cut(text, "<function=")
	t.say(critic.RoleAgent, prose, at)
	if !found {
		return
	}
	tool, parameters, _ := strings.Cut(function, ">")
	input := []byte{'{'}
	for _, parameter := range strings.Split(parameters, "<parameter=")[1:] {
		name, rest, _ := strings.Cut(parameter, ">")
		argument, _, _ := strings.Cut(rest, "</parameter>")
		input = append(jsontree.AppendQuoted(append(jsontree.AppendQuoted(input, name), ':'), argument), ',')
	}
	t.call(tool, inputOfText(string(closeWith(input, '}'))), at)
}

// taskIn returns the task that a benchmark's harness wrapped in its own
// instructions, or "" if the wrapping is none that is known.
func taskIn(prompt string) string {
	for _, marks := range [...][2]string{
		{"<pr_description>", "</pr_description>"},
		{"<issue_description>", "</issue_description>"},
		{"\nISSUE:\n", "\nINSTRUCTIONS:"},
		{"Please solve this issue:", "\nYou can execute bash commands"},
		{"\nTask Description:\n", "\nCurrent terminal state:"},
		{"- NEW TASK DESCRIPTION ---------------------", "--------------------- END OF NEW TASK"},
	} {
		_, rest, _ := strings.Cut(prompt, marks[0])
		if task, _, closed := strings.Cut(rest, marks[1]); closed {
			return task
		}
	}
	return ""
}
