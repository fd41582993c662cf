package steps

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
)

// However output is split into reads, only whole lines are kept, and among them its last and one that says nothing ran.
func TestKeptOutputHasWholeLines(t *testing.T) {
	const telling, last = "No tests found, exiting with code 0\n", "the end\n"
	for seed := range uint64(100) {
		random := rand.New(rand.NewPCG(seed, 0))
		var lines []string
		for i := range random.IntN(60) {
			lines = append(lines, fmt.Sprintf("<%d %s>\n", i, strings.Repeat("x", random.IntN(1<<random.IntN(16)))))
		}
		lines = append(slices.Insert(lines, random.IntN(len(lines)+1), telling), last)
		var kept keptOutput
		for read := range slices.Chunk([]byte(strings.Join(lines, "")), 1+random.IntN(readSize)) {
			kept.add(read)
		}
		text := kept.String()
		if !strings.Contains(text, telling) || !strings.HasSuffix(text, last) || len(text) > keptHead+keptTail+4<<10 {
			t.Fatalf("seed %d: kept %d bytes:\n%.500s", seed, len(text), text)
		}
		for line := range strings.Lines(text) {
			if line != "[…]\n" && !slices.Contains(lines, line) {
				t.Fatalf("seed %d: kept part of a line: %.80q", seed, line)
			}
		}
	}
}

func TestHalfALineCostsNoOtherStep(t *testing.T) {
	path := filepath.Join(t.TempDir(), "record.jsonl")
	t.Setenv("LACUNA_RECORD", path)
	if err := os.WriteFile(path, []byte(`{"lacuna":"step","stage":{"na`), 0o600); err != nil {
		t.Fatal(err)
	}
	record, err := Begin(path)
	if err == nil {
		err = record.End(Stage{Name: "build", Status: "success"})
	}
	if err != nil {
		t.Fatal(err)
	}
	run, err := Current(".", func(time.Time) bool { return false })
	if err != nil || run.Steps != 1 || !strings.HasPrefix(string(run.Records[0].Data), `{"lacuna":"step","stage":{"name":"build"`) {
		t.Errorf("got %+v, %v", run, err)
	}
}
