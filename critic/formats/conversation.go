package formats

import (
	"cmp"
	"slices"
	"strings"

	"github.com/lacuna-critic/lacuna/critic"
)

// conversation collects the events of a transcript, whatever its format.
type conversation struct {
	events  []critic.Event
	session critic.Session
	// model and dir are those in force; they go on each new event.
	model, dir string
	// pending holds the calls that await a result. Scrubbed transcripts reuse one id.
	pending map[string][]*critic.Call
	// jobs holds the calls that went to the background, by the client's name for the job.
	jobs map[string]*critic.Call
	// subagents holds the conversation that a call launched.
	subagents map[*critic.Call]*conversation
}

// subagentLaunch is a call that started a subagent, with the id that names the subagent's file.
type subagentLaunch struct {
	call    *critic.Call
	agentID string
}

func newConversation() *conversation {
	return &conversation{
		pending:   map[string][]*critic.Call{},
		jobs:      map[string]*critic.Call{},
		subagents: map[*critic.Call]*conversation{},
	}
}

// hookFeedback starts what a stop hook, ours or another, says in the user's role.
var hookFeedback = []string{"[lacuna]", "Stop hook feedback", "<hook_prompt"}

// say adds words, unless there are none. The result is valid until the next event.
func (c *conversation) say(role critic.Role, text string, at critic.Place) *critic.Event {
	if text = strings.TrimSpace(text); text == "" && role != critic.RoleInterrupt {
		return &critic.Event{}
	}
	event := critic.Event{Role: role, Text: text, At: at}
	switch {
	case role == critic.RoleAgent:
		event.Model = c.model
	case role == critic.RoleNotice || startsWith(text, hookFeedback...):
		event.Role, event.Text = critic.RoleNotice, commandBudget.clip(text)
	}
	return c.add(event)
}

// add doubles the list when it is full. For a long list, append would add only a quarter, and so copy it more often.
func (c *conversation) add(event critic.Event) *critic.Event {
	if len(c.events) == cap(c.events) {
		c.events = slices.Grow(c.events, len(c.events))
	}
	c.events = append(c.events, event)
	return &c.events[len(c.events)-1]
}

// interject adds what the human said while the agent was working.
func (c *conversation) interject(text string, at critic.Place) {
	event := c.say(critic.RoleHuman, text, at)
	event.MidTurn = event.Role == critic.RoleHuman
}

// call adds a call whose result is not known yet.
func (c *conversation) call(tool, input string, at critic.Place) *critic.Call {
	call := &critic.Call{Tool: tool, Input: input, Dir: c.dir}
	c.add(critic.Event{Role: critic.RoleCall, Call: call, Model: c.model, At: at})
	return call
}

func (c *conversation) shell(command string, at critic.Place) *critic.Call {
	return c.call("bash", inputWith("command", command), at)
}

// await notes that a result with this id will belong to call.
func (c *conversation) await(id string, call *critic.Call) {
	c.pending[id] = append(c.pending[id], call)
}

// answered returns the oldest call that awaits this id, or nil.
func (c *conversation) answered(id string) *critic.Call {
	queue := c.pending[id]
	if len(queue) == 0 {
		return nil
	}
	c.pending[id] = queue[1:]
	if len(queue) == 1 {
		delete(c.pending, id)
	}
	return queue[0]
}

// detach notes that a call's work goes on in the background.
func (c *conversation) detach(job string, call *critic.Call) {
	call.Status, call.Background = critic.CallRunning, true
	if job != "" {
		c.jobs[job] = call
	}
}

// poll handles a call that only asks how a background job is doing. It adds no event: the result with this id
// will go to the call that started the job, which it returns. It returns nil if the job is unknown.
func (c *conversation) poll(id, job string) *critic.Call {
	call := c.jobs[job]
	if call != nil {
		c.await(id, call)
	}
	return call
}

func (c *conversation) subagent(call *critic.Call) *conversation {
	if c.subagents[call] == nil {
		c.subagents[call] = newConversation()
	}
	return c.subagents[call]
}

// closingTools are the ways in which a subagent gives its report with a call, and says no more.
var closingTools = []string{"SubagentHandback", "StructuredOutput", "SendMessage", "complete_task"}

// adopt makes child, a subagent's whole transcript, the work of the call that launched it.
func (c *conversation) adopt(launch *critic.Call, child *conversation) {
	c.subagents[launch] = child
	if launch.Status != critic.CallOK {
		return
	}
	// A client says "completed" too when it stops a subagent at a limit. Its last step is then a call.
	for _, event := range slices.Backward(child.events) {
		if !event.Subagent && (event.Role == critic.RoleAgent || event.Role == critic.RoleCall) {
			launch.CutOff = event.Call != nil && !slices.Contains(closingTools, event.Call.Tool)
			return
		}
	}
}

// finish records a call's end. Without an exit code it counts as a success.
func finish(call *critic.Call, exitCode *int) {
	call.Status, call.ExitCode = critic.CallOK, exitCode
	if exitCode != nil && *exitCode != 0 {
		call.Status = critic.CallError
	}
}

// addOutput appends what a background job has printed since the last look.
func addOutput(call *critic.Call, more string) {
	call.Output = commandBudget.clip(joinLines(call.Output, more))
}

// flatten returns the events, with each subagent's after the call that launched it.
func (c *conversation) flatten() []critic.Event {
	if len(c.subagents) == 0 {
		return c.events
	}
	size := len(c.events)
	for _, child := range c.subagents {
		size += len(child.events)
	}
	events := make([]critic.Event, 0, size)
	for _, event := range c.events {
		events = append(events, event)
		if child := c.subagents[event.Call]; child != nil && len(child.events) > 0 {
			event.Call.Followed = true
			for _, inner := range child.flatten() {
				inner.Subagent = true
				if inner.Role == critic.RoleHuman {
					inner.Role, inner.MidTurn = critic.RoleBrief, false
				}
				events = append(events, inner)
			}
		}
	}
	return events
}

// record returns the conversation as a run of one stage. Its key is the same
// when the session is read again, longer, which makes that a retry.
func (c *conversation) record(format string) *critic.Record {
	record := &critic.Record{ID: c.session.ID, Format: format, Session: c.session}
	events := c.flatten()
	if len(events) == 0 {
		return record
	}
	first := events[0]
	record.Stages = []critic.Stage{{
		Name: format, Key: cmp.Or(c.session.ID, digest(first.Text)), Status: critic.StageSuccess,
		Events: events, At: critic.Place{File: first.At.File, Line: first.At.Line, Time: first.At.Time},
	}}
	return record
}

// update sets a string that rarely changes, without copying it each time.
func update(current *string, v value) {
	if word := v.Word(); len(word) > 0 && string(word) != *current {
		*current = v.Text()
	}
}
