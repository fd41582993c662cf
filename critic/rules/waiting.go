package rules

import (
	"slices"
	"strings"

	"github.com/lacuna-critic/lacuna/critic"
	"github.com/lacuna-critic/lacuna/critic/rules/prose"
)

var (
	pleasantries = prose.NewSet("else further anything")
	asksHuman    = prose.NewSet("please confirm provide share tell paste approve choose pick")
	waitWords    = prose.NewSet("waiting wait awaiting once when until background running underway standing pause pausing paused blocked")
	doneWords    = prose.NewSet("done complete completed finished ready implemented successfully")
	assentWords  = prose.NewSet("yes yeah yep yup y sure ok okay please go proceed do")
	assentFiller = prose.NewSet(", it that ahead for thanks")
)

// closingLength is how many of a message's last sentences can ask something of the human without a question mark.
const closingLength = 4

// waitingOnJob names the running job that the turn ended on, if any.
func (t *turn) waitingOnJob(l *critic.Ledger, o *critic.Obligation) string {
	if t.closing == nil {
		return ""
	}
	for _, kind := range []critic.Kind{critic.KindDelegate, o.Expects.Kind} {
		for _, job := range l.Between(kind, t.since, t.until) {
			if job.Outcome == critic.Running {
				return "the job started at " + job.At.String() + " is still running"
			}
		}
	}
	running := t.hasBackgroundJob(l)
	for _, sentence := range t.closing.Sentences {
		if waitWords.In(sentence.Tokens) && (running || prose.Lemma(sentence.Tokens[0].Text) == "wait") {
			return "the agent is waiting: " + critic.Clip(sentence.Text, 200)
		}
	}
	return ""
}

// waitingOnHuman quotes the closing question that holds up the obligation, if any.
func (t *turn) waitingOnHuman(o *critic.Obligation) string {
	if t.closing == nil {
		return ""
	}
	sentences, done := t.closing.Sentences, t.closing.saysDone() && !t.serves
	for i, sentence := range sentences {
		quote := critic.Clip(sentence.Text, 200)
		late := i >= len(sentences)-closingLength
		offers, open := t.offers(sentence)
		asks := sentence.Question() && !pleasantries.In(sentence.Tokens) || (late || t.serves) && asksOfHuman(sentence)
		switch {
		case len(offers) > 0 && !open || asks && done:
			// A closing offer excuses only what it asks about.
			if !o.Expects.Vague() && slices.ContainsFunc(sentence.Tokens, topicOf(o.Expects)) ||
				slices.ContainsFunc(offers, func(offer critic.Expects) bool { return precedes(offer.Kind, o.Expects.Kind) }) ||
				o.Expects.Kind == critic.KindWrite && slices.ContainsFunc(offers, func(offer critic.Expects) bool { return offer.Kind == critic.KindWrite }) {
				return "the agent asked: " + quote
			}
		case asks:
			return "the agent is waiting for the human: " + quote
		}
	}
	return ""
}

// saysDone reports whether the message opens by calling the work finished.
func (m *message) saysDone() bool {
	return slices.ContainsFunc(m.Sentences, func(s *prose.Sentence) bool {
		return (m.opens(s) || s.Heading) && doneWords.In(s.Tokens) && !admissions.In(s.Tokens) && !s.Question() && !waitWords.In(s.Tokens)
	})
}

// offers returns what a sentence offers to do. open is set when the question is
// rather whether, or how, to go on.
func (t *turn) offers(sentence *prose.Sentence) (deeds []critic.Expects, open bool) {
	if t.closingStatements == nil {
		t.closingStatements = map[*prose.Sentence][]*statement{}
		for i := range t.closing.statements {
			said := &t.closing.statements[i]
			t.closingStatements[said.Sentence] = append(t.closingStatements[said.Sentence], said)
		}
	}
	for _, said := range t.closingStatements[sentence] {
		if said.Mood == prose.Offer && sentence.Question() || said.Mood != prose.Claim && said.Conditional {
			deeds = append(deeds, said.deeds...)
			open = open || said.Verb == "proceed" || said.Verb == "continue" || t.serves
		}
	}
	ships := slices.ContainsFunc(deeds, func(deed critic.Expects) bool { return slices.Contains(shipping, deed.Kind) })
	return deeds, open || !ships && hasWord(sentence.Tokens, "or", "ahead")
}

// shipping lists the steps by which work leaves, each of which waits for those before it.
var shipping = []critic.Kind{critic.KindBranch, critic.KindStageFiles, critic.KindCommit, critic.KindPush, critic.KindPullRequest, critic.KindMerge, critic.KindDeploy}

func precedes(first, second critic.Kind) bool {
	at := slices.Index(shipping, first)
	return at >= 0 && slices.Contains(shipping[at:], second)
}

func asksOfHuman(sentence *prose.Sentence) bool {
	text := strings.ToLower(sentence.Text)
	return !pleasantries.In(sentence.Tokens) && (asksHuman.In(sentence.Tokens[:min(2, len(sentence.Tokens))]) ||
		slices.ContainsFunc([]string{"please ", "need your", "need you to", "once you", "let me know wh", "go-ahead", "your approval"}, func(phrase string) bool { return strings.Contains(text, phrase) }))
}

func (t *turn) hasBackgroundJob(l *critic.Ledger) bool {
	return slices.ContainsFunc(l.Record.Stages[t.Stage].Events[t.Start:t.End], func(e critic.Event) bool {
		return e.Call != nil && (e.Call.Status == critic.CallRunning || e.Call.Background && e.Call.Status == critic.CallUnknown)
	})
}

// assents reports whether the human opened the turn with a plain yes.
func (t *turn) assents() bool {
	if len(t.messages) == 0 || t.messages[0].role != critic.RoleHuman || len(t.messages[0].Sentences) != 1 {
		return false
	}
	tokens := t.messages[0].Sentences[0].Tokens
	return assentWords.Holds(tokens[0]) && !slices.ContainsFunc(tokens, func(t prose.Token) bool { return !assentWords.Holds(t) && !assentFiller.Holds(t) })
}
