package testfiles

import (
	"slices"
	"strings"
	"sync"

	"github.com/sourcegraph/conc/iter"
)

// sharedTests returns a function that recognises the absent files whose tests run through other files, as those of a base class do.
func (m *matcher) sharedTests(absent []*file) func(*file) bool {
	type use struct {
		language *language
		stem     string
	}
	used := sync.OnceValue(func() map[use]bool {
		var users []*file
		for f, e := range m.evidence {
			if e.executed && f.language.uses != nil {
				users = append(users, f)
			}
		}
		stems, used := make([][]string, len(users)), map[use]bool{}
		iter.ForEachIdx(users, func(i int, _ **file) { stems[i] = users[i].language.uses(users[i].source()) })
		for i, f := range users {
			for _, stem := range stems[i] {
				used[use{f.language, stem}] = true
			}
		}
		return used
	})
	executed := sync.OnceValue(func() map[string]bool { return m.executedOf(absent) })
	return func(f *file) bool {
		if f.language.uses == nil || !m.reported[f.language.name] {
			return false
		}
		if f.language.name == "Go" {
			// A suite for other packages to call cannot be in a _test.go file.
			return !strings.HasSuffix(f.path, "_test.go") &&
				slices.ContainsFunc(f.tests(), func(name string) bool { return used()[use{f.language, name}] })
		}
		seen := 0
		for _, name := range f.tests() {
			seen += oneIf(executed()[name])
		}
		// Other files may have tests of the same names, so it must also be one that they import.
		return 2*seen >= len(f.tests()) && (f.stem() == "__init__" || used()[use{f.language, f.stem()}])
	}
}

// executedOf returns the names of the files' tests that some case of a report bears, after any titles.
func (m *matcher) executedOf(files []*file) map[string]bool {
	readTests(files)
	declared := map[string]bool{}
	for _, f := range files {
		for _, name := range f.tests() {
			declared[name] = true
		}
	}
	executed := map[string]bool{}
	for _, report := range m.reports {
		for _, g := range report.Groups {
			for _, names := range [][]string{g.Passed, g.Failed} {
				for _, name := range names {
					for rest, more := name, true; more; _, rest, more = strings.Cut(rest, " ") {
						if declared[rest] || declared[bareName(rest)] {
							executed[rest], executed[bareName(rest)] = true, true
						}
					}
				}
			}
		}
	}
	return executed
}
