package main

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
)

func scanRow(ctx context.Context, b *bench) ([]result, error) {
	sessions, err := b.sessionFiles()
	if err != nil {
		return nil, err
	}
	home := filepath.Join(b.scratch, "scan")
	peer, err := b.ccusage(ctx, filepath.Join(home, ".claude"))
	if err != nil {
		return nil, err
	}
	defer func() { _ = os.RemoveAll(home) }()
	size, err := writeSessions(home, sessions, "")
	if err != nil {
		return nil, err
	}
	scan := b.asUser(home, "scan")
	scan.want = " with evidence"
	costs, err := measure(ctx, min(b.runs, 7), forgetting(scan), scan, peer)
	if err != nil {
		return nil, err
	}
	first, repeat, theirs, name := costs[0], costs[1], costs[2], "ccusage "+ccusageVersion
	what := fmt.Sprintf("first scan, %d sessions, %d MB", len(sessions), size/megabyte)
	return []result{
		{what: what, unit: "ms", ours: first.wall, theirs: theirs.wall, peer: name, floor: 0.8, goal: 0.5},
		{what: "CPU time", unit: "ms", ours: first.cpu, theirs: theirs.cpu, peer: name},
		{what: "repeat scan", unit: "ms", ours: repeat.wall, theirs: theirs.wall, peer: name, goal: 0.1},
	}, nil
}
