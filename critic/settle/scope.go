package settle

import (
	"path"
	"slices"
	"strings"

	"github.com/lacuna-critic/lacuna/critic"
	"github.com/lacuna-critic/lacuna/critic/actions"
)

// testIndex finds the test runs that may have executed a file.
type testIndex struct {
	// executed and idle list runs under the keys of what their reports or output name.
	executed, idle map[string][]*critic.Action
	// given lists runs under the keys of their arguments, and wide those that may reach any file.
	given map[string][]*critic.Action
	wide  []*critic.Action
	// inFolder holds the runs that took all of one folder, which are also in given.
	inFolder []*critic.Action
	// observed holds the file extensions for which all that a run executed is known.
	observed map[*critic.Action][]string
	// reported is set for a command whose report is in the record.
	reported map[*critic.Action]bool
	patterns map[*critic.Action][]string
}

func indexTests(l *critic.Ledger) *testIndex {
	index := &testIndex{
		executed: map[string][]*critic.Action{}, idle: map[string][]*critic.Action{}, given: map[string][]*critic.Action{},
		observed: map[*critic.Action][]string{}, reported: map[*critic.Action]bool{}, patterns: map[*critic.Action][]string{},
	}
	var reports []report
	var previous *critic.ShownTests
	for _, run := range l.Of(critic.KindTest) {
		shown := run.Shown
		if run.Source.Field == critic.FieldReport {
			shown = actions.ShownBy(&l.Record.Stages[run.Source.Stage])
			reports = append(reports, report{run, shown})
		} else {
			index.addArguments(run)
		}
		if shown == nil {
			continue
		}
		index.observed[run] = shown.Complete
		// The steps of one script share its output.
		if shown != previous {
			addNames(index.executed, shown.Executed, run)
			addNames(index.idle, shown.Idle, run)
		}
		previous = shown
	}
	index.linkReports(l.Of(critic.KindTest), reports)
	return index
}

func (index *testIndex) addArguments(run *critic.Action) {
	for _, argument := range run.Targets {
		keys, isPattern := actions.ScopeKeys(run, argument)
		addUnder(index.given, keys, run)
		if isPattern {
			index.patterns[run] = append(index.patterns[run], critic.NormalPath(argument))
		}
	}
	if folder := ownFolder(run); folder != "" {
		index.inFolder = append(index.inFolder, run)
		addUnder(index.given, []string{folder}, run)
	} else if len(run.Targets) == 0 || index.patterns[run] != nil {
		index.wide = append(index.wide, run)
	}
}

func addNames(runs map[string][]*critic.Action, names []string, run *critic.Action) {
	for _, name := range names {
		addUnder(runs, actions.NameKeys(name), run)
	}
}

// addUnder lists a run under each key, once.
func addUnder[K comparable](runs map[K][]*critic.Action, keys []K, run *critic.Action) {
	for _, key := range keys {
		if list := runs[key]; len(list) == 0 || list[len(list)-1] != run {
			runs[key] = append(list, run)
		}
	}
}

// findTestRun finds a run that executed a file and that counts takes. What was
// observed decides, and a command's text only where nothing was.
func (l *ledger) findTestRun(s *settlement, file string, counts func(*critic.Action) bool) *critic.Action {
	index, keys, normal := critic.Shared(l.Ledger, indexTests), actions.FileKeys(file), critic.NormalPath(file)
	for _, key := range keys {
		if runs := critic.After(index.executed[key], s.Since); len(runs) > 0 {
			return runs[0]
		}
	}
	reaches := func(a *critic.Action) bool {
		if !canExecute(a.Extensions, normal) || leavesOut(a, normal) {
			return false
		}
		if !counts(a) || index.showsNoRun(a, normal, keys) {
			s.nearMiss = a
			return false
		}
		return true
	}
	for _, key := range actions.ReachKeys(file) {
		if found := nearest(index.given[key], &s.Obligation, reaches); found != nil {
			return found
		}
	}
	if mayBeInAnyFolder(normal) {
		if found := nearest(index.inFolder, &s.Obligation, reaches); found != nil {
			return found
		}
	}
	return nearest(index.wide, &s.Obligation, func(a *critic.Action) bool {
		matches := func(pattern string) bool { return withinScope(normal, pattern) }
		return (len(a.Targets) == 0 || slices.ContainsFunc(index.patterns[a], matches)) && reaches(a)
	})
}

// showsNoRun reports whether a run's own output or report shows that it did not execute the file.
func (index *testIndex) showsNoRun(run *critic.Action, file string, keys []string) bool {
	listedBy := func(runs map[string][]*critic.Action, since, until int) bool {
		return slices.ContainsFunc(keys, func(key string) bool { return len(critic.Between(runs[key], since, until)) > 0 })
	}
	if index.reported[run] && listedBy(index.executed, run.Seq, critic.Never) || listedBy(index.executed, run.Seq-1, run.Seq+1) {
		return false
	}
	return slices.Contains(index.observed[run], path.Ext(file)) || listedBy(index.idle, run.Seq-1, run.Seq+1)
}

// canExecute reports whether a runner that executes files with these extensions can execute this one. With none, it may execute any.
func canExecute(extensions []string, file string) bool {
	return len(extensions) == 0 || path.Ext(file) == "" || slices.Contains(extensions, path.Ext(file))
}

// withinScope matches a file with a runner's argument or a report's suite: a
// file, folder, package, dotted class name or fragment of a name.
func withinScope(file, scope string) bool {
	scope = strings.TrimSuffix(strings.TrimSuffix(scope, "..."), "/")
	if prefix, _, wild := strings.Cut(scope, "*"); wild {
		return strings.Contains(file, strings.Trim(prefix, "./"))
	}
	stem, _, _ := strings.Cut(leaf(file), ".")
	folder := strings.TrimSuffix(strings.TrimSuffix(file, leaf(file)), "/")
	return strings.Contains(file, strings.TrimLeft(scope, "./")) || critic.SameFile(file, scope) ||
		strings.HasSuffix(scope, "/"+folder) || slices.Contains(strings.Split(leaf(scope), "."), stem)
}
