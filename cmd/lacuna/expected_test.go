package main

import (
	"bytes"
	"cmp"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/lacuna-critic/lacuna/critic"
)

// expectation is a line of EXPECTED.jsonl.
type expectation struct {
	File string   `json:"file"`
	Args []string `json:"args"`
	// Gaps holds, for each gap, its possible categories joined by "|" and a word that it mentions. No other gap may appear.
	Gaps   [][2]string   `json:"gaps"`
	Status critic.Status `json:"status"`
	// Refused is a word of the error that must refuse the input, and OrRefused of one that may.
	Refused   *string `json:"refused"`
	OrRefused *string `json:"or_refused"`
	// Prose is set where only the model critic is sure to find the gaps.
	Prose bool `json:"prose"`
}

// TestExpectedVerdicts runs `lacuna check` on each line of testdata/*/EXPECTED.jsonl.
func TestExpectedVerdicts(t *testing.T) {
	for _, name := range []string{"records", "faults", "prose"} {
		folder := filepath.Join("../../testdata", name)
		for _, want := range readExpectations(t, folder) {
			t.Run(name+"/"+strings.Join(want.Args, " "), func(t *testing.T) { want.check(t, folder) })
		}
	}
}

func readExpectations(t *testing.T, folder string) []expectation {
	lines, err := os.ReadFile(filepath.Join(folder, "EXPECTED.jsonl"))
	if err != nil {
		t.Fatal(err)
	}
	var all []expectation
	for line := range bytes.Lines(lines) {
		var want expectation
		if err := json.Unmarshal(line, &want); err != nil {
			t.Fatalf("%s: %v", line, err)
		}
		if want.File != "" {
			want.Args = []string{want.File}
		}
		all = append(all, want)
	}
	return all
}

func (want *expectation) check(t *testing.T, folder string, env ...string) {
	var stderr strings.Builder
	cmd := exec.CommandContext(t.Context(), "lacuna", append([]string{"check", "--json"}, want.Args...)...)
	cmd.Dir, cmd.Env, cmd.Stderr = folder, append([]string{"LACUNA_DATA=" + t.TempDir()}, env...), &stderr
	output, err := cmd.Output()
	if cmd.ProcessState == nil {
		t.Fatal(err)
	}
	if cmd.ProcessState.ExitCode() == 2 {
		if word := cmp.Or(want.Refused, want.OrRefused); word == nil || !strings.Contains(stderr.String(), *word) {
			t.Errorf("refused: %s", &stderr)
		}
		return
	}
	var verdict critic.Verdict
	if err := json.Unmarshal(output, &verdict); err != nil {
		t.Fatal(err)
	}
	if want.Refused != nil || want.Status != "" && want.Status != verdict.Status || !want.matches(verdict.Gaps) {
		t.Errorf("want %+v, got %s", *want, output)
	}
}

func (want *expectation) matches(gaps []critic.Gap) bool {
	if want.Prose && len(gaps) == 0 {
		return true
	}
	for _, wanted := range want.Gaps {
		if !slices.ContainsFunc(gaps, func(gap critic.Gap) bool {
			text := strings.ToLower(gap.Action + " " + gap.Evidence + " " + gap.Quote)
			return slices.Contains(strings.Split(wanted[0], "|"), string(gap.Category)) && strings.Contains(text, strings.ToLower(wanted[1]))
		}) {
			return false
		}
	}
	return len(gaps) == len(want.Gaps)
}
