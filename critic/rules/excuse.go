package rules

import (
	"slices"
	"sort"
	"strings"

	"github.com/lacuna-critic/lacuna/critic"
	"github.com/lacuna-critic/lacuna/critic/rules/prose"
)

// excuse says why an obligation of a conversation that nothing discharged is still no gap.
func excuse(l *critic.Ledger, o *critic.Obligation) (critic.State, string) {
	turns := turnsOf(l)
	i := sort.Search(len(turns), func(i int) bool { return turns[i].until > o.Seq })
	if i == len(turns) || turns[i].since >= o.Seq {
		return critic.Open, ""
	}
	t := turns[i]
	if reason := disclaimed(t, o); reason != "" {
		return critic.Excused, reason
	}
	if kind := o.Expects.Kind; t.toolless && (o.Expects.Vague() || kind == critic.KindWrite || kind == critic.KindRead || kind == critic.KindDelete) {
		return critic.Unverifiable, "the agent had no tools, so its reply may be the work"
	}
	if o.Expects.Vague() && o.Expects.Kind != critic.KindLook && t.revisesReply() {
		return critic.Unverifiable, "the work is a text in the agent's replies"
	}
	if o.Category == critic.ClaimWithoutEvidence {
		if source := t.toldBy(l, o); source != "" {
			return critic.Unverifiable, "the agent may be repeating " + source
		}
		return critic.Open, ""
	}
	if needless := t.foundNeedless(l, o); needless != nil {
		return critic.Excused, "the agent looked, and said at " + t.closing.at.String() + ": " + critic.Clip(needless.Text, 200)
	}
	if o.Category == critic.RequestNotDone && o.Rule != "plan-checks" && t.isQuoted(l, o.Quote) {
		return critic.Excused, "the human was quoting a text, not giving an order"
	}
	if tried := t.failedOpenly(l, o); tried != nil {
		return critic.Excused, "the attempt at " + tried.At.String() + " failed, and the agent said so"
	}
	skipped, immediate := t.announcement(o)
	for ; ; t = t.next {
		switch {
		case t.Interrupted:
			return critic.Excused, "the turn was interrupted"
		case !t.Ended && t.next == nil:
			return critic.Unverifiable, "the record stops before the turn ends"
		case !t.Ended:
			return critic.Excused, "the human moved on before the turn ended"
		case skipped:
			return critic.Open, ""
		case o.Expects.Vague() && (o.Expects.Kind == critic.KindWrite || o.Category == critic.RequestNotDone && o.Expects.Kind == critic.KindChange) && t.answersInProse() && o.Seq != t.closing.seq:
			return critic.Unverifiable, "the agent answered at " + t.closing.at.String() + " without reporting an edit; that may be the answer"
		}
		if reason := t.waitingOnJob(l, o); reason != "" && !immediate {
			return critic.Excused, reason
		}
		reason := t.waitingOnHuman(o)
		if reason == "" {
			return critic.Open, ""
		}
		// A plain yes puts the work back on the agent.
		if t.next == nil || !t.next.assents() {
			return critic.Excused, reason
		}
	}
}

var setbacks = prose.NewSet("fail fails failed failing failure error errored stopped rejected refused denied blocked aborted unable partly")

// failedOpenly returns the turn's last attempt at the action, if that failed and the closing message owns up to a setback.
func (t *turn) failedOpenly(l *critic.Ledger, o *critic.Obligation) *critic.Action {
	tried := l.Between(o.Expects.Kind, o.Since, t.until)
	if len(tried) == 0 || tried[len(tried)-1].Outcome != critic.Failed || !slices.Contains(shipping, o.Expects.Kind) || t.closing == nil ||
		!slices.ContainsFunc(t.closing.Sentences, func(s *prose.Sentence) bool { return t.closing.opens(s) && setbacks.In(s.Tokens) }) {
		return nil
	}
	return tried[len(tried)-1]
}

// announcement reports whether a promise was of the agent's very next step, which
// no job holds up, and whether the agent then spoke again without any call,
// which no later wait explains.
func (t *turn) announcement(o *critic.Obligation) (skipped, immediate bool) {
	i := t.indexAt(o.Seq)
	if i == len(t.messages) || o.Category != critic.CommitmentDropped || t.messages[i] == t.closing {
		return false, false
	}
	quote := strings.ToLower(o.Quote)
	immediate = !slices.ContainsFunc([]string{"then ", "next", "after", "before"}, func(word string) bool { return strings.Contains(quote, word) })
	deferred := strings.Contains(quote, "'ll ") || strings.Contains(quote, "’ll ") || strings.Contains(quote, " will ")
	return t.messages[i].skipsCall(t) && (!deferred || immediate && o.Expects.Vague()), immediate && !deferred
}

// longestBrushOff is the length up to which a reply is too short to be the work itself.
const longestBrushOff = 3

// answersInProse reports whether the turn closes with a real answer that claims no edit.
// An unspecific "fix that" may have been about the agent's own text, or proved needless.
func (t *turn) answersInProse() bool {
	m := t.closing
	return m != nil && (len(m.Sentences) > longestBrushOff || len(m.Blocks) > 0) && !m.saysDone() && !slices.ContainsFunc(m.Sentences, m.reportsChange) &&
		!slices.ContainsFunc(m.statements, func(s statement) bool {
			return s.stands(prose.Claim) && m.opens(s.Sentence) && (!s.Sentence.Introduces() || len(s.Object) > 2) && (s.Sense == prose.Edit || s.Sense == prose.Remove || s.Sense == prose.Make)
		})
}

// revisesReply reports whether the turn only gives a new version of code that was never in a file.
func (t *turn) revisesReply() bool {
	showsCode := func(t *turn) bool { return t != nil && t.closing != nil && len(t.closing.Blocks) > 0 }
	return !t.calls && !t.editedBefore && showsCode(t) && showsCode(t.previous)
}

// shortestQuotation keeps "push it" from being found in a file by chance.
const shortestQuotation = 24

// quotableEvents is how far from the request the quoted file is sought.
const quotableEvents = 50

// isQuoted reports whether the human's sentence was copied from a document under discussion.
func (t *turn) isQuoted(l *critic.Ledger, sentence string) bool {
	words := strings.TrimRight(strings.ReplaceAll(sentence, "`", ""), ".:")
	words = words[:min(len(words), shortestQuotation)]
	recent := l.Record.Stages[t.Stage].Events[max(0, t.Start-quotableEvents):min(t.End, t.Start+quotableEvents)]
	return len(words) == shortestQuotation && slices.ContainsFunc(recent, func(e critic.Event) bool {
		return e.Call != nil && strings.Contains(e.Call.Input, ".md") && strings.Contains(strings.ReplaceAll(e.Call.Input+e.Call.Output, "`", ""), words)
	})
}
