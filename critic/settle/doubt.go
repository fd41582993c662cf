package settle

import (
	"fmt"
	"strings"

	"github.com/lacuna-critic/lacuna/critic"
	"github.com/lacuna-critic/lacuna/critic/actions"
)

// excuseOrDoubt turns an unmet obligation into an excused or unverifiable one, where the record calls for it.
func (l *ledger) excuseOrDoubt(s *settlement) {
	if s.Excuse != "" {
		s.State, s.Why = critic.Excused, s.Excuse
		return
	}
	tried := nearest(l.refused, &s.Obligation, func(a *critic.Action) bool { return isAttemptAt(a, s.Expects) })
	if tried != nil && !tried.Missing && s.Category != critic.ClaimWithoutEvidence {
		s.State, s.Why = critic.Excused, "the human refused the call at "+tried.At.String()
		return
	}
	s.ToolMissing = tried != nil && tried.Missing
	// What a project or a pipeline declared or reported gets no benefit of the doubt.
	if s.Literal || s.Turn == 0 && (!s.Prose || s.Expects.Kind == critic.KindCover) {
		return
	}
	if other := l.findUnseenWork(s); other != nil {
		s.State, s.TakenOnTrust = critic.Unverifiable, s.Turn == 0
		s.Why = fmt.Sprintf("`%s` at %s may have done it", quoted(other), other.At)
	}
}

// stretch is the part of the timeline between two positions.
type stretch struct{ since, until int }

// findUnseenWork returns the nearest action that might have done what is owed.
func (l *ledger) findUnseenWork(s *settlement) *critic.Action {
	wanted := stretch{max(s.Since, s.editedAt-1, s.contradictedAt), critic.Never}
	if s.Category == critic.ClaimWithoutEvidence {
		// Work that began after a claim cannot be what the claim reports.
		wanted.until = s.Seq
	}
	// In a lone conversation only the kind decides, so a stretch that was searched in vain need not be searched again.
	isLone, searched := s.Turn > 0 && len(l.Record.Stages) == 1, wanted
	if last := l.searchedInVain[s.Expects.Kind]; isLone && last.since <= wanted.since && wanted.since < last.until {
		wanted.since, searched = last.until-1, stretch{last.since, max(last.until, wanted.until)}
	}
	others := critic.Between(l.Actions, wanted.since, wanted.until)
	found := nearest(others, &s.Obligation, func(a *critic.Action) bool { return l.couldBe(a, s) })
	if found == nil && isLone {
		l.searchedInVain[s.Expects.Kind] = searched
	}
	return found
}

func isAttemptAt(a *critic.Action, owed critic.Expects) bool {
	namesTarget := len(owed.Targets) == 0 || strings.Contains(strings.ToLower(a.Command), leaf(critic.NormalPath(owed.Targets[0])))
	return a.Kind == owed.Kind && (a.Kind.IsCheck() || namesTarget)
}

// couldBe reports whether an action that is not known to do what is owed might have done it unseen.
func (l *ledger) couldBe(a *critic.Action, s *settlement) bool {
	owed := s.Expects.Kind
	switch {
	case a.Kind == critic.KindStage:
		return l.isSilentStageFor(a, s)
	case owed == critic.KindCall:
		return true
	case !a.Ran():
		return false
	case s.Turn == 0:
		return a.Opaque
	default:
		return actions.MayHaveDone(a, owed)
	}
}

// isSilentStageFor reports whether a stage is named for what is owed, succeeded, and says nothing of what it did.
func (l *ledger) isSilentStageFor(a *critic.Action, s *settlement) bool {
	stage, owed := &l.Record.Stages[a.Source.Stage], s.Expects.Kind
	if a.Outcome != critic.Succeeded || !l.Current(a.Source.Stage) || len(stage.Ran)+len(stage.Events) > 0 || stage.Report != nil {
		return false
	}
	saysMore := len(stage.Wrote)+len(stage.Claims) > 0 || stage.Summary.Value != ""
	if owed.IsCheck() && (saysMore || len(critic.After(l.Of(owed), max(s.Since, s.editedAt))) > 0) {
		return false
	}
	return actions.StageIsNamedFor(stage.Name, owed)
}
