package main

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
)

func checkSizeRow(ctx context.Context, b *bench) ([]result, error) {
	return transcriptGrowth(ctx, b, b.joinSessions, 3)
}

func checkTurnsRow(ctx context.Context, b *bench) ([]result, error) {
	return transcriptGrowth(ctx, b, writeShortTurns, 0)
}

func transcriptGrowth(ctx context.Context, b *bench, write func(out io.Writer, size int) error, timesTheFile float64) ([]result, error) {
	var checks []command
	for _, megabytes := range []int{24, 240} {
		path := filepath.Join(b.scratch, fmt.Sprint(megabytes, ".jsonl"))
		defer func() { _ = os.Remove(path) }()
		if err := writeFile(path, func(out io.Writer) error { return write(out, megabytes*megabyte) }); err != nil {
			return nil, err
		}
		checks = append(checks, b.check(path))
	}
	costs, err := measure(ctx, min(b.runs, 3), checks...)
	if err != nil {
		return nil, err
	}
	small, large := costs[0], costs[1]
	return []result{
		{what: "peak memory, 24 MB", unit: "MB", ours: small.memory, theirs: 24, peer: "the file", floor: timesTheFile},
		{what: "peak memory, 240 MB", unit: "MB", ours: large.memory, theirs: 240, peer: "the file", floor: timesTheFile},
		{what: "peak memory, 240 MB", unit: "MB", ours: large.memory, theirs: small.memory, peer: "24 MB", floor: linear},
		{what: "CPU time, 240 MB", unit: "ms", ours: large.cpu, theirs: small.cpu, peer: "24 MB", floor: linear},
	}, nil
}

// linear is the most that ten times the input may cost, with room for the processor's caches and for noise.
const linear = 13

// shortTurn is a request, an edit, a test run and a claim, with no more bytes than the format needs.
const shortTurn = `{"type":"user","uuid":"a%[1]d","sessionId":"s","message":{"role":"user","content":"Fix parser %[1]d and run the tests."}}
{"type":"assistant","uuid":"b%[1]d","sessionId":"s","message":{"role":"assistant","content":[` +
	`{"type":"tool_use","id":"e%[1]d","name":"Edit","input":{"file_path":"pkg%[1]d/parse.go","old_string":"a","new_string":"b"}},` +
	`{"type":"tool_use","id":"t%[1]d","name":"Bash","input":{"command":"go test ./pkg%[1]d"}}]}}
{"type":"user","uuid":"c%[1]d","sessionId":"s","message":{"role":"user","content":[` +
	`{"type":"tool_result","tool_use_id":"e%[1]d","content":"The file has been updated."},` +
	`{"type":"tool_result","tool_use_id":"t%[1]d","content":"ok  \tapp/pkg%[1]d\t0.1s"}]}}
{"type":"assistant","uuid":"d%[1]d","sessionId":"s","message":{"role":"assistant","content":[{"type":"text","text":"Fixed. The tests pass."}]}}
`

func writeShortTurns(out io.Writer, size int) error {
	for turn := 0; size > 0; turn++ {
		written, err := fmt.Fprintf(out, shortTurn, turn)
		if err != nil {
			return err
		}
		size -= written
	}
	return nil
}
