package agent

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"github.com/lacuna-critic/lacuna/critic"
	"github.com/lacuna-critic/lacuna/critic/formats"
	"github.com/lacuna-critic/lacuna/critic/model"
	"github.com/lacuna-critic/lacuna/critic/rules"
	"github.com/lacuna-critic/lacuna/internal/report"
)

type object = map[string]any

// machine is a scratch home with one repository, and the real readers and rules.
type machine struct {
	*Hook
	t    *testing.T
	repo string
	// reads counts the transcripts that were parsed.
	reads atomic.Int64
}

func newMachine(t *testing.T) *machine {
	for _, variable := range []string{"CLAUDE_CONFIG_DIR", "CODEX_HOME", "GEMINI_CLI_HOME", "COPILOT_HOME"} {
		t.Setenv(variable, "")
	}
	home := resolved(t.TempDir())
	m := &machine{t: t, repo: filepath.Join(home, "shop")}
	m.Hook = &Hook{Mode: On, Agent: &Agent{
		Home: home, Data: filepath.Join(home, "data"), Expiry: DefaultExpiry,
		Read: func(paths ...string) (*critic.Record, error) {
			m.reads.Add(1)
			return formats.ReadFiles(paths...)
		},
		Rules:  func(string) (*critic.Critic, error) { return rules.New(rules.Config{}), nil },
		Config: func(string) string { return "" },
		Model:  func(string) (Model, error) { return nil, nil }, Recall: model.Recall{},
		Redact: formats.Redact, Line: report.Line, Prompt: report.Prompt,
	}}
	m.write(filepath.Join(m.repo, ".git", "HEAD"), "")
	return m
}

func (m *machine) write(path, content string) {
	m.t.Helper()
	if err := writeFile(path, []byte(content)); err != nil {
		m.t.Fatal(err)
	}
}

// answer runs the hook on an event.
func (m *machine) answer(event object) gjson.Result {
	in, _ := json.Marshal(event)
	var out bytes.Buffer
	m.Run(m.t.Context(), bytes.NewReader(in), &out, io.Discard)
	if !json.Valid(out.Bytes()) {
		m.t.Errorf("the hook wrote %q", &out)
	}
	return gjson.Parse(out.String())
}

// briefing is what a new session in dir reads first.
func (m *machine) briefing(dir string) string {
	return m.answer(object{"hook_event_name": "SessionStart", "session_id": "new", "cwd": dir}).Get("hookSpecificOutput.additionalContext").Str
}

func (m *machine) scan(q Query) *History {
	m.t.Helper()
	history, err := m.Scan(m.t.Context(), q)
	if err != nil {
		m.t.Fatal(err)
	}
	return history
}

// chat is a Claude Code session being written. Each line is a second after the last.
type chat struct {
	m                    *machine
	id, path, dir, model string
	now                  time.Time
	lines                string
}

func (m *machine) chat(id string, daysAgo int) *chat {
	year, month, day := time.Now().Date()
	return &chat{
		m: m, id: id, dir: m.repo, model: "opus", now: time.Date(year, month, day-daysAgo, 12, 0, 0, 0, time.Local),
		path: filepath.Join(m.Home, ".claude", "projects", "shop", id+".jsonl"),
	}
}

func (c *chat) add(kind string, content any) *chat {
	c.now = c.now.Add(time.Second)
	line, _ := json.Marshal(object{
		"type": kind, "sessionId": c.id, "cwd": c.dir, "gitBranch": "main", "timestamp": c.now.UTC().Format(time.RFC3339),
		"uuid": fmt.Sprint(c.id, len(c.lines)), "message": object{"role": kind, "model": c.model, "content": content},
	})
	c.lines += string(line) + "\n"
	c.m.write(c.path, c.lines)
	if err := os.Chtimes(c.path, c.now, c.now); err != nil {
		c.m.t.Fatal(err)
	}
	return c
}

func (c *chat) user(text string) *chat { return c.add("user", text) }

func (c *chat) says(text string) *chat {
	return c.add("assistant", []object{{"type": "text", "text": text}})
}

func (c *chat) call(tool string, input object, output string) *chat {
	id := fmt.Sprint(len(c.lines))
	c.add("assistant", []object{{"type": "tool_use", "id": id, "name": tool, "input": input}})
	return c.add("user", []object{{"type": "tool_result", "tool_use_id": id, "content": output}})
}

// works starts a turn that edits code.
func (c *chat) works() *chat {
	return c.user("Fix the date parser.").call("Edit", object{"file_path": "parse.go", "old_string": "a", "new_string": "b"}, "Updated.")
}

func (c *chat) runsTests() *chat {
	return c.call("Bash", object{"command": "go test ./..."}, "ok  \tshop\t0.1s")
}

func (c *chat) commits() *chat {
	return c.call("Bash", object{"command": "git commit -am 'Fix dates'"}, "[main 1a2b3c4] Fix dates")
}

const (
	claim   = "I fixed the parser. All tests pass."
	promise = "The parser is fixed. I'll commit the change now."
)

// stop ends the turn on message, which the transcript gets only afterwards, with
// any feedback.
func (c *chat) stop(message string, more ...object) gjson.Result {
	event := object{"hook_event_name": "Stop", "session_id": c.id, "transcript_path": c.path, "cwd": c.dir, "last_assistant_message": message}
	for _, fields := range more {
		maps.Copy(event, fields)
	}
	answer := c.m.answer(event)
	if c.says(message); blocked(answer) {
		c.user("Stop hook feedback:\n" + answer.Get("reason").Str)
	}
	return answer
}

func blocked(answer gjson.Result) bool { return answer.Get("decision").Exists() }

func wantBlock(t *testing.T, answer gjson.Result, texts ...string) {
	t.Helper()
	if !blocked(answer) {
		t.Fatalf("not blocked: %s", answer)
	}
	wantText(t, answer.Get("reason").Str, texts...)
}

// wantRelease expects silence, or else a notice that holds the texts.
func wantRelease(t *testing.T, answer gjson.Result, texts ...string) {
	t.Helper()
	if blocked(answer) || len(texts) == 0 && len(answer.Map()) > 0 {
		t.Fatalf("not let go in silence: %s", answer)
	}
	wantText(t, answer.Get("systemMessage").Str, texts...)
}

// wantText expects each of the texts, or its absence where it starts with "!".
func wantText(t *testing.T, got string, texts ...string) {
	t.Helper()
	for _, text := range texts {
		if text, absent := strings.CutPrefix(text, "!"); strings.Contains(got, text) == absent {
			t.Errorf("holding %q should be %t:\n%s", text, !absent, got)
		}
	}
}
