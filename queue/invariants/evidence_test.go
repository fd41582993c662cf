package invariants_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/lacuna-critic/lacuna/client"
	"github.com/lacuna-critic/lacuna/critic"
)

// unfinishedRun returns the files of a run with gaps of several kinds, and the test files that it never mentions.
func unfinishedRun(random *rand.Rand, runner runner) (files []client.File, others []string) {
	tests := runner.someFiles(random)
	run := pick(random, emptyRuns...)
	parts := []client.File{
		recordFile("declared.json", object{"declared": object{
			"capabilities": []string{"build", "deploy"}, "checks": "make smoke", "sources": "docs/a.md", "targets": object{"locale": []string{"de", "fr"}},
		}}),
		recordFile("plan.json", object{"stages": object{"name": "build", "status": "not-run"}}),
		recordFile("build.json", object{"stages": object{"name": "build", "covered": object{"locale": []string{"de"}}}}),
		recordFile("claim.json", object{"stages": object{"name": "review", "claims": "The linter passes."}}),
		recordFile("lint.json", object{"stages": stageThatRan("lint", "ruff check", "", random.IntN(2))}),
		recordFile("empty.json", object{"stages": stageThatRan("empty", run.command, run.empty, run.exitCode)}),
		{Name: "b/junit.xml", Data: []byte(pick(random, emptyReports...))},
		runner.reportFile("c/junit.xml", tests[:1]),
	}
	written := recordFile("write.json", object{"stages": object{"name": "write", "wrote": tests[:2]}})
	return append(shuffled(random, parts)[:2+random.IntN(len(parts)-1)], written), tests[2:]
}

func TestEvidenceClosesOnlyWhatItIsEvidenceOf(t *testing.T) {
	forEachSeed(t, func(t *testing.T, random *rand.Rand, verdictOf judge) {
		runner := pick(random, runners...)
		files, others := unfinishedRun(random, runner)
		owed := func(verdict *critic.Verdict) string {
			return fmt.Sprint(verdict.Status, actionsOf(verdict), targetsOf(verdict))
		}
		want := owed(verdictOf(files...))
		if reordered := shuffled(random, files); owed(verdictOf(reordered...)) != want {
			t.Errorf("another order gives %s, want %s, of\n%s", owed(verdictOf(reordered...)), want, textOf(reordered))
		}

		unrelated := []client.File{
			runner.reportFile(pick(random, "a", "z")+"/junit.xml", others),
			{Name: "titles.xml", Data: []byte(`<testsuite name="s"><testcase classname="test" name="t"/><testcase classname="unit" name="t"/></testsuite>`)},
			recordFile("more.json", object{"stages": []object{
				stageThatRan("php", "phpunit", "OK (7 tests, 19 assertions)", 0),
				{"name": "docs", "read": "docs/b.md", "covered": object{"locale": []string{"ja"}}},
			}}),
		}
		more := shuffled(random, slices.Concat(files, shuffled(random, unrelated)[:1+random.IntN(len(unrelated))]))
		if got := owed(verdictOf(more...)); got != want {
			t.Errorf("unrelated work gives %s, want %s, of\n%s", got, want, textOf(more))
		}
	})
}
