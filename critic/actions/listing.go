package actions

import (
	"path"
	"slices"
	"strings"

	"github.com/lacuna-critic/lacuna/critic"
)

// listing is the files and packages that test runners name as they go.
type listing struct {
	// executed says of each file whether a test in it ran.
	executed map[string]bool
	packages []goPackage
	// scripts is how many JavaScript files ran, and filesCounted how many the summary says did.
	scripts, filesCounted int
	// pythonTests is how many tests pytest marked as run, and pythonFile the file that it marked last.
	pythonTests int
	pythonFile  string
}

// read reports whether the line is part of a listing.
func (l *listing) read(line string) bool {
	first, rest, _ := strings.Cut(line, " ")
	switch first {
	case "ok", "?":
		_, fields, _ := strings.Cut(line, "\t")
		name, _, isPackage := strings.Cut(fields, "\t")
		if !isPackage {
			return false
		}
		executed := !containsAny(line, "[no test files]", "[no tests to run]")
		l.packages = append(l.packages, goPackage{strings.TrimSpace(name), executed})
		return true
	case "PASS", "FAIL", "✓", "❯", "↓":
		return l.readScript(first, rest)
	}
	file, _, namesTest := strings.Cut(first, "::")
	if !strings.HasSuffix(file, ".py") {
		// The marks of a file with many tests go on over several lines.
		return l.pythonFile != "" && strings.HasSuffix(line, "%]") && l.readMarks(l.pythonFile, line)
	}
	if !namesTest {
		return l.readMarks(file, rest)
	}
	return containsAny(rest, "PASSED", "FAILED", "XFAIL", "XPASS", "ERROR") && l.readMarks(file, ".")
}

// readScript reads Jest's "PASS a.test.js" and Vitest's "✓ a.test.js (2 tests)". A project's name may come first.
func (l *listing) readScript(mark, rest string) bool {
	words := strings.Fields(rest)
	at := slices.IndexFunc(words, func(word string) bool { return slices.Contains(scriptExtensions(), path.Ext(word)) })
	if at < 0 || at > 1 || mark != "PASS" && mark != "FAIL" && !containsAny(rest, " test)", " tests)", " test |", " tests |") {
		return false
	}
	if ran := mark != "↓"; ran && !l.executed[words[at]] {
		l.scripts++
	}
	addName(&l.executed, words[at], mark != "↓")
	return true
}

// readMarks reads the characters that pytest prints for a file's tests, as in "..sF [ 40%]".
func (l *listing) readMarks(file, text string) bool {
	marks, _, _ := strings.Cut(text, " ")
	if marks == "" || strings.Trim(marks, ".sFExXR") != "" {
		return false
	}
	ran := len(marks) - strings.Count(marks, "s") - strings.Count(marks, "R")
	l.pythonFile, l.pythonTests = file, l.pythonTests+ran-strings.Count(marks, "x")
	addName(&l.executed, file, ran > 0)
	return true
}

func addName(names *map[string]bool, name string, executed bool) {
	if *names == nil {
		*names = map[string]bool{}
	}
	(*names)[name] = (*names)[name] || executed
}

func scriptExtensions() []string { return runnerExtensions()["jest"] }

// shown returns the listing. It is complete only where it accounts for the summary, since people and hosts shorten output.
func (l *listing) shown(counted critic.Tally) *critic.ShownTests {
	if l.executed == nil && l.packages == nil {
		return nil
	}
	shown := &critic.ShownTests{}
	addShown(shown, l.executed)
	addPackages(shown, l.packages)
	if l.filesCounted > 0 && l.scripts >= l.filesCounted {
		shown.Complete = scriptExtensions()
	} else if counted.Executed() > 0 && l.pythonTests >= counted.Executed() {
		shown.Complete = []string{".py"}
	}
	return shown
}

func addShown(shown *critic.ShownTests, names map[string]bool) {
	for name, executed := range names {
		addShownName(shown, name, executed)
	}
}

func addShownName(shown *critic.ShownTests, name string, executed bool) {
	if executed {
		shown.Executed = append(shown.Executed, name)
	} else {
		shown.Idle = append(shown.Idle, name)
	}
}
