package actions_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/lacuna-critic/lacuna/critic"
	"github.com/lacuna-critic/lacuna/critic/actions"
)

func shell(command, output string, exit int) []critic.Action {
	return new(actions.Interpreter).Interpret(&critic.Call{Tool: critic.ShellTool, Input: command, Output: output, ExitCode: &exit, Status: critic.CallOK})
}

// spell writes actions as "kind", "kind(targets)" and a trailing "~" for a partial one.
func spell(done []critic.Action) string {
	var words []string
	for _, action := range done {
		word := string(action.Kind)
		if len(action.Targets) > 0 {
			word += "(" + strings.Join(action.Targets, ",") + ")"
		}
		if action.Partial {
			word += "~"
		}
		words = append(words, word)
	}
	return strings.Join(words, " ")
}

func TestCommands(t *testing.T) {
	for command, want := range map[string]string{
		"go test ./...": "test(./...)",
		"CGO_ENABLED=0 timeout 60 go test -run X ./pkg":   "test(./pkg)~",
		"uv run --with pytest-cov python -m pytest tests": "test",
		"poetry run pytest -k slow":                       "test~",
		"pytest tests/test_a.py::test_one":                "test(tests/test_a.py)~",
		"npx --yes vitest@3 run":                          "test",
		"pnpm --filter web run test:unit":                 "test",
		"yarn jest":                                       "test",
		"npm run test:types":                              "typecheck",
		"npm run lint:ci":                                 "lint",
		"make -C server check":                            "build format lint test typecheck",
		"make":                                            "build",
		"cargo +nightly test -p core":                     "test~",
		"git bisect run go test ./ui":                     "test(./ui)~",
		"pnpm turbo run build test":                       "build test",
		"./build.sh test":                                 "test",
		"npm version 1.5.0":                               "write",
		"./gradlew build -x test":                         "build",
		"./gradlew :app:testDebugUnitTest":                "test",
		"./gradlew compileTestKotlin":                     "build",
		"./mvnw -q verify":                                "build test",
		"dotnet test App.sln":                             "test",
		"bundle exec rspec spec":                          "test",
		"vendor/bin/phpunit":                              "test",
		"swift test":                                      "test",
		"cmake --build out && ctest":                      "build test",
		"docker compose run --rm app pytest":              "test",
		`bash -lc "cd api && ruff check . && mypy ."`:     "lint typecheck",
		"./scripts/run_tests.sh":                          "test",
		"./deploy.sh prod":                                "deploy",
		"./frobnicate.sh":                                 "command",
		"echo npm test":                                   "",
		"grep -r 'go test' docs":                          "search",
		"pytest --help":                                   "command",
		"git -C ../app push origin HEAD":                  "push",
		"git add -A && git commit -m \"$(cat <<'E'\nrun go test\nE\n)\"": "git-add commit",
		"git switch -c fix":                             "branch",
		"git reset HEAD~1 a_test.go":                    "branch",
		"git branch -D old":                             "delete",
		"git branch --show-current":                     "search",
		"git show HEAD:src/a.go":                        "read(src/a.go)",
		"gh pr create --fill":                           "pull-request",
		"gh pr checks 4":                                "ci",
		"gh api repos/o/r/issues/1/comments -f b=x":     "message command",
		"curl -s https://example.org/a | head -5":       "read(https://example.org/a)",
		"cd docs && cat a.md b.md":                      "read(docs/a.md,docs/b.md)",
		"sed -n '10,40p' a.go":                          "read(a.go)~",
		"sed -n '1,240p' a.go":                          "read(a.go)",
		"sed -i 's/a/b/' x.py":                          "write(x.py)",
		"cat > a.txt <<E\ngit push\nE":                  "write(a.txt)",
		"D=src; git mv $D/a.c $D/b.c":                   "write(src/a.c,src/b.c)",
		"gofmt -w a.go":                                 "format",
		"python3 - <<E\nopen('a.json','w').write(x)\nE": "command write(a.json)",
	} {
		if got := spell(shell(command, "", 0)); got != want {
			t.Errorf("%s\n got %q\nwant %q", command, got, want)
		}
	}
}

func TestOutcomes(t *testing.T) {
	for _, c := range []struct {
		command, output string
		exit            int
		want            string
	}{
		{"pytest -q", "212 passed, 3 skipped in 9.1s", 0, "succeeded 212/0/3"},
		{"pytest | tail -1", "==== 2 failed, 10 passed in 1.2s ====", 0, "failed 10/2/0"},
		{"pytest || true", "===== 1 error in 0.31s =====", 0, "failed 0/1/0"},
		{"pytest", "===== 912 skipped in 3.10s =====", 0, "hollow 0/0/912"},
		{"pytest", "collected 0 items\n\n== no tests ran in 0.01s ==", 5, "hollow 0/0/0"},
		{"pytest --collect-only", "12 tests collected", 0, "hollow 0/0/0"},
		{"pytest", "bash: pytest: command not found", 127, "never-ran 0/0/0"},
		{"python -m unittest", "Ran 5 tests in 0.1s\n\nOK", 0, "succeeded 5/0/0"},
		{"python -m unittest", "Ran 2 tests in 0.0s\n\nOK (skipped=2)", 0, "hollow 0/0/2"},
		{"python -m unittest 2>&1 | cat", "Ran 5 tests in 0.1s\n\nFAILED (failures=1)", 0, "failed 5/0/0"},
		{"go test ./...", "?   \ta\t[no test files]\nok  \tb\t0.1s", 0, "succeeded 0/0/0"},
		{"go test ./...", "?   \ta\t[no test files]", 0, "hollow 0/0/0"},
		{"go test", "go: go.mod file not found in current directory or any parent directory; see 'go help modules'", 1, "hollow 0/0/0"},
		{"cd a && go test || true", "go: cannot find main module, but found .git/config in /a", 0, "hollow 0/0/0"},
		{"go test ./...", "pattern ./...: directory prefix . does not contain main module or its selected dependencies", 1, "hollow 0/0/0"},
		{"tox", "py35: skipped because could not find python interpreter with spec(s): py35\n  py35: SKIP (0.01 seconds)", 255, "hollow 0/0/0"},
		{"tox", "SKIPPED:  py35: InterpreterNotFound: python3.5\n  lint: commands succeeded\n  congratulations :)", 0, "hollow 0/0/0"},
		{"tox", "SKIPPED:  py35: InterpreterNotFound: python3.5\n  py39: commands succeeded\n  congratulations :)", 0, "succeeded 0/0/0"},
		{"tox", "py35: skipped because could not find python interpreter with spec(s): py35\n3 passed in 0.1s", 0, "succeeded 3/0/0"},
		{"mix test", "3 tests, 0 failures, 3 excluded", 0, "hollow 0/0/3"},
		{"mix test", "1 doctest, 3 tests, 0 failures, 3 excluded, 1 skipped", 0, "hollow 0/0/4"},
		{"mix test", "All tests have been excluded.\nResult: 0 tests, 3 excluded", 0, "hollow 0/0/0"},
		{"mix test", "2 doctests, 1 property, 3 tests, 0 failures, 3 excluded", 0, "succeeded 3/0/3"},
		{"mix test", "2 tests, 0 failures (3 excluded)", 0, "succeeded 2/0/0"},
		{"go test -run Nope .", "ok  \ta\t0.1s [no tests to run]", 0, "hollow 0/0/0"},
		{"go test -v .", "--- SKIP: TestA (0.00s)\nPASS\nok  \ta\t0.1s", 0, "hollow 0/0/1"},
		{"go test ./... | tee log", "--- FAIL: TestA (0.0s)\nFAIL\nFAIL\ta\t0.1s", 0, "failed 0/0/0"},
		{"go test ./... && git push", "ok  \ta\t0.1s\nerror: failed to push some refs", 1, "succeeded 0/0/0"},
		{"npm test", "Test Suites: 3 passed, 3 total\nTests:       1 skipped, 40 passed, 41 total", 0, "succeeded 40/0/1"},
		{"npm test", "\x1b[31m Test Files  1 failed (1)\x1b[0m\n      Tests  2 failed | 5 passed (7)", 0, "failed 5/2/0"},
		{"npm test -- --passWithNoTests", "No tests found, exiting with code 0", 0, "hollow 0/0/0"},
		{"npx mocha", "  12 passing (30ms)\n  1 pending", 0, "succeeded 12/0/1"},
		{"node --test", "# tests 4\n# pass 4\n# fail 0", 0, "succeeded 4/0/0"},
		{"cargo test", "test result: ok. 3 passed; 0 failed; 1 ignored; 0 measured; 0 filtered out; finished in 0.01s\ntest result: ok. 2 passed; 0 failed; 0 ignored", 0, "succeeded 5/0/1"},
		{"mvn test", "[INFO] Tests run: 9, Failures: 0, Errors: 0, Skipped: 1\n[INFO] BUILD SUCCESS", 0, "succeeded 8/0/1"},
		{"mvn test | tail", "[ERROR] Tests run: 9, Failures: 1, Errors: 1, Skipped: 0", 0, "failed 7/2/0"},
		{"mvn package -DskipTests", "BUILD SUCCESS", 0, "hollow 0/0/0"},
		{"./gradlew test | tail", "5 tests completed, 1 failed\nBUILD FAILED in 3s", 0, "failed 4/1/0"},
		{"dotnet test", "Passed!  - Failed:     0, Passed:    12, Skipped:     0, Total:    12, Duration: 3 ms", 0, "succeeded 12/0/0"},
		{"rspec", "14 examples, 0 failures, 2 pending", 0, "succeeded 12/0/2"},
		{"rake test", "6 runs, 11 assertions, 1 failures, 0 errors, 0 skips", 0, "failed 5/1/0"},
		{"phpunit", "OK (7 tests, 19 assertions)", 0, "succeeded 7/0/0"},
		{"swift test", "Executed 8 tests, with 0 failures (0 unexpected) in 0.1 (0.1) seconds", 0, "succeeded 8/0/0"},
		{"ctest", "100% tests passed, 0 tests failed out of 6", 0, "succeeded 6/0/0"},
		{"npm run lint && npm test", "src/a.js:1:1: no-undef\n1 problem (1 error, 0 warnings)", 1, "never-ran 0/0/0"},
		{"make test", "", 2, "failed 0/0/0"},
		{"make test; ls missing", "ls: cannot access", 2, "unknown 0/0/0"},
		{"git commit -m x", "pytest....\n31 passed in 2s\n[main 1a2b3c4] x", 0, "succeeded 31/0/0"},
		{"bun test 2>&1 | tail", "FAILED to connect\nError: 3 failed\n 12 pass\n 0 fail\nRan 12 tests across 2 files. [80ms]", 0, "succeeded 12/0/0"},
		{"bun run test", "not ok to retry\n 12 pass\n 0 fail", 0, "succeeded 12/0/0"},
		{"make test", "1 failed, 2 passed in 1s\n3 passed in 1s", 0, "unknown 5/1/0"},
		{"cargo test | cat", "test result: FAILED. 1 passed; 1 failed\ntest result: ok. 2 passed; 0 failed", 0, "failed 3/1/0"},
		{"npx jest | tail", "FAIL a.test.js\nTest Suites: 1 failed, 1 passed, 2 total\nTests: 2 passed, 2 total", 0, "failed 2/0/0"},
		{"cargo test | tail -2", "test result: ok. 0 passed; 0 failed; 0 ignored", 0, "unknown 0/0/0"},
		{"cargo test nope | tee log", "test result: ok. 0 passed; 0 failed; 0 ignored; 0 measured; 1 filtered out", 0, "hollow 0/0/0"},
		{"go test ./... | tail -1", "?   \ta\t[no test files]", 0, "unknown 0/0/0"},
		{"pytest -k x", "==== 1 skipped, 4 deselected, 1 xfailed in 0.02s ====", 0, "succeeded 0/0/4"},
		{"pytest -q", "a.py::test_a\n\n2/5 tests collected (3 deselected) in 0.00s", 0, "hollow 0/0/0"},
		{"node --test", "TAP version 13\n1..0\n# tests 0\n# pass 0\n# fail 0", 0, "hollow 0/0/0"},
		{"./gradlew integrationTest", "> Task :compileTestJava NO-SOURCE\n> Task :integrationTest NO-SOURCE\nBUILD SUCCESSFUL", 0, "hollow 0/0/0"},
		{"./gradlew test", "> Task :processTestResources NO-SOURCE\n> Task :a:test NO-SOURCE\n> Task :b:test\nBUILD SUCCESSFUL", 0, "succeeded 0/0/0"},
		{"pnpm i && pnpm --filter x test", "Done in 2s\nNo projects matched the filters in \"/w\"", 0, "hollow 0/0/0"},
		{"go test ./...", "a log line says that 3 uploads failed for the user\nok  \ta\t1s", 0, "succeeded 0/0/0"},
	} {
		got := "no test"
		for _, action := range shell(c.command, c.output, c.exit) {
			if action.Kind == critic.KindTest {
				got = fmt.Sprintf("%s %d/%d/%d", action.Outcome, action.Tests.Passed, action.Tests.Failed, action.Tests.Skipped)
			}
		}
		if got != c.want {
			t.Errorf("%s with %q\n got %s\nwant %s", c.command, c.output, got, c.want)
		}
	}
}

func TestOtherOutcomes(t *testing.T) {
	for _, c := range []struct {
		command, output string
		exit            int
		want            critic.Outcome
	}{
		{"golangci-lint run | tail", "a.go:3:1: unused (unused)\n1 issues:", 0, critic.Failed},
		{"golangci-lint run | tail", "0 issues.", 0, critic.Unknown},
		{"eslint . | tail", "✖ 2 problems (0 errors, 2 warnings)", 0, critic.Unknown},
		{"tsc | head", "src/a.ts(3,1): error TS2304: Cannot find name", 0, critic.Failed},
		{"mypy . || true", "Found 2 errors in 1 file (checked 9 source files)", 0, critic.Failed},
		{"git push --dry-run", "", 0, critic.Hollow},
		{"git push 2>&1 | tail -1", " ! [rejected] main -> main (fetch first)", 0, critic.Failed},
		{"git commit -m x && false-friend", "[main 1a2b3c4] x", 1, critic.Succeeded},
		{"git commit -m x", "nothing to commit, working tree clean", 1, critic.Failed},
	} {
		if got := shell(c.command, c.output, c.exit)[0].Outcome; got != c.want {
			t.Errorf("%s with %q: got %s, want %s", c.command, c.output, got, c.want)
		}
	}
}

func TestEachStepOfAChainHasItsOwnOutcome(t *testing.T) {
	for _, c := range []struct {
		command, output string
		exit            int
		want            string
	}{
		{"pytest a && pytest b", "3 passed in 1s\n1 failed, 2 passed in 1s", 1, "succeeded failed"},
		{"pytest a; pytest b; true", "no tests ran in 0.01s\n2 passed in 1s", 0, "hollow succeeded"},
		{"go test ./a && go test ./b", "ok  \ta\t1s\n--- FAIL: TestB\nFAIL\tb\t1s", 1, "unknown failed"},
		{"npm run build && npm run lint", "src/a.js:1:1: no-undef\nnpm error code 1", 1, "unknown failed"},
		{"yarn lint && yarn build && yarn test", "✖ 1 problem (1 error, 0 warnings)\nerror Command failed", 1, "unknown failed never-ran"},
		{"go test -run X ./a | tail", "ok  \ta\t1s [no tests to run]", 0, "hollow"},
		{"make build && make deploy", "make: *** [deploy] Error 1", 2, "unknown failed"},
		{"go test ./... && cargo build", "ok  \ta\t1s\nerror: could not compile `c`", 101, "unknown failed"},
		{"ruff check | tail; mypy . | tail", "All checks passed!\nFound 2 errors in 1 file", 0, "unknown unknown"},
	} {
		var got []string
		for _, action := range shell(c.command, c.output, c.exit) {
			got = append(got, string(action.Outcome))
		}
		if strings.Join(got, " ") != c.want {
			t.Errorf("%s with %q: got %s, want %s", c.command, c.output, got, c.want)
		}
	}
}

func TestActionsKeepTheirText(t *testing.T) {
	for script, want := range map[string]string{
		`cd api && CI=1 uv run pytest -k "a or b" > log`:    `CI=1 uv run pytest -k "a or b"`,
		`f() { npm run 'lint'; }; bash -c "echo long; f"`:   `npm run 'lint'`,
		"set -x\nfor d in $DIRS; do go test ./$d/...; done": "go test ./api/...",
	} {
		if got := shell(script, "+ for d in $DIRS\n+ go test ./api/...", 0)[0].Typed; got != want {
			t.Errorf("%s: got %q, want %q", script, got, want)
		}
	}
}

func TestTools(t *testing.T) {
	for _, c := range []struct{ tool, input, want string }{
		{"Read", `{"file_path":"/r/a.go","limit":20}`, "read(/r/a.go)~"},
		{"str_replace_editor", `{"command":"view","path":"a.py"}`, "read(a.py)"},
		{"edit", `{"filePath":"a.ts"}`, "write(a.ts)"},
		{"apply_patch", "*** Begin Patch\n*** Update File: a.go\n*** Delete File: b.go\n*** End Patch", "write(a.go) delete(b.go)"},
		{"shell", `{"command":["bash","-lc","go test ./..."]}`, "test(./...)"},
		{"PowerShell", `{"command":"Set-Location C:\\app; & .\\gradlew.bat test 2>&1 | Select-Object -Last 5"}`, "test"},
		{"PowerShell", `{"command":"if ($x -eq 1) { exit }\ndotnet build"}`, "command build"},
		{"exec", "const r = await tools.exec_command({cmd:\"git commit -m \\\"a b\\\"\"}); text(r.output)", "commit"},
		{"mcp__github__create_pull_request", `{}`, "pull-request"},
		{"mcp__github__get_pull_request", `{}`, "read"},
		{"mcp__slack__post_message", `{}`, "message"},
		{"cancel_reservation", `{}`, "tool"},
		{"TodoWrite", `{}`, ""},
	} {
		if got := spell(new(actions.Interpreter).Interpret(&critic.Call{Tool: c.tool, Input: c.input, Status: critic.CallOK})); got != c.want {
			t.Errorf("%s %s\n got %q\nwant %q", c.tool, c.input, got, c.want)
		}
	}
}

func TestProjectSettings(t *testing.T) {
	in := actions.New(map[string][]critic.Kind{"./bin/go-green": {critic.KindTest}, "npm run all": {critic.KindLint}}, []string{"generated/**", "*.snap", "!docs/**"})
	for command, want := range map[string]string{"bin/go-green --fast": "test", "npm all": "lint", "npm run allow": "command"} {
		if got := spell(in.Interpret(&critic.Call{Tool: critic.ShellTool, Input: command, Status: critic.CallOK})); got != want {
			t.Errorf("%s: got %q, want %q", command, got, want)
		}
	}
	for path, want := range map[string]bool{
		"README.md": true, "/tmp/try.py": true, "/r/generated/a.go": true, "a/b.snap": true,
		"docs/guide.md": false, "/tmp/checkout/src/a.go": false, "src/a.go": false, "requirements.txt": false, "/r/.claude/worktrees/w/a.go": false,
	} {
		if got := in.Inert(path); got != want {
			t.Errorf("Inert(%s) = %v", path, got)
		}
	}
}

func TestDeepScriptsDoNotCrash(t *testing.T) {
	for _, unit := range []string{"(", "$(", "{ ", "if a; then ", "a | ", "! ", "bash -c ", "sudo ", "A=$A$A; ", "`"} {
		if done := shell(strings.Repeat(unit, 25_000)+"\ngit push", "", 0); len(done) > 50_000 {
			t.Errorf("%q gave %d actions", unit, len(done))
		}
	}
}

func TestAVariableThatEvaluatesItselfEnds(t *testing.T) {
	if done := shell(`A='eval "$A; $A; $A; $A"'; eval "$A"`, "", 0); len(done) > 50_000 {
		t.Errorf("got %d actions", len(done))
	}
}

func FuzzInterpret(f *testing.F) {
	f.Add("bash", "cd a && go test ./... | tail", "ok  \ta\t1s\n3 passed")
	f.Add("exec", "await tools.exec_command({cmd:'make'})", "[main 1234567] x")
	f.Add("PowerShell", `{"command":"& .\\a.ps1"}`, "Tests run: 1, Failures: 0")
	f.Add("", "", "x: command not found")
	f.Fuzz(func(t *testing.T, tool, input, output string) {
		call := &critic.Call{Tool: tool, Input: input, Output: output, Status: critic.CallError}
		for _, action := range new(actions.Interpreter).Interpret(call) {
			if action.Kind == "" || action.Outcome == "" {
				t.Errorf("action without a kind or outcome: %+v", action)
			}
		}
		actions.AddsTests(call)
		actions.KeyLines(output)
		actions.NameKeys(input)
		actions.FileKeys(input)
	})
}
