package settle

import (
	"cmp"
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

// first returns an action in the obligation's window, of its kind or a stand-in, that accept takes.
func (l *ledger) first(o *critic.Obligation, accept func(*critic.Action) bool) *critic.Action {
	// What was done in answer to a request is better evidence than what had been done before it.
	if o.Category == critic.RequestNotDone && o.Since < o.Seq && o.Turn > 0 {
		for _, a := range critic.After(l.Of(o.Expects.Kind), o.Seq) {
			if l.TurnAt(a.Seq) != o.Turn {
				break
			} else if accept(a) {
				return a
			}
		}
	}
	found := near(l.Of(o.Expects.Kind), o, accept)
	for _, kind := range standIns[o.Expects.Kind] {
		if found == nil {
			found = near(l.Of(kind), o, accept)
		}
	}
	return found
}

// does reports whether the action went far enough to count for kind. Running a
// check is done even when the check fails; a failed commit is no commit.
func does(a *critic.Action, kind critic.Kind) bool {
	return !lacks(a, kind) && (a.Took() || kind.IsCheck() && a.Ran())
}

func lacks(a *critic.Action, kind critic.Kind) bool {
	return a.Kind != kind && slices.Contains(a.Lacks, kind)
}

// settleKind settles an obligation that names no target.
func (l *ledger) settleKind(s *settlement) {
	expects, count := s.Expects, 0
	if expects.Kind == critic.KindEvidence {
		s.open("the claim at %s cites no path, URL or command", s.At)
		return
	}
	accept := func(a *critic.Action) bool {
		if !meets(a, expects) {
			return false
		}
		if s.Evidence = append(s.Evidence, a); l.hasReport(a) {
			return false
		}
		count += cmp.Or(a.Tests.Executed(), max(1, len(a.Targets)))
		// A loop, or a run that prints no total, stands for any number.
		return count >= expects.Count || a.Repeated || expects.Kind == critic.KindTest && a.Tests == critic.Tally{}
	}
	var enough *critic.Action
	if s.Turn == 0 && expects.Count > 0 {
		enough = firstOf(critic.After(l.Of(expects.Kind), s.Since), accept)
	} else {
		enough = l.first(&s.Obligation, accept)
	}
	switch {
	case enough != nil:
	case len(s.Evidence) > 0:
		s.open("the record shows %d of %d%s", count, expects.Count, l.window(s))
	default:
		s.open("%s", l.absent(s))
	}
}

// meets reports whether the action, of the expected kind or a stand-in, is what is expected.
func meets(a *critic.Action, expects critic.Expects) bool {
	return does(a, expects.Kind) && (!expects.Whole || !a.Partial)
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
