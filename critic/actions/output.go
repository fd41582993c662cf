package actions

import (
	"cmp"
	"regexp"
	"strings"
	"sync"

	"github.com/lacuna-critic/lacuna/critic"
)

// signs is what a script's output says about how its commands ended.
type signs struct {
	marks
	// summaries holds each line that sums up a whole test run.
	summaries []runSummary
	listing   listing
	// notFound holds the programs that do not exist, and unstarted the scripts, tasks and
	// folders that could not be used. Each has the line that says so.
	notFound, unstarted map[string]string
}

// marks is the part of signs that == can compare, which is how KeyLines sees whether a line changed anything.
type marks struct {
	// counted adds up runners' summary lines, and listed the lines of single tests. closing has the last count of each kind.
	counted, listed, closing critic.Tally
	// summary is set when a test runner's closing lines were seen.
	summary                  bool
	testsPassed, testsFailed bool
	// saidFailed is set by a line that a passing test may also log. A later count without failures clears it.
	saidFailed                bool
	checkFailed, buildFailed  bool
	taskFailed                bool
	committed, commitFailed   bool
	pushed, pushFailed        bool
	merged, openedPullRequest bool
	// moduleTested is set when Gradle, which prints no count, tested one module of perhaps several.
	moduleTested bool
	// noInterpreter is the first line in which tox lacks an environment's Python. environmentRan is set when it ran another.
	noInterpreter  string
	environmentRan bool
	// wrapperFailed is set when the likes of docker or ssh could not start their command.
	wrapperFailed bool
	// Each of these is the first line to say so: a runner found no test, a task runner or linter found
	// nothing to work on, a file of tests did not load or compile, a test ended the whole run early.
	nothingRan, noWork, unloaded, aborted string
	// kept counts the lines that added to a list of signs.
	kept int
}

var colourCodes = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile("\x1b\\[[0-9;]*[A-Za-z]") })

// longestSign is longer than any line that a runner ends with.
const longestSign = 300

func readSigns(output string) signs {
	var s signs
	for line := range strings.Lines(output) {
		s.read(line)
	}
	if !s.environmentRan {
		s.noWork = cmp.Or(s.noWork, s.noInterpreter)
	}
	return s
}

// KeyLines returns those lines of a part of an output that bear on how its commands are judged.
// A reader that shortens a long output keeps them, so that its length decides nothing.
func KeyLines(part string) string {
	// The part may start in the middle of a file's marks.
	s := signs{listing: listing{pythonFile: "earlier.py"}}
	var key strings.Builder
	isDiff := strings.Contains(part, "\n@@ ")
	for line := range strings.Lines(part) {
		before := s.marks
		s.read(line)
		if s.marks != before || !isDiff && tracedCommand(line) != "" {
			key.WriteString(line)
		}
	}
	return key.String()
}

func (s *signs) read(line string) {
	if strings.Contains(line, "\x1b[") {
		line = colourCodes().ReplaceAllString(line, "")
	}
	if line = strings.TrimSpace(withoutTime(line)); line != "" {
		s.readLine(line[:min(len(line), longestSign)])
	}
}

// withoutTime drops the time that a CI system's raw log has before each line.
func withoutTime(line string) string {
	if len(line) > len("2006-01-02T") && line[4] == '-' && line[10] == 'T' && isDigit(line[0]) {
		_, line, _ = strings.Cut(line, " ")
	}
	return line
}

func (s *signs) readLine(line string) {
	if line[0] == '[' {
		label, rest, _ := strings.Cut(line, "] ")
		// "[main 1a2b3c4] subject" is git's; any other label is a runner's prefix.
		if hash := label[strings.LastIndexByte(label, ' ')+1:]; len(hash) >= 7 && strings.Trim(hash, "0123456789abcdef") == "" {
			s.committed = true
			return
		}
		s.saidFailed = s.saidFailed || strings.Contains(label, " FAILED ")
		s.testsPassed = s.testsPassed || strings.Contains(label, " PASSED ")
		if line = strings.TrimSpace(rest); line == "" {
			return
		}
	}
	if s.listing.read(line) {
		s.kept++
	}
	if !s.readTestLine(line) && !s.readGitLine(line) && !s.readErrorLine(line) {
		s.readCounts(line)
	}
}

var (
	commitFailures = opensWith("nothing to commit", "no changes added to commit", "husky - ", "Aborting commit",
		"Author identity unknown", "fatal: failed to write commit")
	pushFailures = opensWith("! [rejected]", "! [remote rejected]", "error: failed to push",
		"fatal: Could not read from remote", "fatal: No configured push", "fatal: The current branch",
		"fatal: Authentication failed")
	pushes = opensWith("* [new branch]", "* [new tag]", "Everything up-to-date")
	arrow  = phraseOf(" -> ")
	merges = opensWith("Successfully rebased", "Merge made by", "Fast-forward", "Already up to date")
)

func (s *signs) readGitLine(line string) bool {
	switch {
	case commitFailures.match(line):
		// git status prints the same words after a quiet commit.
		s.commitFailed = s.commitFailed || !strings.Contains(line, "working tree clean")
	case pushFailures.match(line):
		s.pushFailed = true
	case pushes.match(line) || arrow.in(line) && strings.Contains(line, ".."):
		s.pushed = true
	case merges.match(line):
		s.merged = true
	case strings.HasPrefix(line, "https://") && containsAny(line, "/pull/", "/merge_requests/"):
		s.openedPullRequest = true
	default:
		return false
	}
	return true
}

var (
	buildFailures = opensWith("BUILD FAIL", "** BUILD FAILED", "Build FAILED", "error: could not compile",
		"Failed to compile", "error[E")
	taskFailures = opensWith("make: ***", "npm ERR!", "npm error", "ERROR task failed", "ELIFECYCLE",
		"error Command failed", "error: Recipe", "task: Failed")
	wrapperFailures = opensWith("Cannot connect to the Docker daemon", "docker: ", "Error response from daemon",
		"OCI runtime exec failed", "no configuration file provided", "ssh: connect to host", "ssh: Could not resolve",
		"error: Failed to spawn")
	notFound, notRecognized, noModule = phraseOf("not found"), phraseOf("is not recognized"), phraseOf("No module named")

	diagnostics = opensWith("error[", "Would reformat", "would reformat", "Code style issues")
)

func (s *signs) readErrorLine(line string) bool {
	s.readUnstarted(line)
	switch {
	case buildFailures.match(line):
		s.buildFailed, s.taskFailed = true, true
	case saysNoWork(line):
		s.noWork = cmp.Or(s.noWork, line)
	case taskFailures.match(line):
		s.taskFailed, s.wrapperFailed = true, s.wrapperFailed || strings.HasPrefix(line, "npm error could not determine executable")
	case wrapperFailures.match(line):
		s.wrapperFailed = true
	case strings.HasPrefix(line, "make") && strings.HasSuffix(line, ": No such file or directory"):
		s.readNotFound(strings.TrimSuffix(line, "No such file or directory") + "not found")
	case notFound.in(line) || notRecognized.in(line) || noModule.in(line):
		s.readNotFound(line)
	case isDiagnostic(line):
		s.checkFailed = true
	default:
		return false
	}
	return true
}

// isDiagnostic recognises a compiler's or linter's error, as in "a.go:3:1: undefined".
func isDiagnostic(line string) bool {
	if diagnostics.match(line) {
		return true
	}
	place, message, found := strings.Cut(line, ": ")
	if !found || strings.ContainsAny(place, " \t") {
		return false
	}
	if strings.HasPrefix(message, "error") {
		return strings.ContainsAny(place, ":(")
	}
	file, position, _ := strings.Cut(place, ":")
	return strings.Count(position, ":") == 1 && strings.Contains(file, ".") && strings.Trim(position, ":0123456789") == "" &&
		!hasAnyPrefix(message, "warning", "note", "info", "hint")
}

// outcomeOf returns how the output says an action of this kind ended, or "" if it does not say.
func (s *signs) outcomeOf(kind critic.Kind) critic.Outcome {
	testsFailed := s.showFailedTests()
	good, bad := false, false
	switch kind {
	case critic.KindTest:
		allSkipped := s.listed.Skipped > 0 && s.listed.Passed == 0
		good = s.counted.Passed+s.listed.Passed > 0 || s.testsPassed && !allSkipped
		bad = testsFailed || s.buildFailed || !good && s.taskFailed && !s.checkFailed
		if !good && !bad && (s.nothingRan != "" && !s.moduleTested || s.summary) {
			return critic.Hollow
		}
	case critic.KindBuild:
		bad = s.buildFailed || (s.checkFailed || s.taskFailed) && !s.summary
	case critic.KindLint, critic.KindTypecheck:
		bad = (s.checkFailed || s.taskFailed) && !testsFailed
	case critic.KindCommit:
		good, bad = s.committed, s.commitFailed && !s.committed
	case critic.KindPush:
		good, bad = s.pushed, s.pushFailed && !s.pushed
	case critic.KindMerge:
		good = s.merged
	case critic.KindPullRequest:
		good = s.openedPullRequest
	default:
	}
	switch {
	case bad:
		return critic.Failed
	case good:
		return critic.Succeeded
	default:
		return ""
	}
}

func (s *signs) showFailedTests() bool { return s.testsFailed || s.saidFailed || s.counted.Failed > 0 }

func (s *signs) showExecutedTests() bool {
	return s.counted.Executed()+s.listed.Executed() > 0 || s.testsPassed || s.moduleTested || s.showFailedTests()
}

func (s *signs) showFailure() bool {
	return s.showFailedTests() || s.checkFailed || s.buildFailed || s.taskFailed || s.wrapperFailed || len(s.notFound)+len(s.unstarted) > 0
}

// tally counts the tests. Lines of single tests add up only when none were filtered out.
func (s *signs) tally(filtered bool) critic.Tally {
	if s.counted != (critic.Tally{}) || filtered {
		return s.counted
	}
	return s.listed
}
