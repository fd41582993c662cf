package formats

import (
	"cmp"
	"slices"

	"github.com/lacuna-critic/lacuna/critic"
)

// task is a node of an orchestrator's dependency graph. Orchestrators list a job that chose not to run
// like one that never got its turn, and the graph tells them apart.
type task struct {
	// stages are its latest attempts, one for each matrix leg or mapped instance.
	stages []*critic.Stage
	needs  []*task
	// condition is the excuse for a skip that the task's definition gives, if any. A skipped stage's Reason is such an excuse too.
	condition string
	// ignoresFailure is set where a failure before it cannot be why it was skipped.
	ignoresFailure bool
	// inheritsSkip is set where it is skipped along with a task that it needs.
	inheritsSkip bool
	// mayFail is set where its failure holds nothing back.
	mayFail bool
	// relaysFailure is set where a failure before it holds back what follows, even if it ran itself.
	relaysFailure bool

	explained bool
	// notRun names its stages that are gaps.
	notRun []string
	// blocker is the stage whose failure or absence holds back the tasks that need this one.
	blocker *critic.Stage
	// excused is one of its stages that was skipped for a true reason.
	excused *critic.Stage
}

// mostNeeds keeps a stage small in a graph where everything needs everything. Needs only order the work.
const mostNeeds = 100

// explain gives each skipped stage its true reason, or makes it not-run, which is a gap.
func (t *task) explain() {
	if t.explained {
		return
	}
	t.explained = true // before its needs, so that a cycle ends
	var blocker, excused *critic.Stage
	var waitsFor []string
	for _, need := range t.needs {
		need.explain()
		blocker, excused = cmp.Or(blocker, need.blocker), cmp.Or(excused, need.excused)
		waitsFor = append(waitsFor, need.notRun[:min(len(need.notRun), mostNeeds-len(waitsFor))]...)
	}
	for _, stage := range t.stages {
		if stage.Status == critic.StageSkipped {
			stage.Status, stage.Reason = t.judgeSkip(stage.Reason, blocker, excused)
		}
		if stage.Status == critic.StageNotRun {
			t.notRun = append(t.notRun, stage.Name)
			if stage.Needs == nil {
				stage.Needs = slices.Clone(waitsFor)
			}
		}
		if stage.Status == critic.StageSkipped {
			t.excused = stage
		} else if isBlocker(stage) && (stage.Status != critic.StageFailed || !t.mayFail) {
			t.blocker = cmp.Or(t.blocker, stage)
		}
	}
	t.notRun = slices.Compact(t.notRun)
	if t.relaysFailure && t.excused == nil {
		t.blocker = cmp.Or(t.blocker, blocker)
	}
}

func (t *task) judgeSkip(reason string, blocker, excused *critic.Stage) (critic.StageStatus, string) {
	reason = cmp.Or(reason, t.condition)
	switch {
	case blocker != nil && !t.ignoresFailure:
		return critic.StageNotRun, "it was skipped behind " + describeBlocker(blocker)
	case reason != "":
		return critic.StageSkipped, reason
	case excused != nil && t.inheritsSkip:
		return critic.StageSkipped, "it needs " + excused.Name + ", which was skipped"
	default:
		return critic.StageNotRun, "it was skipped with no condition of its own"
	}
}

// guessSkips judges skips whose graph was not given. Any failure among the stages may be their cause.
func guessSkips(stages, among []*critic.Stage, missingFile string) {
	status, reason := critic.StageSkipped, "nothing failed, so a condition skipped it"
	if i := slices.IndexFunc(among, isBlocker); i >= 0 {
		status = critic.StageNotRun
		reason = "it may have been skipped behind " + describeBlocker(among[i]) + "; " + missingFile + " would tell"
	}
	for _, stage := range stages {
		if stage.Status == critic.StageSkipped && stage.Reason == "" {
			stage.Status, stage.Reason = status, reason
		}
	}
}

func isBlocker(stage *critic.Stage) bool {
	return stage.Status == critic.StageFailed || stage.Status == critic.StageNotRun
}

func describeBlocker(stage *critic.Stage) string {
	if stage.Status == critic.StageFailed {
		return stage.Name + ", which failed"
	}
	return stage.Name + ", which did not run"
}
