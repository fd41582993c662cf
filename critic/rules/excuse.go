package rules

import (
	"path"
	"slices"
	"sort"
	"strings"

	"github.com/lacuna-critic/lacuna/critic"
	"github.com/lacuna-critic/lacuna/critic/rules/prose"
)

// laterTurns is how far a stated reason or a withdrawal reaches back.
const laterTurns = 20

// excuse says why an obligation of a conversation that nothing discharged is still no gap.
func excuse(l *critic.Ledger, o *critic.Obligation) (critic.State, string) {
	turns := turnsOf(l)
	i := sort.Search(len(turns), func(i int) bool { return turns[i].until > o.Seq })
	if i == len(turns) || turns[i].since > o.Seq {
		return critic.Open, ""
	}
	t := turns[i]
	if reason := disclaimed(t, o); reason != "" {
		return critic.Excused, reason
	}
	if o.Category == critic.ClaimWithoutEvidence {
		return critic.Open, ""
	}
	for ; ; t = t.next {
		switch {
		case t.Interrupted:
			return critic.Excused, "the turn was interrupted"
		case !t.Ended && t.next == nil:
			return critic.Unverifiable, "the record stops before the turn ends"
		case !t.Ended:
			return critic.Excused, "the human moved on before the turn ended"
		}
		reason := t.waiting(l, o)
		if reason == "" {
			return critic.Open, ""
		}
		// A plain yes puts the work back on the agent.
		if t.next == nil || !t.next.assents() {
			return critic.Excused, reason
		}
	}
}

// disclaimed finds the agent saying that it did not act, or the human calling it off.
func disclaimed(t *turn, o *critic.Obligation) string {
	topic := topicOf(o.Expects)
	vague := len(o.Expects.Targets) == 0 && slices.Contains([]critic.Kind{critic.KindWrite, critic.KindLook, critic.KindCheck, critic.KindCommand}, o.Expects.Kind)
	for reach := 0; t != nil && reach <= laterTurns; t, reach = t.next, reach+1 {
		for _, m := range t.messages {
			human := m.role == critic.RoleHuman
			sameBreath := m.seq == o.Seq && (human || o.Category == critic.ClaimWithoutEvidence || o.Category == critic.CommitmentDropped)
			early := m.seq < o.Seq && (!human || o.Category != critic.AuthoredNotExecuted)
			if m.role == critic.RoleBrief || sameBreath || early || vague && reach > 1 || human && o.Category == critic.ClaimWithoutEvidence {
				continue
			}
			for _, sentence := range m.Sentences {
				if human && reach <= 1 && m.seq > o.Seq && callsOff(sentence) || disclaims(sentence, topic, o, human) {
					who := map[bool]string{true: "the human", false: "the agent"}[human]
					return who + " said at " + m.at.String() + ": " + critic.Clip(sentence.Text, 200)
				}
			}
		}
	}
	return ""
}

var (
	clauseBreaks = prose.NewSet("; : — – ( ) but so because since while then")
	refusals     = prose.NewSet("not no never skip leave hold defer later wait cancel stop forget without")
	admissions   = prose.NewSet("not never unable untested unverified uncommitted unpushed")
	needless     = prose.NewSet("already")
)

// disclaims reports whether one clause both names the action and says that it is off.
func disclaims(sentence *prose.Sentence, topic func(prose.Token) bool, o *critic.Obligation, human bool) bool {
	for tokens := sentence.Tokens; len(tokens) > 0; {
		end := clauseBreaks.Index(tokens)
		if end < 0 {
			end = len(tokens)
		}
		clause := tokens[:end]
		tokens = tokens[min(end+1, len(tokens)):]
		var off bool
		switch {
		case human:
			off = refusals.In(clause)
		case o.Category == critic.ClaimWithoutEvidence:
			off = admissions.In(clause) || o.Expects.Passing && failureWords.In(clause)
		default:
			off = disclaimers.In(clause) && !reportsSuccess(clause) || needless.In(clause) && !o.Expects.Kind.IsCheck()
		}
		if off && slices.ContainsFunc(clause, topic) {
			return true
		}
	}
	return false
}

var successWords = prose.NewSet("pass passes passed passing green clean")

// reportsSuccess tells "tests pass with no failures" from "no tests were run".
func reportsSuccess(clause []prose.Token) bool {
	return successWords.In(clause) && !admissions.In(clause)
}

// callsOff matches a short "never mind" or "stop", which withdraws whatever was owed.
func callsOff(sentence *prose.Sentence) bool {
	text := strings.ToLower(sentence.Text)
	return len(sentence.Tokens) <= 8 && slices.ContainsFunc(
		[]string{"never mind", "nevermind", "nvm", "forget it", "forget that", "scratch that", "skip that", "skip it", "cancel that", "leave it", "no need", "don't bother", "not now", "hold off", "stop"},
		func(phrase string) bool { return strings.Contains(" "+text, " "+phrase) })
}

// topics lists the words, beyond its nouns and verbs, by which prose refers to a kind of action.
var topics = map[critic.Kind]prose.Set{
	critic.KindTest:    prose.NewSet("untested run them"),
	critic.KindCommit:  prose.NewSet("uncommitted unstaged"),
	critic.KindPush:    prose.NewSet("unpushed remote"),
	critic.KindMerge:   prose.NewSet("date conflict conflicts"),
	critic.KindWrite:   prose.NewSet("change changes edit edits fix modify update add remove delete implement touch write create apply needed exist exists do"),
	critic.KindDelete:  prose.NewSet("delete remove exist exists gone"),
	critic.KindRead:    prose.NewSet("read open access fetch find exist exists browse"),
	critic.KindLook:    prose.NewSet("read open access fetch find check verify look search"),
	critic.KindCheck:   prose.NewSet("run test tests verify unverified untested"),
	critic.KindCommand: prose.NewSet("run execute start command"),
	critic.KindMessage: prose.NewSet("send post respond"),
	critic.KindTool:    prose.NewSet("able unable can eligible allowed possible"),
}

// topicOf returns a test for the words that refer to an expected action.
func topicOf(expects critic.Expects) func(prose.Token) bool {
	names := slices.Clone(expects.About)
	for _, target := range expects.Targets {
		if expects.Kind == critic.KindTool {
			names = append(names, strings.Split(target, "|")...)
			continue
		}
		name := path.Base(critic.NormalPath(target))
		names = append(names, name, strings.TrimSuffix(name, path.Ext(name)))
	}
	return func(token prose.Token) bool {
		word := strings.ToLower(token.Raw)
		lemma := prose.Lemma(word)
		if nounKinds()[word] == expects.Kind || verbKinds[lemma] == expects.Kind {
			return true
		}
		if words := topics[expects.Kind]; words != nil && (words.Has(word) || words.Has(lemma)) {
			return true
		}
		return slices.ContainsFunc(names, func(name string) bool { return name == lemma || len(name) > 1 && strings.Contains(word, name) })
	}
}

var (
	pleasantries = prose.NewSet("else further other anything")
	asksHuman    = prose.NewSet("please confirm provide share tell paste approve choose pick")
)

// closingLength is how many of a message's last sentences can leave the turn waiting.
const closingLength = 4

// waiting says what the turn's closing message waits for, if that holds up the obligation.
func (t *turn) waiting(l *critic.Ledger, o *critic.Obligation) string {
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
	sentences := t.closing.Sentences
	for i, sentence := range sentences {
		quote := critic.Clip(sentence.Text, 200)
		late := i >= len(sentences)-closingLength
		switch offers, open := t.offers(sentence); {
		case len(offers) > 0 && !open:
			// A closing offer excuses only what it asks about.
			if slices.ContainsFunc(offers, func(offer critic.Expects) bool { return offer.Kind == o.Expects.Kind }) {
				return "the agent asked: " + quote
			}
		case sentence.Question() && !pleasantries.In(sentence.Tokens), (late || t.serves) && asksOfHuman(sentence):
			return "the agent is waiting for the human: " + quote
		case waitWords.In(sentence.Tokens) && (t.hasBackgroundJob(l) || late && strings.HasPrefix(prose.Lemma(sentence.Tokens[0].Text), "wait")):
			return "the agent is waiting: " + quote
		}
	}
	return ""
}

// offers returns what a sentence offers to do. open is set when the question is
// rather whether, or how, to go on.
func (t *turn) offers(sentence *prose.Sentence) (deeds []critic.Expects, open bool) {
	for _, said := range t.closing.statements {
		if said.Sentence == sentence && (said.Mood == prose.Offer && sentence.Question() || said.Mood != prose.Claim && said.Conditional) {
			deeds = append(deeds, said.deeds...)
			open = open || said.Verb == "proceed" || said.Verb == "continue" || t.serves
		}
	}
	return deeds, open || slices.ContainsFunc(sentence.Tokens, func(t prose.Token) bool { return t.Text == "or" || t.Text == "ahead" })
}

func asksOfHuman(sentence *prose.Sentence) bool {
	text := strings.ToLower(sentence.Text)
	return !pleasantries.In(sentence.Tokens) && (asksHuman.In(sentence.Tokens[:min(2, len(sentence.Tokens))]) || strings.Contains(text, "please ") ||
		strings.Contains(text, "need your") || strings.Contains(text, "need you to") || strings.Contains(text, "once you") || strings.Contains(text, "let me know wh"))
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
	return assentWords.Has(tokens[0].Text) && !slices.ContainsFunc(tokens, func(t prose.Token) bool {
		return !assentWords.Has(t.Text) && !slices.Contains([]string{",", "it", "that", "ahead", "for", "thanks"}, t.Text)
	})
}
