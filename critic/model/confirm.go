package model

import (
	"slices"
	"strings"

	"github.com/lacuna-critic/lacuna/critic"
	"github.com/lacuna-critic/lacuna/critic/settle"
)

// confirm holds what the model says of an obligation against the line that it cites.
// The state is Open where that line cannot bear it out.
func (d *digest) confirm(o *critic.Obligation, source *line, state State, cited *line) critic.Settlement {
	s := critic.Settlement{Obligation: *o, State: critic.Open, Why: o.Basis}
	switch {
	case cited == nil:
	case state == Done && d.canMeet(o, source, cited):
		s.State, s.Why, s.Evidence = critic.Discharged, "", cited.evidenceFor(o.Quote+" "+o.Action)
	// Only a conversation can withdraw or decline, and only after the fact. A pipeline needs a waiver.
	case (state == Excused || state == Waiting) && o.Turn > 0 && cited.seq >= o.Seq && (!cited.isWork() || cited.mark != "" || cited.voice == voiceNotice):
		s.State, s.Why = critic.Excused, "at "+cited.at.String()+": "+clip(cited.text, excerptBytes*2)
	}
	return s
}

// canMeet reports whether a line is work that did not fail, in the right order.
func (d *digest) canMeet(o *critic.Obligation, source, cited *line) bool {
	if !cited.isWork() || cited.seq < o.Since {
		return false
	}
	if cited.voice == voiceStage && source != nil && source.stage == cited.stage && o.Category == critic.ClaimWithoutEvidence {
		// A stage's having run is no evidence for what the stage itself says.
		return false
	}
	if len(cited.actions) == 0 {
		return cited.mark == "" && cited.voice != voiceStage && !strings.HasPrefix(cited.text, feedbackMarker)
	}
	return slices.ContainsFunc(cited.actions, ended)
}

// feedbackMarker starts Lacuna's own words to an agent, which are no evidence.
const feedbackMarker = "[lacuna]"

func ended(a *critic.Action) bool {
	return a.IsEvidence() && (a.Outcome == critic.Succeeded || a.Outcome == critic.Unknown)
}

// evidenceFor returns the line's actions that did not fail: those on a file that the words name, if there are any.
func (l *line) evidenceFor(words string) []*critic.Action {
	all := slices.DeleteFunc(slices.Clone(l.actions), func(a *critic.Action) bool { return !ended(a) })
	named := slices.DeleteFunc(slices.Clone(all), func(a *critic.Action) bool {
		return !slices.ContainsFunc(a.Targets, func(file string) bool { return strings.Contains(words, file[strings.LastIndexByte(file, '/')+1:]) })
	})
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

// refute settles an obligation as a declaration would be: only the very stage, file, item or command will do.
func (d *digest) refute(o *critic.Obligation) critic.Settlement {
	s := critic.Settlement{Obligation: *o, State: critic.Open, Why: o.Basis}
	if !isExact(o) {
		return s
	}
	declared := *o
	declared.Turn = 0
	found := settle.Obligation(d.ledger, declared)
	doubtful := slices.ContainsFunc(found.Evidence, func(a *critic.Action) bool {
		// The model may mean the rest of the file, or a run after the later edits.
		return !ended(a) || a.Kind == critic.KindRead && a.Partial || o.Expects.Kind == critic.KindCommand && len(d.ledger.Between(critic.KindWrite, a.Seq, critic.Never)) > 0
	})
	if found.State == critic.Discharged && !doubtful {
		s.State, s.Why, s.Evidence = critic.Discharged, "", found.Evidence
	} else if found.State == critic.Open {
		s.Missing, s.Covered, s.Total = found.Missing, found.Covered, found.Total
	}
	return s
}

// same reports whether a proposal is a known finding again, however it is worded.
func same(proposed, known *critic.Obligation) bool {
	if proposed.Absence() == known.Absence() && proposed.Turn == known.Turn {
		return true
	}
	first, second := strings.Join(proposed.Expects.Targets, " "), strings.Join(known.Expects.Targets, " ")
	if proposed.At != known.At || first != "" && second != "" && proposed.Expects.Kind == known.Expects.Kind && !mentions(first, second) && !mentions(second, first) {
		return false
	}
	// One sentence may owe several things, so the actions must agree too.
	agree := proposed.Expects.Kind == known.Expects.Kind || known.Expects.Kind == critic.KindCall || overlap(proposed.Action, known.Action)
	return agree && overlap(proposed.Quote, known.Quote)
}
