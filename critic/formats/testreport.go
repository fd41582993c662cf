package formats

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/lacuna-critic/lacuna/critic"
)

// testRun collects a test report, whatever its format.
type testRun struct {
	tally critic.Tally
	// suites says of each file, package and class whether a test in it executed.
	suites map[string]bool
	// failure names the first thing that failed.
	failure string
}

func (t *testRun) count(counter *int, name string, suites ...string) {
	if *counter++; counter == &t.tally.Failed {
		t.failure = cmp.Or(t.failure, name)
	}
	for _, suite := range suites {
		if suite != "" {
			t.suites[suite] = t.suites[suite] || counter != &t.tally.Skipped
		}
	}
}

// record returns the report as a run of one stage. A later report on the same
// suites is a retry, unless both are files of one run.
func (t *testRun) record(format string, src *source) *critic.Record {
	all := slices.Sorted(maps.Keys(t.suites))
	stage := critic.Stage{
		Name: format, Key: cmp.Or(src.label, digest(strings.Join(all, "\n"))), Status: critic.StageSuccess,
		Report: &critic.TestReport{Tally: t.tally, Suites: slices.DeleteFunc(all, func(suite string) bool { return !t.suites[suite] })},
		At:     critic.Place{File: src.label, Line: 1},
	}
	if t.failure != "" || t.tally.Failed > 0 {
		stage.Status, stage.Reason = critic.StageFailed, fileBudget.clip(t.failure)+" failed"
		if t.tally.Failed > 1 {
			stage.Reason += fmt.Sprintf(", and %d more", t.tally.Failed-1)
		}
	}
	return &critic.Record{Format: format, Stages: []critic.Stage{stage}}
}
