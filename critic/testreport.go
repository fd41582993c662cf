package critic

import "cmp"

// TestReport is a machine-written account of a test run, such as a JUnit file.
type TestReport struct {
	Tally
	// Suites are the files, packages and classes in which at least one test executed.
	Suites []string `json:"suites,omitempty"`
	// File is the report's own name, as it was given.
	File string `json:"file,omitempty"`
	// Time is when its first test started, as the report has it: RFC 3339, or the same without a zone.
	Time string `json:"time,omitempty"`
	// Groups holds every case, in the report's order. A record stored by the first release has none.
	Groups []TestGroup `json:"groups,omitempty"`
}

// TestGroup is the cases of a report that share a file, a class and a suite.
// Runners fill these three differently, and any of them may be empty.
type TestGroup struct {
	File  string `json:"file,omitempty"`
	Class string `json:"class,omitempty"`
	// Suite is the name of a JUnit suite, or the import path of a Go package.
	Suite string `json:"suite,omitempty"`
	// Passed and Failed name the cases that executed.
	Passed  []string       `json:"passed,omitempty"`
	Failed  []string       `json:"failed,omitempty"`
	Skipped []SkippedTests `json:"skipped,omitempty"`
	// Error is why its tests could not start or finish, such as a collection or build error.
	Error string `json:"error,omitempty"`
	// Empty is the runner's reason for having no test to run: NoTestFiles or NoTestsToRun.
	Empty string `json:"empty,omitempty"`
}

// RunStopped is the Error of a group that stands for all the tests which a run did not get to.
const RunStopped = "the run was stopped before its last test"

// The reasons for which a Go package has no test to run.
const (
	NoTestFiles  = "no test files"
	NoTestsToRun = "no tests to run"
)

// SkippedTests is the cases of a group that were skipped for one reason, which may be empty.
type SkippedTests struct {
	Reason string   `json:"reason,omitempty"`
	Cases  []string `json:"cases"`
}

// Name is the most exact name that the group has.
func (g *TestGroup) Name() string { return cmp.Or(g.File, g.Class, g.Suite) }

// Executed is the number of its tests that ran to an end.
func (g *TestGroup) Executed() int { return len(g.Passed) + len(g.Failed) }

// ShownTests is what a report or a runner's output names: files, dotted classes, and Go packages as "folder/*.go".
type ShownTests struct {
	// Executed had a test that ran to an end. Idle had none.
	Executed, Idle []string
	// Complete lists the file extensions for which Executed leaves nothing out.
	Complete []string
}

// Tally counts tests by how they ended.
type Tally struct {
	Passed  int `json:"passed,omitempty"`
	Failed  int `json:"failed,omitempty"`
	Skipped int `json:"skipped,omitempty"`
}

// Executed is the number of tests that ran to an end.
func (t Tally) Executed() int { return t.Passed + t.Failed }
