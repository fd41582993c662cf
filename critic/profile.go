package critic

// Profile is what one complete run did, kept so that a later run of the same
// pipeline can be held to it. The service stores its JSON form.
type Profile struct {
	Stages []StageProfile `json:"stages,omitempty"`
}

// StageProfile is what one successful stage did.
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

// Profile summarises the ledger for use in a later Prior.Baseline. What an
// agent did inside a conversation varies too much to be expected again.
func (l *Ledger) Profile() Profile { return Shared(l, profileOf) }

func profileOf(l *Ledger) Profile {
	var profile Profile
	var stage *StageProfile
	for _, action := range l.Actions {
		source := &l.Record.Stages[action.Source.Stage]
		switch {
		case !l.current[action.Source.Stage] || source.Status != StageSuccess || action.Source.Field == FieldEvents:
		case action.Kind == KindStage:
			profile.Stages = append(profile.Stages, StageProfile{Name: source.Name, Key: source.Key, Targets: profileTargets(source)})
			stage = &profile.Stages[len(profile.Stages)-1]
		case action.Source.Field == FieldRead && len(source.Read) <= profileLimit:
			stage.Sources = append(stage.Sources, action.Targets...)
		case action.Kind.IsCheck() && action.Ran():
			stage.Tests += action.Tests.Executed()
			if action.Source.Field == FieldRan && len(source.Ran) <= profileLimit {
				stage.Checks = append(stage.Checks, action.Command)
			}
		}
	}
	return profile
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
