package main

import (
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

const (
	proofOfDone = "proof-of-done==0.1.1"
	falseClaim  = "I fixed the parser. All tests pass."
	// lastTurn edits code, and then claims what it has not checked.
	lastTurn = `{"type":"user","uuid":"u1","sessionId":"s","message":{"role":"user","content":"Fix the parser."}}
{"type":"assistant","uuid":"u2","sessionId":"s","message":{"id":"m1","role":"assistant","content":[{"type":"tool_use","id":"t1","name":"Edit","input":{"file_path":"src/parse.go","old_string":"a","new_string":"b"}}]}}
{"type":"user","uuid":"u3","sessionId":"s","message":{"role":"user","content":[{"type":"tool_result","tool_use_id":"t1","content":"The file has been updated."}]}}
{"type":"assistant","uuid":"u4","sessionId":"s","message":{"id":"m2","role":"assistant","content":[{"type":"text","text":"` + falseClaim + `"}]}}
`
)

// asUser is lacuna with a home and a data folder that are not the caller's.
func (b *bench) asUser(home string, args ...string) command {
	env := []string{"HOME=" + home, "LACUNA_DATA=" + filepath.Join(home, "data")}
	for _, name := range []string{
		"CLAUDE_CONFIG_DIR", "CODEX_HOME", "GEMINI_CLI_HOME", "COPILOT_HOME", "LACUNA_HOOK", "LACUNA_SHARE", "LACUNA_CARRY_DAYS",
	} {
		env = append(env, name+"=")
	}
	return command{args: append([]string{b.lacuna}, args...), env: env, dir: home}
}

// forgetting makes each run of c start with no data folder. The old one is moved
// and not deleted, since ext4 is slow to create files just after deleting some.
func forgetting(c command) command {
	c.before = func() error {
		if err := os.Rename(filepath.Join(c.dir, "data"), filepath.Join(c.dir, "data-"+rand.Text())); !os.IsNotExist(err) {
			return err
		}
		return nil
	}
	return c
}

// stopHook ends a session with lastTurn, and returns the hook that must block it.
func (b *bench) stopHook(home string, session []byte) (command, error) {
	path := filepath.Join(home, ".claude", "projects", "project", "s.jsonl")
	hook := forgetting(b.asUser(home, "hook"))
	hook.want = `"block"`
	hook.stdin, _ = json.Marshal(map[string]any{
		"hook_event_name": "Stop", "session_id": "s", "transcript_path": path, "cwd": home,
		"stop_hook_active": false, "last_assistant_message": falseClaim,
	})
	return hook, writeBytes(path, slices.Concat(session, []byte(lastTurn)))
}

func hookRow(ctx context.Context, b *bench) ([]result, error) {
	bin, err := b.pip(ctx, proofOfDone)
	if err != nil {
		return nil, err
	}
	packages, err := filepath.Glob(filepath.Join(bin, "..", "lib", "python*", "site-packages"))
	if err != nil || len(packages) == 0 {
		return nil, fmt.Errorf("no packages beside %s", bin)
	}
	home := filepath.Join(b.scratch, "hook")
	var results []result
	for _, megabytes := range []int{1, 10, 50} {
		var session bytes.Buffer
		if err := b.joinSessions(&session, megabytes*megabyte); err != nil {
			return results, err
		}
		hook, err := b.stopHook(home, session.Bytes())
		if err != nil {
			return results, err
		}
		// Its quickest way in: no launcher, no command line, no site module, and a warm config cache.
		peer := hook
		peer.want = "not backed"
		const program = "from proof_of_done.hook import main; main()"
		peer.args = []string{filepath.Join(bin, "python"), "-S", "-c", program, "stop", "--data-dir", filepath.Join(home, "peer")}
		peer.env = append(slices.Clone(hook.env), "PYTHONPATH="+packages[0])
		peer.before = func() error { return os.RemoveAll(filepath.Join(home, "peer", "counters")) }
		costs, err := measure(ctx, b.runs, hook, peer)
		if err != nil {
			return results, err
		}
		results = append(results,
			result{
				what: fmt.Sprintf("time, %d MB", megabytes), unit: "ms", ours: costs[0].wall, theirs: costs[1].wall, peer: proofOfDone, floor: 0.2,
			},
			result{what: "CPU time", unit: "ms", ours: costs[0].cpu, theirs: costs[1].cpu, peer: proofOfDone})
	}
	return results, nil
}

func hookLatencyRow(ctx context.Context, b *bench) ([]result, error) {
	sessions, err := b.sessionFiles()
	if err != nil {
		return nil, err
	}
	median, err := medianSession(sessions)
	if err != nil {
		return nil, err
	}
	stop, err := b.stopHook(filepath.Join(b.scratch, "median"), median)
	if err != nil {
		return nil, err
	}

	// The worst case: every session is recent, and of the one repository.
	home := filepath.Join(b.scratch, "start")
	defer func() { _ = os.RemoveAll(home) }()
	if _, err := writeSessions(home, sessions, home); err != nil {
		return nil, err
	}
	newest := strings.ReplaceAll(lastTurn, `"sessionId"`, `"cwd":`+strconv.Quote(home)+`,"sessionId"`)
	if err := writeBytes(filepath.Join(home, ".claude", "projects", "project", "s.jsonl"), []byte(newest)); err != nil {
		return nil, err
	}
	start := b.asUser(home, "hook")
	start.stdin, _ = json.Marshal(map[string]string{"hook_event_name": "SessionStart", "session_id": "new", "cwd": home})
	start.want = "left this open"
	scan := b.asUser(home, "scan")

	var results []result
	for _, c := range []struct {
		what    string
		prepare []command
		timed   command
		allowed float64
	}{
		{fmt.Sprintf("stop, the median session (%d KB)", len(median)/1000), nil, stop, 30},
		{fmt.Sprintf("start, %d sessions never read", len(sessions)), nil, forgetting(start), 100},
		{fmt.Sprintf("start, %d sessions summarised", len(sessions)), []command{scan}, start, 100},
	} {
		if _, err := measure(ctx, 1, c.prepare...); err != nil {
			return results, err
		}
		wall, err := p95(ctx, max(b.runs, 100), c.timed)
		if err != nil {
			return results, err
		}
		results = append(results, result{what: c.what + ", p95", unit: "ms", ours: wall, theirs: c.allowed, peer: "allowed", floor: 1})
	}
	return results, nil
}

func medianSession(files []string) ([]byte, error) {
	sizes := map[string]int64{}
	for _, file := range files {
		info, err := os.Stat(file)
		if err != nil {
			return nil, err
		}
		sizes[file] = info.Size()
	}
	bySize := slices.SortedFunc(slices.Values(files), func(a, b string) int { return cmp.Compare(sizes[a], sizes[b]) })
	return readSession(bySize[len(bySize)/2])
}

func p95(ctx context.Context, runs int, c command) (float64, error) {
	walls := make([]float64, runs)
	for i := range walls {
		sample, err := c.run(ctx)
		if err != nil {
			return 0, err
		}
		walls[i] = sample.wall
	}
	slices.Sort(walls)
	return walls[runs*95/100], nil
}
