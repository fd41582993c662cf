package actions

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/lacuna-critic/lacuna/critic"
)

// signs is what an output says of how its commands ended.
type signs struct {
	// counted comes from runners' summary lines; listed, from lines of single tests.
	counted, listed critic.Tally
	// summary is set when a test runner's closing lines were seen.
	summary                   bool
	testsPassed, testsFailed  bool
	nothingRan                bool
	checkFailed, buildFailed  bool
	taskFailed                bool
	committed, commitFailed   bool
	pushed, pushFailed        bool
	merged, openedPullRequest bool
	// moduleTested is set when Gradle, which prints no count, tested one module of perhaps several.
	moduleTested bool
	// noWork is set when a task runner or linter found nothing to work on.
	noWork bool
	// wrapperFailed is set when the likes of docker or ssh could not start their command.
	wrapperFailed bool
	notFound      []string
	// unstarted holds the lines that name a script, task or folder that a step could not use.
	unstarted []string
}

var colourCodes = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile("\x1b\\[[0-9;]*[A-Za-z]") })

// longestSign is longer than any line that a runner ends with.
const longestSign = 300

func readSigns(output string) signs {
	if strings.Contains(output, "\x1b[") {
		output = colourCodes().ReplaceAllString(output, "")
	}
	var s signs
	for line := range strings.Lines(output) {
		if line = strings.TrimSpace(line); line != "" {
			s.readLine(line[:min(len(line), longestSign)])
		}
	}
	return s
}

func (s *signs) readLine(line string) {
	if line[0] == '[' {
		label, rest, _ := strings.Cut(line, "] ")
		// "[main 1a2b3c4] subject" is git's; any other label is a runner's prefix.
		if hash := label[strings.LastIndexByte(label, ' ')+1:]; len(hash) >= 7 && strings.Trim(hash, "0123456789abcdef") == "" {
			s.committed = true
			return
		}
		s.testsFailed = s.testsFailed || strings.Contains(label, " FAILED ")
		s.testsPassed = s.testsPassed || strings.Contains(label, " PASSED ")
		line = strings.TrimSpace(rest)
	}
	if !s.readTestLine(line) && !s.readGitLine(line) && !s.readErrorLine(line) {
		s.readCounts(line)
	}
}

func (s *signs) readTestLine(line string) bool {
	switch {
	case hasAnyPrefix(line, "ok  ", "ok \t", "ok\t"):
		hollow := strings.Contains(line, "[no tests to run]")
		s.summary, s.nothingRan, s.testsPassed = true, s.nothingRan || hollow, s.testsPassed || !hollow
	case strings.HasPrefix(line, "--- PASS"):
		s.listed.Passed++
	case strings.HasPrefix(line, "--- SKIP"):
		s.listed.Skipped++
	case line == "FAIL" || hasAnyPrefix(line, "--- FAIL", "FAIL\t", "FAILED ", "not ok ", "** TEST FAILED", "FAILURES!", "Test Run Failed"),
		strings.HasPrefix(line, "FAIL ") && !strings.Contains(line, "coverage"):
		s.testsFailed, s.summary = true, s.summary || hasAnyPrefix(line, "FAIL\t", "--- FAIL")
		s.buildFailed = s.buildFailed || strings.Contains(line, "[build failed]")
	case strings.HasPrefix(line, "> Task ") && strings.HasSuffix(strings.TrimSuffix(strings.TrimSuffix(line, " UP-TO-DATE"), " FROM-CACHE"), ":test"):
		s.moduleTested = true
	case strings.Contains(line, "o test") && containsAny(line, "no tests ran", "No tests found", "No test files found", "[no test files]",
		"No tests were found", "No tests to run", "No tests executed", "no test specified", "No test is available"),
		hasAnyPrefix(line, "collected 0 items", "Tests are skipped", "No test matches"),
		strings.HasPrefix(line, "> Task ") && strings.HasSuffix(line, ":test SKIPPED"), strings.HasSuffix(line, ":test NO-SOURCE"):
		s.nothingRan = true
	default:
		return false
	}
	return true
}

func (s *signs) readGitLine(line string) bool {
	switch {
	case hasAnyPrefix(line, "nothing to commit", "no changes added to commit", "husky - ", "Aborting commit", "Author identity unknown", "fatal: failed to write commit"):
		// git status prints the same words after a quiet commit.
		s.commitFailed = s.commitFailed || !strings.Contains(line, "working tree clean")
	case hasAnyPrefix(line, "! [rejected]", "! [remote rejected]", "error: failed to push", "fatal: Could not read from remote",
		"fatal: No configured push", "fatal: The current branch", "fatal: Authentication failed"):
		s.pushFailed = true
	case hasAnyPrefix(line, "* [new branch]", "* [new tag]", "Everything up-to-date") || strings.Contains(line, " -> ") && strings.Contains(line, ".."):
		s.pushed = true
	case hasAnyPrefix(line, "Successfully rebased", "Merge made by", "Fast-forward", "Already up to date"):
		s.merged = true
	case strings.HasPrefix(line, "https://") && containsAny(line, "/pull/", "/merge_requests/"):
		s.openedPullRequest = true
	default:
		return false
	}
	return true
}

func (s *signs) readErrorLine(line string) bool {
	if len(s.unstarted) < mostUnstarted && reportsNoStart(line) {
		s.unstarted = append(s.unstarted, line)
	}
	switch {
	case hasAnyPrefix(line, "BUILD FAIL", "** BUILD FAILED", "Build FAILED", "error: could not compile", "Failed to compile", "error[E"):
		s.buildFailed, s.taskFailed = true, true
	case hasAnyPrefix(line, "make: ***", "npm ERR!", "npm error", "ERROR task failed", "ELIFECYCLE", "error Command failed", "error: Recipe", "task: Failed"):
		s.taskFailed, s.wrapperFailed = true, s.wrapperFailed || strings.HasPrefix(line, "npm error could not determine executable")
	case hasAnyPrefix(line, "None of the selected packages has", "No projects matched", "warning: No Python files found"),
		strings.HasSuffix(line, "No tasks were executed as part of this run."), strings.HasSuffix(line, "model configs and model specification args"):
		s.noWork = true
	case hasAnyPrefix(line, "Cannot connect to the Docker daemon", "docker: ", "Error response from daemon", "OCI runtime exec failed", "no configuration file provided",
		"ssh: connect to host", "ssh: Could not resolve", "error: Failed to spawn"):
		s.wrapperFailed = true
	case strings.HasPrefix(line, "make") && strings.HasSuffix(line, ": No such file or directory"):
		s.readNotFound(strings.TrimSuffix(line, "No such file or directory") + "not found")
	case containsAny(line, "not found", "is not recognized", "No module named"):
		s.readNotFound(line)
	case isDiagnostic(line):
		s.checkFailed = true
	default:
		return false
	}
	return true
}

// readNotFound reads the ways in which shells say that a program does not exist.
func (s *signs) readNotFound(line string) {
	line = " " + strings.Join(strings.FieldsFunc(line, func(r rune) bool { return strings.ContainsRune(`'": `, r) }), " ")
	for _, phrase := range []string{" command not found", " not found", " is not recognized", " No module named"} {
		if before, after, found := strings.Cut(line, phrase); found {
			words := strings.Fields(before)
			if named := strings.Fields(after); len(named) == 1 {
				words = named
			}
			if len(words) > 0 {
				s.notFound = append(s.notFound, programName(words[len(words)-1]))
			}
			return
		}
	}
}

// reportsNoStart recognises a shell's or a task runner's word that it could not run something.
func reportsNoStart(line string) bool {
	return hasAnyPrefix(line, "bash: ", "sh: ", "/bin/", "/usr/bin/bash", "zsh:", "cd: ", "(eval):") && containsAny(line, "Permission denied", "permission denied", "o such file or directory", "can't cd") ||
		hasAnyPrefix(line, "npm ", "make", "error", "ERR_PNPM", "task: ", "Task '", "Don't know") && containsAny(line, "Missing script", "No rule to make", "Nothing to be done", "is up to date", "not found", "not contain recipe", "not exist", "build task")
}

// neverStarted reports whether the output says that a step's script or task could not be run.
func (s *signs) neverStarted(step *step) bool {
	if s.wrapperFailed && step.wrapped {
		return true
	}
	names, quoted := step.argv[:1], taskRunners()[step.argv[0]]
	if quoted {
		names = step.argv[1:]
	}
	return slices.ContainsFunc(s.unstarted, func(line string) bool {
		return slices.ContainsFunc(names, func(name string) bool {
			if quoted {
				return containsAny(line, `"`+name+`"`, "'"+name+"'", "`"+name+"`", "script: "+name)
			}
			// A shell names the program before the cause, and zsh after it.
			return strings.Contains(line, " "+name+": ") && strings.ContainsAny(name, "/") || strings.HasSuffix(line, ": "+name) || name == "cd" && strings.Contains(line, "cd:")
		})
	})
}

// lacksRunner reports whether a task could not find the program that does its kind of check.
func (s *signs) lacksRunner(step *step, kind critic.Kind) bool {
	return kind.IsCheck() && taskRunners()[step.argv[0]] && !s.summary &&
		slices.ContainsFunc(s.notFound, func(program string) bool { return slices.Contains(programs()[program], kind) })
}

// mostUnstarted is more steps than one script fails to start.
const mostUnstarted = 8

// isDiagnostic recognises a compiler's or linter's error, as in "a.go:3:1: undefined".
func isDiagnostic(line string) bool {
	if hasAnyPrefix(line, "error[", "Would reformat", "would reformat", "Code style issues") {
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
	testsFailed := s.testsFailed || s.counted.Failed > 0
	good, bad := false, false
	switch kind {
	case critic.KindTest:
		allSkipped := s.listed.Skipped > 0 && s.listed.Passed == 0
		good = s.counted.Passed+s.listed.Passed > 0 || s.testsPassed && !allSkipped
		bad = testsFailed || s.buildFailed || !good && s.taskFailed && !s.checkFailed
		if !good && !bad && (s.nothingRan && !s.moduleTested || s.summary) {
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

func (s *signs) showFailure() bool {
	return s.testsFailed || s.counted.Failed > 0 || s.checkFailed || s.buildFailed || s.taskFailed || s.wrapperFailed || len(s.notFound)+len(s.unstarted) > 0
}

// tally counts the tests. Lines of single tests add up only when none were filtered out.
func (s *signs) tally(filtered bool) critic.Tally {
	if s.counted != (critic.Tally{}) || filtered {
		return s.counted
	}
	return s.listed
}
