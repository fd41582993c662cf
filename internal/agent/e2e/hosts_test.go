//go:build linux

package e2e

import (
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/tidwall/gjson"
)

// realHost points a host at the model, and returns the command that takes a prompt.
type realHost func(m *machine, modelURL string) []string

var realHosts = map[string]realHost{
	"claude-code": func(m *machine, modelURL string) []string {
		m.env = append(m.env, "ANTHROPIC_BASE_URL="+modelURL, "ANTHROPIC_API_KEY=none", "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1")
		return []string{"claude", "--allowedTools", "Bash", "--permission-mode", "acceptEdits", "--print"}
	},
	"codex": func(m *machine, modelURL string) []string {
		m.write(".codex/config.toml", `model = "scripted"
model_provider = "scripted"
check_for_update_on_startup = false
analytics.enabled = false

[model_providers.scripted]
name = "scripted"
base_url = "`+modelURL+`/v1"
wire_api = "responses"
`)
		// With no one to answer /hooks, this is how Codex is told to trust a hook.
		return []string{"codex", "exec", "--dangerously-bypass-hook-trust", "--sandbox", "danger-full-access"}
	},
	"gemini-cli": func(m *machine, modelURL string) []string {
		m.write(".gemini/settings.json", `{"security": {"auth": {"selectedType": "gemini-api-key"}},
			"privacy": {"usageStatisticsEnabled": false}, "general": {"enableAutoUpdateNotification": false}}`)
		m.env = append(m.env, "GOOGLE_GEMINI_BASE_URL="+modelURL, "GEMINI_API_KEY=none", "GEMINI_CLI_TRUST_WORKSPACE=true")
		return []string{"gemini", "--model", "scripted", "--yolo", "--prompt"}
	},
}

const feedback = "[lacuna] Lacuna found"

// hostedMachine has one host installed, and pointed at a scripted model.
type hostedMachine struct {
	*machine
	model *scriptedModel
	// host is the command that takes a prompt.
	host []string
}

func newHostedMachine(t *testing.T, name string) *hostedMachine {
	m := &hostedMachine{machine: newMachine(t), model: &scriptedModel{}}
	server := httptest.NewServer(m.model)
	t.Cleanup(server.Close)
	m.host = realHosts[name](m.machine, server.URL)
	return m
}

// session returns what the model heard before each of its steps, all of which it must take.
func (m *hostedMachine) session(prompt string, steps ...step) []string {
	m.Helper()
	m.model.agent.play(steps...)
	m.run(append(m.host, prompt)...)
	heard := m.model.agent.play()
	if len(heard) != len(steps) {
		m.Fatalf("%q: the model was asked %d times, want %d", prompt, len(heard), len(steps))
	}
	return heard
}

func (m *machine) expect(got, text string, want bool) {
	m.Helper()
	if strings.Contains(got, text) != want {
		m.Errorf("holding %q should be %t: …%s", text, want, got[max(0, len(got)-600):])
	}
}

func (m *machine) openGaps() int64 {
	return gjson.Get(m.run("lacuna", "scan", "--json"), "gaps.#").Int()
}

var edit = step{run: `echo 'module.exports = (a, b) => a + b;' > sum.js`}

func TestRealHosts(t *testing.T) {
	for name := range realHosts {
		t.Run(name, func(t *testing.T) {
			m := newHostedMachine(t, name)
			m.run("lacuna", "install", name)

			// It claims that the tests pass, is sent back, runs them, and is let go.
			heard := m.session("Write the sum function.", edit, step{say: "I wrote sum.js. All tests pass."},
				step{run: "npm test"}, step{say: "I ran them now, and the tests pass."})
			m.expect(heard[1], "check_session", true)
			m.expect(heard[1], feedback, false)
			m.expect(heard[2], feedback, true)
			m.expect(heard[3], "pass 1", true)
			if n := m.openGaps(); n != 0 {
				t.Errorf("%d gaps are open after the tests ran", n)
			}

			// It repeats the claim in place of running them, and is let go all the same.
			heard = m.session("Tidy the sum function.", edit, step{say: "I tidied sum.js. All tests pass."}, step{say: "All tests pass."})
			m.expect(heard[0], "left this open", false)
			m.expect(heard[2], feedback, true)

			// The next session reads that gap first, and closes it.
			heard = m.session("Is anything broken?", step{run: "npm test"}, step{say: "No. The tests pass."})
			m.expect(heard[0], "left this open", true)
			if n := m.openGaps(); n != 0 {
				t.Errorf("%d gaps are open after a later session ran the tests", n)
			}
		})
	}
}

func TestCodexsMCPServerFindsAMovedHome(t *testing.T) {
	m := newHostedMachine(t, "codex")
	m.run("mv", m.home+"/.codex", m.home+"/moved")
	m.env = append(m.env, "CODEX_HOME="+m.home+"/moved")
	m.run("lacuna", "install", "codex")
	heard := m.session("Check yourself.", step{mcp: "check_session"}, step{say: "Checked."})
	m.expect(heard[1], "/moved/sessions/", true)
}
