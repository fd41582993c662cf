package host

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tailscale/hujson"
	"github.com/tidwall/gjson"
)

// scratch keeps a test away from the settings of whoever runs it.
func scratch(t *testing.T, h *Host) Setup {
	for _, other := range All {
		for _, variable := range []string{other.folderVariable, other.homeVariable} {
			if variable != "" {
				t.Setenv(variable, "")
			}
		}
	}
	return Setup{Host: h, Home: t.TempDir(), Program: "/opt/my tools/lacuna"}
}

func put(t *testing.T, path, content string) {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(content), 0o640); err != nil {
		t.Fatal(err)
	}
}

func get(path string) string {
	data, _ := os.ReadFile(path)
	return string(data)
}

func apply(t *testing.T, plan func() ([]Change, error)) int {
	t.Helper()
	changes, err := plan()
	if err != nil {
		t.Fatal(err)
	}
	for _, change := range changes {
		if err := change.Apply(); err != nil {
			t.Fatal(err)
		}
	}
	return len(changes)
}

func TestInstallOnNothingLeavesNothing(t *testing.T) {
	for _, h := range Hooked {
		for _, project := range []string{"", t.TempDir()} {
			s := scratch(t, h)
			s.Project = project
			apply(t, s.Install)
			for _, event := range h.events {
				command := gjson.Get(get(s.hooksPath()), "hooks."+event+".0.hooks.0.command").Str + gjson.Get(get(s.hooksPath()), "hooks."+event+".0.command").Str
				if !strings.HasPrefix(command, "'/opt/my tools/lacuna' hook") {
					t.Errorf("%s runs %q at %s", h.Name, command, event)
				}
			}
			if !strings.Contains(get(s.serversPath()), "mcp") {
				t.Errorf("%s has no MCP server", h.Name)
			}
			if n := apply(t, s.Install); n != 0 {
				t.Errorf("%s: a second install changed %d files", h.Name, n)
			}
			apply(t, s.Uninstall)
			if left := get(s.hooksPath()) + get(s.serversPath()); left != "" {
				t.Errorf("%s: uninstall left %s", h.Name, left)
			}
		}
	}
}

const theirJSON = `{
    // Why this model.
    "model": "big", /* not small */
    "limit": 12345678901234567890,
    "hooks": {
        "AfterAgent": [
            {"hooks": [{"type": "command", "command": "echo lacuna && notify <done>"}]} // mine
        ],
        "BeforeTool": []
    },
    "mcpServers": {
        "other": {"command": "other"}
    }
}
`

const theirTOML = `# Mine.
model = "big"
notes = """
[mcp_servers.lacuna]
"""

[mcp_servers.other]
command = "other" # keep
`

func TestUninstallRestoresEveryByte(t *testing.T) {
	styles := map[string]func(string) string{
		"plain": func(text string) string { return text },
		"crlf":  func(text string) string { return strings.ReplaceAll(text, "\n", "\r\n") },
		"mixed": func(text string) string { return strings.Replace(text, "\n", "\r\n", 2) },
		"bom":   func(text string) string { return byteOrderMark + text },
		"tabs":  func(text string) string { return strings.ReplaceAll(text, "    ", "\t") },
	}
	for name, style := range styles {
		for h, original := range map[*Host]string{Gemini: style(theirJSON), Codex: style(theirTOML)} {
			s := scratch(t, h)
			put(t, s.serversPath(), original)
			apply(t, s.Install)
			installed := get(s.serversPath())
			if !strings.Contains(installed, "/opt/my tools/lacuna") || name == "crlf" && strings.Count(installed, "\n") != strings.Count(installed, "\r\n") {
				t.Errorf("%s, %s: installed as\n%s", h.Name, name, installed)
			}
			apply(t, s.Uninstall)
			if got := get(s.serversPath()); got != original {
				t.Errorf("%s, %s: got\n%s\nwant\n%s", h.Name, name, got, original)
			}
		}
	}
}

func TestInstallFollowsAMovedBinaryAndKeepsTheUsersKeys(t *testing.T) {
	s := scratch(t, Codex)
	put(t, s.hooksPath(), `{"hooks": {"Stop": [{"hooks": [{"command": "lint"}, {"command": "/old/lacuna hook", "timeout": 5}]}]}}`)
	put(t, s.serversPath(), "[mcp_servers.lacuna]\ncommand = '/old/lacuna'\nargs = [\n  'mcp',\n]\n\n[mcp_servers.lacuna.env]\ncommand = 'x'\n\n# Next.\n[tui]\ntheme = 'dark'\n")
	s.Warn = true
	apply(t, s.Install)
	if got := gjson.Get(get(s.hooksPath()), "hooks.Stop|@ugly").Raw; got != `[{"hooks":[{"command":"lint"},{"command":"'/opt/my tools/lacuna' hook --warn || exit 1","timeout":5}]}]` {
		t.Errorf("Stop is %s", got)
	}
	got := get(s.serversPath())
	if strings.Contains(got, "/old/") || !strings.Contains(got, "command = 'x'") || !strings.Contains(got, "'CODEX_HOME'") {
		t.Errorf("config.toml is\n%s", got)
	}
	apply(t, s.Uninstall)
	if got := gjson.Get(get(s.hooksPath()), "@ugly").Raw; got != `{"hooks":{"Stop":[{"hooks":[{"command":"lint"}]}]}}` {
		t.Errorf("hooks.json is %s", got)
	}
	if got := strings.TrimSpace(get(s.serversPath())); got != "# Next.\n[tui]\ntheme = 'dark'" {
		t.Errorf("config.toml is\n%s", got)
	}
}

func TestGeminisHookGetsBackTheVariablesThatWereSet(t *testing.T) {
	s := scratch(t, Gemini)
	put(t, s.hooksPath(), `{"hooks": {"AfterAgent": [{"hooks": [{"command": "lacuna hook", "env": {"MINE": "1"}}]}]}}`)
	apply(t, s.Install)
	env := gjson.Get(get(s.hooksPath()), "hooks.AfterAgent.0.hooks.0.env")
	t.Setenv(passedVariable, strings.Replace(env.Get(passedVariable).Str, "=$LACUNA_MODEL\n", "=a=b\n", 1))
	t.Setenv("LACUNA_MODEL", "")
	t.Setenv("LACUNA_DATA", "")
	RestoreVariables()
	if !env.Get("MINE").Exists() || os.Getenv("LACUNA_MODEL") != "a=b" || os.Getenv("LACUNA_DATA") != "" {
		t.Errorf("from %s, the model is %q and the data folder %q", env, os.Getenv("LACUNA_MODEL"), os.Getenv("LACUNA_DATA"))
	}
}

func TestSettingsThatCannotBeEditedAreRefused(t *testing.T) {
	for _, c := range []struct {
		host          *Host
		content, want string
	}{
		{Gemini, `{"model": `, "not valid JSON: line 1"},
		{Gemini, `[]`, "not a JSON object"},
		{Gemini, `{"hooks": []}`, `"hooks" is not an object`},
		{Gemini, `{"hooks": {"AfterAgent": {}}}`, `"AfterAgent" is not a list`},
		{Codex, "model = ", "not valid TOML"},
		{Codex, "mcp_servers = { other = { command = 'x' } }", "inline table"},
	} {
		s := scratch(t, c.host)
		put(t, s.serversPath(), c.content)
		changes, err := s.Install()
		if err == nil || !strings.Contains(err.Error(), c.want) || !strings.Contains(err.Error(), s.serversPath()) || changes != nil {
			t.Errorf("%s: got %v, want %q", c.content, err, c.want)
		}
	}
}

func TestALinkedFileKeepsItsLinkAndPermissions(t *testing.T) {
	s := scratch(t, Gemini)
	target := filepath.Join(s.Home, "dotfiles", "gemini.json")
	put(t, target, "{}")
	put(t, filepath.Join(s.folder(), "other"), "")
	if err := os.Symlink(target, s.hooksPath()); err != nil {
		t.Skip(err)
	}
	apply(t, s.Install)
	if info, err := os.Stat(target); err != nil || info.Mode().Perm() != 0o640 || !strings.Contains(get(target), "AfterAgent") {
		t.Errorf("the target is %v (%v): %s", info, err, get(target))
	}
	apply(t, s.Uninstall)
	if _, err := os.Readlink(s.hooksPath()); err != nil || get(target) != "{}\n" {
		t.Errorf("after uninstall: %v, %q", err, get(target))
	}
}

// Wherever the user's comments are, the result parses and keeps them all.
func TestCommentsSurviveAnywhere(t *testing.T) {
	tokens := strings.Fields(`{ "a" : 1 , "hooks" : { "AfterAgent" : [ { "hooks" : [ { "command" : "mine" } ] } ] , "SessionStart" : [ ] } , "mcpServers" : { } }`)
	random := rand.New(rand.NewPCG(1, 2))
	s := scratch(t, Gemini)
	for range 100 {
		text, comments := "", 0
		for _, token := range tokens {
			text += token
			if form := []string{" // note%d\n", "/* note%d */"}; random.IntN(4) == 0 {
				text += fmt.Sprintf(form[random.IntN(2)], comments)
				comments++
			}
		}
		put(t, s.hooksPath(), text)
		for _, plan := range []func() ([]Change, error){s.Install, s.Uninstall} {
			apply(t, plan)
			got := get(s.hooksPath())
			if _, err := hujson.Parse([]byte(got)); err != nil || strings.Count(got, "note") != comments || !strings.Contains(got, "mine") {
				t.Fatalf("%s\nbecame (%v)\n%s", text, err, got)
			}
		}
		if strings.Contains(get(s.hooksPath()), "lacuna") {
			t.Fatalf("uninstall left\n%s", get(s.hooksPath()))
		}
	}
}

func FuzzSettings(f *testing.F) {
	f.Add(theirJSON)
	f.Add(theirTOML)
	f.Add(`{"a": 1 , "hooks": {"AfterAgent": [{"hooks": [{"command": "lacuna hook"}]}]}}`)
	f.Add("[mcp_servers.lacuna]\ncommand = 'x' # old\n[mcp_servers.lacuna.env]\nA = '''\n'''")
	f.Fuzz(func(t *testing.T, text string) {
		s := Setup{Host: Gemini, Program: "lacuna"}
		addHooks := editJSON(s.addHooks)
		for _, steps := range [][2]func([]byte) ([]byte, error){{addHooks, editJSON(s.removeHooks)}, {s.addTOMLServer, removeTOMLServer}} {
			once, err := steps[0]([]byte(text))
			if err != nil {
				continue
			}
			if twice, err := steps[0]([]byte(string(once))); err != nil || string(twice) != string(once) {
				t.Fatalf("%q became %q, then %q (%v)", text, once, twice, err)
			}
			if removed, err := steps[1](once); err == nil {
				if json.Valid([]byte(text)) && len(removed) > 0 && !json.Valid(removed) {
					t.Fatalf("%q is no longer strict JSON: %q", text, removed)
				}
				if _, err := steps[0](removed); err != nil {
					t.Fatalf("uninstall broke %q: %v", text, err)
				}
			}
		}
	})
}
