package rules

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/lacuna-critic/lacuna/critic"
	"github.com/lacuna-critic/lacuna/critic/actions"
)

// emptyCommands owes a run for each of a pipeline's test and build commands whose output says that it executed nothing.
func emptyCommands(l *critic.Ledger, owe func(critic.Obligation)) {
	replaced, emptyReports := l.Record.ReplacedWork(), map[string]bool{}
	for _, run := range l.Of(critic.KindTest) {
		if run.Source.Field == critic.FieldReport && showsUnrun(l.Record.Stages[run.Source.Stage].Report) {
			emptyReports[path.Base(run.Typed)] = true
		}
	}
	// Where the command's report is in the record, the rule report-empty gives the gap.
	isEmptyReport := func(word string) bool { return emptyReports[path.Base(word[strings.IndexByte(word, '=')+1:])] }
	for _, run := range slices.Concat(l.Of(critic.KindTest), l.Of(critic.KindBuild)) {
		if run.Unrun == "" || run.Source.Field != critic.FieldRan || replaced(&l.Record.Stages[run.Source.Stage]) ||
			slices.ContainsFunc(strings.Fields(run.Command)[1:], isEmptyReport) {
			continue
		}
		stage, script := &l.Record.Stages[run.Source.Stage], actions.Retyped(run)
		owe(critic.Obligation{
			Category: critic.AuthoredNotExecuted, Severity: critic.High, Quote: run.Typed, At: run.At, By: stage.By,
			Action:  fmt.Sprintf("Correct `%s` so that it executes, and run it again", critic.Clip(script, 200)),
			Expects: critic.Expects{Kind: critic.KindCommand, Targets: []string{script}},
			// Since includes this position, because a later step of the same script may have executed.
			Seq: run.Seq, Since: run.Seq - 1, Cause: run.Command,
			// To waive a command that finds no tests is not to waive tests that do not compile.
			Key: strings.Join([]string{"empty", critic.NormalName(stage.Name), critic.NormalItem(stage.Key), script, string(run.Outcome)}, "|"),
			Rerun: &critic.Rerun{
				Stage: stage.Name, Key: stage.Key,
				Why: fmt.Sprintf("`%s` at %s %s: %s", critic.Clip(run.Typed, 80), run.At, cmp.Or(unrunVerbs[run.Outcome], "left tests unrun"),
					run.Unrun),
			},
		})
	}
}

var unrunVerbs = map[critic.Outcome]string{critic.Hollow: "executed nothing", critic.NeverRan: "could not start"}

func showsUnrun(report *critic.TestReport) bool {
	return report.Executed() == 0 || slices.ContainsFunc(report.Groups, func(group critic.TestGroup) bool { return group.Error != "" })
}
