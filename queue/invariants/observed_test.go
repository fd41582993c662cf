package invariants_test

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/lacuna-critic/lacuna/client"
)

// Whatever a command's text suggests, the test files still owed are those that its report or output does not show.
func TestObservedOutranksInferred(t *testing.T) {
	forEachSeed(t, func(t *testing.T, random *rand.Rand, verdictOf judge) {
		runner := pick(random, runners...)
		owed := runner.someFiles(random)
		executed := owed[:1+random.IntN(len(owed))]
		command := runner.command
		if runner.output != nil {
			command += pick(random, "", " "+strings.Join(owed, " "), " "+executed[0])
		}
		var files []client.File
		stage := stageThatRan("test", command, "", 0)
		if runner.output != nil && random.IntN(2) == 0 {
			stage = stageThatRan("test", command, runner.output(executed), 0)
		} else {
			files = append(files, runner.reportFile("report", executed))
		}
		record := object{"stages": []object{{"name": "write", "wrote": owed}, stage}}
		if random.IntN(2) == 0 {
			record = object{"declared": object{"checks": owed}, "stages": stage}
		}
		files = shuffled(random, append(files, recordFile("run.json", record)))

		want := slices.Sorted(slices.Values(owed[len(executed):]))
		if got := targetsOf(verdictOf(files...)); !slices.Equal(got, want) {
			t.Errorf("owed %v, want %v, of\n%s", got, want, textOf(files))
		}
	})
}
