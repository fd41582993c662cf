package critic

// EachPlace lets visit change the place of each declaration that a run record can hold.
func (d *Declared) EachPlace(visit func(*Place)) {
	visitTargets(d.Targets, visit)
	for i := range d.Capabilities {
		visit(&d.Capabilities[i].At)
		visitTargets(d.Capabilities[i].Targets, visit)
	}
	visitTexts(visit, d.Sources, d.Checks)
}

// EachPlace lets visit change the place of the stage and of everything in it.
func (s *Stage) EachPlace(visit func(*Place)) {
	visit(&s.At)
	if s.Summary.Value != "" {
		visit(&s.Summary.At)
	}
	visitTexts(visit, s.Read, s.Wrote, s.Artifacts)
	for i := range s.Ran {
		visit(&s.Ran[i].At)
	}
	for i := range s.Claims {
		visit(&s.Claims[i].At)
	}
	for i := range s.Events {
		visit(&s.Events[i].At)
	}
	visitTargets(s.Covered, visit)
}

func visitTargets(targets map[string]Coverage, visit func(*Place)) {
	for dimension, coverage := range targets {
		visit(&coverage.At)
		targets[dimension] = coverage
	}
}

func visitTexts(visit func(*Place), lists ...[]Text) {
	for _, texts := range lists {
		for i := range texts {
			visit(&texts[i].At)
		}
	}
}
