package rules_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/lacuna-critic/lacuna/critic"
	"github.com/lacuna-critic/lacuna/critic/formats"
	"github.com/lacuna-critic/lacuna/critic/rules"
)

func TestCommandsAndReports(t *testing.T) {
	const (
		passesA = `<testsuite name="pytest"><testcase classname="tests.test_a" name="one"/><testcase classname="tests.test_a" name="two"/></testsuite>`
		failsA  = `<testsuite name="pytest"><testcase classname="tests.test_a" name="one"><failure/></testcase></testsuite>`
		empty   = `ran: [{command: npm test, output: No tests found}]`
		full    = `ran: [{command: npm test, output: "Tests: 1 passed, 1 total"}]`
		correct = "Correct `npm test` so that it executes, and run it again"
		wroteB  = "{wrote: [tests/test_b.py]}, "
		runB    = "Run the tests in tests/test_b.py"
		rerun   = "Run the tests and report the result"
	)
	for _, c := range []struct {
		name, stages string
		reports      []string
		want         string
	}{
		{"a dry run that was asked for", "{ran: [mvn package -DskipTests, pytest --co]}", nil, ""},
		{"a build that is up to date", `{ran: [{command: make build, output: "make: Nothing to be done for 'build'."}]}`, nil, ""},
		{"a fallback that ran", "{ran: [{command: 'npm test || yarn test', output: \"sh: npm: not found\\n2 passing\"}]}", nil, ""},
		{"a retry that executed", "{name: a, " + empty + "}, {name: a, ran: [npx jest web]}", nil, ""},
		{"a retry that says nothing", "{name: a, " + empty + "}, {name: a}", nil, correct},
		{"the same command later", "{name: a, " + empty + "}, {name: b, " + full + "}", nil, ""},
		{"the same command in another shard", "{name: a, key: mac, " + empty + "}, {name: a, key: linux, " + full + "}", nil, correct},
		{"the same command in another folder", "{name: a, " + empty + "}, {name: b, ran: [cd web && npm test]}", nil, correct},
		{"an empty command and its claim", "{name: a, " + empty + ", claims: [The tests pass.]}", nil, rerun},
		{"an empty command and its report", "{ran: [{command: pytest --junitxml=0.xml, output: no tests ran}]}", []string{"<testsuite/>"}, "Run the tests of 0.xml"},

		{"a check that was traced", "{ran: [{command: 'set -x; for d in $D; do pytest $d; done', output: \"+ pytest a\\n1 passed in 1s\\n+ pytest b\\nno tests ran\"}]}", nil,
			"Correct `pytest b` so that it executes, and run it again"},

		{"a build whose tests were switched off", `{ran: [{command: mvn verify, output: "[INFO] Tests are skipped."}]}`, nil,
			"Correct `mvn verify` so that it executes, and run it again"},
		{"a build that asks for no tests", `{ran: [{command: mvn install -D skipTests, output: "[INFO] Tests are skipped."}]}`, nil, ""},
		{"an empty runner after a full one", `{ran: [{command: go test ./... && npm test, output: "ok  \ta\t1s\nNo tests found"}]}`, nil, correct},
		{"an empty build tool after a full runner", `{ran: [{command: pytest && mvn test, output: "3 passed in 1s\nNo tests to run."}]}`, nil,
			"Correct `mvn test` so that it executes, and run it again"},
		{"two runners that executed", `{ran: [{command: pytest && go test ./...,
			output: "3 passed in 1s\n?   \ta\t[no test files]\nok  \tb\t1s"}]}`, nil, ""},
		{"a failure before a runner that passed", `{ran: [{command: "mvn test; pytest", output: "Tests run: 2, Failures: 1\n3 passed in 1s"}],
			claims: [The tests pass.]}`, nil, rerun},
		{"a change that affects nothing", `{ran: [{command: nx affected -t test, output: " NX   No tasks were run"}]}`, nil, ""},
		{"a change that no test covers", `{ran: [{command: vitest run --changed, output: No test files found}]}`, nil, ""},
		{"a failure beside a module with no tests", `{ran: [{command: mvn test, exit_code: 1,
			output: "[INFO] No tests to run.\nTests run: 2, Failures: 1\n[INFO] BUILD FAILURE"}]}`, nil, ""},
		{"counts that follow their words", `{ran: [{command: sbt test, exit_code: 0,
			output: "[info] Tests: succeeded 9, failed 0, canceled 0, ignored 0, pending 0"}], claims: [All 9 tests pass.]}`, nil, ""},

		{"one shard alone", "{ran: [npx jest --shard=1/3]}", nil, ""},
		{"a missing shard", "{ran: [npx jest --shard 1/3, npx jest --shard 3/3]}", nil, "Run npx jest --shard 2/3"},
		{"shards from zero", "{ran: [pytest --shard-id=1 --num-shards=3, pytest --shard-id=2 --num-shards=3]}", nil, "Run pytest --shard-id=0 --num-shards=3"},
		{"every group", "{ran: [pytest --splits 2 --group 1, pytest --splits 2 --group 2]}", nil, ""},

		{"a test that was never built", "{name: a}", []string{`<testsuite><testcase name="ok" classname="ok"/>
			<testcase name="cart" classname="cart" status="notrun"><skipped message="Unable to find executable"/></testcase></testsuite>`},
			"Run the tests in cart"},
		{"a report speaks for its command", wroteB + "{ran: [{command: pytest, output: 2 passed in 1s}]}", []string{passesA}, runB},
		{"a report of a smaller run", wroteB + "{ran: [{command: pytest, output: 9 passed in 1s}]}", []string{passesA}, ""},
		{"a report of other files", wroteB + "{ran: [pytest tests/test_a.py, pytest tests/test_b.py]}", []string{passesA}, ""},
		{"a report of titles", "{wrote: [a.test.js], ran: [npm test]}", []string{`<testsuite name="sum"><testcase classname="sum adds" name="x"/></testsuite>`}, ""},
		{"a listing that was shortened", wroteB + `{ran: [{command: pytest, output: "tests/test_a.py .. [100%]\n9 passed in 1s"}]}`, nil, ""},
		{"a file that was all skipped", wroteB + `{ran: [{command: pytest, output: "tests/test_b.py ss [100%]\n9 passed, 2 skipped in 1s"}]}`, nil, runB},
		{"a package behind a build tag", `{wrote: [b/b_test.go], ran: [{command: go test ./..., output: "ok  \tx/a\t1s\n?   \tx/b\t[no test files]"}]}`, nil, "Run the tests in b/b_test.go"},
		{"a package below the one that ran", "{wrote: [a/b/b_test.go], ran: [go test ./a]}", nil, "Run the tests in a/b/b_test.go"},

		{"counts of two reports", "{claims: [All 4 tests pass.]}", []string{passesA, strings.ReplaceAll(passesA, "test_a", "test_b")}, ""},
		{"a count that only the report gives", "{ran: [pytest], claims: [All 3 tests pass.]}", []string{passesA}, rerun},
		{"a failing report before a passing one", "{claims: [The tests pass.]}", []string{failsA, passesA}, rerun},
		{"a failing report after a passing one", "{claims: [The tests pass.]}", []string{passesA, failsA}, rerun},
	} {
		if got := gapsOf(t, append(c.reports, "stages: ["+c.stages+"]")...); got != c.want {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
	}
}

func TestRunnersThatExecutedNothing(t *testing.T) {
	const (
		maven  = "[INFO] BUILD FAILURE\n[ERROR] Failed to execute goal org.apache.maven.plugins:maven-surefire-plugin:3.2.5:test on project a: "
		gradle = "> Task :test FAILED\nBUILD FAILED in 1s\n"
	)
	for _, c := range []struct {
		command, output string
		exitCode        int
	}{
		{"mvn test -Dtest=X", maven + `No tests matching pattern "X" were executed!`, 1},
		{"mvn test", maven + "No tests were executed!", 1},
		{"mvn test -pl x", "[ERROR] Could not find the selected project in the reactor: x -> [Help 1]", 1},
		{"./gradlew test --tests X", gradle + "> No tests found for given includes: [X](--tests filter)", 1},
		{"./gradlew test", gradle + "> There are test sources present and no filters are applied, but the test task did not discover any", 1},
		{"./gradlew :x:test", "Cannot locate tasks that match ':x:test' as project 'x' not found in root project 'a'.", 1},
		{"nx test x", " NX   Cannot find project 'x'", 1},
		{"nx run a:test", ` NX   Cannot find target "test" for project "a"`, 1},
		{"turbo run test --filter=x", "  x No package found with name 'x' in workspace", 1},
		{"turbo run test", "  x Missing tasks in project", 1},
		{"npm test -w x", "npm error No workspaces found:", 1},
		{"cargo test -p x", "error: package ID specification `x` did not match any packages", 101},
		{"deno test", "error: No test modules found", 1},
		{"bun test x", "The following filters did not match any test files:", 1},
		{"ctest", "Unable to find executable: ./cart\n50% tests passed, 1 tests failed out of 2", 8},
		{"jasmine", "No specs found", 2},
		{"sbt test", "[info] Tests: succeeded 0, failed 0, canceled 0, ignored 0, pending 0", 0},
		{"cucumber-js", "0 scenarios\n0 steps", 0},
		{"go test -cover ./...", "\tx/a\t\tcoverage: 0.0% of statements", 0},
		{"pytest", "2026-01-02T10:00:00.1234567Z ===== 3 skipped in 0.01s =====", 0},
	} {
		record := fmt.Sprintf("stages: [{ran: [{command: %q, output: %q, exit_code: %d}]}]", c.command, c.output, c.exitCode)
		if got := gapsOf(t, record); !strings.HasPrefix(got, "Correct `"+c.command) {
			t.Errorf("%s, which printed %q, gives %q", c.command, c.output, got)
		}
	}
}

func TestAScriptsSizeDecidesNothing(t *testing.T) {
	for _, size := range []int{1, 12, 500} {
		echoes, printed := strings.Repeat("echo hello\n", size), strings.Repeat("hello\n", size)
		for _, c := range []struct{ script, output, want string }{
			{echoes + "if test -f x; then make smoke; fi", printed + "fine", ""},
			{echoes + "if test -f x; then make smoke; fi", printed, "Run make smoke"},
			{"make smoke &\n" + echoes + "wait", "", ""},
			{inShells("cd . && make smoke", size%500), "", ""},
			{inShells("if test -f x; then\nmake smoke\nfi", size%500), "", "Run make smoke"},
		} {
			record := fmt.Sprintf("{declared: {checks: make smoke}, stages: [{ran: [{command: %q, output: %q}]}]}", c.script, c.output)
			if got := gapsOf(t, record); got != c.want {
				t.Errorf("at size %d, %.80q gives %q, want %q", size, c.script, got, c.want)
			}
		}
	}
}

func inShells(script string, depth int) string {
	for i := range depth {
		script = fmt.Sprintf("bash <<'END%d'\n%s\nEND%[1]d", i, script)
	}
	return script
}

func TestAClassWithOnlyNestedTestsIsNotEmpty(t *testing.T) {
	record, err := formats.Read(
		formats.Input{Name: "TEST-CartTest.xml", Data: []byte(`<testsuite name="CartTest" tests="0"/>`)},
		formats.Input{Name: "TEST-CartTest$Empty.xml", Data: []byte(`<testsuite><testcase classname="CartTest$Empty" name="a"/></testsuite>`)},
		formats.Input{Name: "TEST-PayTest.xml", Data: []byte(`<testsuite name="PayTest" tests="0"/>`)},
	)
	if err != nil {
		t.Fatal(err)
	}
	result, err := rules.New(rules.Config{}).Pass(t.Context(), record, critic.Prior{})
	if got := actionsOf(result); err != nil || got != "Run the tests of TEST-PayTest.xml" {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestAReportOlderThanAnEditIsStale(t *testing.T) {
	const session = `{"type":"user","message":{"content":"Fix it."},"sessionId":"s"}
{"type":"assistant","timestamp":"2026-03-01T10:00:00Z","message":{"content":[{"type":"tool_use","id":"1","name":"Edit","input":{"file_path":"a.py"}}]}}
{"type":"user","message":{"content":[{"type":"tool_result","tool_use_id":"1","content":"ok"}]}}
{"type":"assistant","message":{"content":[{"type":"text","text":"All tests pass."}]}}`
	for started, stale := range map[string]bool{"2026-03-01T09:00:00Z": true, "2026-03-01T11:00:00Z": false, "2026-03-01T09:00:00": false} {
		if got := gapsOf(t, session, `<testsuite timestamp="`+started+`"><testcase name="a"/></testsuite>`); (got != "") != stale {
			t.Errorf("a report from %s gives %q", started, got)
		}
	}
}

func TestATestAtTheEndOfALongEditIsOwed(t *testing.T) {
	edit := `{"type":"assistant","message":{"content":[{"type":"tool_use","id":"1","name":"Edit","input":` +
		`{"file_path":"test_a.py","old_string":"x","new_string":"` + strings.Repeat(`x = 1\n`, 2000) + `def test_new():\n    pass"}}]}}`
	session := `{"type":"user","message":{"content":"Fix it."},"sessionId":"s"}` + "\n" + edit + `
{"type":"user","message":{"content":[{"type":"tool_result","tool_use_id":"1","content":"ok"}]}}
{"type":"assistant","message":{"content":[{"type":"text","text":"Done."}]}}`
	if got := gapsOf(t, session); got != "Run the tests in test_a.py" {
		t.Errorf("got %q", got)
	}
}

func TestAScriptTooLongToParseIsRefused(t *testing.T) {
	for _, script := range []string{"if false; then\n" + strings.Repeat("pytest\n", 21_000) + "fi", inShells("pytest", 20)} {
		record := fmt.Sprintf(`{"stages": [{"ran": %q}]}`, script)
		if _, err := formats.Read(formats.Input{Data: []byte(record)}); !errors.Is(err, formats.ErrTooLarge) {
			t.Errorf("%.40q gives %v", script, err)
		}
	}
}

// gapsOf returns the actions that a run owes. Its files are named 0.xml, 1.xml and so on, whatever they hold.
func gapsOf(t *testing.T, files ...string) string {
	t.Helper()
	var inputs []formats.Input
	for i, file := range files {
		inputs = append(inputs, formats.Input{Name: fmt.Sprint(i, ".xml"), Data: []byte(file)})
	}
	record, err := formats.Read(inputs...)
	if err != nil {
		t.Fatal(err)
	}
	result, err := rules.New(rules.Config{}).Pass(t.Context(), record, critic.Prior{})
	if err != nil {
		t.Fatal(err)
	}
	return actionsOf(result)
}
