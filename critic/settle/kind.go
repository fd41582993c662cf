package settle

import (
	"slices"

	"github.com/lacuna-critic/lacuna/critic"
)

// standIns lists the other kinds of action that do what a kind owes.
var standIns = map[critic.Kind][]critic.Kind{
	critic.KindBuild:     {critic.KindTest, critic.KindTypecheck, critic.KindLint, critic.KindDeploy},
	critic.KindTypecheck: {critic.KindBuild},
	critic.KindFormat:    {critic.KindLint},
	critic.KindCheck:     {critic.KindTest, critic.KindBuild, critic.KindLint, critic.KindTypecheck, critic.KindFormat, critic.KindCI},
}

// findOfKind returns an action in the obligation's window, of its kind or a stand-in, that accept takes.
func (l *ledger) findOfKind(o *critic.Obligation, accept func(*critic.Action) bool) *critic.Action {
	// What was done in answer to a request is better evidence than what had been done before it.
	if o.Category == critic.RequestNotDone {
		for _, a := range critic.After(l.Of(o.Expects.Kind), o.Seq) {
			if l.TurnAt(a.Seq) != o.Turn {
				break
			} else if accept(a) {
				return a
			}
		}
	}
	found := nearest(l.Of(o.Expects.Kind), o, accept)
	for _, kind := range standIns[o.Expects.Kind] {
		if found == nil {
			found = nearest(l.Of(kind), o, accept)
		}
	}
	return found
}

// does reports whether the action went far enough to count for kind. Running a
// check is done even when the check fails; a failed commit is no commit.
func does(a *critic.Action, kind critic.Kind) bool {
	return !lacks(a, kind) && (a.MayHaveWorked() || kind.IsCheck() && a.Ran())
}

// lacks reports whether an action's program does not do a check that its kind usually includes.
func lacks(a *critic.Action, kind critic.Kind) bool {
	return a.Kind != kind && slices.Contains(a.Lacks, kind)
}

// settleKind settles an obligation that names no target.
func (l *ledger) settleKind(s *settlement) {
	expects := s.Expects
	if expects.Kind == critic.KindEvidence {
		s.open("the claim at %s cites no path, URL or command", s.At)
		return
	}
	found := l.findOfKind(&s.Obligation, func(a *critic.Action) bool {
		// Where a command's report is in the record, the report decides.
		return does(a, expects.Kind) && (!expects.Whole || !a.Partial) && !l.hasReport(a)
	})
	if found == nil {
		s.open("%s", l.whyAbsent(s))
		return
	}
	s.Evidence = []*critic.Action{found}
}

// Kinds lists the kinds of action that can discharge what is expected, so that a
// caller can pass over a record that has none. It is nil where any kind can.
func Kinds(expects critic.Expects) []critic.Kind {
	switch expects.Kind {
	case critic.KindEvidence, critic.KindCommand:
		return nil
	case critic.KindWrite, critic.KindDelete:
		return []critic.Kind{critic.KindWrite, critic.KindDelete}
	default:
		return append([]critic.Kind{expects.Kind}, standIns[expects.Kind]...)
	}
}
