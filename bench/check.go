package main

import (
	"context"
	"fmt"
	"path/filepath"
)

func init() {
	rows = append(rows, row{"check", "every rule on one large transcript, beside ccusage summing its tokens", checkRow})
}

// largeTranscript names the sessions that, joined, make the large transcript.
func (b *bench) largeTranscript() ([]string, error) {
	return b.corpusFiles("claude-code/entire-*.jsonl", "claude-code/git-sync*.jsonl")
}

func (b *bench) check(path string) command {
	return command{args: []string{b.lacuna, "check", path, "--json"}, dir: b.scratch, maxExit: 1, want: `"checked"`}
}

func checkRow(ctx context.Context, b *bench) ([]result, error) {
	sessions, err := b.largeTranscript()
	if err != nil {
		return nil, err
	}
	home := filepath.Join(b.scratch, "check")
	path := filepath.Join(home, "projects", "project", "session.jsonl")
	size, err := join(path, sessions)
	if err != nil {
		return nil, err
	}
	ccusage, err := b.ccusage(ctx)
	if err != nil {
		return nil, err
	}
	peer := command{args: []string{ccusage, "claude", "daily", "--offline"}, env: []string{"CLAUDE_CONFIG_DIR=" + home}, want: "Total"}
	costs, err := measure(ctx, b.runs, b.check(path), peer)
	if err != nil {
		return nil, err
	}
	ours, theirs, name := costs[0], costs[1], "ccusage "+ccusageVersion
	return []result{
		{what: fmt.Sprintf("time, %.1f MB", float64(size)/1e6), unit: "ms", ours: ours.wall, theirs: theirs.wall, peer: name, must: 1, goal: 0.5},
		{what: "CPU time", unit: "ms", ours: ours.cpu, theirs: theirs.cpu, peer: name},
		{what: "peak memory", unit: "MB", ours: ours.memory, theirs: theirs.memory, peer: name, must: 1},
	}, nil
}
