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
	if cited == nil || cited.key == o.Line || obligation.Expects.Kind == critic.KindCover {
		return nil
	}
	var proof []*critic.Action
	for _, action := range cited.actions {
		if took(action) && action.Seq > obligation.Since && canStandFor(action.Kind, obligation.Expects.Kind) && r.concerns(action, obligation) {
			proof = append(proof, action)
		}
	}
	return proof
}

// canStandFor reports whether an action of one kind may discharge another. Where
// code knows what both are, the ledger has already had the last word.
func canStandFor(done, expected critic.Kind) bool {
	return opaque(done) || (opaque(expected) && done != critic.KindRead && done != critic.KindSearch)
}

func opaque(kind critic.Kind) bool {
	return kind == critic.KindTool || kind == critic.KindCommand || kind == critic.KindStage
}

// concerns reports whether an action names what an obligation is about.
func (r *review) concerns(action *critic.Action, obligation *critic.Obligation) bool {
	done := action.Command + " " + strings.Join(action.Targets, " ")
	if source := action.Source; source.Field == critic.FieldEvents && action.Kind != critic.KindCommand {
		if call := r.digest.ledger.Record.Stages[source.Stage].Events[source.Index].Call; call != nil {
			done += " " + head(call.Input, maxInputBytes)
		}
	}
	expects := obligation.Expects
	if len(expects.Targets) > 0 && !opaque(expects.Kind) {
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
	return "the " + string(cited.voice) + " said at " + describePlace(cited.at) + ": " + clip(cited.text, backgroundBytes)
}

// same reports whether a proposal is a known finding again, however it is worded.
func same(proposed, known *critic.Obligation, state critic.State) bool {
	if proposed.Absence() == known.Absence() {
		return state == critic.Open || proposed.Turn == known.Turn
	}
	if proposed.At != known.At || !overlap(proposed.Quote, known.Quote) {
		return false
	}
	// One sentence may owe several things, so the actions must agree too.
	return mentions(known.Action, proposed.Action) || mentions(proposed.Action, known.Action) ||
		related(strings.Join(proposed.Expects.Targets, " "), strings.Join(known.Expects.Targets, " ")) && !differ(proposed.Expects, known.Expects)
}

func overlap(a, b string) bool {
	a, b = fold(a), fold(b)
	return hasPhrase(a, b) || hasPhrase(b, a)
}

// differ reports whether two expectations of one kind name different things, such as two files.
func differ(a, b critic.Expects) bool {
	first, second := strings.Join(a.Targets, " "), strings.Join(b.Targets, " ")
	return a.Kind == b.Kind && !mentions(first, second) && !mentions(second, first)
}
