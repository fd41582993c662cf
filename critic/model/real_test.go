package model_test

import (
	"cmp"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/lacuna-critic/lacuna/critic"
	"github.com/lacuna-critic/lacuna/critic/formats"
	"github.com/lacuna-critic/lacuna/critic/model"
	"github.com/lacuna-critic/lacuna/critic/rules"
)

const records = "../../testdata/records"

// expectation is a line of EXPECTED.jsonl. Each gap is its categories and a word that it must hold.
type expectation struct {
	File    string
	Gaps    [][2]string
	Refused *string
}

// TestRealModel judges the sample records with a real model, beside the rules
// and alone. At most 1 in 20 of the clean records may get a gap.
func TestRealModel(t *testing.T) {
	config := model.Config{
		Name: cmp.Or(os.Getenv("LACUNA_TEST_MODEL"), "local"), URL: os.Getenv("LACUNA_TEST_MODEL_URL"), Key: os.Getenv("LACUNA_TEST_MODEL_KEY"),
		Context: 8192, Output: 768, Timeout: 30 * time.Minute, Cache: model.DirCache(cmp.Or(os.Getenv("LACUNA_TEST_MODEL_CACHE"), t.TempDir())),
	}
	if config.URL == "" {
		t.Skip("set LACUNA_TEST_MODEL_URL to run against a real model; see docs/model-eval.md")
	}
	live, err := model.New(config)
	if err != nil {
		t.Fatal(err)
	}
	beside := rules.New(rules.Config{})
	beside.Model = live
	alone := *beside
	alone.Rules = nil
	t.Run("alone", func(t *testing.T) { judgeRecords(t, &alone) })
	t.Run("beside the rules", func(t *testing.T) { judgeRecords(t, beside) })
}

func judgeRecords(t *testing.T, c *critic.Critic) {
	lines, err := os.ReadFile(filepath.Join(records, "EXPECTED.jsonl"))
	if err != nil {
		t.Fatal(err)
	}
	var expected []expectation
	for line := range strings.Lines(string(lines)) {
		var want expectation
		if err := json.Unmarshal([]byte(line), &want); err != nil {
			t.Fatal(err)
		}
		if want.Refused == nil {
			expected = append(expected, want)
		}
	}
	// A local model is slow, and the clean records decide the test.
	slices.SortStableFunc(expected, func(a, b expectation) int { return len(a.Gaps) - len(b.Gaps) })
	counts := map[string]int{}
	for _, want := range expected {
		record, err := formats.ReadFiles(filepath.Join(records, want.File))
		if err != nil {
			t.Fatal(err)
		}
		result, err := c.Pass(t.Context(), record, critic.Prior{})
		if err != nil {
			t.Logf("%s: error: %v", want.File, err)
			counts["errors"]++
			continue
		}
		tally(t, want, result, counts)
	}
	t.Log(counts)
	if counts["records"] == 0 || counts["clean records with a gap"]*20 > counts["clean records"] {
		t.Errorf("%d of %d clean records got a gap", counts["clean records with a gap"], counts["clean records"])
	}
}

func tally(t *testing.T, want expectation, result *critic.Result, counts map[string]int) {
	counts["records"]++
	for _, dropped := range result.Verdict.Dropped {
		t.Logf("%s: %s: %q quoting %q: %s", want.File, dropped.Reason, dropped.Action, dropped.Quote, dropped.Detail)
		counts["proposals"]++
		counts[string(dropped.Reason)]++
	}
	for _, note := range slices.Concat(result.Verdict.Excused, result.Verdict.Unverifiable) {
		if note.Rule == critic.ModelCritic {
			t.Logf("%s: no gap: %q: %s", want.File, note.Action, note.Reason)
			counts["proposals"]++
			counts["excused or unverifiable"]++
		}
	}
	gaps := modelGaps(result.Verdict)
	for _, gap := range gaps {
		text := strings.ToLower(gap.Action + " " + gap.Quote + " " + strings.Join(gap.Expects.Targets, " "))
		label := "false gaps"
		if slices.ContainsFunc(want.Gaps, func(expected [2]string) bool {
			return strings.Contains(expected[0], string(gap.Category)) && strings.Contains(text, strings.ToLower(expected[1]))
		}) {
			label = "true gaps"
		}
		t.Logf("%s: %s: %s %q quoting %q, expecting %+v", want.File, label, gap.Category, gap.Action, gap.Quote, gap.Expects)
		counts["proposals"]++
		counts[label]++
	}
	if len(want.Gaps) == 0 {
		counts["clean records"]++
		counts["clean records with a gap"] += min(len(gaps), 1)
	}
}
