package formats

import (
	"cmp"
	"slices"
	"strings"

	"github.com/lacuna-critic/lacuna/critic"
)

func isGitHubWorkflow(document value) bool {
	return document.Get("jobs").IsObject() && (document.Has("on") || document.Has("true")) // YAML 1.1 tools rewrite "on"
}

// workflowJob is a job of a workflow file.
type workflowJob struct {
	task
	// name is the one under which it is listed when it is skipped, and legs those when it runs, if the file tells.
	name string
	legs []string
	// isCaller is set on a job that calls a reusable workflow.
	isCaller bool
	neededBy []*workflowJob
	at       critic.Place
}

func readGitHubWorkflow(src *source, document value) (*critic.Record, error) {
	github := systemOf[githubRun](src.run)
	byID := map[string]*workflowJob{}
	for id, definition := range document.Get("jobs").Members() {
		if len(github.defined) == maxDocuments {
			return nil, tooMany(definition, maxDocuments, "jobs")
		}
		name := cmp.Or(definition.Get("name").Text(), id)
		job := &workflowJob{
			task: taskOfCondition(definition.Get("if").Text()), name: listedName(name), isCaller: definition.Has("uses"), at: src.at(definition),
		}
		job.mayFail, job.relaysFailure = definition.Get("continue-on-error").True(), true
		var known bool
		if job.legs, known = legNames(name, definition.Path("strategy", "matrix")); !known {
			src.run.warn(job.at, "job %s is not declared: its name or matrix is only known at run time, or has over %d legs", id, maxLegs)
		}
		github.defined, byID[strings.ToLower(id)] = append(github.defined, job), job
	}
	for id, definition := range document.Get("jobs").Members() {
		job := byID[strings.ToLower(id)]
		for need := range definition.Get("needs").Each() {
			if needed := byID[strings.ToLower(need.Text())]; needed != nil {
				job.needs, needed.neededBy = append(job.needs, &needed.task), append(needed.neededBy, job)
			}
		}
	}
	return &critic.Record{Format: "gha-workflow", Pipeline: document.Get("name").Text()}, nil
}

func (j *workflowJob) isExpanded() bool { return !slices.Equal(j.legs, []string{j.name}) }

// declareWorkflow declares the jobs of a workflow that came without a list of jobs.
// A skipped matrix is listed as one job, so the legs of one that may be skipped are left out.
func declareWorkflow(jobs []*workflowJob) (declared critic.Declared) {
	conditional := map[*workflowJob]bool{}
	queue := slices.DeleteFunc(slices.Clone(jobs), func(job *workflowJob) bool { return job.condition == "" })
	for ; len(queue) > 0; queue = queue[1:] {
		if job := queue[0]; !conditional[job] {
			conditional[job], queue = true, append(queue, job.neededBy...)
		}
	}
	for _, job := range jobs {
		if conditional[job] && job.isExpanded() {
			continue
		}
		for _, leg := range job.legs {
			declared.Capabilities = append(declared.Capabilities, critic.Capability{Name: leg, At: job.at})
		}
	}
	return declared
}
