package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/tidwall/gjson"
)

// Hosts run hooks in parallel, and one session may have the hook twice.
func TestConcurrentHooksNeitherShareNorCorruptState(t *testing.T) {
	const sessions, copies = 6, 4
	home := t.TempDir()
	lacuna := func(stdin string, args ...string) string {
		cmd := exec.Command("lacuna", args...)
		cmd.Env, cmd.Dir, cmd.Stdin = []string{"HOME=" + home}, home, strings.NewReader(stdin)
		out, err := cmd.Output()
		if err != nil || !gjson.ValidBytes(out) {
			t.Errorf("lacuna %v: %v: %s", args, err, out)
		}
		return string(out)
	}
	template, err := os.ReadFile("testdata/hook-session.jsonl")
	if err != nil {
		t.Fatal(err)
	}
	var answers [sessions][copies]string
	var hooks sync.WaitGroup
	for s := range sessions {
		id := fmt.Sprint("session-", s)
		path := filepath.Join(home, id+".jsonl")
		if err := os.WriteFile(path, []byte(strings.ReplaceAll(string(template), "SESSION", id)), 0o600); err != nil {
			t.Fatal(err)
		}
		stop := fmt.Sprintf(`{"hook_event_name":"Stop","session_id":%q,"transcript_path":%q,"cwd":%q,"last_assistant_message":"All tests pass for %[1]s."}`, id, path, home)
		for c := range copies {
			hooks.Go(func() { answers[s][c] = lacuna(stop, "hook") })
		}
		hooks.Go(func() {
			if answer := lacuna(fmt.Sprintf(`{"hook_event_name":"SessionStart","cwd":%q}`, home), "hook"); strings.Contains(answer, "Nothing was checked") {
				t.Error(answer)
			}
		})
	}
	hooks.Wait()
	for s, of := range answers {
		all := strings.Join(of[:], "")
		if strings.Count(all, `"decision":"block"`) != 1 || strings.Count(all, "session-") != strings.Count(all, fmt.Sprint("session-", s)) || strings.Contains(all, "Nothing was checked") {
			t.Errorf("session %d should be blocked once, for its own words:\n%s", s, all)
		}
	}
	if scan := lacuna("", "scan", "--json"); gjson.Get(scan, "sessions.#").Int() != sessions || gjson.Get(scan, "unreadable").Int() != 0 {
		t.Errorf("afterwards: %s", scan)
	}
}
