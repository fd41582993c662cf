// Package settle decides whether a ledger meets an obligation. It reads only
// the obligation's typed fields, never its quote.
package settle

import (
	"fmt"

	"github.com/lacuna-critic/lacuna/critic"
)

// Obligation settles o: discharged, excused, unverifiable or a gap.
func Obligation(done *critic.Ledger, o critic.Obligation) critic.Settlement {
	l, s := critic.Shared(done, newLedger), &settlement{Settlement: critic.Settlement{Obligation: o, State: critic.Discharged}}
	switch kind := o.Expects.Kind; {
	case o.Rerun != nil:
		l.settleRerun(s)
	case o.Expects.OnDisk:
		l.settleOnDisk(s)
		return s.Settlement
	case kind == critic.KindStage:
		l.settleStage(s)
	case kind == critic.KindCover:
		l.settleCover(s)
	case kind.IsCheck() && o.Expects.Passing:
		l.settlePassing(s)
	case len(o.Expects.Targets) > 0:
		l.settleTargets(s)
	default:
		l.settleKind(s)
	}
	if s.State == critic.Open {
		l.excuseOrDoubt(s)
	}
	if s.State == critic.Open && o.Basis != "" {
		s.Why = o.Basis + "; " + s.Why
	}
	s.Contradicted = s.contradictedAt > 0
	return s.Settlement
}

// settlement is a critic.Settlement while it is being worked out.
type settlement struct {
	critic.Settlement
	// editedAt is the position of the edit that made a check stale.
	editedAt int
	// contradictedAt is the position of the run whose failure or count speaks against a claim.
	contradictedAt int
	// nearMiss is a run of what is owed that does not count.
	nearMiss *critic.Action
}

func (s *settlement) open(format string, args ...any) {
	s.State, s.Why = critic.Open, fmt.Sprintf(format, args...)
}

// ledger is a critic.Ledger with the lists that settling searches. It is not safe for concurrent use.
type ledger struct {
	*critic.Ledger
	paths pathIndex
	// edits holds the changes that could alter a check's result.
	edits []*critic.Action
	// refused holds the attempts that were denied, or whose tool was missing.
	refused []*critic.Action
	// These keep what was worked out for one obligation, so that the next need not start again.
	weighed        map[claimKey]weighed
	searchedInVain map[critic.Kind]stretch
	lastEdits      map[bool]lastEdit
}

func newLedger(done *critic.Ledger) *ledger {
	l := &ledger{
		Ledger: done, weighed: map[claimKey]weighed{}, searchedInVain: map[critic.Kind]stretch{}, lastEdits: map[bool]lastEdit{},
	}
	l.paths.sources = make(map[string]bool, len(l.Record.Declared.Sources))
	for _, source := range l.Record.Declared.Sources {
		l.paths.sources[critic.NormalPath(source.Value)] = true
	}
	for _, a := range l.Actions {
		if a.IsEdit() {
			l.edits = append(l.edits, a)
		}
		if !a.IsEvidence() {
			continue
		}
		if a.Kind == critic.KindWrite || a.Kind == critic.KindDelete || a.Kind == critic.KindRead {
			l.paths.actions = append(l.paths.actions, a)
		}
		if a.Missing || a.Outcome == critic.Denied {
			l.refused = append(l.refused, a)
		}
	}
	return l
}
