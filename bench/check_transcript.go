package main

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
)

func init() {
	rows = append(rows,
		row{"check-size", "check on one transcript of real sessions, of 24 MB and of 240 MB", func(ctx context.Context, b *bench) ([]result, error) {
			return transcriptGrowth(ctx, b, b.joinSessions)
		}},
		row{"check-turns", "check on one transcript of short turns, of 24 MB and of 240 MB", func(ctx context.Context, b *bench) ([]result, error) {
			return transcriptGrowth(ctx, b, writeShortTurns)
		}})
}

func transcriptGrowth(ctx context.Context, b *bench, write func(out io.Writer, size int) error) (results []result, err error) {
	var checks []command
	sizes := []int{24, 240}
	for _, megabytes := range sizes {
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
	for i, size := range sizes {
		results = append(results, result{what: "peak memory", unit: "MB", ours: costs[i].memory, theirs: float64(size), peer: "the file", must: 3})
	}
	return append(results, result{what: "CPU time, 240 MB", unit: "ms", ours: costs[1].cpu, theirs: costs[0].cpu, peer: "24 MB", must: linear}), nil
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

func writeShortTurns(file io.Writer, size int) error {
	out := bufio.NewWriter(file)
	for turn := 0; size > 0; turn++ {
		written, err := fmt.Fprintf(out, shortTurn, turn)
		if err != nil {
			return err
		}
		size -= written
	}
	return out.Flush()
}
