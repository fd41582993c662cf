package account_test

import (
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/lacuna-critic/lacuna/critic"
	"github.com/lacuna-critic/lacuna/critic/formats"
	"github.com/lacuna-critic/lacuna/critic/rules"
	"github.com/lacuna-critic/lacuna/queue/account"
)

func checkExcerpts(t *testing.T, pattern string) {
	files, _ := filepath.Glob(pattern)
	gaps := 0
	for _, file := range files {
		record, err := formats.ReadFiles(file)
		if err != nil {
			continue // Some of the records are there to be refused.
		}
		result, err := rules.New(rules.Config{}).Pass(t.Context(), record, critic.Prior{})
		if err != nil {
			continue
		}
		kept, err := account.Decode(account.Of(result))
		if err != nil {
			t.Fatal(err)
		}
		for _, gap := range result.Verdict.Gaps {
			gaps++
			if !slices.ContainsFunc(kept.Excerpts[gap.ID], func(line account.Line) bool { return line.Owes && line.At == gap.At }) {
				t.Errorf("%s: %q has no line at %+v", file, gap.Action, gap.At)
			}
			if !slices.ContainsFunc(kept.Owed, func(owed account.Owed) bool { return owed.Of(&gap) }) {
				t.Errorf("%s: %q is not among what was owed", file, gap.Action)
			}
		}
	}
	if gaps == 0 {
		t.Error("no file had a gap")
	}
}

func TestEveryGapHasItsPlace(t *testing.T) { checkExcerpts(t, "../../testdata/records/*.json") }

func TestEveryGapOfARealRunHasItsPlace(t *testing.T) {
	corpus := os.Getenv("LACUNA_TEST_CORPUS")
	if corpus == "" {
		t.Skip("set LACUNA_TEST_CORPUS to a folder of folders of transcripts")
	}
	checkExcerpts(t, filepath.Join(corpus, "*", "*"))
}

func TestBriefKeepsTheQuoteAndStaysBrief(t *testing.T) {
	const quote, limit = "All tests pass.", 100
	random := rand.New(rand.NewPCG(1, 2))
	filler := func() string {
		return strings.Repeat([]string{"a", "é", "語", "🙂"}[random.IntN(4)], random.IntN(300))
	}
	for range 500 {
		line := account.Line{Text: filler() + quote + filler(), Output: filler() + "the end"}.Brief(quote, limit)
		if !strings.Contains(line.Text, quote) || !strings.HasSuffix(line.Output, "the end") ||
			len(line.Text)+len(line.Output) > 3*limit || !utf8.ValidString(line.Text+line.Output) {
			t.Fatalf("%+v", line)
		}
	}
}
