//go:build linux

package e2e

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync"

	"github.com/tidwall/gjson"
)

// step is one answer of the model: a shell command, or else its last words.
type step struct{ run, say string }

// scriptedModel gives its steps in order, in the protocol that it is asked in.
type scriptedModel struct {
	mutex sync.Mutex
	steps []step
	// heard holds the request that each step answered.
	heard []string
	calls int
}

// play replaces the script, and returns the requests of the last one.
func (m *scriptedModel) play(steps ...step) []string {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	heard := m.heard
	m.steps, m.heard = steps, nil
	return heard
}

func (m *scriptedModel) next(request []byte) (next step, id string) {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	m.calls++
	id = fmt.Sprint(m.calls)
	// A host's side questions, such as for a title, come with no tools.
	if gjson.GetBytes(request, "tools.#").Int() == 0 {
		return step{say: "{}"}, id
	}
	if m.heard = append(m.heard, string(request)); len(m.heard) > len(m.steps) {
		return step{say: "The script is over."}, id
	}
	return m.steps[len(m.heard)-1], id
}

type object = map[string]any

func (m *scriptedModel) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	request, _ := io.ReadAll(r.Body)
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
	if s.run != "" {
		item = object{"type": "function_call", "call_id": "call_" + id, "name": "exec_command", "arguments": encode(object{"cmd": s.run, "login": false})}
	}
	return []object{
		{"type": "response.created", "response": object{"id": "resp_" + id}},
		{"type": "response.output_item.done", "item": item},
		{"type": "response.completed", "response": object{"id": "resp_" + id}},
	}
}

func geminiStream(s step, _ string) []object {
	part := object{"text": s.say}
	if s.run != "" {
		part = object{"functionCall": object{"name": "run_shell_command", "args": object{"command": s.run}}}
	}
	return []object{{"candidates": []object{{"content": object{"role": "model", "parts": []object{part}}, "finishReason": "STOP"}}}}
}
