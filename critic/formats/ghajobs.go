package formats

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/lacuna-critic/lacuna/critic"
)

const githubJobsFormat = "gha-jobs"

// githubRun is what the files say of a workflow run.
type githubRun struct {
	listing
	// names holds the listed names in order, and listed the latest attempt of each. A name need not be unique.
	names   []string
	listed  map[string]*githubAttempt
	defined []*workflowJob
}

// githubAttempt holds the jobs of one name in one attempt of a run.
type githubAttempt struct {
	// order is the id of the run and the number of the attempt. Both rise with time.
	order  []int
	byID   map[string]*critic.Stage
	stages []*critic.Stage
}

// isGitHubJobs matches the REST API's list of a run's jobs, and gh's.
func isGitHubJobs(document value) bool {
	jobs := document.Get("jobs")
	return jobs.First().Has("conclusion") && !hasRunRecordBody(document) || jobs.IsArray() && document.Has("total_count")
}

func readGitHubJobs(src *source, document value) (*critic.Record, error) {
	github, jobs := systemOf[githubRun](src.run), document.Get("jobs")
	github.listedIn(src)
	if github.listed == nil {
		github.listed = map[string]*githubAttempt{}
	}
	record := &critic.Record{Format: githubJobsFormat}
	record.ID = cmp.Or(jobs.First().Get("run_id"), document.Get("databaseId")).Text()
	record.Pipeline = cmp.Or(jobs.First().Get("workflow_name"), document.Get("workflowName")).Text()
	runID, _ := strconv.Atoi(record.ID)
	for job := range jobs.Items() {
		if job.Get("name").Text() == "" {
			return nil, faultAt(job, "a job needs a name")
		}
		github.list(runID, job, githubStage(src, job))
	}
	declarePages(record, src, "job", document.Get("total_count"), jobs.First().Get("id").Text(), jobs.Len())
	return record, nil
}

// list keeps a job, unless a later attempt has replaced it.
func (g *githubRun) list(run int, job value, stage *critic.Stage) {
	number, _ := job.Get("run_attempt").Int()
	order, attempt := []int{run, number}, g.listed[stage.Name]
	if attempt == nil {
		g.names = append(g.names, stage.Name)
	}
	if attempt == nil || slices.Compare(attempt.order, order) < 0 {
		attempt = &githubAttempt{order: order, byID: map[string]*critic.Stage{}}
		g.listed[stage.Name] = attempt
	}
	switch id := job.Any("id", "databaseId").Text(); {
	case slices.Compare(attempt.order, order) > 0:
	case attempt.byID[id] != nil:
		keepNewerListing(attempt.byID[id], *stage)
	default:
		attempt.byID[id], attempt.stages = stage, append(attempt.stages, stage)
	}
}

func githubStage(src *source, job value) *critic.Stage {
	stage := &critic.Stage{Name: job.Get("name").Text(), At: src.atTime(job, job.Any("started_at", "startedAt"))}
	switch conclusion := strings.ToLower(job.Get("conclusion").Text()); conclusion {
	case "success", "neutral":
		stage.Status = critic.StageSuccess
	case "skipped":
		stage.Status = critic.StageSkipped
	case "failure", "timed_out":
		stage.Status, stage.Reason = critic.StageFailed, conclusion
		for step := range job.Get("steps").Items() {
			if step.Get("conclusion").Is("failure") {
				stage.Reason = "step " + step.Get("name").Text() + " failed"
				break
			}
		}
	case "":
		stage.Status = critic.StageRunning
		if strings.EqualFold(job.Get("status").Text(), "completed") {
			stage.Status = critic.StageNotRun
		}
	default:
		stage.Status, stage.Reason = critic.StageNotRun, "its conclusion is "+conclusion
	}
	return stage
}

func (g *githubRun) record(*run) *critic.Record {
	if len(g.names) == 0 {
		return &critic.Record{Declared: declareWorkflow(g.defined)}
	}
	unmatched := g.match()
	var all []*critic.Stage
	for _, job := range g.defined {
		job.explain()
		all = append(all, job.stages...)
	}
	all = append(all, unmatched...)
	guessSkips(unmatched, all, "the workflow file")
	fileUnderCallers(unmatched)
	numberSameNames(all)
	return listedRecord(all)
}

// fileUnderCaller makes the job of a reusable workflow, "caller / job", a shard of the job that calls it.
func fileUnderCaller(stage *critic.Stage, caller string) {
	stage.Covered = map[string]critic.Coverage{"called job": {Items: []string{stage.Name}, At: stage.At}}
	stage.Name, stage.Key = caller, strings.TrimPrefix(stage.Name, caller+" / ")
}

// fileUnderCallers is fileUnderCaller for jobs whose names alone tell their callers.
func fileUnderCallers(stages []*critic.Stage) {
	for _, stage := range stages {
		if caller, _, found := strings.Cut(stage.Name, " / "); found {
			fileUnderCaller(stage, caller)
		}
	}
}

// numberSameNames makes shards of jobs that share a name, which would otherwise be taken for retries.
func numberSameNames(stages []*critic.Stage) {
	_, namesakes := critic.GroupBy(stages, (*critic.Stage).ID)
	for _, group := range namesakes {
		for i := 0; len(group) > 1 && i < len(group); i++ {
			group[i].Key = strings.TrimSpace(group[i].Key + " #" + strconv.Itoa(i+1))
		}
	}
}
