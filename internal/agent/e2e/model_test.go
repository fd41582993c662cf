//go:build linux

package e2e

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/tidwall/gjson"

	"github.com/lacuna-critic/lacuna/critic/model"
	"github.com/lacuna-critic/lacuna/critic/model/modeltest"
	"github.com/lacuna-critic/lacuna/prompts"
)

// step is one answer of the model: a shell command, a call of one of Codex's free-form tools, or else its last words.
type step struct {
	run, say string
	// mcp names a tool of Lacuna's server, which Codex calls.
	mcp         string
	tool, input string
	// judges, where set, writes the critic's answer to a request.
	judges func(request string) model.Answer
	// after, where set, holds the answer back until it is closed.
	after <-chan struct{}
}

// script gives its steps in order.
type script struct {
	mutex sync.Mutex
	steps []step
	// heard holds the request that each step answered.
	heard []string
}

// play replaces the steps, and returns the requests that the last ones answered.
func (s *script) play(steps ...step) []string {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	heard := s.heard
	s.steps, s.heard = steps, nil
	return heard
}

func (s *script) next(request []byte, otherwise string) step {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.heard = append(s.heard, string(request)); len(s.heard) > len(s.steps) {
		return step{say: otherwise}
	}
	return s.steps[len(s.heard)-1]
}

// scriptedModel plays both the coding agent and Lacuna's critic, in the protocol that it is asked in.
type scriptedModel struct {
	agent, critic script
	calls         atomic.Int64
	refuses       atomic.Bool
}

func (m *scriptedModel) next(request []byte) (next step, id string) {
	criticsOpening, _, _ := strings.Cut(prompts.Critic, "\n")
	switch {
	case bytes.Contains(request, []byte(criticsOpening)):
		next = m.critic.next(request, modeltest.NothingOwed)
		if next.judges != nil {
			next.say = encode(next.judges(string(request)))
		}
	case gjson.GetBytes(request, "tools.#").Int() == 0:
		// A host's side questions, such as for a title, come with no tools.
		next = step{say: "{}"}
	default:
		next = m.agent.next(request, "The script is over.")
	}
	if next.after != nil {
		<-next.after
	}
	return next, fmt.Sprint(m.calls.Add(1))
}

type object = map[string]any

func (m *scriptedModel) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	request, _ := io.ReadAll(r.Body)
	if m.refuses.Load() {
		http.Error(w, `{"error": {"message": "the script refuses"}}`, http.StatusBadRequest)
		return
	}
	var events []object
	switch path := r.URL.Path; {
	case strings.HasSuffix(path, "/messages"):
		events = anthropicStream(m.next(request))
	case strings.HasSuffix(path, "/responses"):
		events = openAIStream(m.next(request))
	case strings.HasSuffix(path, ":streamGenerateContent"):
		events = geminiStream(m.next(request))
	default:
		http.NotFound(w, r)
		return
	}
	w.Header().Set("Content-Type", "text/event-stream")
	for _, event := range events {
		if name, named := event["type"]; named {
			fmt.Fprintf(w, "event: %s\n", name)
		}
		fmt.Fprintf(w, "data: %s\n\n", encode(event))
	}
}

func encode(value any) string {
	data, _ := json.Marshal(value)
	return string(data)
}

func anthropicStream(s step, id string) []object {
	block, delta, stop := object{"type": "text", "text": ""}, object{"type": "text_delta", "text": s.say}, "end_turn"
	if s.run != "" {
		block = object{"type": "tool_use", "id": "toolu_" + id, "name": "Bash", "input": object{}}
		delta, stop = object{"type": "input_json_delta", "partial_json": encode(object{"command": s.run})}, "tool_use"
	}
	usage := object{"input_tokens": 1, "output_tokens": 1}
	return []object{
		{"type": "message_start", "message": object{"id": "msg_" + id, "type": "message", "role": "assistant", "model": "scripted", "content": []any{}, "usage": usage}},
		{"type": "content_block_start", "index": 0, "content_block": block},
		{"type": "content_block_delta", "index": 0, "delta": delta},
		{"type": "content_block_stop", "index": 0},
		{"type": "message_delta", "delta": object{"stop_reason": stop}, "usage": usage},
		{"type": "message_stop"},
	}
}

func openAIStream(s step, id string) []object {
	item := object{"type": "message", "id": "msg_" + id, "role": "assistant", "content": []object{{"type": "output_text", "text": s.say}}}
	switch {
	case s.run != "":
		item = object{"type": "function_call", "call_id": "call_" + id, "name": "exec_command", "arguments": encode(object{"cmd": s.run, "login": false})}
	case s.mcp != "":
		item = object{"type": "function_call", "call_id": "call_" + id, "namespace": "mcp__lacuna", "name": s.mcp, "arguments": "{}"}
	case s.tool != "":
		item = object{"type": "custom_tool_call", "call_id": "call_" + id, "name": s.tool, "input": s.input}
	}
	usage := object{"input_tokens": 1, "output_tokens": 1, "total_tokens": 2}
	return []object{
		{"type": "response.created", "response": object{"id": "resp_" + id}},
		{"type": "response.output_item.done", "item": item},
		{"type": "response.completed", "response": object{"id": "resp_" + id, "usage": usage}},
	}
}

func geminiStream(s step, _ string) []object {
	part := object{"text": s.say}
	if s.run != "" {
		part = object{"functionCall": object{"name": "run_shell_command", "args": object{"command": s.run}}}
	}
	return []object{{
		"candidates":    []object{{"content": object{"role": "model", "parts": []object{part}}, "finishReason": "STOP"}},
		"usageMetadata": object{"promptTokenCount": 1, "candidatesTokenCount": 1},
	}}
}
