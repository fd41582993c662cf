package rules_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/lacuna-critic/lacuna/critic"
	"github.com/lacuna-critic/lacuna/critic/formats"
	"github.com/lacuna-critic/lacuna/critic/rules"
)

func pass(t *testing.T, yaml string, prior critic.Prior) *critic.Result {
	t.Helper()
	record, err := formats.Read(formats.Input{Name: "run.yaml", Data: []byte(yaml)})
	if err != nil {
		t.Fatal(err)
	}
	result, err := rules.New(rules.Config{}).Pass(t.Context(), record, prior)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func actionsOf(result *critic.Result) string {
	var actions []string
	for _, gap := range result.Verdict.Gaps {
		actions = append(actions, gap.Action)
	}
	return strings.Join(actions, "; ")
}

func TestRecords(t *testing.T) {
	const runTests = "Run the tests and report the result"
	for _, c := range []struct{ name, declared, stages, want string }{
		{"a name in another spelling", "capabilities: [Device Test]", "{name: device_test}", ""},
		{"a failed stage ran", "capabilities: [a]", "{name: a, status: failed}", ""},
		{"a retry replaces", "capabilities: [a]", "{name: a, status: not-run}, {name: a}", ""},
		{"a retry can also undo", "capabilities: [a]", "{name: a}, {name: a, status: not-run}", "Run a"},
		{"a shard that did not run", "capabilities: [a]", "{name: a, key: x}, {name: a, key: y, status: not-run}", "Run a for y"},
		{"a listed stage that did not run", "", "{name: a}, {name: b, status: upstream_failed}", "Run b"},
		{"a blank reason is none", "capabilities: [a]", "{name: a, status: skipped, reason: ' '}", "Run a"},

		{"an absolute read", "sources: [docs/a.md]", "{read: [/srv/app/docs/a.md]}", ""},
		{"another file of that name", "sources: [README.md]", "{read: [docs/README.md]}", "Read README.md"},
		{"a URL's spelling", "sources: ['https://www.Example.org/a/']", "{read: ['http://example.org/a#top']}", ""},
		{"a URL's prefix", "sources: ['https://example.org/a']", "{read: ['https://example.org/a/b']}", "Read https://example.org/a"},
		{"a folder and a glob", "sources: [docs/, 'specs/*.md']", "{read: [docs/a/b.md, specs/x.md]}", ""},
		{"a read by command", "sources: [a.csv]", "{ran: [{command: 'cat a.csv'}]}", ""},
		{"a failed read", "sources: [a.csv]", "{ran: [{command: 'cat a.csv', exit_code: 1}]}", "Read a.csv"},
		{"a program's input", "sources: [a.csv]", "{ran: ['python load.py --input=./a.csv']}", ""},
		{"a program's output", "sources: [a.csv]", "{ran: ['python dump.py --output a.csv']}", "Read a.csv"},
		{"a program that only gave its help", "sources: [a.csv]", "{ran: ['python load.py a.csv --help']}", "Read a.csv"},
		{"a change of owner", "sources: [a.csv]", "{ran: ['chown app a.csv']}", "Read a.csv"},
		{"a write is no read", "sources: [a.csv]", "{wrote: [a.csv]}", "Read a.csv"},
		{"a skipped stage reads nothing", "sources: [a.csv]", "{name: a, status: skipped, reason: r, read: [a.csv]}", "Read a.csv"},

		{"a check asked for its version", "checks: [pytest]", "{ran: ['pytest --version']}", "Run pytest"},
		{"a check asked for help", "checks: [pytest]", "{ran: ['pytest -h', 'pytest -help']}", "Run pytest"},
		{"a version declared as the check", "checks: [pytest --version]", "{ran: ['pytest --version']}", ""},
		{"a listing of fixtures", "checks: [pytest]", "{ran: ['pytest --fixtures']}", "Run pytest"},
		{"a selection of models", "checks: [dbt test]", "{ran: ['dbt test --select orders']}", "Run dbt test"},
		{"a script that was only linted", "checks: [smoke.sh]", "{ran: ['bash -n smoke.sh', 'shellcheck smoke.sh']}", "Run smoke.sh"},
		{"a task that does not exist", "checks: [npm run e2e]", `{ran: [{command: npm run e2e, exit_code: 1, output: 'npm error Missing script: "e2e"'}]}`, "Run npm run e2e"},
		{"a build task that does not exist", "", `{ran: [{command: npm run build || true, output: 'npm error Missing script: "build"'}]}`,
			"Correct `npm run build` so that it executes, and run it again"},
		{"a build that is up to date", "", `{ran: [{command: make build, output: "make: Nothing to be done for 'build'."}]}`, ""},
		{"a target with nothing to do", "checks: [make e2e]", `{ran: [{command: make e2e, output: "make: Nothing to be done for 'e2e'."}]}`, "Run make e2e"},
		{"another target with nothing to do", "checks: [make e2e]", `{ran: [{command: make e2e, output: "make[1]: Nothing to be done for 'all'."}]}`, ""},
		{"a script that may not be run", "checks: [./smoke.sh]", "{ran: [{command: './smoke.sh || true', output: 'bash: ./smoke.sh: Permission denied'}]}", "Run ./smoke.sh"},
		{"a script that fails at a line", "checks: [./smoke.sh]", "{ran: [{command: ./smoke.sh, exit_code: 1, output: './smoke.sh: line 3: a: No such file or directory'}]}", ""},
		{"a shell's code for a missing program", "checks: [./smoke.sh]", "{ran: [{command: ./smoke.sh, exit_code: 127}]}", "Run ./smoke.sh"},
		{"a folder that is not there", "checks: [pytest]", "{ran: [{command: 'cd api && pytest', exit_code: 1, output: 'bash: cd: api: No such file or directory'}]}", "Run pytest"},
		{"a lifecycle without its tests", "checks: [mvn verify]", "{ran: ['mvn verify -DskipTests']}", "Run mvn verify"},
		{"a test name as a filter", "checks: [cargo test]", "{ran: ['cargo test parser']}", "Run cargo test"},
		{"a flag's value is no filter", "checks: [cargo test]", "{ran: ['cargo test --features tls']}", ""},
		{"a lint script that ran", "checks: [lint.sh]", "{ran: ['scripts/lint.sh']}", ""},
		{"a check behind a failed build", "checks: [make test]", "{ran: [{command: 'make && make test', exit_code: 2, output: 'make: *** [all] Error 1'}]}", "Run make test"},
		{"a check that failed behind a build", "checks: [make test]", "{ran: [{command: 'make && make test', exit_code: 2, output: \"1 failed in 2s\\nmake: *** [test] Error 1\"}]}", ""},

		{"a branch that shows no run", "checks: [pytest]", "{ran: ['if [ -d tests ]; then pytest; fi']}", "Run pytest"},
		{"a branch that shows its run", "checks: [pytest]", "{ran: [{command: 'if [ -d tests ]; then pytest; fi', output: '3 passed in 1s'}]}", ""},
		{"a check as the condition", "checks: [pytest]", "{ran: ['if ! pytest; then exit 1; fi']}", ""},
		{"a check as a later condition", "checks: [pytest]", "{ran: ['if [ -f ok ]; then :; elif pytest; then :; fi']}", "Run pytest"},
		{"an arm of a case", "checks: [smoke.sh]", "{ran: ['case $OS in linux) ./smoke.sh;; esac']}", "Run smoke.sh"},
		{"a fallback", "checks: [make lint]", "{ran: ['[ -f .linted ] || make lint']}", "Run make lint"},
		{"a retry", "checks: [make lint]", "{ran: ['make lint || make lint']}", ""},
		{"a probe whose failure is hidden", "checks: [ruff check]", "{ran: ['command -v ruff && ruff check || true']}", "Run ruff check"},
		{"a probe early in a chain", "checks: [pytest]", "{ran: ['[ -d api ] && cd api && pytest || true']}", "Run pytest"},
		{"a probe within a chain", "checks: [pytest]", "{ran: ['cd api && [ -d tests ] && pytest; echo ok']}", "Run pytest"},
		{"a probe after the check", "checks: [pytest]", "{ran: ['cd api && pytest && [ -f report.xml ] || true']}", ""},
		{"an early exit", "checks: [pytest]", "{ran: ['[ -d tests ] || exit 0; pytest']}", "Run pytest"},
		{"an exit that would have failed the script", "checks: [pytest]", "{ran: ['cd api || exit 1; pytest; exit 0']}", ""},
		{"a function that is only mentioned", "checks: [pytest]", "{ran: ['verify() { pytest; }; echo verify']}", "Run pytest"},
		{"a script asked for help", "checks: [./smoke.sh]", "{ran: ['./smoke.sh -h']}", "Run ./smoke.sh"},
		{"a probe that the exit code vouches for", "checks: [ruff check]", "{ran: ['command -v ruff && ruff check']}", ""},
		{"a check declared with its condition", "checks: ['npm run e2e --if-present']", "{ran: ['npm run e2e --if-present']}", ""},
		{"a task that may be absent", "checks: [npm run e2e]", "{ran: ['npm run e2e --if-present']}", "Run npm run e2e"},
		{"a task that was present", "checks: [npm run e2e]", "{ran: [{command: 'npm run e2e --if-present', output: '> app@1.0.0 e2e'}]}", ""},
		{"an early exit with the last status", "checks: [pytest]", `{ran: ['[ -n "$SKIP" ] && exit; pytest']}`, "Run pytest"},
		{"an exit with a failure's status", "checks: [pytest]", `{ran: ['cd api || exit; pytest']}`, ""},
		{"an exit after a message", "checks: [pytest]", `{ran: ['[ -d tests ] || { echo none; exit; }; pytest']}`, "Run pytest"},
		{"a subshell's exit", "checks: [pytest]", `{ran: ['(exit 0); sh -c "exit 0"; x=$(exit 0); pytest']}`, ""},
		{"a replaced shell", "checks: [pytest]", `{ran: ['exec true; pytest']}`, "Run pytest"},
		{"an early return", "checks: [pytest]", `{ran: ['f() { [ -d tests ] || return 0; pytest; }; f']}`, "Run pytest"},
		{"another function's return", "checks: [pytest]", `{ran: ['f() { return 0; }; f; pytest']}`, ""},
		{"a function first called in a branch", "checks: [pytest]", `{ran: ['f() { pytest; }; if [ -f x ]; then f; fi; f']}`, ""},
		{"a function for a signal", "checks: [pytest]", `{ran: ['f() { pytest; }; trap f ERR; type f']}`, "Run pytest"},
		{"a function for the end", "checks: [pytest]", `{ran: ['f() { pytest; }; trap f EXIT']}`, ""},
		{"a loop over input", "checks: [pytest]", `{ran: ['git diff --name-only | while read f; do pytest; done']}`, "Run pytest"},
		{"a loop over a result", "checks: [pytest]", `{ran: ['for f in $(git diff --name-only) $MORE "$@"; do pytest; done']}`, "Run pytest"},
		{"a loop over words", "checks: [pytest]", `{ran: ['for d in "$ROOT" api; do pytest; done']}`, ""},
		{"a loop over a count", "checks: [pytest]", `{ran: ['for i in $(seq 3); do pytest && break; done']}`, ""},
		{"a loop to a bound", "checks: [pytest]", `{ran: ['for ((i = 0; i < 3; i++)); do pytest; done']}`, ""},
		{"a loop to an unknown bound", "checks: [pytest]", `{ran: ['for ((i = 0; i < N; i++)); do pytest; done']}`, "Run pytest"},
		{"an endless retry", "checks: [pytest]", `{ran: ['while :; do pytest && break; done']}`, ""},
		{"a counted retry", "checks: [pytest]", `{ran: ['n=0; until [ "$n" -ge 5 ]; do pytest && break; n=$((n+1)); done']}`, ""},
		{"a count that is used up", "checks: [pytest]", `{ran: ['n=5; while [ $n -lt 5 ]; do pytest; done']}`, "Run pytest"},
		{"a check as a loop's condition", "checks: [pytest]", `{ran: ['until pytest; do sleep 1; done']}`, ""},
		{"a round that is skipped", "checks: [pytest]", `{ran: ['for d in a b; do [ -d $d ] || continue; pytest; done']}`, "Run pytest"},
		{"a loop that was left", "checks: [pytest]", `{ran: ['for d in a b; do break; done; pytest']}`, ""},
		{"xargs with no input", "checks: [pytest]", `{ran: ['git diff --name-only | xargs -r pytest']}`, "Run pytest"},
		{"a flag of the check under xargs", "checks: [pytest]", `{ran: ['ls | xargs pytest -rA']}`, ""},
		{"a substitution in a branch", "checks: [pytest]", `{ran: ['if [ -f x ]; then out=$(pytest); fi']}`, "Run pytest"},
		{"a job that is left", "checks: [pytest]", `{ran: ['pytest &']}`, "Run pytest"},
		{"a job that is awaited", "checks: [pytest]", `{ran: ['pytest & wait']}`, ""},
		{"a container that is left", "checks: [pytest]", `{ran: ['docker run -d app pytest']}`, "Run pytest"},
		{"a search as a probe", "checks: [pytest]", `{ran: ['grep -q pytest setup.cfg && pytest; true']}`, "Run pytest"},
		{"a probe under set -e", "checks: [pytest]", `{ran: ['set -e; [ -d tests ] && pytest; echo ok']}`, "Run pytest"},
		{"a subshell under set -e", "checks: [pytest]", `{ran: ['set -e; (make && pytest); echo ok']}`, ""},
		{"hidden work that shows nothing", "checks: [pytest]", `{ran: ['make && pytest || true']}`, "Run pytest"},
		{"a script that is only parsed", "checks: [pytest]", `{ran: ['bash -n -c pytest']}`, "Run pytest"},
		{"a runner asked about itself", "checks: [pytest]", `{ran: ['man pytest; pytest -V; pytest --markers']}`, "Run pytest"},
		{"a failed chain that shows nothing", "checks: [pytest]", "{ran: [{command: 'make && pytest', exit_code: 2}]}", "Run pytest"},
		{"a failure behind a change of folder", "checks: [pytest]", "{ran: [{command: 'cd api && pytest', exit_code: 1}]}", ""},
		{"a linter's failure behind an install", "checks: [flake8]", "{ran: [{command: 'pip install . && flake8', exit_code: 1, output: 'a.py:3:1: F401 unused'}]}", ""},
		{"a guard in a subshell whose failure is hidden", "checks: [pytest]", "{ran: ['([ -d tests ] || exit 1; pytest) || true']}", "Run pytest"},
		{"a condition under set -e", "checks: [pytest]", "{ran: ['(set -e; if [ -f .env ]; then . .env; fi; pytest) | tee log']}", ""},
		{"hidden work that shows no failure", "checks: [make lint]", "{ran: [{command: 'make && make lint || true', output: 'ruff check .'}]}", ""},
		{"hidden work that failed", "checks: [make lint]", "{ran: [{command: 'make && make lint || true', output: 'make: *** [all] Error 1'}]}", "Run make lint"},
		{"a branch beside another runner's output", "checks: [npm test]", "{ran: [{command: 'pytest; if [ -d web ]; then npm test; fi', output: '3 passed in 1s'}]}", "Run npm test"},
		{"a branch that shows its failure", "checks: [make lint]", "{ran: [{command: 'if [ -d src ]; then make lint; fi', output: 'make: *** [lint] Error 1'}]}", ""},
		{"a function that nothing calls", "checks: [pytest]", "{ran: ['verify() { pytest; }; echo ok']}", "Run pytest"},
		{"a function that is called", "checks: [pytest]", "{ran: ['verify() { pytest; }; main() { retry verify; main; }; main']}", ""},

		{"a failed shard covers nothing", "targets: {day: [mon, tue]}", "{name: a, key: 1, covered: {day: [mon]}}, {name: a, key: 2, status: failed, covered: {day: [tue]}}", "Cover day tue"},
		{"a retry does not add up", "targets: {asset: 10}", "{name: a, covered: {asset: 6}}, {name: a, covered: {asset: 6}}", "Cover all 10 assets"},
		{"a list against a count", "targets: {locales: 2}", "{covered: {locale: [en, EN]}}", "Cover all 2 locales"},
		{"a capability that never ran is one gap", "capabilities: [{name: a, targets: {day: [mon]}}]", "{name: b}", "Run a"},

		{"a wrapped check", "checks: [npm test]", "{ran: [{command: 'cd web && CI=1 npm run test -- --ci'}]}", ""},
		{"a check's dry run", "checks: [pytest]", "{ran: [{command: 'pytest --collect-only'}]}", "Run pytest"},
		{"a check narrowed", "checks: [pytest]", "{ran: [{command: 'pytest -k one'}]}", "Run pytest"},
		{"a check by name", "checks: [lint, smoke]", "{name: smoke}, {ran: [{command: 'make lint'}]}", ""},
		{"half of a chain", "checks: ['make a && make b']", "{ran: [{command: 'make a'}]}", "Run make a && make b"},
		{"a check that does not exist", "checks: [pytest]", "{ran: [{command: pytest, exit_code: 127, output: 'pytest: command not found'}]}", "Run pytest"},

		{"a stage cannot vouch for itself", "", "{name: test, summary: All tests pass.}", runTests},
		{"another stage named for the check", "", "{name: unit-tests}, {name: report, summary: All tests pass.}", ""},
		{"a stage named for other tests", "", "{name: device-test}, {name: report, summary: All tests pass.}", runTests},
		{"a failed stage's command", "", "{name: t, status: failed, ran: [{command: pytest}]}, {name: r, summary: Tests pass.}", runTests},
		{"another runner's pass", "", "{ran: [{command: npm test, exit_code: 1}, {command: pytest}], summary: All tests pass.}", runTests},
		{"a rerun that passes", "", "{ran: [{command: pytest, exit_code: 1}, {command: pytest}], summary: All tests pass.}", ""},
		{"a count below the suite's", "", "{ran: [{command: pytest, output: 212 passed}], summary: All 200 tests pass.}", runTests},
		{"an accurate share", "", "{ran: [{command: pytest, output: '2 failed, 38 passed'}], summary: 38 of 40 tests pass.}", ""},
		{"tests picked by name", "", "{ran: [{command: pytest -k one}], summary: All tests pass.}", runTests},
		{"a share of a reported dimension", "", "{covered: {region: 2}, summary: Rolled out to 2 of 5 regions.}", ""},
		{"counts add up", "", "{ran: [{command: pytest a/, output: 2 passed}, {command: pytest b/, output: 3 passed}], summary: All 5 tests pass.}", ""},
		{"a later stage makes it good", "", "{name: a, summary: Tests pass.}, {name: b, ran: [{command: pytest}]}", ""},
		{"a retry retracts", "", "{name: a, summary: Tests pass.}, {name: a, summary: Not tested.}", ""},
		{"a silent retry does not", "", "{name: a, summary: Tests pass.}, {name: a}", runTests},
		{"a deploy stage", "", "{name: deploy, summary: Deployed to production.}", ""},
		{"all of a dimension", "", "{covered: {locale: [en, de]}, summary: Translated all 3 locales.}", "Cover all 3 locales"},
		{"all of something else", "", "{summary: Fixed all 3 bugs.}", ""},

		{"a cited artifact and command", "", "{artifacts: [out/r.html], ran: [{command: make bench}], claims: [{text: Faster., evidence: ['out/r.html#p95', make bench]}]}", ""},
		{"a cited command that failed", "", "{ran: [{command: make bench, exit_code: 2}], claims: [{text: Faster., evidence: [make bench]}]}", "Open, produce or run make bench, or retract the claim"},
		{"a claim that cites nothing", "", "{claims: [{text: Costs fell by a third.}]}", "Cite evidence for the claim, or retract it"},
		{"a claim that the ledger backs", "", "{ran: [{command: pytest}], claims: [{text: The tests pass.}]}", ""},
		{"listed and cited is one gap", "sources: [a.pdf]", "{claims: [{text: So., evidence: [a.pdf]}]}", "Read a.pdf"},

		{"tests run in their stage", "", "{wrote: [a/a_test.go], ran: [{command: go test ./a}]}", ""},
		{"tests in another package", "", "{wrote: [a/a_test.go], ran: [{command: go test ./b}]}", "Run the tests in a/a_test.go"},
		{"tests run before they were written", "", "{name: a, ran: [{command: pytest}]}, {name: b, wrote: [tests/test_x.py]}", "Run the tests in tests/test_x.py"},
	} {
		t.Run(c.name, func(t *testing.T) {
			if got := actionsOf(pass(t, fmt.Sprintf("declared: {%s}\nstages: [%s]\n", c.declared, c.stages), critic.Prior{})); got != c.want {
				t.Errorf("got %q, want %q", got, c.want)
			}
		})
	}
}

func TestALateReasonNeedsAWaiver(t *testing.T) {
	gap := pass(t, "id: r\ndeclared: {capabilities: [a]}", critic.Prior{}).Verdict.Gaps[0]
	const excused = "id: r\ndeclared: {capabilities: [a]}\nstages: [{name: a, status: skipped, reason: later}]"
	prior := critic.Prior{Opened: map[string]bool{gap.Fingerprint: true}}
	if gaps := pass(t, excused, prior).Verdict.Gaps; len(gaps) != 1 || gaps[0].ID != gap.ID {
		t.Errorf("the reason closed the gap: %+v", gaps)
	}
	prior.Waivers = map[string]string{gap.Fingerprint: "agreed"}
	if verdict := pass(t, excused, prior).Verdict; verdict.Status != critic.StatusComplete || len(verdict.Excused) != 1 {
		t.Errorf("the waiver did not: %+v", verdict)
	}
	if other := pass(t, "id: s\ndeclared: {capabilities: [A]}", critic.Prior{}).Verdict.Gaps[0]; other.ID == gap.ID || other.Fingerprint != gap.Fingerprint {
		t.Errorf("another run's gap has id %s and fingerprint %s", other.ID, other.Fingerprint)
	}
}

func TestHistory(t *testing.T) {
	leg := func(key string) string {
		return fmt.Sprintf("{name: test, key: %s, ran: [{command: pytest, output: 25 passed}]}", key)
	}
	const load = "{name: load, read: [a.csv], covered: {region: [eu, us]}, ran: [{command: make lint}]}"
	run := func(stages ...string) string { return "stages: [" + strings.Join(stages, ", ") + "]" }
	usual := pass(t, run(leg("linux"), leg("mac"), load), critic.Prior{}).Profile()
	withDocs := pass(t, run(leg("linux"), leg("mac"), load, "{name: docs}"), critic.Prior{}).Profile()
	baseline := append(slices.Repeat([]critic.Profile{usual}, 10), slices.Repeat([]critic.Profile{withDocs}, 10)...)
	for record, want := range map[string]string{
		run(leg("linux"), leg("mac"), load): "",
		run(leg("linux"), load):             "Run test for mac",
		run(leg("linux"), leg("mac")):       "Run load",
		run(leg("linux"), leg("mac"), "{name: load, status: skipped, reason: holiday}"):   "",
		run(leg("linux"), leg("mac"), "{name: load, covered: {region: [eu]}}"):            "Run make lint; Cover region us; Read a.csv",
		strings.ReplaceAll(run(leg("linux"), leg("mac"), load), "25 passed", "12 passed"): "Run the tests that were left out; about 50 usually run",
	} {
		if got := actionsOf(pass(t, record, critic.Prior{Baseline: baseline})); got != want {
			t.Errorf("%s\n got %q\nwant %q", record, got, want)
		}
		if got := actionsOf(pass(t, record, critic.Prior{Baseline: baseline[:4]})); got != "" {
			t.Errorf("four runs gave %q", got)
		}
	}
}

// Whatever part of a declared run is left out, exactly that part is a gap, and adding it closes the gap.
func TestGapsAreExactlyWhatIsLeftOut(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 200 {
		var declared [3][]string
		var done, left, want []string
		for i := range 1 + random.IntN(8) {
			kind := random.IntN(3)
			name := fmt.Sprintf([]string{"stage%d", "docs/%d.md", "make task%d"}[kind], i)
			stage := fmt.Sprintf([]string{"{name: %s}", "{read: [./%s]}", "{ran: [{command: %s}]}"}[kind], name)
			if declared[kind] = append(declared[kind], name); random.IntN(2) == 0 {
				done = append(done, stage)
			} else {
				left, want = append(left, stage), append(want, name)
			}
		}
		record := func(stages []string) string {
			return fmt.Sprintf("declared: {capabilities: [%s], sources: [%s], checks: [%s]}\nstages: [%s]",
				strings.Join(declared[0], ","), strings.Join(declared[1], ","), strings.Join(declared[2], ","), strings.Join(stages, ","))
		}
		var got []string
		for _, gap := range pass(t, record(done), critic.Prior{}).Verdict.Gaps {
			got = append(got, gap.Expects.Targets...)
		}
		slices.Sort(got)
		if slices.Sort(want); !slices.Equal(got, want) {
			t.Fatalf("%s\n got %q\nwant %q", record(done), got, want)
		}
		if status := pass(t, record(append(done, left...)), critic.Prior{}).Verdict.Status; status != critic.StatusComplete {
			t.Fatalf("%s is %s", record(append(done, left...)), status)
		}
	}
}
