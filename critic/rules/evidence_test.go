package rules_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/lacuna-critic/lacuna/critic"
)

func hasGap(t *testing.T, format string, args ...any) bool {
	t.Helper()
	return len(pass(t, fmt.Sprintf(format, args...), critic.Prior{}).Verdict.Gaps) > 0
}

// judgeRuns gives each run a record of its own.
func judgeRuns(t *testing.T, format, owed string, enough, short []string) {
	t.Helper()
	for _, run := range enough {
		if hasGap(t, format, owed, run) {
			t.Errorf("%s: a gap after %s", owed, run)
		}
	}
	for _, run := range short {
		if !hasGap(t, format, owed, run) {
			t.Errorf("%s: no gap after %s", owed, run)
		}
	}
}

func TestADeclaredCheckMustRunAsDeclared(t *testing.T) {
	type runs = []string
	for check, c := range map[string]struct{ enough, short runs }{
		"pytest": {
			runs{"pytest -x --cov app -n 4 --ignore=node_modules", "PYTEST_ADDOPTS=--color=yes pytest", "docker compose run -e DB=pg app pytest"},
			runs{"pytest --ignore tests/integration", "pytest --deselect tests/a.py::x", "export PYTEST_ADDOPTS=--collect-only; pytest"},
		},
		"pytest -m slow":   {runs{"pytest -q -m slow"}, runs{`pytest -m "not slow"`, "pytest -m slow -k one"}},
		"cd api && pytest": {runs{"(cd api; pytest)", "cd /srv/api/ && pytest"}, runs{"cd web && pytest", "pytest"}},
		"DB=pg pytest":     {runs{"export DB=pg; pytest", "env DB=pg pytest", "DB=pg sh -c pytest"}, runs{"DB=lite pytest", "DB=pg make; pytest"}},
		"DB=pg cargo test": {
			runs{"export DB=lite; DB=pg; cargo test", "DB=lite sh -c 'export DB=pg; cargo test'", "export DB=pg; (unset DB); cargo test"},
			runs{"DB=pg; cargo test", "export DB=pg; DB=lite; cargo test", "export DB=pg; unset DB; cargo test", "DB=pg sh -c 'export DB=lite; cargo test'"},
		},
		"pytest tests/unit": {runs{"pytest -q tests/unit"}, runs{"pytest tests/unit --lf"}},
		"gradle test":       {runs{"gradle -q test"}, runs{"gradle -m test"}},
		"CI=1 DB=$DB make test": {
			runs{"make -k test", "make test DB=pg"}, runs{"make -q test", "make --just-print test"},
		},
		"go test ./...": {runs{"go test -race -count=1 ./..."}, runs{"go test -short ./...", "go test -skip Slow ./...", "go test -count=0 ./...", "go test -n ./..."}},
		"npm test": {
			runs{"npm test -- --reporters default junit", "npm test -- --shard=1/2; npm test -- --shard 2/2"},
			runs{"npm test -- login", "npm test -- --testPathPattern login", "npm test -- --shard=1/2; npm test -- --shard=1/2"},
		},
		"e2e":                {runs{"npm run e2e -- --shard=2/2; npm run e2e -- --shard=1/2"}, runs{"npm run e2e -- --shard=1/2", "npm run e2e -- --shard=0/2; npm run e2e -- --shard=7/2"}},
		"cd web && npm test": {runs{"npm --prefix web test"}, nil},
		"cargo test":         {runs{"cargo test --workspace -- --nocapture"}, runs{"cargo test --lib", "cargo test -- --skip slow"}},
		"mvn verify":         {runs{"./mvnw -B -e verify"}, runs{"mvn verify -pl core"}},
		"tox":                {runs{"tox -p auto"}, runs{"tox -e py312", "tox --notest"}},
		"ruff check":         {runs{"ruff check src setup.py", "ruff check --config ruff.toml"}, runs{"ruff check one.py", "ruff check --show-files"}},
		"eslint":             {runs{"npx eslint -c eslint.config.js ."}, runs{"eslint --init", "eslint --print-config a.js", "eslint -v"}},
		"pre-commit":         {runs{"pre-commit run --all-files"}, runs{"pre-commit install"}},
		"golangci-lint":      {runs{"golangci-lint run"}, runs{"golangci-lint version"}},
		"load.js":            {runs{"k6 run load.js"}, runs{"scp load.js host:", "sha256sum load.js", "docker cp load.js app:/"}},
		`grep -E "a|b" out`:  {runs{"grep -E -q 'a|b' out"}, runs{"grep -E c out"}},
		"[[ -f dist/app ]]":  {runs{"[[ -f dist/app ]]"}, runs{"[[ -f dist/other ]]"}},

		"curl -f https://a.example": {runs{"curl -f -o /dev/null https://a.example"}, runs{"curl -f --help https://a.example"}},
	} {
		judgeRuns(t, "declared: {checks: [%q]}\nstages: [{ran: [%q]}]", check, c.enough, c.short)
	}
}

func TestASourceMustBeOpened(t *testing.T) {
	const record = "declared: {sources: [%s]}\nstages: [{ran: [%s]}]"
	judgeRuns(t, record, "docs/a.md", []string{
		"'cat docs/a.md | head -50'",
		"{command: 'if [ -f docs/a.md ]; then cat docs/a.md; else echo none; fi', output: A title}",
		"{command: 'cat b.md docs/a.md | wc -l', output: 'cat: b.md: No such file or directory'}",
		"{command: cat docs/a.md, output: 'If docs/a.md does not exist, write it.'}",
	}, []string{
		"'[ -f docs/a.md ] && cat docs/a.md || true'",
		"{command: 'if [ -f docs/a.md ]; then cat docs/a.md; else echo none; fi', output: none}",
		"{command: 'set -x; if [ -f docs/a.md ]; then cat docs/a.md; fi', output: '+ [ -f docs/a.md ]'}",
		"{command: 'cat docs/a.md | head', output: 'cat: docs/a.md: No such file or directory'}",
		"{command: 'cat docs/a.md 2>/dev/null || echo missing', output: missing}",
		`{command: 'python gen.py docs/a.md || true', output: "No such file or directory: 'docs/a.md'"}`,
		"git diff --stat docs/a.md",
	})
	judgeRuns(t, record, "https://a.example/spec", []string{"{command: 'curl -fsSL https://a.example/spec | jq .', output: '{}'}"}, []string{
		"{command: 'curl https://a.example/spec | head', output: 'curl: (6) Could not resolve host: a.example'}",
		"{command: 'curl -s https://a.example/spec', output: 404 Not Found}",
		"curl -I https://a.example/spec", "curl -o /dev/null https://a.example/spec", "wget --spider https://a.example/spec",
	})
}

func TestAWrittenTestMustBeInReach(t *testing.T) {
	const record = "stages: [{wrote: [%s], ran: [%q]}]"
	judgeRuns(t, record, "api/tests/test_a.py",
		[]string{"cd api && pytest", "cd /work/repo && pytest", "pytest --ignore api/tests/e2e", "pytest --deselect api/tests/test_a.py::test_old"},
		[]string{"cd web && pytest", "pytest --ignore=api/tests", "pytest --deselect api/tests/test_a.py", "if [ -n $T ]; then pytest; fi"})
	judgeRuns(t, record, "tests/test_a.py", []string{"cd api && pytest"}, nil)
	judgeRuns(t, record, "a/a_test.go",
		[]string{"go test -v ./...", "go test -race ./a", "cd a && go test", "go test -C a", "go test $(go list ./...)", "go list ./... | xargs go test"},
		[]string{"go test", "go test -v .", "cd b && go test ./..."})
}

func TestAStagesClaimNeedsMoreThanABranch(t *testing.T) {
	const record = "stages: [{summary: %s, ran: [%s]}]"
	judgeRuns(t, record, "All tests pass.", nil, []string{"'if [ -n $T ]; then pytest; fi'", "'pytest &'", "pytest --ignore tests/slow"})
	judgeRuns(t, record, "The build passes.", []string{"{command: 'if [ -f a ]; then npm ci; npm run build; fi', output: built in 2s}"}, nil)
	judgeRuns(t, record, "Pushed the branch.", []string{"'git commit -m x && git push; echo ok'"}, []string{"{command: 'git push || echo not pushed', output: not pushed}"})
}

func TestANamesakeIsNotTheSource(t *testing.T) {
	const record = "declared: {sources: [%s]}\nstages: [{read: [%s]}]"
	judgeRuns(t, record, "README.md", []string{"/repo/README.md"}, []string{"/repo/node_modules/x/README.md"})
	judgeRuns(t, record, "vendor/x/README.md", []string{"/repo/vendor/x/README.md"}, nil)
	judgeRuns(t, record, "README.md, docs/README.md", []string{"/repo/docs/README.md, /repo/README.md"}, []string{"/repo/docs/README.md"})
	judgeRuns(t, record, "'https://a.example/#/setup'", []string{"'http://a.example/#/setup/'"}, []string{"'https://a.example/#/about'"})
	judgeRuns(t, record, "'https://a.example/#setup'", []string{"'https://a.example/#/'"}, nil)
}

func TestACheckThatNeverGotGoingIsAGap(t *testing.T) {
	for _, c := range []struct {
		check, command string
		exitCode       int
		output         string
		gap            bool
	}{
		{"pytest", "pytest", 5, "", true},
		{"pytest", "pytest --foo", 4, "pytest: error: unrecognized arguments: --foo", true},
		{"pytest", "pytest", 1, "", false},
		{"pytest", "uv run pytest || true", 0, "error: Failed to spawn: `pytest`", true},
		{"pytest", "docker run app sh -c pytest", 125, "docker: Error response from daemon: pull access denied for app", true},
		{"pytest", "ssh ci pytest", 255, "ssh: connect to host ci port 22: Connection refused", true},
		{"pytest", "docker run app pytest", 1, "Cannot connect to the Docker daemon\n1 failed in 2s", false},
		{"npm test", "npm test || true", 0, "sh: 1: jest: not found", true},
		{"npm test", "npm test || true", 0, "sh: 1: say: not found", false},
		{"jest", "npx jest", 1, "npm error could not determine executable to run", true},
		{"dotnet test", "dotnet test", 0, "No test matches the given testcase filter", true},
		{"dbt test", "dbt test", 0, "Nothing to do. Try checking your model configs and model specification args", true},
		{"npm test", "npm test", 1, "Error: no test specified", true},
		{"make test", "make test", 2, "make: pytest: No such file or directory\nmake: *** [test] Error 127", true},
		{"make test", "make test", 0, "make: 'test' is up to date.", true},
		{"gradle test", "gradle test", 0, "> Task :test SKIPPED", true},
		{"gradle test", "gradle test", 0, "> Task :core:test\n> Task :docs:test NO-SOURCE", false},
		{"turbo run lint", "turbo run lint", 0, " WARNING  No tasks were executed as part of this run.", true},
		{"pnpm test", "cd web && pnpm test", 0, "No projects matched the filters", true},
		{"ruff check", "ruff check", 0, "warning: No Python files found under the given path(s)", true},
	} {
		if hasGap(t, "declared: {checks: [%s]}\nstages: [{ran: [{command: %q, exit_code: %d, output: %q}]}]", c.check, c.command, c.exitCode, c.output) != c.gap {
			t.Errorf("%+v", c)
		}
	}
}

func TestAReportOfNoTestIsAGap(t *testing.T) {
	for _, report := range []string{
		`<testsuite><testcase name="a"><ignored/></testcase></testsuite>`,
		`{"metadata": {"dbt_schema_version": "https://schemas.getdbt.com/dbt/run-results/v6.json"}, "results": [], "args": {"which": "test"}}`,
	} {
		if !hasGap(t, "%s", report) {
			t.Errorf("no gap in %s", report)
		}
	}
}

func TestAListThatNoRuleChecksIsPointedOut(t *testing.T) {
	warnings := pass(t, "declared: {locales: [en], note: mine}\nstages: [{name: a}]", critic.Prior{}).Verdict.Warnings
	if len(warnings) != 1 || !strings.Contains(warnings[0].Message, "declared.locales") {
		t.Errorf("warnings: %+v", warnings)
	}
}

func TestACitedTestThatFailedIsNoEvidence(t *testing.T) {
	if !hasGap(t, "stages: [{ran: [{command: %[1]q, exit_code: 1}], claims: [{text: It is there., evidence: [%[1]q]}]}]", "[[ -f out ]]") {
		t.Error("no gap")
	}
}
