package view

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/net/html"

	"github.com/lacuna-critic/lacuna/critic"
	"github.com/lacuna-critic/lacuna/critic/formats"
	"github.com/lacuna-critic/lacuna/critic/rules"
	"github.com/lacuna-critic/lacuna/internal/agent"
	"github.com/lacuna-critic/lacuna/internal/report"
)

// viewOf scans one session that has text in every field that a page shows.
func viewOf(t *testing.T, text string) View {
	dir := t.TempDir()
	var transcript []byte
	for _, line := range []struct {
		role    string
		content any
	}{
		{"user", "Fix " + text},
		{"assistant", []map[string]any{{"type": "tool_use", "id": "1", "name": "Edit", "input": map[string]string{"file_path": text + ".go"}}}},
		{"user", []map[string]any{{"type": "tool_result", "tool_use_id": "1", "content": text}}},
		{"assistant", []map[string]any{{"type": "text", "text": "All tests pass, " + text}}},
	} {
		encoded, _ := json.Marshal(map[string]any{
			"type": line.role, "sessionId": text, "cwd": "/" + text, "gitBranch": text,
			"message": map[string]any{"role": line.role, "model": text, "content": line.content},
		})
		transcript = fmt.Appendf(transcript, "%s\n", encoded)
	}
	path := filepath.Join(dir, "session.jsonl")
	if err := os.WriteFile(path, transcript, 0o600); err != nil {
		t.Fatal(err)
	}
	a := &agent.Agent{
		Home: dir, Data: dir, Read: formats.ReadFiles, Line: report.Line, Prompt: report.Prompt,
		Rules: func(string) (*critic.Critic, error) { return rules.New(rules.Config{}), nil }, Config: func(string) string { return "" },
	}
	history, err := a.Scan(t.Context(), agent.Query{Paths: []string{path}})
	if err != nil || len(history.Gaps) != 1 {
		t.Fatalf("got %+v, %v", history, err)
	}
	return View{History: history, Agent: a}
}

// structure lists a page's elements with the names of their attributes.
func structure(t *testing.T, v View) (elements []string, page string) {
	var out bytes.Buffer
	if err := v.HTML(&out); err != nil {
		t.Fatal(err)
	}
	page = out.String()
	document, err := html.Parse(&out)
	if err != nil {
		t.Fatal(err)
	}
	for node := range document.Descendants() {
		if node.Type != html.ElementNode {
			continue
		}
		elements = append(elements, node.Data)
		for _, attribute := range node.Attr {
			if elements = append(elements, "@"+attribute.Key); attribute.Key == "src" || attribute.Key == "href" && attribute.Val[0] != '#' {
				t.Errorf("the page loads %s", attribute.Val)
			}
		}
		if (node.Data == "script" || node.Data == "style") && !strings.Contains(html.UnescapeString(page), source(node.FirstChild.Data)) {
			t.Errorf("the page's policy forbids its own %s", node.Data)
		}
	}
	return elements, page
}

func TestRecordTextStaysText(t *testing.T) {
	plain, _ := structure(t, viewOf(t, "plain"))
	v := viewOf(t, "x\x1b[2J\u202e' onfocus='1' \"><img src=x onerror=alert(1)><script>alert(1)</script>")
	marked, page := structure(t, v)
	if !slices.Equal(plain, marked) {
		t.Errorf("markup in a record changed the page:\n%v\n%v", plain, marked)
	}
	var text bytes.Buffer
	if err := errors.Join(v.Text(&text), v.StatsText(&text), v.Handoff(&text)); err != nil {
		t.Fatal(err)
	}
	for _, shown := range []string{page, text.String()} {
		if strings.ContainsAny(shown, "\x1b\u202e") || !strings.Contains(shown, "onerror") {
			t.Errorf("text is lost, or can steer its reader:\n%s", shown)
		}
	}
}
