package critic

// Profile is what one complete run did and what was expected of it, kept so that
// a later run of the same pipeline can be held to it. The service stores its JSON form.
type Profile struct {
	Stages []StageProfile `json:"stages,omitempty"`
	// Usual holds the habits that were expected of the run, and that it or one shortly before it lacked.
	Usual      []Habit `json:"usual,omitempty"`
	UsualTests int     `json:"usual_tests,omitempty"`
	// FewerAccepted is set where a reviewer lowered UsualTests, so that earlier runs no longer count towards it.
	FewerAccepted bool `json:"fewer_accepted,omitempty"`
}

// StageProfile is what one stage that ran did.
type StageProfile struct {
	Name    string              `json:"name,omitempty"`
	Key     string              `json:"key,omitempty"`
	Checks  []string            `json:"checks,omitempty"`
	Sources []string            `json:"sources,omitempty"`
	Targets map[string][]string `json:"targets,omitempty"`
	Tests   int                 `json:"tests,omitempty"`
}

// profileLimit bounds each list of a profile. A longer list is a run's data
// rather than its shape, and is left out.
const profileLimit = 1000

// eachListed visits the current stages' actions, but not a conversation's, which vary too much to be expected again.
func (l *Ledger) eachListed(visit func(*Stage, *Action)) {
	for _, action := range l.Actions {
		if l.current[action.Source.Stage] && action.Source.Field != FieldEvents {
			visit(&l.Record.Stages[action.Source.Stage], action)
		}
	}
}

// stageProfiles summarises the pipeline's own stages and, if asked, those that workers did for its gaps.
func (l *Ledger) stageProfiles(withWorkers bool) (stages []StageProfile) {
	var stage *StageProfile
	l.eachListed(func(source *Stage, action *Action) {
		switch {
		case source.Answers != "" && !withWorkers:
		case action.Kind == KindStage:
			stages = append(stages, StageProfile{Name: source.Name, Key: source.Key, Targets: profileTargets(source)})
			stage = &stages[len(stages)-1]
		case action.Source.Field == FieldRead && len(source.Read) <= profileLimit:
			stage.Sources = append(stage.Sources, action.Targets...)
		case action.Kind.IsCheck() && action.Ran():
			stage.Tests += action.Tests.Executed()
			if action.Source.Field == FieldRan && len(source.Ran) <= profileLimit {
				stage.Checks = append(stage.Checks, action.Command)
			}
		}
	})
	return stages
}

func profileTargets(stage *Stage) map[string][]string {
	targets := map[string][]string{}
	for dimension, coverage := range stage.Covered {
		if n := len(coverage.Items); n > 0 && n <= profileLimit {
			targets[dimension] = coverage.Items
		}
	}
	return targets
}

// testsExecuted counts the run's tests. A worker who runs the same ones again adds none.
func (l *Ledger) testsExecuted() (total int) {
	byProgram, byCommand := map[string]int{}, map[string]int{}
	for _, action := range l.Actions {
		stage, count := &l.Record.Stages[action.Source.Stage], action.Tests.Executed()
		if !l.current[action.Source.Stage] || !action.Kind.IsCheck() || !action.Ran() {
			continue
		}
		program := action.Program()
		switch {
		case stage.Answers == "" || action.Source.Field == FieldReport:
		case !action.Partial:
			count = max(0, count-byProgram[program])
		default:
			count = max(0, count-byCommand[action.Command])
		}
		byProgram[program] += count
		byCommand[action.Command] += count
		total += count
	}
	return total
}

// uncountedStages returns the stages and shards that show no number of tests because they failed, or because their runner printed none.
func (l *Ledger) uncountedStages() map[habitID]bool {
	uncounted, counted := map[habitID]bool{}, map[habitID]bool{}
	l.eachListed(func(stage *Stage, action *Action) {
		id := habitID{kind: KindStage, stage: NormalName(stage.Name), name: NormalItem(stage.Key)}
		// A worker's stage gets no credit for tests that it does not show.
		counted[id] = counted[id] || action.Tests.Executed() > 0 || stage.Answers != ""
		uncounted[id] = !counted[id] && (uncounted[id] || stage.Status != StageSuccess || action.Kind == KindTest && action.Ran())
	})
	return uncounted
}
