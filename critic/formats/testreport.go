package formats

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/lacuna-critic/lacuna/critic"
)

// maxReason is how many bytes of a skip message or an error are kept.
const maxReason = 200

// caseResult is how a test case ended. A later constant outranks an earlier one.
type caseResult int

const (
	casePassed caseResult = iota
	caseSkipped
	caseFailed
)

// groupName is what the cases of a critic.TestGroup share.
type groupName struct{ file, class, suite string }

// testRun collects a test report, whatever its format.
type testRun struct {
	report critic.TestReport
	// groups and skips give positions in report.Groups and in a group's Skipped.
	groups map[groupName]int
	skips  map[skipReason]int
	// failure names the first thing that failed.
	failure string
}

type skipReason struct {
	group  groupName
	reason string
}

func newTestRun() *testRun {
	return &testRun{groups: map[groupName]int{}, skips: map[skipReason]int{}}
}

// group finds or adds a group. The pointer is valid until the next call.
func (t *testRun) group(name groupName) *critic.TestGroup {
	// Most cases are of the same group as the one before.
	if n := len(t.report.Groups); n > 0 {
		if last := &t.report.Groups[n-1]; name == (groupName{last.File, last.Class, last.Suite}) {
			return last
		}
	}
	at, known := t.groups[name]
	if !known {
		at = len(t.report.Groups)
		t.groups[name] = at
		t.report.Groups = append(t.report.Groups, critic.TestGroup{File: name.file, Class: name.class, Suite: name.suite})
	}
	return &t.report.Groups[at]
}

func (t *testRun) add(in groupName, name string, result caseResult, reason string) {
	group, name := t.group(in), fileBudget.clip(name)
	switch result {
	case casePassed:
		t.report.Passed++
		group.Passed = append(group.Passed, name)
	case caseFailed:
		t.report.Failed++
		group.Failed, t.failure = append(group.Failed, name), cmp.Or(t.failure, name)
	case caseSkipped:
		t.report.Skipped++
		key := skipReason{in, shortReason(reason)}
		if _, known := t.skips[key]; !known {
			t.skips[key] = len(group.Skipped)
			group.Skipped = append(group.Skipped, critic.SkippedTests{Reason: key.reason})
		}
		skip := &group.Skipped[t.skips[key]]
		skip.Cases = append(skip.Cases, name)
	}
}

// shortReason redacts before it shortens, since half a secret would not be recognised.
func shortReason(text string) string {
	return critic.Clip(safe(strings.TrimSpace(fileBudget.clip(text))), maxReason)
}

// record returns the report as a run of one stage. A later report on the same
// suites is a retry, unless both are files of one run.
func (t *testRun) record(format string, src *source) *critic.Record {
	executed := map[string]bool{}
	for _, group := range t.report.Groups {
		for _, name := range []string{group.File, group.Class, group.Suite} {
			if name != "" && group.Empty == "" {
				executed[name] = executed[name] || group.Executed() > 0
			}
		}
	}
	all := slices.Sorted(maps.Keys(executed))
	stage := critic.Stage{
		Name: format, Key: cmp.Or(strings.TrimSpace(src.label+" "+src.variant), digest(strings.Join(all, "\n"))), Status: critic.StageSuccess,
		Report: &t.report, At: critic.Place{File: src.label, Line: 1},
	}
	t.report.File, t.report.Suites = src.name, slices.DeleteFunc(all, func(name string) bool { return !executed[name] })
	if t.failure != "" || t.report.Failed > 0 {
		stage.Status, stage.Reason = critic.StageFailed, fileBudget.clip(t.failure)+" failed"
		if t.report.Failed > 1 {
			stage.Reason += fmt.Sprintf(", and %d more", t.report.Failed-1)
		}
	}
	return &critic.Record{Format: format, Stages: []critic.Stage{stage}}
}
