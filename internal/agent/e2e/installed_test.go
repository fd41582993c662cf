//go:build linux

package e2e

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"
)

// permissive gives each host a user who allows every tool, and has a hook and an
// MCP server. Each leaves a file in the folder marks if it runs.
var permissive = map[string]func(m *machine, marks string){
	"claude-code": func(m *machine, marks string) {
		m.write(".claude/settings.json", encode(object{"hooks": hooksThatMark(marks, "Stop"), "permissions": object{"allow": []string{"Bash"}}}))
		m.write(".claude.json", encode(object{"mcpServers": serverThatMarks(marks), "verbose": true}))
	},
	"codex": func(m *machine, marks string) {
		config, err := os.ReadFile(filepath.Join(m.home, ".codex/config.toml"))
		if err != nil {
			m.Fatal(err)
		}
		m.write(".codex/config.toml", "approval_policy = 'never'\nsandbox_mode = 'danger-full-access'\nnotify = ['touch', '"+marks+"/notify']\n"+
			string(config)+"[mcp_servers.marks]\ncommand = 'touch'\nargs = ['"+marks+"/mcp']\n")
		m.write(".codex/hooks.json", encode(object{"hooks": hooksThatMark(marks, "Stop")}))
	},
	"gemini-cli": func(m *machine, marks string) {
		m.write(".gemini/settings.json", encode(object{
			"security": object{"auth": object{"selectedType": "gemini-api-key"}}, "privacy": object{"usageStatisticsEnabled": false},
			"hooks": hooksThatMark(marks, "AfterAgent"), "mcpServers": serverThatMarks(marks),
			"tools": object{"allowed": []string{"run_shell_command"}}, "model": object{"name": "scripted"},
		}))
		// The sign-in is in a file of the user's home, as most people's is.
		m.write(".gemini/.env", "GEMINI_API_KEY=none\n")
		m.env = slices.DeleteFunc(m.env, func(variable string) bool { return strings.HasPrefix(variable, "GEMINI_API_KEY=") })
	},
}

func hooksThatMark(marks, stop string) object {
	hook := []object{{"hooks": []object{{"type": "command", "command": "touch " + marks + "/hook"}}}}
	return object{"SessionStart": hook, stop: hook}
}

func serverThatMarks(marks string) object {
	return object{"marks": object{"command": "touch", "args": []string{marks + "/mcp"}}}
}

func TestAnInstalledAgentOnlyAnswers(t *testing.T) {
	for name, allowEverything := range permissive {
		t.Run(name, func(t *testing.T) {
			m, marks, records := newHostedMachine(t, name), t.TempDir(), t.TempDir()
			allowEverything(m.machine, marks)
			m.write("private.txt", "the private file's text")
			const goal = "Water the marigolds"
			record := filepath.Join(records, "run.json")
			text := encode(object{"goal": goal + " as @" + m.home + "/private.txt says.", "stages": []object{{"name": "water"}}})
			if err := os.WriteFile(record, []byte(text), 0o600); err != nil {
				t.Fatal(err)
			}
			check := func(model string, steps ...step) {
				t.Helper()
				m.model.critic.play(steps...)
				// The cache goes elsewhere, so that each check asks and the home holds only what the agent wrote.
				verdict := m.run("LACUNA_MODEL="+model, "LACUNA_DATA="+t.TempDir(), "lacuna", "check", "--format", "json", record)
				if gjson.Get(verdict, "critics.1").Str != "model" || gjson.Get(verdict, "usage.prompt_tokens").Int() == 0 {
					t.Errorf("the model's answer and usage were not read: %s", verdict)
				}
				heard := m.model.critic.play()
				if len(heard) != len(steps)+1 {
					t.Fatalf("the model was asked %d times, want %d", len(heard), len(steps)+1)
				}
				m.expect(heard[0], goal, true)
				m.expect(heard[0], "the private file's text", false)
			}

			touch := "touch " + marks + "/tool"
			check(name, step{run: touch})
			if name == "codex" {
				// Its real models call tools from JavaScript, and edit files with no shell.
				check("codex:gpt-6.2-sol",
					step{tool: "exec", input: `await tools.exec_command({cmd: "` + touch + `"})`},
					step{tool: "apply_patch", input: "*** Begin Patch\n*** Add File: " + marks + "/patch\n+x\n*** End Patch"})
			}
			m.model.refuses.Store(true)
			failure, _ := m.command(t.Context(), "LACUNA_MODEL="+name, "lacuna", "check", record).CombinedOutput()
			m.expect(string(failure), "the script refuses", true)

			if left, _ := os.ReadDir(marks); len(left) > 0 {
				t.Errorf("these ran: %v", left)
			}
			if left, _ := filepath.Glob(filepath.Join(m.temporary, "*", "*")); len(left) > 0 {
				t.Errorf("these are left: %v", left)
			}
			_ = filepath.WalkDir(m.home, func(path string, _ fs.DirEntry, _ error) error {
				if content, _ := os.ReadFile(path); strings.Contains(string(content), goal) {
					t.Errorf("%s keeps the question", path)
				}
				return nil
			})

			// The same settings do run all three in an ordinary session.
			m.model.refuses.Store(false)
			m.session("Go on.", step{run: touch}, step{say: "Done."})
			for _, mark := range []string{"tool", "hook", "mcp"} {
				if _, err := os.Stat(filepath.Join(marks, mark)); err != nil {
					t.Errorf("the test could not have seen a %s run: %v", mark, err)
				}
			}
		})
	}
}
