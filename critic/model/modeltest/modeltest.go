// Package modeltest runs a scripted OpenAI-compatible endpoint for tests.
package modeltest

import (
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/lacuna-critic/lacuna/critic/model" //nolint:depguard // a package's test helper imports it
)

// Request is a chat request that the endpoint received.
type Request struct {
	System, User string
	Body         []byte
	Header       http.Header
	// Gone is closed when the client gives up.
	Gone <-chan struct{}
}

// Reply answers one request.
type Reply func(w http.ResponseWriter, request Request)

// Server is a scripted endpoint.
type Server struct {
	// URL is the value for LACUNA_MODEL_URL.
	URL string

	mutex    sync.Mutex
	requests []Request
}

// New starts an endpoint that gives the replies in order and then repeats the
// last. With none it finds nothing. It stops when the test ends.
func New(t testing.TB, replies ...Reply) *Server {
	t.Helper()
	if len(replies) == 0 {
		replies = []Reply{Propose()}
	}
	s := &Server{}
	routes := http.NewServeMux()
	routes.HandleFunc("POST /v1/chat/completions", func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		var chat struct{ Messages []struct{ Content string } }
		if err := json.Unmarshal(body, &chat); err != nil || len(chat.Messages) != 2 {
			http.Error(w, "expected a system and a user message", http.StatusBadRequest)
			return
		}
		system, user := chat.Messages[0].Content, chat.Messages[1].Content
		request := Request{System: system, User: user, Body: body, Header: r.Header, Gone: r.Context().Done()}
		s.mutex.Lock()
		reply := replies[min(len(s.requests), len(replies)-1)]
		s.requests = append(s.requests, request)
		s.mutex.Unlock()
		reply(w, request)
	})
	server := httptest.NewServer(routes)
	t.Cleanup(server.Close)
	s.URL = server.URL + "/v1"
	return s
}

// Requests returns what the endpoint has received so far.
func (s *Server) Requests() []Request {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return slices.Clone(s.requests)
}

// Env returns the variables that point the lacuna binary at the endpoint.
func (s *Server) Env() []string {
	return []string{"LACUNA_MODEL=scripted", "LACUNA_MODEL_URL=" + s.URL, "LACUNA_MODEL_KEY=scripted-key"}
}

// Critic returns a model critic that asks the endpoint. Name and URL may be left out of config.
func (s *Server) Critic(t testing.TB, config model.Config) *model.Critic {
	t.Helper()
	if config.URL = s.URL; config.Name == "" {
		config.Name = "scripted"
	}
	c, err := model.New(config)
	if err != nil {
		t.Fatal(err)
	}
	return c
}

// Propose replies with proposals. Their At may be left out.
func Propose(proposals ...model.Proposal) Reply { return Answer(model.Answer{Gaps: proposals}) }

// Judge replies that the known gap G1 is in a state, citing the request's last line that holds a text, if one is given.
func Judge(state model.State, by string) Reply {
	return func(w http.ResponseWriter, request Request) {
		judgement := model.Judgement{Gap: "G1", State: state}
		for line := range strings.Lines(request.User) {
			if by != "" && strings.HasPrefix(line, "L") && strings.Contains(line, by) {
				judgement.By, _, _ = strings.Cut(line, " ")
			}
		}
		Answer(model.Answer{Known: []model.Judgement{judgement}})(w, request)
	}
}

// Answer replies with a whole answer.
func Answer(answer model.Answer) Reply {
	answer.Gaps = append([]model.Proposal{}, answer.Gaps...)
	content, _ := json.Marshal(answer)
	return Content(string(content), "stop")
}

// Content replies with any text and finish reason, counting a token for three bytes.
func Content(content, finish string) Reply {
	return func(w http.ResponseWriter, request Request) {
		w.Header().Set("Content-Type", "application/json")
		_ = json.NewEncoder(w).Encode(map[string]any{
			"choices": []any{map[string]any{"finish_reason": finish, "message": map[string]any{"role": "assistant", "content": content}}},
			"usage":   map[string]any{"prompt_tokens": (len(request.System) + len(request.User)) / 3, "completion_tokens": len(content) / 3},
		})
	}
}

// Raw replies with a status, a body and headers given as name, value, name, value.
func Raw(status int, body string, headers ...string) Reply {
	return func(w http.ResponseWriter, _ Request) {
		for pair := range slices.Chunk(headers, 2) {
			w.Header().Set(pair[0], pair[1])
		}
		w.WriteHeader(status)
		_, _ = io.WriteString(w, body)
	}
}

// Fail replies with an error in OpenAI's shape, and asks for an immediate retry
// so that tests do not wait. A 401 is permanent; a 500 is not.
func Fail(status int, message string) Reply {
	body, _ := json.Marshal(map[string]any{"error": map[string]string{"message": message}})
	return Raw(status, string(body), "Retry-After", "0")
}

// Hang never replies.
func Hang() Reply { return func(_ http.ResponseWriter, request Request) { <-request.Gone } }

// NothingOwed is the text of an answer that finds nothing.
const NothingOwed = `{"owed":[],"known":[],"gaps":[]}`
