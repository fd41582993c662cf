package invariants_test

import (
	crypto "crypto/rand"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/lacuna-critic/lacuna/client"
	"github.com/lacuna-critic/lacuna/critic"
)

// job is a node of a generated graph. It needs only jobs that come before it.
type job struct {
	name  string
	needs []*job
	// fate is what it does if it gets its turn: "success", "failure", "declines" by its own condition,
	// or "dropped", which is a skip with no cause at all.
	fate string
	// skipped and owed are what the simulated orchestrator did with it, and whether that was an omission.
	skipped, owed bool
}

// runGraph plays a random graph the way that all the orchestrators do: a job runs only if all that it needs succeeded.
func runGraph(random *rand.Rand) []*job {
	jobs := make([]*job, 2+random.IntN(9))
	for i := range jobs {
		j := &job{name: fmt.Sprint("job", i), fate: pick(random, "success", "success", "success", "failure", "declines", "dropped")}
		j.needs = shuffled(random, jobs[:i])[:random.IntN(min(i, 3)+1)]
		behindFailure := slices.ContainsFunc(j.needs, func(need *job) bool { return need.owed || need.state("", "failed", "") == "failed" })
		behindSkip := slices.ContainsFunc(j.needs, func(need *job) bool { return need.skipped })
		j.skipped = behindFailure || behindSkip || j.fate == "declines" || j.fate == "dropped"
		j.owed = behindFailure || j.fate == "dropped" && !behindSkip
		jobs[i] = j
	}
	return jobs
}

func (j *job) state(success, failure, skipped string) string {
	switch {
	case j.skipped:
		return skipped
	case j.fate == "failure":
		return failure
	default:
		return success
	}
}

func (j *job) neededNames() []string {
	names := []string{}
	for _, need := range j.needs {
		names = append(names, need.name)
	}
	return names
}

func githubFiles(jobs []*job) []client.File {
	listed, defined := []object{}, object{}
	for i, j := range jobs {
		listed = append(listed, object{"id": i, "name": j.name, "conclusion": j.state("success", "failure", "skipped")})
		definition := object{"needs": j.neededNames(), "if": "success()"}
		if defined[j.name] = definition; j.fate == "declines" {
			definition["if"] = "github.ref_type == 'tag'"
		}
	}
	return []client.File{recordFile("jobs.json", object{"jobs": listed}), recordFile("ci.yml", object{"on": "push", "jobs": defined})}
}

func gitlabFiles(jobs []*job) (files []client.File) {
	defined := object{}
	for i, j := range jobs {
		listed := object{"id": i, "name": j.name, "stage": "test", "status": j.state("success", "failed", "skipped"), "pipeline": object{}}
		definition := object{"needs": j.neededNames(), "script": "make"}
		if defined[j.name] = definition; j.fate == "declines" {
			definition["rules"] = []object{{"if": "$DRAFT", "when": "on_failure"}, {"when": "on_success"}}
		}
		files = append(files, recordFile(j.name+".json", listed))
	}
	return append(files, recordFile(".gitlab-ci.yml", defined))
}

func airflowFiles(jobs []*job) []client.File {
	var instances, tasks []object
	runID := crypto.Text() // the service must see a new run each time
	for _, j := range jobs {
		instance := object{"dag_id": "d", "run_id": runID, "task_id": j.name, "state": j.state("success", "failed", "skipped")}
		if instance["try_number"] = 0; j.fate == "declines" {
			instance["try_number"] = 1
		}
		var downstream []string
		for _, other := range jobs {
			if slices.Contains(other.needs, j) {
				downstream = append(downstream, other.name)
			}
		}
		instances, tasks = append(instances, instance), append(tasks, object{"task_id": j.name, "downstream_task_ids": downstream})
	}
	return []client.File{
		recordFile("instances.json", object{"task_instances": instances}),
		recordFile("tasks.json", object{"tasks": tasks, "total_entries": len(tasks)}),
	}
}

func runRecordFiles(jobs []*job) []client.File {
	var stages []object
	for _, j := range jobs {
		stage := object{"name": j.name, "needs": j.neededNames(), "status": j.state("success", "failed", "skipped")}
		if stages = append(stages, stage); j.fate == "declines" {
			stage["reason"] = "not a tagged commit"
		}
	}
	return []client.File{recordFile("run.json", object{"stages": stages})}
}

func TestASkipIsExcusedOnlyByAReasonThatIsTrue(t *testing.T) {
	forEachSeed(t, func(t *testing.T, random *rand.Rand, verdictOf judge) {
		jobs := runGraph(random)
		for _, filesOf := range []func([]*job) []client.File{githubFiles, gitlabFiles, airflowFiles, runRecordFiles} {
			files := shuffled(random, filesOf(shuffled(random, jobs)))
			got := neededByName(verdictOf(files...))
			for _, j := range jobs {
				var waitsFor []string
				for _, need := range j.needs {
					if j.owed && need.owed {
						waitsFor = append(waitsFor, need.name)
					}
				}
				slices.Sort(waitsFor)
				if needs, isGap := got[j.name]; isGap != j.owed || !slices.Equal(needs, waitsFor) {
					t.Fatalf("%s: gap %t after %v, want %t after %v\n%s", j.name, isGap, needs, j.owed, waitsFor, textOf(files))
				}
			}
		}
	})
}

// neededByName maps the stage of each gap to those of the gaps that it needs, sorted.
func neededByName(verdict *critic.Verdict) map[string][]string {
	names, needed := map[string]string{}, map[string][]string{}
	for _, gap := range verdict.Gaps {
		names[gap.ID] = gap.Expects.Targets[0]
	}
	for _, gap := range verdict.Gaps {
		var needs []string
		for _, id := range gap.Needs {
			needs = append(needs, names[id])
		}
		slices.Sort(needs)
		needed[names[gap.ID]] = needs
	}
	return needed
}
