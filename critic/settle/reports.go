package settle

import (
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/lacuna-critic/lacuna/critic"
	"github.com/lacuna-critic/lacuna/critic/actions"
)

// report is a test report's action, with what the report names.
type report struct {
	*critic.Action
	shown *critic.ShownTests
}

// linkReports finds the commands that wrote the reports, so that a report speaks for its command. That is a command
// which reaches the report's tests and either names its file or prints its count. Failing that, it is any that prints no count.
func (index *testIndex) linkReports(runs []*critic.Action, reports []report) {
	byKey := map[string][]*critic.Action{}
	for _, run := range runs {
		if run.Source.Field == critic.FieldRan && run.Ran() && len(reports) > 0 {
			addUnder(byKey, linkKeys(run), run)
		}
	}
	for _, r := range reports {
		reached := map[string]bool{}
		for _, name := range r.shown.Executed {
			for _, key := range actions.ReachKeys(name) {
				reached[key] = true
			}
		}
		link := func(key string, accept func(*critic.Action) bool) (linked bool) {
			for _, run := range critic.Before(byKey[key], r.Seq) {
				if accept(run) && mayHaveRun(run, r, reached) {
					linked, index.reported[run] = true, true
					index.observed[run] = slices.Compact(slices.Sorted(slices.Values(slices.Concat(index.observed[run], r.shown.Complete))))
				}
			}
			return linked
		}
		always := func(*critic.Action) bool { return true }
		if !link(leaf(critic.NormalPath(r.Typed)), func(run *critic.Action) bool { return namesReport(run, r) }) &&
			!link(countKey(r.Tests), always) {
			link(countKey(critic.Tally{}), always)
		}
	}
}

func countKey(tests critic.Tally) string { return " " + strconv.Itoa(tests.Executed()) }

// linkKeys returns a run's count, and the names of the files on its command line.
func linkKeys(run *critic.Action) []string {
	keys := []string{countKey(run.Tests)}
	for _, word := range wordsOf(run.Command) {
		keys = append(keys, leaf(word))
	}
	return keys
}

func wordsOf(command string) []string {
	return strings.Fields(strings.ToLower(strings.ReplaceAll(command, "=", " ")))
}

func namesReport(run *critic.Action, r report) bool {
	return run.Tests.Executed() <= r.Tests.Executed() && slices.ContainsFunc(wordsOf(run.Command), func(word string) bool {
		return critic.SameFile(r.Typed, path.Join(settingOf(run).Dir, word))
	})
}

// mayHaveRun reports whether a command's language and arguments fit the tests of a report.
func mayHaveRun(run *critic.Action, r report, reached map[string]bool) bool {
	if len(r.shown.Complete) > 0 && !slices.ContainsFunc(r.shown.Complete,
		func(extension string) bool { return canExecute(run.Extensions, extension) }) {
		return false
	}
	return len(run.Targets) == 0 || len(r.shown.Complete) == 0 || slices.ContainsFunc(run.Targets, func(argument string) bool {
		keys, _ := actions.ScopeKeys(run, argument)
		return keys == nil || slices.ContainsFunc(keys, func(key string) bool { return reached[key] })
	})
}

// hasReport reports whether a command's report is in the record, so that the report's count is the one to go by.
func (l *ledger) hasReport(run *critic.Action) bool {
	return run.Source.Field == critic.FieldRan && run.Kind == critic.KindTest && critic.Shared(l.Ledger, indexTests).reported[run]
}
