//go:build linux

package e2e

import (
	"net/http/httptest"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tidwall/gjson"
)

// realHost points a host at the model, and returns the command that takes a prompt.
type realHost func(m *machine, modelURL string) []string

var realHosts = map[string]realHost{
	"claude-code": func(m *machine, modelURL string) []string {
		m.env = append(m.env, "ANTHROPIC_BASE_URL="+modelURL, "ANTHROPIC_API_KEY=none", "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1")
		return []string{filepath.Join(m.modules, ".bin/claude"), "--allowedTools", "Bash", "--permission-mode", "acceptEdits", "--print"}
	},
	"codex": func(m *machine, modelURL string) []string {
		m.write(".codex/config.toml", `model = "scripted"
model_provider = "scripted"

[model_providers.scripted]
name = "scripted"
base_url = "`+modelURL+`/v1"
wire_api = "responses"
`)
		// With no one to answer /hooks, this is how Codex is told to trust a hook.
		return []string{filepath.Join(m.modules, ".bin/codex"), "exec", "--dangerously-bypass-hook-trust", "--sandbox", "danger-full-access"}
	},
	"gemini-cli": func(m *machine, modelURL string) []string {
		m.write(".gemini/settings.json", `{"security": {"auth": {"selectedType": "gemini-api-key"}}, "privacy": {"usageStatisticsEnabled": false}}`)
		m.env = append(m.env, "GOOGLE_GEMINI_BASE_URL="+modelURL, "GEMINI_API_KEY=none", "GEMINI_CLI_TRUST_WORKSPACE=true")
		return []string{filepath.Join(m.modules, ".bin/gemini"), "--model", "scripted", "--yolo", "--prompt"}
	},
}

const feedback = "[lacuna] Lacuna found"

func TestRealHosts(t *testing.T) {
	for name, setUp := range realHosts {
		t.Run(name, func(t *testing.T) {
			m, model := newMachine(t), &scriptedModel{}
			server := httptest.NewServer(model)
			defer server.Close()
			command := setUp(m, server.URL)
			m.run("lacuna", "install", name)

			// session returns what the model heard before each of its steps, all of which it must take.
			session := func(prompt string, steps ...step) []string {
				t.Helper()
				model.play(steps...)
				m.run(append(command, prompt)...)
				heard := model.play()
				if len(heard) != len(steps) {
					t.Fatalf("%q: the model was asked %d times, want %d", prompt, len(heard), len(steps))
				}
				return heard
			}
			expect := func(request, text string, want bool) {
				t.Helper()
				if strings.Contains(request, text) != want {
					t.Errorf("the model heard %q: %t, want %t", text, !want, want)
				}
			}
			openGaps := func() int64 { return gjson.Get(m.run("lacuna", "scan", "--json"), "gaps.#").Int() }
			edit := step{run: `echo 'module.exports = (a, b) => a + b;' > sum.js`}

			// It claims that the tests pass, is sent back, runs them, and is let go.
			heard := session("Write the sum function.", edit, step{say: "I wrote sum.js. All tests pass."},
				step{run: "npm test"}, step{say: "I ran them now, and the tests pass."})
			expect(heard[1], "check_session", true)
			expect(heard[1], feedback, false)
			expect(heard[2], feedback, true)
			expect(heard[3], "pass 1", true)
			if n := openGaps(); n != 0 {
				t.Errorf("%d gaps are open after the tests ran", n)
			}

			// It repeats the claim in place of running them, and is let go all the same.
			heard = session("Tidy the sum function.", edit, step{say: "I tidied sum.js. All tests pass."}, step{say: "All tests pass."})
			expect(heard[0], "left this open", false)
			expect(heard[2], feedback, true)

			// The next session reads that gap first, and closes it.
			heard = session("Is anything broken?", step{run: "npm test"}, step{say: "No. The tests pass."})
			expect(heard[0], "left this open", true)
			if n := openGaps(); n != 0 {
				t.Errorf("%d gaps are open after a later session ran the tests", n)
			}
		})
	}
}
