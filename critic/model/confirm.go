package model

import (
	"slices"
	"strings"

	"github.com/lacuna-critic/lacuna/critic"
	"github.com/lacuna-critic/lacuna/critic/actions"
	"github.com/lacuna-critic/lacuna/critic/settle"
)

// confirm checks the state that the model gave an obligation against the line that it cited.
// The obligation stays Open if that line does not support the state.
func (d *digest) confirm(o *critic.Obligation, source *line, state State, cited *line) critic.Settlement {
	s := critic.Settlement{Obligation: *o, State: critic.Open, Why: o.Basis}
	switch {
	case cited == nil:
	case state == Done && d.canMeet(o, source, cited):
		s.State, s.Why, s.Evidence = critic.Discharged, "", cited.evidenceFor(o.Quote+" "+o.Action)
	case (state == Excused || state == Waiting) && canExcuse(o, cited):
		s.State, s.Why = critic.Excused, "at "+cited.at.String()+": "+clip(cited.text, excerptBytes*2)
	}
	return s
}

// canExcuse reports whether a line may withdraw or decline an obligation. Only a conversation
// can, and only after the fact: a pipeline needs a waiver, and a claim cannot excuse itself.
func canExcuse(o *critic.Obligation, cited *line) bool {
	inTime := cited.seq > o.Seq || cited.seq == o.Seq && o.Category != critic.ClaimWithoutEvidence
	return o.Turn > 0 && inTime && (!cited.isWork() || cited.mark != "" || cited.voice == voiceNotice)
}

// canMeet reports whether a line is work that did not fail, in the right order.
func (d *digest) canMeet(o *critic.Obligation, source, cited *line) bool {
	isClaim := o.Category == critic.ClaimWithoutEvidence
	switch {
	case !cited.isWork() || cited.seq < o.Since:
		return false
	case isClaim && cited.voice == voiceStage && source != nil && source.stage == cited.stage:
		// A stage's having run is no evidence for what the stage itself says.
		return false
	case isClaim && o.Expects.Kind.IsCheck() && (cited.only(critic.KindWrite) || d.editedBetween(cited.seq, o)):
		return false
	case len(cited.actions) == 0:
		return cited.mark == "" && cited.voice != voiceStage && !strings.HasPrefix(cited.text, feedbackMarker)
	case cited.has(o.Expects.Kind):
		// A script may do the step that matters, and then fail at another.
		return slices.ContainsFunc(cited.actions, func(a *critic.Action) bool { return a.Kind == o.Expects.Kind && didNotFail(a) })
	default:
		anyFailed := slices.ContainsFunc(cited.actions, func(a *critic.Action) bool { return a.Outcome == critic.Failed })
		return slices.ContainsFunc(cited.actions, didNotFail) && !anyFailed
	}
}

// editedBetween reports whether source code changed after a position and before a claim.
func (d *digest) editedBetween(since int, claim *critic.Obligation) bool {
	return slices.ContainsFunc(d.ledger.Between(critic.KindWrite, since, claim.Seq), func(a *critic.Action) bool {
		return a.IsEdit() && (claim.Turn == 0 || slices.ContainsFunc(a.Targets, actions.IsSource)) && !d.ledger.Cosmetic(a)
	})
}

// feedbackMarker starts Lacuna's own words to an agent, which are no evidence.
const feedbackMarker = "[lacuna]"

func didNotFail(a *critic.Action) bool {
	return a.IsEvidence() && (a.Outcome == critic.Succeeded || a.Outcome == critic.Unknown)
}

// evidenceFor returns the line's actions that did not fail: those on a file that the words name, if there are any.
func (l *line) evidenceFor(words string) []*critic.Action {
	all := slices.DeleteFunc(slices.Clone(l.actions), func(a *critic.Action) bool { return !didNotFail(a) })
	isNamed := func(file string) bool { return strings.Contains(words, lastSegment(file)) }
	named := slices.DeleteFunc(slices.Clone(all), func(a *critic.Action) bool { return !slices.ContainsFunc(a.Targets, isNamed) })
	if len(named) > 0 {
		return named
	}
	return all
}

// exactKinds gives, for each category, the kinds whose named targets are all that it owes.
var exactKinds = map[critic.Category][]critic.Kind{
	critic.CapabilityNeverRan:  {critic.KindStage, critic.KindCommand, critic.KindRead},
	critic.SourceListedNotRead: {critic.KindRead},
	critic.SubsetCoverage:      {critic.KindCover},
	critic.AuthoredNotExecuted: {critic.KindCommand},
	critic.RequestNotDone:      {critic.KindCommand, critic.KindRead},
	critic.CommitmentDropped:   {critic.KindCommand, critic.KindRead},
}

// isExact reports whether code can tell for certain that the obligation was met.
func isExact(o *critic.Obligation) bool {
	return len(o.Expects.Targets) > 0 && slices.Contains(exactKinds[o.Category], o.Expects.Kind)
}

// refute looks for certain evidence that the model missed. As for a declaration, only the exact stage, file, item or
// command counts. read is the position up to which the model had read when it reported the gap.
func (d *digest) refute(o *critic.Obligation, read int) critic.Settlement {
	s := critic.Settlement{Obligation: *o, State: critic.Open, Why: o.Basis}
	if !isExact(o) {
		return s
	}
	declared := *o
	declared.Turn = 0
	// "Deploy to production" is not met by a deploy stage that the model saw and found wanting.
	if (o.Expects.Kind == critic.KindStage || o.Expects.Kind == critic.KindCommand) && !asksOnlyToRun(o) {
		declared.Since = max(o.Since, read)
	}
	found := settle.Obligation(d.ledger, declared)
	certain := func(a *critic.Action) bool {
		// The model may mean the rest of the file, or a run after the later edits.
		return didNotFail(a) && a.Seq > declared.Since && (a.Kind != critic.KindRead || !a.Partial) &&
			(o.Expects.Kind != critic.KindCommand || len(d.ledger.Between(critic.KindWrite, a.Seq, critic.Never)) == 0)
	}
	evidence := slices.DeleteFunc(slices.Clone(found.Evidence), func(a *critic.Action) bool { return !certain(a) })
	isEnough := len(evidence) >= len(o.Expects.Targets) || o.Expects.Kind == critic.KindCover && len(evidence) > 0
	switch {
	case found.State == critic.Open:
		s.Missing, s.Covered, s.Total = found.Missing, found.Covered, found.Total
	case found.State == critic.Discharged && isEnough:
		s.State, s.Why, s.Evidence = critic.Discharged, "", evidence
	}
	return s
}

// asksOnlyToRun reports whether an action says no more than to run its targets.
func asksOnlyToRun(o *critic.Obligation) bool {
	return mentions("execute stage command "+strings.Join(o.Expects.Targets, " "), o.Action)
}

// sameFinding reports whether a proposal repeats a known finding. In doubt it says no: a duplicate does less harm than a lost gap.
func sameFinding(proposed, known *critic.Obligation) bool {
	if proposed.Absence() == known.Absence() && proposed.Turn == known.Turn {
		return true
	}
	a, b := proposed.Expects, known.Expects
	newQuote, knownQuote := fold(proposed.Quote), fold(known.Quote)
	sameWords := proposed.At == known.At && (hasPhrase(newQuote, knownQuote) || hasPhrase(knownQuote, newQuote))
	sameTargets := len(a.Targets) == 0 || len(b.Targets) == 0 || slices.EqualFunc(a.Targets, b.Targets, critic.SameFile)
	return sameWords && sameTargets && (a.Kind == b.Kind || b.Kind == critic.KindCall)
}
