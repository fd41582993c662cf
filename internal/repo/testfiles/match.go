package testfiles

import (
	"slices"
	"sync"
	"time"

	"github.com/lacuna-critic/lacuna/critic"
)

// Report is a test report of the run.
type Report struct {
	*critic.TestReport
	// Path is where it lies: relative to the checkout, if it is inside.
	Path string
	// Predates reports whether a file has changed since the report was written.
	Predates func(file string, modified time.Time) bool
}

// evidence is what all the reports say of one file.
type evidence struct {
	executed, failed bool
	// broken is set when its tests could not be collected or built.
	broken bool
	// skips holds the reasons for which cases were skipped.
	skips []string
	// outdatedIn is a report that ran an earlier version of it, and ambiguousIn one that ran it or another of its name.
	outdatedIn, ambiguousIn string
}

// matcher gives the cases of reports to files. Each index is built only if a report needs it.
type matcher struct {
	*Inventory
	reports  []Report
	evidence map[*file]*evidence
	// reported holds the languages that some report is about.
	reported map[string]bool
	// byTitle is a report that gave only the titles of JavaScript tests, and nameless one that said nothing of any file.
	byTitle, nameless string

	paths, dotted func() *nameIndex
	classes       func() map[string][]*file
	pythonSuites  func() map[string][]string
	goPackages    func() goPackages
	crates        func() map[string]*crate
	titles        func() titleIndex
}

func newMatcher(in *Inventory, reports []Report) *matcher {
	m := &matcher{Inventory: in, reports: reports, reported: map[string]bool{}}
	m.evidence = make(map[*file]*evidence, len(in.files))
	m.paths = sync.OnceValue(func() *nameIndex { return m.indexNames("/", func(f *file) string { return f.path }) })
	m.dotted = sync.OnceValue(func() *nameIndex { return m.indexNames(".", dottedName) })
	m.classes, m.titles = sync.OnceValue(m.indexClasses), sync.OnceValue(m.indexTitles)
	m.goPackages, m.crates = sync.OnceValue(m.indexGoPackages), sync.OnceValue(m.indexCrates)
	m.pythonSuites = sync.OnceValue(m.indexPythonSuites)
	return m
}

// qualifiedName matches a path, a package or a class with its package, as opposed to a title.
var qualifiedName = pattern(`^[\w$@-]+(?:[./\\:]+[\w$@-]+)+$`)

func (m *matcher) match(report *Report) {
	type match struct {
		named
		group *critic.TestGroup
	}
	var matches []match
	var pathless []*critic.TestGroup
	roots, saysFiles := map[string]int{}, false
	for i := range report.Groups {
		g := &report.Groups[i]
		byPath, byClass := m.byPath(g), named{}
		// For an inherited test, pytest gives the file that defines it and the class that ran it.
		if len(byPath.files) == 0 || byPath.files[0].language.name == "Python" {
			byClass = m.byClass(g)
		}
		for _, n := range []named{byPath, byClass} {
			if len(n.files) == 1 {
				roots[n.rootOf(n.files[0])]++
			}
			if len(n.files) > 0 {
				matches = append(matches, match{n, g})
			}
		}
		if len(byPath.files)+len(byClass.files) > 0 || m.matchGo(g, report) || m.matchRust(g, report) || m.matchDeclaredClass(g, report) ||
			g.File != "" || qualifiedName().MatchString(g.Class) {
			saysFiles = true
		} else {
			pathless = append(pathless, g)
		}
	}
	for _, found := range matches {
		m.creditOneOf(found.named, found.group, report, roots)
	}
	// Node 20 gives a path only for a file that did not load.
	if saysFiles && !slices.ContainsFunc(pathless, func(g *critic.TestGroup) bool { return g.Class == "test" }) {
		return
	}
	hasTitles := false
	for _, g := range pathless {
		hasTitles = m.matchTitles(g, report) || hasTitles
	}
	if hasTitles {
		m.byTitle = report.Path
	} else if report.Executed() > 0 {
		m.nameless = report.Path
	}
}

// creditCases adds each case of a group to the evidence of the files that declare it.
func (m *matcher) creditCases(g *critic.TestGroup, from *Report, filesOf func(name string) []*file) {
	credit := func(names []string, failed bool) {
		for _, name := range names {
			for _, f := range filesOf(name) {
				if e := m.evidenceOf(f); !e.executed && (e.outdatedIn == from.Path || from.Predates(f.path, f.modified)) {
					e.outdatedIn = from.Path
				} else {
					e.executed, e.failed = true, e.failed || failed
				}
			}
		}
	}
	credit(g.Failed, true)
	credit(g.Passed, false)
	for _, skip := range g.Skipped {
		if skip.Reason == "true" {
			skip.Reason = "" // Node's runner writes this for a skip with no reason.
		}
		for _, name := range skip.Cases {
			for _, f := range filesOf(name) {
				if e := m.evidenceOf(f); len(e.skips) == 0 || e.skips[len(e.skips)-1] != skip.Reason {
					e.skips = append(e.skips, skip.Reason)
				}
			}
		}
	}
}

func (m *matcher) evidenceOf(f *file) *evidence {
	e := m.evidence[f.resolved()]
	if e == nil {
		e = &evidence{}
		m.evidence[f.resolved()], m.reported[f.language.name] = e, true
	}
	return e
}
