package model

import (
	"slices"
	"strings"

	"github.com/lacuna-critic/lacuna/critic"
)

// maxInputBytes is how much of a call's arguments is searched for what an obligation names.
const maxInputBytes = 2000

// proof returns the actions of a cited line that bear an obligation out. The
// model may know that a project's own script or tool does what was owed, but the
// action must have run, in time, and be about the same thing.
func (r *review) proof(o *owed, cited *line) []*critic.Action {
	obligation := &o.Obligation
	if cited == nil || obligation.Expects.Kind == critic.KindCover {
		return nil
	}
	var proof []*critic.Action
	for _, action := range cited.actions {
		if r.counts(o, action) && canStandFor(action.Kind, obligation.Expects.Kind) && concerns(action, obligation) {
			proof = append(proof, action)
		}
	}
	return proof
}

// namesake returns the stages, commands or calls that ran under the names that
// an obligation expects. Models mix the three kinds up, and so do workers.
func (r *review) namesake(o *owed) []*critic.Action {
	expects := o.Obligation.Expects
	if !opaque(expects.Kind) {
		return nil
	}
	var readings []critic.Expects
	for _, kind := range []critic.Kind{critic.KindStage, critic.KindCommand, critic.KindTool} {
		if kind != expects.Kind {
			readings = append(readings, critic.Expects{Kind: kind, Targets: expects.Targets})
		}
	}
	// A "write" tool is any edit.
	if expects.Kind == critic.KindTool && len(expects.Targets) == 1 && slices.Contains(kinds, critic.Kind(expects.Targets[0])) {
		readings = append(readings, critic.Expects{Kind: critic.Kind(expects.Targets[0])})
	}
	for _, reading := range readings {
		retyped := o.Obligation
		retyped.Expects = reading
		settled := r.digest.ledger.Settle(retyped)
		if settled.State == critic.Discharged && !slices.ContainsFunc(settled.Evidence, func(a *critic.Action) bool { return !r.counts(o, a) }) {
			return settled.Evidence
		}
	}
	return nil
}

// counts reports whether an action ran in time. A stage's having run is no
// evidence for what the stage itself says.
func (r *review) counts(o *owed, action *critic.Action) bool {
	ledger, source := r.digest.ledger, r.digest.byKey[o.Line]
	own := action.Kind == critic.KindStage && source != nil && source.stage >= 0 &&
		slices.Contains(ledger.StagesNamed(ledger.Record.Stages[source.stage].Name), action.Source.Stage)
	return took(action) && action.Seq > o.Obligation.Since && !own
}

// canStandFor reports whether an action of one kind may discharge another. Where
// code knows what both are, the ledger has already had the last word.
func canStandFor(done, expected critic.Kind) bool {
	if done == critic.KindMessage || done == critic.KindDeploy {
		// The ledger cannot know that "the designer" is an address.
		return done == expected || opaque(expected)
	}
	return opaque(done) || (opaque(expected) && done != critic.KindRead && done != critic.KindSearch)
}

func opaque(kind critic.Kind) bool {
	return kind == critic.KindTool || kind == critic.KindCommand || kind == critic.KindStage
}

// concerns reports whether an action names what an obligation is about.
func concerns(action *critic.Action, obligation *critic.Obligation) bool {
	done := action.Command + " " + strings.Join(action.Targets, " ")
	if action.Call != nil {
		done += " " + action.Call.Tool + " " + head(action.Call.Input, maxInputBytes)
	}
	expects := obligation.Expects
	if expects.Kind == critic.KindRead || expects.Kind == critic.KindWrite || expects.Kind == critic.KindDelete {
		return !slices.ContainsFunc(expects.Targets, func(target string) bool { return !mentions(done, target) })
	}
	return related(done, obligation.Action+" "+strings.Join(expects.Targets, " "))
}

// excuse returns the reason that a cited message gives. Only a conversation can
// withdraw or decline, and only after the fact: a pipeline needs a waiver.
func (r *review) excuse(o *owed, cited *line) string {
	source := r.digest.byKey[o.Line]
	if cited == nil || source == nil || !cited.spoken() || !source.spoken() || cited.number < source.number {
		return ""
	}
	// The agent declines in its reply, or says what it declines.
	if cited.voice == voiceAgent && r.digest.ledger.TurnAt(cited.seq) != o.Obligation.Turn && !related(cited.text, o.Obligation.Action+" "+o.Obligation.Quote) {
		return ""
	}
	return "the " + string(cited.voice) + " said at " + cited.at.String() + ": " + clip(cited.text, backgroundBytes)
}

// same reports whether a proposal is a known finding again, however it is worded.
func same(proposed, known *critic.Obligation, state critic.State) bool {
	sameWords := proposed.At == known.At && overlap(proposed.Quote, known.Quote)
	if proposed.Absence() == known.Absence() {
		// What was met earlier in a run may be owed again.
		return state == critic.Open || sameWords
	}
	if !sameWords || state == critic.Discharged && generic(known.Expects) {
		return false
	}
	// One sentence may owe several things, so the actions must agree too.
	if differ(proposed.Expects, known.Expects) {
		return false
	}
	return mentions(proposed.Action, known.Quote) || mentions(known.Action, proposed.Action) || mentions(proposed.Action, known.Action) ||
		related(strings.Join(proposed.Expects.Targets, " "), strings.Join(known.Expects.Targets, " "))
}

// generic reports whether almost any call would do. A rule expects that little
// of words that it cannot read, and the model may know better.
func generic(expects critic.Expects) bool {
	return len(expects.Targets)+len(expects.About) == 0 && slices.Contains([]critic.Kind{critic.KindLook, critic.KindCheck, critic.KindCommand, critic.KindWrite}, expects.Kind)
}

// overlap reports whether two quotes of one place have most of the shorter one in common.
func overlap(a, b string) bool {
	shorter, longer := stems(a), stems(b)
	if len(shorter) > len(longer) {
		shorter, longer = longer, shorter
	}
	total := len(shorter)
	return 2*len(slices.DeleteFunc(shorter, func(stem string) bool { return !slices.Contains(longer, stem) })) > total
}

// differ reports whether two expectations of one kind name different things, such as two files.
func differ(a, b critic.Expects) bool {
	first, second := strings.Join(a.Targets, " "), strings.Join(b.Targets, " ")
	return a.Kind == b.Kind && first != "" && second != "" && !mentions(first, second) && !mentions(second, first)
}
