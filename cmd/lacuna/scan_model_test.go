package main

import (
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/lacuna-critic/lacuna/critic"
	"github.com/lacuna-critic/lacuna/critic/model"
	"github.com/lacuna-critic/lacuna/critic/model/modeltest"
	"github.com/lacuna-critic/lacuna/internal/testenv"
)

func TestScanAsksTheModelOnlyWhenToldToAndOnlyOnce(t *testing.T) {
	const request = "Bitte ergänze CHANGELOG.md."
	endpoint := modeltest.New(t, modeltest.Propose(model.Proposal{
		Quote: request, Category: critic.RequestNotDone, Action: "Add the entry to CHANGELOG.md", Evidence: "nothing after L1 edits it",
		Expects: model.Expects{Kind: critic.KindWrite, Targets: []string{"CHANGELOG.md"}},
	}))
	sessions, data := t.TempDir(), "LACUNA_DATA="+t.TempDir()
	transcript := `{"type":"user","sessionId":"s","message":{"content":"` + request + `"}}
{"type":"assistant","message":{"model":"opus","content":[{"type":"tool_use","id":"1","name":"Read","input":{"file_path":"parse.go"}}]}}
{"type":"user","message":{"content":[{"type":"tool_result","tool_use_id":"1","content":"package shop"}]}}
{"type":"assistant","message":{"model":"opus","content":"Erledigt."}}`
	if err := os.WriteFile(filepath.Join(sessions, "s.jsonl"), []byte(transcript), 0o600); err != nil {
		t.Fatal(err)
	}
	for _, step := range []struct {
		env       []string
		flags     string
		says      string
		code, ask int
	}{
		{nil, "--model", "no model is set", 2, 0},
		{endpoint.Env(), "", "only skimmed in 1 of 1", 0, 0},
		{endpoint.Env(), "--model opus", "1 session,", 0, 0},
		{endpoint.Env(), "--model=haiku", "--model alone asks", 0, 0},
		{endpoint.Env(), "--model --dry-run", "prompt tokens to scripted, for 1 of 1 sessions", 0, 0},
		{modeltest.New(t, modeltest.Fail(401, "expired")).Env(), "--model", "goes on from here", 2, 0},
		{endpoint.Env(), "--model", "1 gap still open", 0, 1},
		{endpoint.Env(), "--model", "nothing new to read", 0, 1},
		{nil, "", "Add the entry to CHANGELOG.md", 0, 1},
	} {
		scan := testenv.Command(t, append(step.env, data), append([]string{"scan", sessions}, strings.Fields(step.flags)...)...)
		output, _ := scan.CombinedOutput()
		code, asked := scan.ProcessState.ExitCode(), len(endpoint.Requests())
		if code != step.code || asked != step.ask || !strings.Contains(string(output), step.says) {
			t.Errorf("scan %s: exit %d after %d requests, and should say %q:\n%s", step.flags, code, asked, step.says, output)
		}
	}
}

// The real clients are tested in internal/agent/e2e. These are the faults that they cannot be made to have.
func TestAnInstalledAgentThatFailsGivesError(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("the stand-ins are shell scripts")
	}
	for script, says := range map[string]string{
		"":                   "`claude`, which is not on PATH",
		"exec /bin/sleep 60": "LACUNA_MODEL_TIMEOUT is",
		"echo \"error: unknown option '--safe-mode'\" >&2; exit 1":  "--safe-mode'; check that it is signed in and up to date",
		`echo '{"is_error":true,"result":"Not logged in"}'; exit 1`: "Not logged in",
		"echo '{}'": "does not follow the schema",
	} {
		bin, temporary, timeout := t.TempDir(), t.TempDir(), "1m"
		if script != "" {
			if err := os.WriteFile(filepath.Join(bin, "claude"), []byte("#!/bin/sh\n"+script), 0o700); err != nil {
				t.Fatal(err)
			}
		}
		if strings.Contains(script, "sleep") {
			timeout = "100ms"
		}
		env := []string{"LACUNA_MODEL=claude-code", "LACUNA_MODEL_TIMEOUT=" + timeout, "PATH=" + bin, "TMPDIR=" + temporary}
		output, code := runWithModelSettings(t, env, "check", "run.json")
		if left, _ := os.ReadDir(temporary); code != 2 || !strings.Contains(output, says) || len(left) > 0 {
			t.Errorf("%s: exit %d, leaving %v: %s", script, code, left, output)
		}
	}
}
