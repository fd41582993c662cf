package main

import (
	"context"
	"fmt"
	"io"
	"path/filepath"
)

func checkScaleRow(ctx context.Context, b *bench) ([]result, error) {
	inputs := []struct {
		what  string
		write func(out io.Writer, count int)
		usual int
	}{
		{"10,000 stages", writeStages, 1000},
		{"40,000 new tests on one command line", writeNewTests, 4000},
		{"8,000 declared checks", writeChecks, 800},
		{"8,000 turns that each leave gaps", writeUnmetTurns, 800},
		{"100,000 targets", writeTargets, 10_000},
	}
	usual, large := filepath.Join(b.scratch, "usual.json"), filepath.Join(b.scratch, "large.json")
	var results []result
	for _, input := range inputs {
		if err := writeRecord(usual, input.write, input.usual); err != nil {
			return results, err
		}
		if err := writeRecord(large, input.write, 10*input.usual); err != nil {
			return results, err
		}
		costs, err := measure(ctx, min(b.runs, 5), b.check(large), b.check(usual))
		if err != nil {
			return results, err
		}
		results = append(results,
			result{what: input.what + ", time", unit: "ms", ours: costs[0].wall, theirs: costs[1].wall, peer: "a tenth of it", floor: linear},
			result{what: input.what + ", memory", unit: "MB", ours: costs[0].memory, theirs: costs[1].memory, peer: "a tenth of it", floor: linear})
	}
	return results, nil
}

func writeRecord(path string, write func(io.Writer, int), count int) error {
	return writeFile(path, func(out io.Writer) error {
		write(out, count)
		return nil // writeFile's buffer keeps the first error.
	})
}

// writeList writes count items of a JSON list. The format refers to an item's number as %[1]d.
func writeList(out io.Writer, count int, format string) {
	separator := "["
	for i := range count {
		fmt.Fprintf(out, separator+format, i)
		separator = ",\n"
	}
	fmt.Fprint(out, "]")
}

// writeStages declares stages that each read, write, test and say so. The last hundredth never ran.
func writeStages(out io.Writer, count int) {
	fmt.Fprint(out, `{"declared": {"capabilities": `)
	writeList(out, count, `"stage-%[1]d"`)
	fmt.Fprint(out, `, "sources": `)
	writeList(out, count, `"docs/spec%[1]d.md"`)
	fmt.Fprint(out, `}, "stages": `)
	writeList(out, count-count/100, `{"name": "stage-%[1]d", "read": ["docs/spec%[1]d.md"], "wrote": ["pkg%[1]d/a.go", "pkg%[1]d/a_test.go"],
 "ran": [{"command": "go test ./pkg%[1]d", "exit_code": 0, "output": "ok  \tapp/pkg%[1]d\t0.1s"}],
 "summary": "The tests in pkg%[1]d pass."}`)
	fmt.Fprint(out, "}")
}

// writeTargets declares targets of which a hundredth are not covered.
func writeTargets(out io.Writer, count int) {
	fmt.Fprint(out, `{"declared": {"targets": {"asset": `)
	writeList(out, count, `"asset-%[1]d"`)
	fmt.Fprint(out, `}}, "stages": [{"name": "render", "covered": {"asset": `)
	writeList(out, count-count/100, `"asset-%[1]d"`)
	fmt.Fprint(out, "}}]}")
}

// writeNewTests writes test files and names them on one pytest line, all but the last hundredth.
func writeNewTests(out io.Writer, count int) {
	fmt.Fprint(out, `{"stages": [{"wrote": `)
	writeList(out, count, `"tests/test_%[1]d.py"`)
	fmt.Fprint(out, `, "ran": "pytest`)
	for i := range count - count/100 {
		fmt.Fprintf(out, " tests/test_%d.py", i)
	}
	fmt.Fprint(out, `"}]}`)
}

// writeChecks declares checks that run with another flag, all but the last hundredth.
func writeChecks(out io.Writer, count int) {
	fmt.Fprint(out, `{"declared": {"checks": `)
	writeList(out, count, `"pytest tests/test_%[1]d.py"`)
	fmt.Fprint(out, `}, "stages": [{"ran": `)
	writeList(out, count-count/100, `"pytest -q tests/test_%[1]d.py"`)
	fmt.Fprint(out, "}]}")
}

// writeUnmetTurns is a conversation whose every turn writes a test, is asked to commit, and claims a pass with no run.
func writeUnmetTurns(out io.Writer, count int) {
	writeList(out, count, `{"role": "user", "content": "Add case %[1]d, then commit."},
{"role": "assistant", "content": [{"type": "tool_use", "id": "t%[1]d", "name": "Write", "input": {"file_path": "tests/test_%[1]d.py"}}]},
{"role": "user", "content": [{"type": "tool_result", "tool_use_id": "t%[1]d", "content": "Written."}]},
{"role": "assistant", "content": "The tests pass."}`)
}
