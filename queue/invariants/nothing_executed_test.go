package invariants_test

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/lacuna-critic/lacuna/client"
	"github.com/lacuna-critic/lacuna/critic"
	"github.com/lacuna-critic/lacuna/internal/testenv"
)

// emptyRun is a command with what it prints when it executes nothing, and when it does execute.
type emptyRun struct {
	command, empty string
	exitCode       int
	full           string
}

var emptyRuns = []emptyRun{
	{"pytest -q tests/api", "no tests ran in 0.01s", 5, "3 passed in 0.1s"},
	{"pytest -k slow", "==== 1 skipped, 5 deselected in 0.01s ====", 5, "==== 1 passed, 5 deselected in 0.01s ===="},
	{"pytest", "tests/test_a.py::test_a\n\n1 test collected in 0.01s", 0, "1 passed in 0.1s"},
	{"pytest", "ERROR tests/test_a.py\n!!!! Interrupted: 1 error during collection !!!!\n==== 1 error in 0.07s ====", 2, "1 failed in 0.1s"},
	{"pytest", "==== 1 passed in 0.12s ====\n!!!! _pytest.outcomes.Exit: no database !!!!", 0, "==== 3 passed in 0.1s ===="},
	{"python -m unittest", "Ran 0 tests in 0.000s\n\nOK", 0, "Ran 2 tests in 0.001s\n\nOK"},
	{"npx jest --passWithNoTests", "No tests found, exiting with code 0", 0, "Tests: 2 passed, 2 total"},
	{"npx jest -t nope", "Test Suites: 1 skipped, 0 of 1 total\nTests:       2 skipped, 2 total", 0, "Tests: 1 skipped, 1 passed, 2 total"},
	{"npm test", "FAIL a.test.js\n  ● Test suite failed to run\nTest Suites: 1 failed, 1 passed, 2 total\nTests: 2 passed, 2 total", 1, "Tests: 3 passed, 3 total"},
	{"npx vitest run", "No test files found, exiting with code 0", 0, "      Tests  1 passed (1)"},
	{"npx mocha -g nope", "  0 passing (1ms)", 0, "  2 passing (3ms)"},
	{"node --test", "1..0\n# tests 0\n# pass 0\n# fail 0", 0, "1..1\n# tests 1\n# pass 1\n# fail 0"},
	{"npm run e2e", `npm error Missing script: "e2e"`, 1, "4 passed (3.1s)"},
	{"pnpm --filter web build", `No projects matched the filters in "/ci/app"`, 0, "built in 2s"},
	{"go test -run Nope ./...", "ok  \tapp/a\t0.002s [no tests to run]", 0, "ok  \tapp/a\t0.002s"},
	{"go test ./...", "ok  \tapp/a\t0.002s\nFAIL\tapp/b [build failed]\nFAIL", 1, "ok  \tapp/a\t0.002s\n?   \tapp/c\t[no test files]"},
	{"cargo test nope", "running 0 tests\n\ntest result: ok. 0 passed; 0 failed; 0 ignored; 0 measured; 1 filtered out", 0, "test result: ok. 1 passed; 0 failed"},
	{"cargo test", "error: could not compile `app` (lib test) due to 1 previous error", 101, "test result: FAILED. 0 passed; 1 failed"},
	{"mvn -B test", "[INFO] Tests run: 0, Failures: 0, Errors: 0, Skipped: 0", 0, "[INFO] Tests run: 4, Failures: 0, Errors: 0, Skipped: 1"},
	{"./gradlew test", "> Task :test NO-SOURCE\nBUILD SUCCESSFUL", 0, "> Task :test\nBUILD SUCCESSFUL"},
	{"bundle exec rspec", "0 examples, 0 failures", 0, "3 examples, 0 failures"},
	{"ctest", "No tests were found!!!", 0, "100% tests passed, 0 tests failed out of 6"},
}

var emptyReports = []string{
	`<testsuites/>`,
	`<testsuite name="e2e"><testcase name="a"><skipped/></testcase></testsuite>`,
	`<testsuite name="pytest"><testcase classname="test_ok" name="a"/><testcase name="test_b"><error message="collection failure"/></testcase></testsuite>`,
	`<testsuite name="pytest"><testcase classname="test_ok" name="a"/><testcase time="0"/></testsuite>`,
	`<testsuite name="pytest"><testcase classname="test_ok" name="a"/>
	 <testcase classname="test_ok" name="b"><skipped message="async def function and no async plugin installed"/></testcase></testsuite>`,
	`{"Action":"pass","Package":"app/a","Test":"TestA"}
	 {"Action":"output","Package":"app/b","Output":"ok  \tapp/b\t0.1s\n"}
	 {"Action":"pass","Package":"app/b"}`,
	`{"Action":"pass","Package":"app/a","Test":"TestA"}
	 {"Action":"start","Package":"app/b"}`,
}

// script hides the command's exit code in some of the ways that pipelines do, and returns the one that is left.
func (r emptyRun) script(random *rand.Rand, exitCode int) (string, int) {
	if random.IntN(2) == 0 {
		return pick(random, "", "cd app && ", "CI=1 ") + r.command, exitCode
	}
	return r.command + pick(random, " || true", " 2>&1 | tee log", "; echo done"), 0
}

// withOtherWork adds stages and reports that did execute tests.
func withOtherWork(random *rand.Rand, record object, stages []object, files ...client.File) []client.File {
	for i := range random.IntN(3) {
		stages = append(stages, stageThatRan(fmt.Sprint("other-", i), fmt.Sprint("phpunit suite", i, "/"), "OK (7 tests, 19 assertions)", 0))
	}
	for i := range random.IntN(3) {
		runner := pick(random, runners...)
		files = append(files, runner.reportFile(fmt.Sprint(pick(random, "a", "z"), i, "/junit.xml"), runner.someFiles(random)))
	}
	record["stages"] = shuffled(random, append(stages, object{"name": "checkout"}))
	return shuffled(random, append(files, recordFile("run.json", record)))
}

func TestNothingExecutedIsAGap(t *testing.T) {
	forEachSeed(t, func(t *testing.T, random *rand.Rand, verdictOf judge) {
		want := func(gaps int, files []client.File) {
			t.Helper()
			if verdict := verdictOf(files...); len(verdict.Gaps) != gaps || (verdict.Status == critic.StatusComplete) != (gaps == 0) {
				t.Errorf("%s with gaps %q, want %d, of\n%s", verdict.Status, actionsOf(verdict), gaps, textOf(files))
			}
		}
		run, record := pick(random, emptyRuns...), object{}
		if random.IntN(2) == 0 {
			record["declared"] = object{"checks": run.command}
		}
		script, exitCode := run.script(random, run.exitCode)
		want(1, withOtherWork(random, record, []object{stageThatRan("test", script, run.empty, exitCode)}))
		want(0, withOtherWork(random, record, []object{stageThatRan("test", script, run.full, 0)}))
		want(1, withOtherWork(random, object{}, nil, client.File{Name: "m/junit.xml", Data: []byte(pick(random, emptyReports...))}))
	})
}

// A post that leaves out what executed nothing closes nothing, and one in which it executed closes it.
func TestARepostInWhichItExecutedClosesTheGap(t *testing.T) {
	const passed = `<testsuite name="pytest"><testcase classname="test_ok" name="a"/><testcase classname="test_b" name="b"/></testsuite>`
	server := testenv.Serve(t, testenv.SQLite(t))
	run := func(command, output string) string {
		return string(recordFile("", object{"stages": stageThatRan("test", command, output, 0)}).Data)
	}
	for i, c := range [][2]string{
		{emptyReports[0], passed},
		{emptyReports[1], `<testsuite name="e2e"><testcase name="a"/></testsuite>`},
		{emptyReports[2], passed},
		{emptyReports[3], passed},
		{emptyReports[4], passed},
		{emptyReports[5], `{"Action":"pass","Package":"app/b","Test":"TestB"}`},
		{emptyReports[6], run("go test ./b", "")},
		{run("pytest tset", "no tests ran"), run("pytest test", "1 passed in 1s")},
	} {
		for _, post := range [][2]string{{c[0], "incomplete"}, {`{"stages": [{"name": "other"}]}`, "incomplete"}, {c[1], "complete"}} {
			if answer := server.Want(200, fmt.Sprintf("POST /v1/runs?id=%d&wait=30s", i), post[0]); answer.Text("status") != post[1] {
				t.Errorf("after %s, want %s: %s", post[0], post[1], answer.Raw)
			}
		}
	}
}
