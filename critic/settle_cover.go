package critic

import "slices"

// coverageKey is a dimension of one capability, or of the whole run when stage is empty.
type coverageKey struct{ stage, dimension string }

// covered adds up what successful stages covered: lists as a set, counts as a sum.
type covered struct {
	items  map[string]bool
	count  int
	stages []*Action
}

func (l *Ledger) sumCoverage() {
	l.coverage = map[coverageKey]*covered{}
	for _, ran := range l.byKind[KindStage] {
		stage := &l.Record.Stages[ran.Source.Stage]
		if !l.current[ran.Source.Stage] || ran.Outcome != Succeeded {
			continue
		}
		for dimension, coverage := range stage.Covered {
			for _, owner := range slices.Compact([]string{"", NormalName(stage.Name)}) {
				key := coverageKey{owner, NormalDimension(dimension)}
				if l.coverage[key] == nil {
					l.coverage[key] = &covered{items: map[string]bool{}}
				}
				l.coverage[key].add(coverage, ran)
			}
		}
	}
}

func (c *covered) add(coverage Coverage, stage *Action) {
	for _, item := range coverage.Items {
		c.items[NormalItem(item)] = true
	}
	c.count += max(0, coverage.Count-len(coverage.Items))
	c.stages = append(c.stages, stage)
}

// HasDimension reports whether any successful stage reported coverage of the dimension.
func (l *Ledger) HasDimension(dimension string) bool {
	return l.coverage[coverageKey{"", NormalDimension(dimension)}] != nil
}

// Covers reports whether any successful stage named the item.
func (l *Ledger) Covers(dimension, item string) bool {
	have := l.coverage[coverageKey{"", NormalDimension(dimension)}]
	return have != nil && have.items[NormalItem(item)]
}

func (l *Ledger) settleCover(s *Settlement) {
	expects := s.Expects
	have := l.coverage[coverageKey{NormalName(expects.Stage), NormalDimension(expects.Dimension)}]
	if have == nil {
		have = &covered{}
	}
	s.Evidence = have.stages
	for _, item := range expects.Targets {
		if !have.items[NormalItem(item)] {
			s.Missing = append(s.Missing, item)
		}
	}
	// A bare count stands for named targets only when it accounts for all of them.
	if have.count >= len(expects.Targets) {
		s.Missing = nil
	}
	switch total := len(have.items) + have.count; {
	case len(s.Missing) > 0:
		s.open("covered.%s has %d of %d; missing: %s", expects.Dimension, len(expects.Targets)-len(s.Missing), len(expects.Targets), list(s.Missing, ""))
	case total < max(expects.Count, 1):
		s.open("covered.%s has %d of %d", expects.Dimension, total, max(expects.Count, 1))
	}
}
