package formats

import (
	"slices"
	"strings"

	"github.com/lacuna-critic/lacuna/critic"
)

// jobPool holds the listed jobs that no job of the workflow has claimed yet. The list gives only their names.
type jobPool struct {
	byName map[string][]*critic.Stage
	// sorted holds the names, for finding those that start alike.
	sorted []string
}

// match gives each job of the workflow its stages, and returns the listed jobs that belong to none.
func (g *githubRun) match() (unmatched []*critic.Stage) {
	pool := &jobPool{byName: map[string][]*critic.Stage{}, sorted: slices.Sorted(slices.Values(g.names))}
	for name, attempt := range g.listed {
		pool.byName[name] = falseFirst(attempt.stages, isSkipped)
	}
	// Of two jobs with one name, the skipped one is taken to be the one with a condition.
	jobs := falseFirst(g.defined, func(job *workflowJob) bool { return job.condition != "" })
	for _, job := range jobs {
		if job.legs != nil {
			pool.claimLegs(job)
		}
	}
	// The job with the longest known start to its name chooses first.
	slices.SortStableFunc(jobs, func(a, b *workflowJob) int { return len(b.knownStart()) - len(a.knownStart()) })
	for _, job := range jobs {
		if job.legs == nil {
			pool.claimComputed(job)
		}
	}
	for _, name := range g.names {
		unmatched = append(unmatched, pool.byName[name]...)
	}
	return unmatched
}

func (p *jobPool) take(name string) (stage *critic.Stage) {
	if stages := p.byName[name]; len(stages) > 0 {
		stage, p.byName[name] = stages[0], stages[1:]
	}
	return stage
}

func (p *jobPool) takeAll(prefix string) (stages []*critic.Stage) {
	i, _ := slices.BinarySearch(p.sorted, prefix)
	for ; i < len(p.sorted) && strings.HasPrefix(p.sorted[i], prefix); i++ {
		stages = append(stages, p.byName[p.sorted[i]]...)
		delete(p.byName, p.sorted[i])
	}
	return stages
}

func (p *jobPool) claimLegs(job *workflowJob) {
	// A matrix that never started is listed once, under its name as written.
	var whole *critic.Stage
	if job.isExpanded() && slices.ContainsFunc(p.byName[job.name], (*critic.Stage).Idle) {
		whole = p.take(job.name)
	}
	for _, leg := range job.legs {
		stage := p.take(leg)
		switch {
		case job.isCaller && p.claimCalled(job, leg):
			continue
		case stage == nil && whole != nil:
			stage = &critic.Stage{Name: leg, Status: whole.Status, Reason: whole.Reason, At: whole.At}
		case stage == nil:
			stage = unlisted(leg, job.at)
		}
		job.stages = append(job.stages, stage)
	}
}

// claimCalled takes the jobs of the reusable workflow that a leg calls, and reports whether it has any.
func (p *jobPool) claimCalled(job *workflowJob, leg string) bool {
	called := p.takeAll(leg + " / ")
	guessSkips(called, called, "only the called workflow")
	for _, stage := range called {
		fileUnderCaller(stage, leg)
	}
	job.stages = append(job.stages, called...)
	return len(called) > 0
}

// claimComputed takes what may be the legs of a job whose name or matrix is only known at run time.
func (p *jobPool) claimComputed(job *workflowJob) {
	whole := p.take(job.name)
	job.stages = p.takeAll(job.knownStart())
	if job.isCaller {
		job.stages = append(job.stages, p.takeAll(job.name+" / ")...)
		guessSkips(job.stages, job.stages, "only the called workflow")
		fileUnderCallers(job.stages)
	}
	// Beside its legs, a skip of the whole job is from an earlier attempt.
	if whole != nil && (len(job.stages) == 0 || !isSkipped(whole)) {
		job.stages = append(job.stages, whole)
	}
}

// knownStart is how the names of a job's legs begin.
func (j *workflowJob) knownStart() string {
	if start, _, computed := strings.Cut(j.name, "${{"); computed {
		return start
	}
	return j.name + " ("
}

// listedName returns a job's name as GitHub lists it, cut at 100 characters.
func listedName(name string) string {
	if runes := []rune(name); len(runes) > 100 {
		return string(runes[:97]) + "..."
	}
	return name
}

// falseFirst returns the items whose flag is false, and then the others.
func falseFirst[T any](items []T, flag func(T) bool) []T {
	var first, last []T
	for _, item := range items {
		if flag(item) {
			last = append(last, item)
		} else {
			first = append(first, item)
		}
	}
	return append(first, last...)
}
