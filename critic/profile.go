package critic

// Profile is what one complete run did, kept so that a later run of the same
// pipeline can be held to it. The service stores its JSON form.
type Profile struct {
	Stages  []string            `json:"stages,omitempty"`
	Checks  []string            `json:"checks,omitempty"`
	Sources []string            `json:"sources,omitempty"`
	Targets map[string][]string `json:"targets,omitempty"`
	Tests   int                 `json:"tests,omitempty"`
}

// Profile summarises the ledger for use in a later Prior.Baseline.
func (l *Ledger) Profile() Profile {
	var profile Profile
	for _, action := range l.Actions {
		if action.Kind == KindStage && action.Outcome == Succeeded {
			profile.Stages = append(profile.Stages, action.Targets...)
		}
	}
	return profile
}
