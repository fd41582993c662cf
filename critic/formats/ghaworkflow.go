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
	// name is the one under which it is listed when it is skipped, and legs those when it runs.
	name     string
	legs     []string
	neededBy []*workflowJob
	hasIf    bool
	at       critic.Place
}

// readGitHubWorkflow declares a workflow's jobs under the names that GitHub gives them.
func readGitHubWorkflow(src *source, document value) (*critic.Record, error) {
	var jobs []*workflowJob
	byID := map[string]*workflowJob{}
	for id, definition := range document.Get("jobs").Members() {
		if len(jobs) == maxDocuments {
			return nil, tooMany(definition, maxDocuments, "jobs")
		}
		job := &workflowJob{name: cmp.Or(definition.Get("name").Text(), id), hasIf: definition.Has("if"), at: src.at(definition)}
		var known bool
		if job.legs, known = legNames(job.name, definition.Path("strategy", "matrix")); !known {
			src.run.warn(job.at, "job %s is not declared: its name or matrix is only known at run time, or has over %d legs", id, maxLegs)
		}
		job.name = listedName(job.name)
		jobs, byID[id] = append(jobs, job), job
	}
	for id, definition := range document.Get("jobs").Members() {
		for need := range definition.Get("needs").Each() {
			if needed := byID[need.Text()]; needed != nil {
				needed.neededBy = append(needed.neededBy, byID[id])
			}
		}
	}
	conditional := downstream(jobs, func(job *workflowJob) bool { return job.hasIf })
	record := &critic.Record{Format: "gha-workflow", Pipeline: document.Get("name").Text()}
	for _, job := range jobs {
		// A skipped matrix is listed as one job, so its legs are owed only if it is seen to run.
		if !conditional[job] || !job.isExpanded() {
			record.Declared.Capabilities = append(record.Declared.Capabilities, job.capabilities()...)
		}
	}
	src.run.afterAll = append(src.run.afterAll, func(whole *critic.Record) error {
		explainSkips(whole, jobs, conditional)
		return nil
	})
	return record, nil
}

func (j *workflowJob) isExpanded() bool { return !slices.Equal(j.legs, []string{j.name}) }

func (j *workflowJob) capabilities() []critic.Capability {
	var capabilities []critic.Capability
	for _, leg := range j.legs {
		capabilities = append(capabilities, critic.Capability{Name: leg, At: j.at})
	}
	return capabilities
}

// downstream returns the jobs that match, and all that need one of them.
func downstream(jobs []*workflowJob, matches func(*workflowJob) bool) map[*workflowJob]bool {
	reached := map[*workflowJob]bool{}
	queue := slices.DeleteFunc(slices.Clone(jobs), func(job *workflowJob) bool { return !matches(job) })
	for ; len(queue) > 0; queue = queue[1:] {
		if job := queue[0]; !reached[job] {
			reached[job], queue = true, append(queue, job.neededBy...)
		}
	}
	return reached
}

// explainSkips uses the workflow to tell a job skipped by a condition from one
// that never got its turn, which the list of jobs shows alike.
func explainSkips(record *critic.Record, jobs []*workflowJob, conditional map[*workflowJob]bool) {
	latest := map[string]*critic.Stage{}
	for i, stage := range record.Stages {
		latest[stage.Name] = &record.Stages[i]
	}
	blocked := downstream(jobs, func(job *workflowJob) bool {
		return slices.ContainsFunc(job.legs, func(leg string) bool {
			stage := latest[leg]
			return stage != nil && (stage.Status == critic.StageFailed || stage.Status == critic.StageNotRun)
		})
	})
	var owed critic.Declared
	for _, job := range jobs {
		stage := latest[job.name]
		switch {
		case stage == nil && len(latest) > 0:
			owed.Capabilities = append(owed.Capabilities, job.capabilities()...)
		case stage == nil || stage.Status != critic.StageSkipped:
		case !conditional[job] && job.isExpanded() && job.legs != nil:
			stage.Reason = "its legs never started" // they are declared, and are the gaps
		case !conditional[job] || blocked[job] && !job.hasIf:
			stage.Status, stage.Reason = critic.StageNotRun, ""
		}
	}
	record.Declared = record.Declared.Merge(owed)
}

// listedName returns a job's name as its stage has it. GitHub cuts a name at 100 characters.
func listedName(name string) string {
	if runes := []rune(name); len(runes) > 100 {
		name = string(runes[:97]) + "..."
	}
	name, _, _ = strings.Cut(name, " / ")
	return name
}
