package formats

import (
	"cmp"
	"iter"
	"maps"
	"regexp"
	"slices"
	"sync"

	"github.com/lacuna-critic/lacuna/critic"
)

const gitlabFormat = "gitlab-jobs"

// maxGitLabJobs bounds a pipeline, in which every job may need every job of the stage before.
const maxGitLabJobs = 10_000

// gitlabPipeline is what the files say of a pipeline.
type gitlabPipeline struct {
	listing
	// listed holds the latest attempt of each job, by name.
	listed map[string]*gitlabJob
	// firstID holds the lowest job id of each stage. GitLab creates the jobs stage by stage.
	firstID         map[string]int
	forMergeRequest bool
	definitions     map[string]*gitlabDefinition
	// hasWorkflowRules is set where the configuration decides which pipelines there are.
	hasWorkflowRules bool
	// stageOrder is the configuration's list of stages.
	stageOrder []string
}

type gitlabJob struct {
	critic.Stage
	id                int
	stage             string
	isManual, mayFail bool
}

// isGitLabJob matches an entry of the API's lists of a pipeline's jobs and trigger jobs.
func isGitLabJob(v value) bool {
	return v.Has("name") && v.Has("stage") && v.Has("status") && (v.Has("pipeline") || v.Has("allow_failure"))
}

func readGitLabJobs(src *source, jobs iter.Seq[value]) (*critic.Record, error) {
	pipeline, record := systemOf[gitlabPipeline](src.run), &critic.Record{Format: gitlabFormat}
	pipeline.listedIn(src)
	if pipeline.listed == nil {
		pipeline.listed, pipeline.firstID = map[string]*gitlabJob{}, map[string]int{}
	}
	for v := range jobs {
		id := v.Path("pipeline", "id").Text()
		if record.ID = cmp.Or(record.ID, id); record.ID != id {
			return nil, faultAt(v, "a second pipeline starts here; list the jobs of one")
		}
		job, err := readGitLabJob(src, v)
		if err != nil {
			return nil, err
		}
		if earlier := pipeline.listed[job.Name]; earlier == nil || earlier.id < job.id {
			pipeline.listed[job.Name] = job
		} else if earlier.id == job.id {
			earlier.isManual = earlier.isManual && !job.Ended()
			keepNewerListing(&earlier.Stage, job.Stage)
		}
		if first, known := pipeline.firstID[job.stage]; !known || job.id < first {
			pipeline.firstID[job.stage] = job.id
		}
		if len(pipeline.listed) > maxGitLabJobs {
			return nil, tooMany(v, maxGitLabJobs, "jobs")
		}
		onMergeRef := startsWith(v.Get("ref").Text(), "refs/merge-requests/")
		pipeline.forMergeRequest = onMergeRef || v.Path("pipeline", "source").Is("merge_request_event")
	}
	return record, nil
}

func readGitLabJob(src *source, v value) (*gitlabJob, error) {
	job := &gitlabJob{stage: v.Get("stage").Text(), mayFail: v.Get("allow_failure").True()}
	job.id, _ = v.Get("id").Int()
	if job.Name, job.At = v.Get("name").Text(), src.atTime(v, v.Get("started_at")); job.Name == "" {
		return nil, faultAt(v, "a job needs a name")
	}
	switch status := v.Get("status").Text(); status {
	case "manual":
		job.isManual, job.Status, job.Reason = true, critic.StageSkipped, "it is an optional manual job"
		if !job.mayFail {
			job.Status, job.Reason = critic.StageNotRun, "the pipeline is blocked until somebody starts it"
		}
	case "created", "preparing", "waiting_for_resource", "waiting_for_callback", "canceling":
		job.Status = critic.StageRunning
	case "canceled":
		job.Status, job.Reason = critic.StageNotRun, "it was canceled"
	default:
		var known bool
		if job.Status, known = stageStatus(status); !known {
			return nil, faultAt(v.Get("status"), "unknown job status %q", fileBudget.clip(status))
		}
		job.Reason = v.Get("failure_reason").Text()
	}
	return job, nil
}

// parallelSuffix ends the name of one of a job's parallel copies: "test 1/3" or "deploy: [aws, eu]".
var parallelSuffix = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?: \d+/\d+|: \[.*\])$`) })

func (p *gitlabPipeline) record(*run) *critic.Record {
	if len(p.listed) == 0 {
		return p.declareDefinitions()
	}
	p.addUnlisted()
	var all, undefined, holding []*critic.Stage
	var previous []*task
	tasks := map[string]*task{}
	stages := p.jobsByStage()
	markIgnoredApprovals(stages)
	for _, jobs := range stages {
		var current []*task
		for _, job := range jobs {
			name := p.definedName(job.Name)
			if tasks[name] == nil {
				tasks[name] = &task{needs: previous, mayFail: job.mayFail, relaysFailure: true}
				current = append(current, tasks[name])
			}
			tasks[name].stages, all = append(tasks[name].stages, &job.Stage), append(all, &job.Stage)
			if definition := p.definitions[name]; definition == nil || definition.isPartial {
				undefined = append(undefined, &job.Stage)
			}
			if !job.mayFail {
				holding = append(holding, &job.Stage)
			}
		}
		previous = current
	}
	guessSkips(undefined, holding, "its definition in .gitlab-ci.yml")
	for name, t := range tasks {
		if definition := p.definitions[name]; definition != nil {
			definition.describe(t, tasks)
		}
		// What a job that nobody started would have waited for does not matter.
		t.ignoresFailure = t.ignoresFailure || isSkipped(t.stages[0]) && t.stages[0].Reason != ""
	}
	for _, stage := range all {
		tasks[p.definedName(stage.Name)].explain()
	}
	return listedRecord(all)
}

func (p *gitlabPipeline) definedName(listed string) string {
	if p.definitions[listed] != nil {
		return listed
	}
	return parallelSuffix().ReplaceAllString(listed, "")
}

// jobsByStage returns the jobs of each stage, with the stages in the order that they run.
func (p *gitlabPipeline) jobsByStage() (stages [][]*gitlabJob) {
	rank := map[string]int{}
	for i, stage := range p.stageOrder {
		rank[stage] = i + 1
	}
	for _, job := range p.listed {
		if rank[job.stage] == 0 {
			rank = p.firstID // the stages are in a file that was not given
			break
		}
	}
	jobs := slices.SortedFunc(maps.Values(p.listed), func(a, b *gitlabJob) int {
		return cmp.Or(cmp.Compare(rank[a.stage], rank[b.stage]), cmp.Compare(a.stage, b.stage),
			cmp.Compare(a.id, b.id), cmp.Compare(a.Name, b.Name))
	})
	for i, job := range jobs {
		if i == 0 || job.stage != jobs[i-1].stage {
			stages = append(stages, nil)
		}
		stages[len(stages)-1] = append(stages[len(stages)-1], job)
	}
	return stages
}

// markIgnoredApprovals finds an approval that held nothing back. A manual job is optional unless it says
// otherwise, so GitLab goes on past a stage that has only manual jobs.
func markIgnoredApprovals(stages [][]*gitlabJob) {
	ranLater := ""
	for _, jobs := range slices.Backward(stages) {
		isGate := !slices.ContainsFunc(jobs, func(job *gitlabJob) bool { return !job.isManual })
		for _, job := range jobs {
			if isGate && ranLater != "" && job.mayFail {
				job.Status, job.Reason = critic.StageNotRun, "nobody started this manual job, and "+ranLater+" ran without waiting for it"
			}
			if job.stage != ".post" && job.Ended() {
				ranLater = job.Name
			}
		}
	}
}
