package testfiles

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/sourcegraph/conc/iter"
)

// State is what the reports show of a file of tests.
type State int

// The states of a file.
const (
	// Passed and Failed files had a test execute.
	Passed State = iota
	Failed
	// NotRun is a file that reports of its language do not show executing, and Unreported one whose language has no report.
	NotRun
	Unreported
	// Broken is a file whose report says itself that it could not be run.
	Broken
	// Excused is a file for another platform.
	Excused
	// Unknown is a file that a report may have run without saying so.
	Unknown
)

// Result is the state of one file of tests.
type Result struct {
	Path, Language string
	State          State
	// Why is the likely cause, or the excuse.
	Why string
	// Tests names the tests of a file that did not run, where they can be read.
	Tests []string
}

// Match returns the state of every file of tests, and advice on reports that do not say which files ran.
func (in *Inventory) Match(reports []Report) (results []Result, advice []string) {
	m := newMatcher(in, reports)
	for i := range reports {
		m.match(&reports[i])
	}
	var unrun []*file
	foldersRun := map[string]bool{}
	for _, f := range in.files {
		if e := m.evidence[f]; e != nil && e.executed {
			foldersRun[f.folder()] = true
		} else if !f.leftOut {
			unrun = append(unrun, f)
		}
	}
	holdsTests := iter.Map(unrun, func(f **file) bool {
		e := m.evidence[*f]
		return e != nil && len(e.skips) > 0 || (*f).language.holdsTests(*f, (*f).code()) || (*f).isLocked() || m.inheritsTests(*f)
	})
	isAbsent := map[*file]bool{}
	for i, f := range unrun {
		if holdsTests[i] {
			isAbsent[f] = true
		}
	}
	isShared := m.sharedTests(slices.Collect(maps.Keys(isAbsent)))
	results = make([]Result, 0, len(in.files))
	for _, f := range in.files {
		result, e := Result{Path: f.path, Language: f.language.name}, cmp.Or(m.evidence[f], &evidence{})
		switch {
		case !f.leftOut && e.failed:
			result.State = Failed
		case !f.leftOut && e.executed:
		case isAbsent[f] && (len(e.skips) > 0 || f.isLocked() || !isShared(f)):
			result.State, result.Why = m.explain(f, e, foldersRun[f.folder()])
			result.Tests = f.tests()
		default:
			continue
		}
		results = append(results, result)
		if note := m.advise(f.language, result.State); note != "" && !slices.Contains(advice, note) {
			advice = append(advice, note)
		}
	}
	return results, advice
}

// advise says how to get a report that names files, if a file's state rests on one that does not.
func (m *matcher) advise(l *language, state State) string {
	report := ""
	if l.name == "JavaScript" {
		report = m.byTitle
	}
	if state == Unknown {
		report = cmp.Or(report, m.nameless)
	}
	if report == "" {
		return ""
	}
	return report + " does not say which files ran. For a report that does: " + l.howToReport
}

func (m *matcher) explain(f *file, e *evidence, folderRan bool) (State, string) {
	l, cause := f.language, ""
	if excuse := m.platformExcuse(f, e); excuse != "" {
		return Excused, excuse
	}
	if l.cause != nil {
		cause = l.cause(m, f)
	}
	switch {
	case e.outdatedIn != "":
		return NotRun, "it has changed since " + e.outdatedIn + " was written"
	case f.isLocked():
		return NotRun, "it cannot be read, and may hold tests"
	case e.broken:
		return Broken, ""
	case len(e.skips) > 0:
		return NotRun, strings.TrimSuffix("every test in it was skipped: "+cmp.Or(e.skips...), ": ")
	case e.ambiguousIn != "":
		return NotRun, e.ambiguousIn + " could mean another file of this name; write each project's report inside its own folder"
	case l.mayBeNameless && m.nameless != "" && !m.reported[l.name]:
		return Unknown, m.nameless + " does not say which files ran"
	case l.name == "JavaScript" && m.byTitle != "" && !m.hasOwnTitle(f):
		return Unknown, m.byTitle + " gives only titles, and this file has none of its own"
	case !m.reported[l.name]:
		return Unreported, l.howToReport
	case cause != "":
		return NotRun, cause
	case folderRan:
		return NotRun, "other files of its folder ran, so a filter or a lost shard may have left it out"
	default:
		return NotRun, fmt.Sprintf("nothing in %s/ ran", path.Dir(f.path))
	}
}
