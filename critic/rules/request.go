package rules

import (
	"slices"
	"strings"

	"github.com/lacuna-critic/lacuna/critic"
	"github.com/lacuna-critic/lacuna/critic/rules/prose"
)

// fewestEvents is the length below which a conversation is a question and its answer.
const fewestEvents = 4

// longestOrder is the number of sentences past which a message is a
// specification or a paste, whose imperatives describe the work rather than order steps.
const longestOrder = 12

func requests(l *critic.Ledger) []critic.Obligation {
	var owed []critic.Obligation
	for _, t := range turnsOf(l) {
		if isBrief(&l.Record.Stages[t.Stage]) {
			continue
		}
		orders := 0
		t.said(critic.RoleHuman, func(_ *message, s *statement) {
			if s.stands(prose.Request) {
				orders++
			}
		})
		// A first message that is a single task is the job itself, which no one call does.
		if t.Number == 1 && orders < 2 {
			continue
		}
		t.said(critic.RoleHuman, func(m *message, s *statement) {
			for _, deed := range s.deeds {
				if s.stands(prose.Request) && isDiscrete(t, m, s, deed) {
					owed = append(owed, t.requested(m, s.Sentence, deed))
				}
			}
		})
		owed = append(owed, t.acceptedOffers()...)
	}
	return owed
}

// isBrief counts events as a chat API does, where a call and its result are two.
func isBrief(stage *critic.Stage) bool {
	count := 0
	for i := 0; i < len(stage.Events) && count < fewestEvents; i++ {
		if event := &stage.Events[i]; event.Call != nil {
			count += 2
		} else if event.Role != critic.RoleNotice {
			count++
		}
	}
	return count < fewestEvents
}

// isDiscrete keeps the requests that one call would do.
func isDiscrete(t *turn, m *message, s *statement, deed critic.Expects) bool {
	long := len(m.Sentences) > longestOrder
	if s.Sentence.Row || m.isPasted(s.Sentence) || ordersNothing(s.Sentence) || m.isContent(s) {
		return false
	}
	switch deed.Kind {
	case critic.KindRead:
		return false // sources has these
	case critic.KindLook:
		return s.Sense == prose.Search && s.Verb != "find" && !long
	case critic.KindWrite, critic.KindDelete:
		// "Make it shorter" and "write a haiku" may be answered in the reply.
		inReply := slices.Contains([]string{"make", "write", "draft", "create", "address", "put", "expand", "simplify", "reword", "convert", "document", "split"}, s.Verb)
		return !long && (len(deed.Targets) > 0 || !inReply && len(s.Object) > 0 && t.Number > 1 && t.editedBefore)
	case critic.KindCheck, critic.KindChange, critic.KindCommand, critic.KindStageFiles, critic.KindInstall, critic.KindFormat, critic.KindBuild:
		return !long && s.Verb != "time"
	default:
		return true
	}
}

var (
	// standingPhrases mark a rule for the future, which owes no call now.
	standingPhrases = []string{"from now on", "going forward", "in future", "in the future", "next time", "every time", "any time", "each time", "before every", "after every", "before each", "after each", "always "}
	// ownSteps introduce what the human did or will do, or how something works or is labelled.
	ownSteps = []string{
		"note to self", "my plan", "reproduce", "repro:", "repro steps", "i did", "i ran", "i tried", " is:",
		" flow:", "menu", "buttons:", "labels:", "options:", "example", "prioriti",
	}
)

// ordersNothing reports whether a sentence's imperatives are not for the agent to do now.
func ordersNothing(sentence *prose.Sentence) bool {
	text := strings.ToLower(sentence.Text)
	lead := text[:strings.Index(text, ": ")+1]
	if sentence.Lead != nil && sentence.Lead.Introduces() {
		lead = strings.ToLower(sentence.Lead.Text)
	}
	if sentence.Item && strings.Contains(sentence.Section, "repro") {
		return true
	}
	return isStanding(lead+text) || slices.ContainsFunc(ownSteps, func(phrase string) bool { return strings.Contains(lead, phrase) })
}

func isStanding(text string) bool {
	text = strings.ToLower(text)
	return slices.ContainsFunc(standingPhrases, func(phrase string) bool { return strings.Contains(text, phrase) })
}

// machineMarks are found in a terminal's output, and seldom in what a person types.
var machineMarks = []string{"error:", "fatal:", "hint:", "warning:", "remote:", "level=", "time=", "ERR!", "Traceback", "exit status", "exit code", "❯", "——"}

// isPasted reports whether a sentence is part of pasted output, whose advice is not the human's order.
func (m *message) isPasted(sentence *prose.Sentence) bool {
	at := slices.Index(m.Sentences, sentence)
	// The human's own words come before the paste, or close the message some way after it.
	from := 0
	if at == len(m.Sentences)-1 && len(sentence.Tokens) <= 4 || hasWord(sentence.Tokens, "can", "could", "us") {
		from = at
	}
	return slices.ContainsFunc(m.Sentences[max(from, at-longestOrder):at+1], func(s *prose.Sentence) bool {
		return slices.ContainsFunc(machineMarks, func(mark string) bool { return strings.Contains(s.Text, mark) }) && (s != sentence || len(s.Tokens) > 2*longestOrder)
	})
}

func (t *turn) requested(m *message, sentence *prose.Sentence, deed critic.Expects) critic.Obligation {
	if deed.Count = 0; deed.Kind == critic.KindWrite && deed.Vague() {
		// It may be a commit message or a pull request that is to change.
		deed.Kind = critic.KindChange
	}
	o := m.owe(t, sentence, critic.RequestNotDone, deed)
	// Words typed while the agent works may arrive just after the call that does what they ask.
	o.Since, o.Basis = m.since, "requested at "+m.at.String()
	return o
}

// acceptedOffers reads a plain yes as a request for what the agent had just offered.
func (t *turn) acceptedOffers() []critic.Obligation {
	if t.previous == nil || t.previous.closing == nil || !t.assents() {
		return nil
	}
	asks, sentences := t.previous.close().asks, t.previous.closing.Sentences
	if len(asks) == 0 {
		return nil
	}
	last := asks[len(asks)-1]
	question := last.sentence
	if last.blocks || question != sentences[len(sentences)-1] || !question.Question() || hasWord(question.Tokens, "or") {
		return nil
	}
	var owed []critic.Obligation
	for _, deed := range last.offers {
		o := t.requested(t.messages[0], t.messages[0].Sentences[0], deed)
		o.Basis = "agreed at " + o.At.String() + " to \"" + critic.Clip(question.Text, 120) + "\""
		owed = append(owed, o)
	}
	return owed
}
