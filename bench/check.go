package main

import (
	"context"
	"io"
	"path/filepath"
)

func (b *bench) check(path string) command {
	check := b.asUser(b.scratch, "check", path, "--json")
	check.maxExit, check.want = 1, `"checked"`
	return check
}

func checkRow(ctx context.Context, b *bench) ([]result, error) {
	home := filepath.Join(b.scratch, "check")
	path := filepath.Join(home, "projects", "project", "session.jsonl")
	if err := writeFile(path, func(out io.Writer) error { return b.joinSessions(out, 24*megabyte) }); err != nil {
		return nil, err
	}
	peer, err := b.ccusage(ctx, home)
	if err != nil {
		return nil, err
	}
	costs, err := measure(ctx, b.runs, b.check(path), peer)
	if err != nil {
		return nil, err
	}
	ours, theirs, name := costs[0], costs[1], "ccusage "+ccusageVersion
	return []result{
		{what: "time, 24 MB", unit: "ms", ours: ours.wall, theirs: theirs.wall, peer: name, floor: 0.8, goal: 0.5},
		{what: "CPU time", unit: "ms", ours: ours.cpu, theirs: theirs.cpu, peer: name},
		{what: "peak memory", unit: "MB", ours: ours.memory, theirs: theirs.memory, peer: name},
	}, nil
}
