package settle

import (
	"cmp"
	"slices"

	"github.com/lacuna-critic/lacuna/critic"
)

// coverageKey is a dimension of one capability, or of the whole run when stage is empty.
type coverageKey struct{ stage, dimension string }

type coverage map[coverageKey]*covered

// covered adds up what successful stages covered: lists as a set, counts as a sum.
type covered struct {
	items   map[string]bool
	aliases map[string]bool
	count   int
	stages  []*critic.Action
}

func sumCoverage(l *critic.Ledger) coverage {
	sums := coverage{}
	for _, ran := range l.Of(critic.KindStage) {
		stage := &l.Record.Stages[ran.Source.Stage]
		if !l.Current(ran.Source.Stage) || ran.Outcome != critic.Succeeded {
			continue
		}
		for dimension, reported := range stage.Covered {
			for _, owner := range slices.Compact([]string{"", critic.NormalName(stage.Name)}) {
				key := coverageKey{owner, critic.NormalDimension(dimension)}
				if sums[key] == nil {
					sums[key] = &covered{items: map[string]bool{}, aliases: map[string]bool{}}
				}
				sums[key].add(reported, ran)
			}
		}
	}
	return sums
}

func (c *covered) add(reported critic.Coverage, stage *critic.Action) {
	for _, item := range reported.Items {
		c.items[critic.NormalItem(item)] = true
	}
	for _, alias := range reported.Aliases {
		c.aliases[critic.NormalItem(alias)] = true
	}
	c.count += max(0, reported.Count-len(reported.Items))
	c.stages = append(c.stages, stage)
}

func (c *covered) has(item string) bool {
	item = critic.NormalItem(item)
	return c.items[item] || c.aliases[item]
}

func coverageOf(l *critic.Ledger, stage, dimension string) *covered {
	return cmp.Or(critic.Shared(l, sumCoverage)[coverageKey{critic.NormalName(stage), critic.NormalDimension(dimension)}], &covered{})
}

// HasDimension reports whether any successful stage reported coverage of the dimension.
func HasDimension(l *critic.Ledger, dimension string) bool {
	return len(coverageOf(l, "", dimension).stages) > 0
}

// Covers reports whether any successful stage named the item.
func Covers(l *critic.Ledger, dimension, item string) bool {
	return coverageOf(l, "", dimension).has(item)
}

func (l *ledger) settleCover(s *settlement) {
	expects, have := s.Expects, coverageOf(l.Ledger, s.Expects.Stage, s.Expects.Dimension)
	s.Evidence = have.stages
	for _, item := range expects.Targets {
		if !have.has(item) {
			s.Missing = append(s.Missing, item)
		}
	}
	// A bare count stands for named targets only when it accounts for all of them.
	if have.count >= len(expects.Targets) {
		s.Missing = nil
	}
	total := len(have.items) + have.count
	if len(s.Missing) == 0 {
		total = max(total, min(len(expects.Targets), 1)) // they may all be covered under an alias
	}
	s.Total = max(expects.Count, len(expects.Targets), 1)
	s.Covered, s.Unnamed = min(total, s.Total), max(0, max(expects.Count, 1)-total-len(s.Missing))
	switch {
	case len(s.Missing) > 0 && s.Rule == critic.HistoryRule:
		// History owes each target apart, so a count would always be "0 of 1".
		s.open("no coverage of %s %s", expects.Dimension, critic.List(s.Missing, ""))
	case len(s.Missing) > 0:
		s.Covered, s.Total = len(expects.Targets)-len(s.Missing), len(expects.Targets)
		s.open("covered.%s has %d of %d; missing: %s", expects.Dimension, s.Covered, s.Total, critic.List(s.Missing, ""))
	case total < max(expects.Count, 1):
		s.open("covered.%s has %d of %d", expects.Dimension, total, max(expects.Count, 1))
	}
}
