package main

import (
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/lacuna-critic/lacuna/internal/testenv"
)

func TestAHookSharesItsVerdictOnlyWhenAsked(t *testing.T) {
	server, home := testenv.Serve(t, testenv.SQLite(t)), t.TempDir()
	env := append(server.Env(), "HOME="+home, "PATH="+os.Getenv("PATH"))
	run := func(stdin string, args ...string) {
		t.Helper()
		cmd := exec.Command(args[0], args[1:]...)
		cmd.Env, cmd.Dir, cmd.Stdin = env, home, strings.NewReader(stdin)
		if out, err := cmd.CombinedOutput(); err != nil || strings.Contains(string(out), "not shared") {
			t.Fatalf("%v: %v: %s", args, err, out)
		}
	}
	run("", "git", "init", "--quiet", "--initial-branch=dates")
	run("", "git", "config", "user.email", "dev@example.com")
	run("", "git", "remote", "add", "origin", "https://dev:s3cret@example.com/acme/shop.git")
	transcript, err := filepath.Abs("testdata/hook-session.jsonl")
	if err != nil {
		t.Fatal(err)
	}
	stop := fmt.Sprintf(`{"hook_event_name":"Stop","transcript_path":%q,"cwd":%q,"last_assistant_message":"All tests pass."}`, transcript, home)

	run(stop, "lacuna", "hook")
	if runs := server.Want(http.StatusOK, "GET /v1/runs", ""); runs.Text("runs.#") != "0" {
		t.Fatalf("shared with no opt-in: %s", runs.Raw)
	}
	env = append(env, "LACUNA_SHARE=on")
	run(stop, "lacuna", "hook")
	runs := server.Want(http.StatusOK, "GET /v1/runs", "")
	if got := runs.Text("runs.0.[id,open_gaps,origin.host,origin.user,origin.repository,origin.branch,origin.model]"); got != `["session:SESSION",1,"claude-code","dev@example.com","example.com/acme/shop","dates","opus"]` {
		t.Errorf("got %s", got)
	}
	if verdict := server.Want(http.StatusOK, "GET /v1/runs/session:SESSION", ""); strings.Contains(verdict.Raw, "date parser") {
		t.Errorf("the prompt was sent: %s", verdict.Raw)
	}
	if claimed := server.Want(http.StatusOK, "POST /v1/gaps/claim", "{}"); claimed.Text("gaps.#") != "0" {
		t.Errorf("a session's gap was dispatched: %s", claimed.Raw)
	}
}
