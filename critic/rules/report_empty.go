package rules

import (
	"cmp"
	"fmt"

	"github.com/lacuna-critic/lacuna/critic"
	"github.com/lacuna-critic/lacuna/critic/actions"
	"github.com/lacuna-critic/lacuna/critic/settle"
)

// emptyReports owes a run for each report in which nothing executed, and for each part of one that could not.
func emptyReports(l *critic.Ledger, owe func(critic.Obligation)) {
	replaced, lastOfPost := l.Record.ReplacedWork(), -1
	outer := outerClassReports(l)
	for s := range l.Record.Stages {
		if report := l.Record.Stages[s].Report; report == nil || replaced(&l.Record.Stages[s]) || len(report.Groups) == 0 && outer[report.File] {
			continue
		}
		// The other reports that came with it are not reruns of it.
		for lastOfPost = max(lastOfPost, s); cameTogether(l, s, lastOfPost+1); {
			lastOfPost++
		}
		for _, o := range owedByReport(l, s, l.StageEndSeq(lastOfPost)) {
			owe(o)
		}
	}
}

// outerClassReports names the reports that Maven leaves empty, since the tests are in those of the class's nested classes.
func outerClassReports(l *critic.Ledger) map[string]bool {
	outer := map[string]bool{}
	for s := range l.Record.Stages {
		if report := l.Record.Stages[s].Report; report != nil {
			for i, c := range report.File {
				if c == '$' {
					outer[report.File[:i]+".xml"] = true
				}
			}
		}
	}
	return outer
}

func cameTogether(l *critic.Ledger, first, other int) bool {
	if other == len(l.Record.Stages) {
		return false
	}
	a, b := &l.Record.Stages[first], &l.Record.Stages[other]
	return b.Report != nil && a.SamePost(b) && (a.Key != b.Key || a.Name != b.Name)
}

func owedByReport(l *critic.Ledger, s, since int) (owed []critic.Obligation) {
	stage := &l.Record.Stages[s]
	report, name := stage.Report, reportName(stage)
	whole := critic.Obligation{
		Category: critic.AuthoredNotExecuted, Severity: critic.High, Quote: stage.Name, At: stage.At, By: stage.By,
		Action: "Run the tests of " + name, Expects: critic.Expects{Kind: critic.KindTest, Stage: stage.Name},
		Seq: l.StageEndSeq(s), Since: since, Key: "report|" + critic.NormalName(stage.Name) + "|" + stage.Key,
		Rerun: &critic.Rerun{Stage: stage.Name, Key: stage.Key, AnyKey: stage.At.File == "" && len(report.Groups) == 0 && report.Skipped == 0},
	}
	for i := range report.Groups {
		group := &report.Groups[i]
		why := whyUnrun(group)
		if why == "" {
			continue
		}
		switch tests := actions.TestsOf(group); {
		case settle.Deleted(l, tests, whole.Seq):
		case group.Error == critic.RunStopped:
			whole.Rerun.Why = name + ": " + why
		default:
			o := whole
			o.Action, o.Quote, o.Expects.Targets = "", tests, []string{tests}
			o.Key, o.Group = "unrun|"+critic.NormalPath(tests), "unrun"
			o.Rerun = &critic.Rerun{Stage: stage.Name, Key: stage.Key, Tests: o.Expects.Targets,
				Why: fmt.Sprintf("no full run of %s (%s)", tests, why)}
			owed = append(owed, o)
		}
	}
	switch {
	case whole.Rerun.Why != "":
	case report.Executed() > 0:
		// The report is its own evidence.
		whole.Since = l.StageSeq(s) - 1
		return append(owed, whole)
	case len(owed) > 0:
		return owed
	case report.Skipped > 0:
		whole.Rerun.Why = fmt.Sprintf("every test of %s was skipped (%d)", name, report.Skipped)
	default:
		whole.Rerun.Why = name + " holds no test"
	}
	for i := range report.Groups {
		whole.Rerun.Tests = append(whole.Rerun.Tests, actions.TestsOf(&report.Groups[i]))
	}
	return append(owed, whole)
}

// whyUnrun says why some tests of a group did not execute, unless they were skipped on purpose.
func whyUnrun(group *critic.TestGroup) string {
	for _, skip := range group.Skipped {
		if group.Error == "" && actions.SkippedByRunner(skip.Reason) {
			return fmt.Sprintf("the runner could not run %s: %s", critic.List(skip.Cases, ""), skip.Reason)
		}
	}
	return group.Error
}

// reportName is what a person would call the report: its file, or else what it holds.
func reportName(stage *critic.Stage) string {
	if report := stage.Report; report.File == "" && len(report.Groups) > 0 {
		return cmp.Or(report.Groups[0].Suite, report.Groups[0].Name(), "the "+stage.Name+" report")
	}
	return cmp.Or(stage.Report.File, "the "+stage.Name+" report")
}
