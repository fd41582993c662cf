package invariants_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

// Each case is given in a small and a large size, on either side of what a reader keeps or a search would care to look at.
func TestABudgetNeverDecides(t *testing.T) {
	forEachSeed(t, func(t *testing.T, random *rand.Rand, verdictOf judge) {
		generate, seed := pick(random, manyChecks, longCommand, longOutput, manyMissingScripts), random.Uint64()
		for _, size := range []int{3, 200 + random.IntN(700)} {
			record, want := generate(rand.New(rand.NewPCG(seed, 2)), size)
			file := recordFile("run.json", record)
			if got := targetsOf(verdictOf(file)); !slices.Equal(got, slices.Sorted(slices.Values(want))) {
				t.Errorf("at size %d, owed %.300q, want %q, of %.600s", size, got, want, file.Data)
			}
		}
	})
}

func numbered(format string, count int) (items []string) {
	for i := range count {
		items = append(items, fmt.Sprintf(format, i))
	}
	return items
}

// manyChecks runs all of its declared checks but one, with other flags and in another order.
func manyChecks(random *rand.Rand, size int) (record object, owed []string) {
	checks := shuffled(random, numbered("pytest tests/test_%d.py", size))
	var ran []string
	for _, check := range shuffled(random, checks[1:]) {
		ran = append(ran, check+" -q")
	}
	return object{"declared": object{"checks": checks}, "stages": object{"ran": ran}}, checks[:1]
}

// longCommand names all of the files on one line but one.
func longCommand(random *rand.Rand, size int) (record object, owed []string) {
	files := shuffled(random, numbered("tests/test_%d.py", size))
	stage := object{"wrote": files, "ran": "pytest " + strings.Join(files[1:], " ")}
	return object{"declared": object{"checks": "pytest " + files[size-1]}, "stages": stage}, files[:1]
}

// longOutput has the runner's summary between long logs.
func longOutput(random *rand.Rand, size int) (record object, owed []string) {
	run, log := pick(random, emptyRuns...), strings.Join(numbered("  widget%d.ts | 91.30 | 84.61 | 100 | 41-44,78 | and some more of the table\n", size), "")
	output, owed := run.empty, []string{run.command}
	if random.IntN(2) == 0 {
		// Another module had no tests, which only the summary outweighs.
		run.command, output, owed = "mvn test", "Tests run: 4, Failures: 0, Errors: 0, Skipped: 0", nil
		log += "[INFO] No tests to run.\n"
	}
	return object{"stages": stageThatRan("test", run.command, log+output+"\n"+log, 0)}, owed
}

// manyMissingScripts has the declared check among the steps of one script, none of which can start.
func manyMissingScripts(_ *rand.Rand, size int) (record object, owed []string) {
	scripts := numbered("./step%d.sh", size)
	stage := stageThatRan("ci", each(scripts, "%s || true\n"), each(scripts, "bash: %s: Permission denied\n"), 0)
	return object{"declared": object{"checks": scripts[size/2]}, "stages": stage}, scripts[size/2:][:1]
}
