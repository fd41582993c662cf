package settle

import (
	"slices"

	"github.com/lacuna-critic/lacuna/critic"
)

type foundFile struct {
	kind critic.Kind
	path string
}

// foundIndex gives the stage that looked at the checkout and found a file's tests executed, or the file written.
type foundIndex map[foundFile]*critic.Action

func indexFound(l *critic.Ledger) foundIndex {
	index := foundIndex{}
	for _, stage := range l.Of(critic.KindStage) {
		for kind, paths := range l.Record.Stages[stage.Source.Stage].Found {
			for _, path := range paths {
				index[foundFile{kind, path}] = stage
			}
		}
	}
	return index
}

func (l *ledger) foundOnDisk(kind critic.Kind, path string) *critic.Action {
	return critic.Shared(l.Ledger, indexFound)[foundFile{kind, path}]
}

// settleOnDisk counts only what was found in the checkout, since a command can seem to cover a file and still miss it.
func (l *ledger) settleOnDisk(s *settlement) {
	for _, path := range s.Expects.Targets {
		if stage := l.foundOnDisk(s.Expects.Kind, path); stage == nil {
			s.Missing = append(s.Missing, path)
		} else if !slices.Contains(s.Evidence, stage) {
			s.Evidence = append(s.Evidence, stage)
		}
	}
	switch {
	case len(s.Missing) == 0:
	case s.Excuse != "":
		s.State, s.Why = critic.Excused, s.Excuse
	case s.Doubt != "":
		s.State, s.Why = critic.Unverifiable, s.Doubt
	default:
		s.open("%s", s.Basis) // the rule has already said what is missing, and why
	}
}
