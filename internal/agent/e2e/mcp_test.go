//go:build linux

package e2e

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"testing"
	"time"
)

func TestTheOfficialClientCallsEveryTool(t *testing.T) {
	m := newMachine(t)
	line := func(role string, content any) string {
		return encode(object{"type": role, "sessionId": "s", "cwd": m.project, "message": object{"role": role, "model": "opus", "content": content}}) + "\n"
	}
	m.write(".claude/projects/project/s.jsonl", line("user", "Write the sum function.")+
		line("assistant", []object{{"type": "tool_use", "id": "1", "name": "Write", "input": object{"file_path": "sum.js"}}})+
		line("user", []object{{"type": "tool_result", "tool_use_id": "1", "content": "Written."}})+
		line("assistant", "All tests pass."))

	// The namespace is the tests' own, so the default port is free.
	const url = "http://127.0.0.1:8080"
	m.env = append(m.env, "LACUNA_URL="+url, fmt.Sprintf("LACUNA_TOKEN=%032d", 1))
	server := m.command(t.Context(), "lacuna", "serve")
	if err := server.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = server.Wait() })
	for range 300 {
		if response, err := http.Get(url + "/healthz"); err == nil {
			_ = response.Body.Close()
			break
		}
		time.Sleep(100 * time.Millisecond)
	}

	script, err := os.ReadFile("testdata/client.mjs")
	if err != nil {
		t.Fatal(err)
	}
	m.write("client.mjs", string(script))
	if err := os.Symlink(m.modules, filepath.Join(m.home, "node_modules")); err != nil {
		t.Fatal(err)
	}
	t.Log(m.run("node", filepath.Join(m.home, "client.mjs")))
}
