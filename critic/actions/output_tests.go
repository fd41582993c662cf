package actions

import (
	"cmp"
	"strings"

	"github.com/lacuna-critic/lacuna/critic"
)

// runSummary is the line that sums up one test run.
type runSummary struct {
	line    string
	tally   critic.Tally
	outcome critic.Outcome
}

func (s *signs) addSummary(tally critic.Tally, failedAsExpected bool, line string) {
	summary := runSummary{line, tally, critic.Hollow}
	if tally.Failed > 0 {
		summary.outcome = critic.Failed
	} else if tally.Passed > 0 || failedAsExpected {
		summary.outcome = critic.Succeeded
	}
	s.summaries = append(s.summaries, summary)
	s.kept++
}

// sumsUpOnce reports whether the step is one run of a runner that counts its tests once, at its end.
func (s *step) sumsUpOnce() bool {
	return !s.repeated && oneOf(s.argv[0], "pytest", "jest", "vitest", "node", "rspec", "phpunit") ||
		!s.repeated && len(s.argv) > 1 && oneOf(s.argv[0], "bun", "deno") && s.argv[1] == "test"
}

var (
	goPasses                                = opensWith("ok  ", "ok \t", "ok\t")
	testFailures                            = opensWith("--- FAIL", "FAIL\t", "FAILED (", "** TEST FAILED", "FAILURES!", "Test Run Failed")
	interpreterNotFound, couldNotFindPython = phraseOf(": InterpreterNotFound: "), phraseOf(" could not find python interpreter ")

	loggedFailures = opensWith("FAILED ", "not ok ")
)

func (s *signs) readTestLine(line string) bool {
	if saysNotLoaded(line) {
		s.unloaded = cmp.Or(s.unloaded, strings.Trim(line, "!_⎯● "))
	}
	switch {
	case goPasses.match(line):
		s.summary = true
		if strings.Contains(line, "[no tests to run]") {
			s.nothingRan = cmp.Or(s.nothingRan, line)
		} else {
			s.testsPassed = true
		}
	case strings.HasPrefix(line, "--- PASS"):
		s.listed.Passed++
	case strings.HasPrefix(line, "--- SKIP"):
		s.listed.Skipped++
	case line == "FAIL" || testFailures.match(line):
		s.testsFailed, s.summary = true, s.summary || hasAnyPrefix(line, "FAIL\t", "--- FAIL")
		s.buildFailed = s.buildFailed || strings.Contains(line, "[build failed]")
	case loggedFailures.match(line), strings.HasPrefix(line, "FAIL ") && !strings.Contains(line, "coverage"):
		s.saidFailed = true
	case strings.HasPrefix(line, "> Task ") && namesTestTask(strings.TrimSuffix(strings.TrimSuffix(line, " UP-TO-DATE"), " FROM-CACHE")):
		s.moduleTested = true
	case strings.HasPrefix(line, "!") && containsAny(line, "_pytest.outcomes.Exit", "KeyboardInterrupt"):
		s.aborted = cmp.Or(s.aborted, strings.Trim(line, "! "))
	case endsEmptyRun(line):
		line = strings.Trim(line, "= ")
		s.nothingRan = cmp.Or(s.nothingRan, line)
		s.addSummary(critic.Tally{}, false, line)
	case saysNoTests(line):
		s.nothingRan = cmp.Or(s.nothingRan, line)
	case interpreterNotFound.in(line) || couldNotFindPython.in(line):
		s.noInterpreter = cmp.Or(s.noInterpreter, line)
	case endsToxEnvironment(line):
		s.environmentRan = true
	default:
		return false
	}
	return true
}

// endsToxEnvironment matches the line in which tox says that an environment, which may be one of tests, ran its commands.
func endsToxEnvironment(line string) bool {
	name, result, _ := strings.Cut(line, ": ")
	return hasAnyPrefix(result, "OK (", "commands succeeded") && !containsAny(name, " ", "lint", "flake8", "mypy", "type", "doc")
}

// namesTestTask matches Gradle's :test, :integrationTest and :testDebugUnitTest, and not :compileTestJava.
func namesTestTask(line string) bool {
	task := line[strings.LastIndexByte(line, ':')+1:]
	return task == "test" || strings.HasSuffix(task, "Test") && !strings.Contains(task, " ")
}

var emptyRuns = opensWith("no tests ran", "no tests collected", "No tests found", "No test files found")

// endsEmptyRun matches the line that pytest, Jest or Vitest prints in place of a count. pytest's "25 tests collected" is a mere listing.
func endsEmptyRun(line string) bool {
	line = trimStart(line, "= ")
	return emptyRuns.match(line) ||
		line != "" && isDigit(line[0]) && containsAny(line, " tests collected", " test collected") && !strings.Contains(line, "error")
}

var noTests = opensWith("collected 0 items", "Tests are skipped", "No test matches", "NO TESTS RAN", "Listing tests:",
	"no packages to test", "warning: No matching test cases", "Can't run because no spec files", "No specs found",
	"Result: NOTESTS", "The following filters did not match any test files",
	"> There are test sources present and no filters are applied", "All tests have been excluded",
	"Paths given to \"mix test\" did not match")

var karmaRanNothing = phraseOf("): Executed 0 of 0 ")

// saysNoTests matches the other ways in which runners say that they executed no test.
func saysNoTests(line string) bool {
	return strings.Contains(line, "o test") && containsAny(line, "no tests ran", "No tests ran", "No tests found", "No test files found",
		"[no test files]", "No tests were found", "No tests to run", "no tests to run", "No tests executed", "no test specified",
		"No test is available", "No test targets were found", "No tests were executed", "No tests matching pattern", "No tests defined.",
		"No test modules found") ||
		noTests.match(line) ||
		// With -cover, Go prints this in place of "[no test files]".
		strings.HasSuffix(line, "\t\tcoverage: 0.0% of statements") ||
		line == "1..0" || karmaRanNothing.in(line) ||
		strings.HasPrefix(line, "> Task ") && namesTestTask(strings.TrimSuffix(strings.TrimSuffix(line, " SKIPPED"), " NO-SOURCE"))
}

var noWork = opensWith("None of the selected packages has", "No projects matched", "No projects found",
	"warning: No Python files found", "No tasks were run", "No projects with target",
	"lerna success run No packages found", "Cannot find project '", "Cannot find target \"",
	"Cannot find configuration for task", "No package found with name", "Missing tasks in project",
	"npm error No workspaces found", "error: package ID specification",
	"Could not find the selected project in the reactor", "Unknown lifecycle phase", "Cannot locate tasks that match",
	"go: go.mod file not found", "go: cannot find main module", "no Go files in ")

// saysNoWork matches a line in which a task runner, compiler or linter says that its filter matched nothing.
func saysNoWork(line string) bool {
	line = trimStart(strings.TrimPrefix(trimStart(line, "> "), "NX"), " x×")
	return noWork.match(line) ||
		strings.HasSuffix(line, "does not contain main module or its selected dependencies") ||
		strings.HasPrefix(line, "go: warning: ") && strings.HasSuffix(line, "matched no packages") ||
		strings.HasSuffix(line, "No tasks were executed as part of this run.") ||
		strings.HasSuffix(line, "model configs and model specification args")
}

var (
	banners      = opensWith("!!", "__", "⎯", "FAIL\t")
	loadFailures = opensWith("● Test suite failed to run", "ImportError while loading conftest",
		"ImportError: Failed to import test module", "error: could not compile", "COMPILATION ERROR", "> Compilation failed",
		"> Compilation error", "An error occurred while loading ", "Unable to find executable: ")
)

// saysNotLoaded matches a line in which a runner says that tests could not be imported or compiled.
func saysNotLoaded(line string) bool {
	return banners.match(line) &&
		containsAny(line, " during collection", "_ ERROR collecting ", " Failed Suites ", "[build failed]", "[setup failed]") ||
		loadFailures.match(line)
}

// SkippedByRunner reports whether a test was skipped for a reason that its runner gave, and nobody asked for:
// a missing plugin or program, an empty list of parameters, a forgotten `only`, or another test that did not pass.
func SkippedByRunner(reason string) bool {
	return containsAny(reason, "no async plugin installed", "async def functions are not natively supported",
		"coroutine functions are not natively", "got empty parameter set", "'only' option not set",
		"depends on not successfully finished", "This test depends on ",
		"Unable to find executable", "Required Files Missing", "Fixture dependency failed")
}
