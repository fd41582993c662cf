package critic

import (
	"fmt"
)

// Settle decides an obligation: discharged, excused, unverifiable or a gap.
func (l *Ledger) Settle(o Obligation) Settlement {
	s := Settlement{Obligation: o}
	l.settle(&s)
	return s
}

func (l *Ledger) settle(s *Settlement) {
	o := &s.Obligation
	s.State = Discharged
	switch kind := o.Expects.Kind; {
	case len(o.Proof) > 0:
		s.Evidence = o.Proof
	case kind == KindStage:
		l.settleStage(s)
	case kind == KindCover:
		l.settleCover(s)
	case kind.IsCheck() && o.Expects.Passing:
		l.settlePassing(s)
	case len(o.Expects.Targets) > 0:
		l.settleTargets(s)
	default:
		l.settleKind(s)
	}
	if s.Action == "" {
		s.Action, s.worded = s.owed().Describe(), true
	}
	if s.State == Open {
		l.pardon(s)
	}
	if s.State == Open && o.Basis != "" {
		s.Why = o.Basis + "; " + s.Why
	}
}

// owed is Expects narrowed to the targets that are still missing.
func (s *Settlement) owed() Expects {
	expects := s.Expects
	if len(s.Missing) > 0 {
		expects.Targets = s.Missing
	}
	return expects
}

func (s *Settlement) open(format string, args ...any) {
	s.State, s.Why = Open, fmt.Sprintf(format, args...)
}
