package formats

import (
	"cmp"
	"slices"
	"strings"

	"github.com/lacuna-critic/lacuna/critic"
)

const githubJobsFormat = "gha-jobs"

// isGitHubJobs matches the REST API's list of a run's jobs, and gh's.
func isGitHubJobs(document value) bool {
	jobs := document.Get("jobs")
	return jobs.First().Has("conclusion") && !hasRunRecordBody(document) || jobs.IsArray() && document.Has("total_count")
}

func readGitHubJobs(src *source, document value) (*critic.Record, error) {
	jobs := slices.Collect(document.Get("jobs").Items())
	record := &critic.Record{Format: githubJobsFormat}
	first := document.Get("jobs").First()
	record.ID = cmp.Or(first.Get("run_id"), document.Get("databaseId")).Text()
	record.Pipeline = cmp.Or(first.Get("workflow_name"), document.Get("workflowName")).Text()
	// A job that was run again is a retry, which must come after its first attempt.
	slices.SortStableFunc(jobs, func(a, b value) int {
		attemptA, _ := a.Get("run_attempt").Int()
		attemptB, _ := b.Get("run_attempt").Int()
		return cmp.Compare(attemptA, attemptB)
	})
	for _, job := range jobs {
		if job.Get("name").Text() == "" {
			return nil, faultAt(job, "a job needs a name")
		}
		record.Stages = append(record.Stages, githubJob(src, job))
	}
	declareStages(record)
	declarePages(record, src, "job", document.Get("total_count"), first.Get("id").Text(), len(jobs))
	return record, nil
}

func githubJob(src *source, job value) critic.Stage {
	stage := critic.Stage{At: src.atTime(job, job.Any("started_at", "startedAt"))}
	// The workflow file names the job that calls a reusable workflow, not that one's jobs.
	name := job.Get("name").Text()
	if stage.Name, stage.Key, _ = strings.Cut(name, " / "); stage.Key != "" {
		stage.Covered = map[string]critic.Coverage{"called job": {Items: []string{name}, At: stage.At}}
	}
	switch conclusion := strings.ToLower(job.Get("conclusion").Text()); conclusion {
	case "success", "neutral":
		stage.Status = critic.StageSuccess
	case "skipped":
		stage.Status, stage.Reason = critic.StageSkipped, "its condition was false"
	case "failure", "timed_out":
		stage.Status, stage.Reason = critic.StageFailed, conclusion
		for step := range job.Get("steps").Items() {
			if step.Get("conclusion").Is("failure") {
				stage.Reason = "step " + step.Get("name").Text() + " failed"
				break
			}
		}
	case "":
		if stage.Status = critic.StageRunning; strings.EqualFold(job.Get("status").Text(), "completed") {
			stage.Status = critic.StageNotRun
		}
	default:
		stage.Status = critic.StageNotRun
	}
	return stage
}
