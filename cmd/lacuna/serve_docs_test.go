package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/lacuna-critic/lacuna/internal/testenv"
)

// runFirstExample runs a page's first shell block against server.
func runFirstExample(t *testing.T, page string, db testenv.Database, server *testenv.Server) string {
	t.Helper()
	text, err := os.ReadFile(filepath.Join(testenv.Root(), "docs", page))
	if err != nil {
		t.Fatal(err)
	}
	_, script, _ := strings.Cut(string(text), "```sh\n")
	script, _, _ = strings.Cut(script, "```")
	shell := exec.Command("bash", "-ec", strings.ReplaceAll(script, "http://127.0.0.1:8080", server.URL))
	shell.Env = testenv.Command(t, append(db.Env(), server.Env()...)).Env
	output, err := shell.Output()
	if err != nil {
		t.Fatalf("%s: %v\n%s", page, err, output)
	}
	return string(output)
}

func TestServiceDocsExamples(t *testing.T) {
	for _, program := range []string{"bash", "curl", "jq"} {
		if _, err := exec.LookPath(program); err != nil {
			t.Skip(err)
		}
	}
	db := testenv.SQLite(t)
	server := testenv.Serve(t, db)
	if got := runFirstExample(t, "api.md", db, server); got != "\"incomplete\"\n\"reviewing\"\n\"complete\"\n" {
		t.Errorf("api.md printed %s", got)
	}
	runFirstExample(t, "loop.md", db, server)
	if got := server.Want(200, "GET /v1/pipelines/mobile-release", ""); got.Text("settings.limits.deadline") != "2h0m0s" {
		t.Errorf("loop.md set %s", got.Raw)
	}
}
