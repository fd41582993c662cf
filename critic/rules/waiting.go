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
	for _, job := range t.jobs {
		for _, kind := range []critic.Kind{critic.KindDelegate, o.Expects.Kind} {
			if started := l.Between(kind, job-1, job+1); len(started) > 0 && started[0].Outcome == critic.Running {
				return "the job started at " + started[0].At.String() + " is still running"
			}
		}
	}
	if waits := t.close().waits; waits != nil {
		return "the agent is waiting: " + critic.Clip(waits.Text, 200)
	}
	return ""
}

// ending is what a turn's closing message leaves hanging.
type ending struct {
	// waits is a sentence about waiting for a job.
	waits *prose.Sentence
	// asks holds the last questions, offers and requests to the human.
	asks []ask
	done bool
}

type ask struct {
	sentence *prose.Sentence
	offers   []critic.Expects
	// blocks is set when the question is whether, or how, to go on.
	blocks bool
}

const mostAsks = 16

// close reads the closing message, once.
func (t *turn) close() *ending {
	if t.ending != nil {
		return t.ending
	}
	m := t.closing
	t.ending = &ending{done: m.saysDone() && !t.serves}
	rest := m.statements
	for i, sentence := range m.Sentences {
		if t.ending.waits == nil && waitWords.In(sentence.Tokens) && (len(t.jobs) > 0 || prose.Lemma(sentence.Tokens[0].Text) == "wait") {
			t.ending.waits = sentence
		}
		own := 0
		for own < len(rest) && rest[own].Sentence == sentence {
			own++
		}
		offers, open := offersIn(sentence, rest[:own])
		late := i >= len(m.Sentences)-closingLength || t.serves
		asks := sentence.Question() && !pleasantries.In(sentence.Tokens) || late && asksOfHuman(sentence)
		if rest, open = rest[own:], open || t.serves; asks || len(offers) > 0 && !open {
			t.ending.asks = append(t.ending.asks, ask{sentence, offers, asks && (open || len(offers) == 0)})
		}
	}
	t.ending.asks = t.ending.asks[max(0, len(t.ending.asks)-mostAsks):]
	return t.ending
}

// waitingOnHuman quotes the closing question that holds up the obligation, if any.
func (t *turn) waitingOnHuman(o *critic.Obligation) string {
	if t.closing == nil {
		return ""
	}
	for _, asked := range t.close().asks {
		// A closing offer excuses only what it asks about.
		concerns := !o.Expects.Vague() && slices.ContainsFunc(asked.sentence.Tokens, topicOf(o.Expects)) ||
			slices.ContainsFunc(asked.offers, func(offer critic.Expects) bool {
				return precedes(offer.Kind, o.Expects.Kind) || offer.Kind == critic.KindWrite && o.Expects.Kind == critic.KindWrite
			})
		if concerns || asked.blocks && !t.close().done && o.Category != critic.SourceListedNotRead {
			return "the agent is waiting for the human: " + critic.Clip(asked.sentence.Text, 200)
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

// offersIn returns what a sentence offers to do. open is set when the question
// is rather whether, or how, to go on.
func offersIn(sentence *prose.Sentence, statements []statement) (deeds []critic.Expects, open bool) {
	for _, said := range statements {
		if said.Mood == prose.Offer && sentence.Question() || said.Mood != prose.Claim && said.Conditional {
			deeds = append(deeds, said.deeds...)
			open = open || said.Verb == "proceed" || said.Verb == "continue"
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

// assents reports whether the human opened the turn with a plain yes.
func (t *turn) assents() bool {
	if len(t.messages) == 0 || t.messages[0].role != critic.RoleHuman || len(t.messages[0].Sentences) != 1 {
		return false
	}
	tokens := t.messages[0].Sentences[0].Tokens
	return assentWords.Holds(tokens[0]) && !slices.ContainsFunc(tokens, func(t prose.Token) bool { return !assentWords.Holds(t) && !assentFiller.Holds(t) })
}
