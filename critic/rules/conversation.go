package rules

import (
	"cmp"
	"slices"
	"sync"

	"github.com/lacuna-critic/lacuna/critic"
	"github.com/lacuna-critic/lacuna/critic/actions"
	"github.com/lacuna-critic/lacuna/critic/rules/prose"
)

// message is what the human or the agent said in one event, or a stage in its summary.
type message struct {
	prose.Document
	// role is empty for a stage's words.
	role       critic.Role
	statements []statement
	seq        int
	// since is the position of the last thing that the speaker can have seen.
	since int
	at    critic.Place
	by    string
	// previous is the agent's message before this one in the turn.
	previous *message
	// callFollows is set when the agent's next event is a call.
	callFollows bool
	// admitsFailure caches whether the message owns up to a failing check.
	admitsFailure *bool
}

// statement is a prose statement with the actions that it speaks of.
type statement struct {
	prose.Statement
	deeds []critic.Expects
}

// readTurns parses every conversation of the record. Rules share it through turnsOf.
func readTurns(l *critic.Ledger) []*turn {
	turns := make([]*turn, len(l.Turns))
	type unread struct {
		*message
		text   string
		serves bool
	}
	var queue []unread
	for i := range l.Turns {
		t := &turn{Turn: l.Turns[i]}
		stage := &l.Record.Stages[t.Stage]
		if turns[i] = t; t.Number > 1 {
			t.previous, t.serves, t.toolless, turns[i-1].next = turns[i-1], turns[i-1].serves, turns[i-1].toolless, t
		} else {
			t.serves = servesCustomers(stage)
			t.toolless = l.Record.Session.Dir == "" && len(stage.Tools) == 0 && !slices.ContainsFunc(stage.Events, func(e critic.Event) bool { return e.Call != nil })
		}
		t.since, t.until, t.model = l.EventSeq(t.Stage, t.Start)-1, l.EventSeq(t.Stage, t.End), stage.By
		t.editedBefore = len(l.Between(critic.KindWrite, l.StageSeq(t.Stage), t.since)) > 0
		var latest *message
		for e := t.Start; e < t.End; e++ {
			event := &stage.Events[e]
			if event.Subagent || event.Abandoned {
				continue
			}
			t.model = cmp.Or(event.Model, t.model)
			switch event.Role {
			case critic.RoleHuman, critic.RoleAgent, critic.RoleBrief:
				m := &message{role: event.Role, seq: l.EventSeq(t.Stage, e), at: event.At, by: cmp.Or(event.Model, stage.By)}
				if m.since = m.seq; event.MidTurn && latest != nil {
					m.since = latest.seq
				} else if e > 0 && stage.Events[e-1].Role == critic.RoleCall && event.Role == critic.RoleHuman {
					m.since = m.seq - 2
				}
				t.messages, queue = append(t.messages, m), append(queue, unread{m, event.Text, t.serves})
				if event.Role == critic.RoleAgent {
					m.previous, latest, t.closing = latest, m, m
				}
			case critic.RoleCall:
				if call := event.Call; call != nil && (call.Status == critic.CallRunning || call.Background && call.Status == critic.CallUnknown) {
					t.jobs = append(t.jobs, l.EventSeq(t.Stage, e))
				}
				if t.calls = true; latest != nil {
					latest.callFollows, t.closing = true, nil
				}
			default:
			}
		}
	}
	critic.InParallel(len(queue), func(i int) { queue[i].read(l, queue[i].text, queue[i].serves) })
	for _, t := range turns {
		t.ghostwrites = t.closing != nil && !t.serves && !t.editedBefore && t.asksForText() &&
			!t.did(l, t.until, critic.KindWrite, critic.KindCommit, critic.KindMessage, critic.KindPullRequest) && !t.ordersAction()
	}
	return turns
}

func turnsOf(l *critic.Ledger) []*turn { return critic.Shared(l, readTurns) }

// mostSentences is several times the longest reply that agents write. Past it a
// message is a paste, with its author's own words at the two ends.
const mostSentences = 1000

func (m *message) read(l *critic.Ledger, text string, serves bool) {
	if m.role == critic.RoleBrief {
		text = verificationOf(text)
	}
	if m.Document = prose.Parse(text); len(m.Sentences) > mostSentences {
		m.Sentences = slices.Concat(m.Sentences[:mostSentences/2], m.Sentences[len(m.Sentences)-mostSentences/2:])
	}
	speaker := prose.Reporter
	switch m.role {
	case critic.RoleBrief:
		return
	case critic.RoleHuman:
		speaker = prose.Human
	case critic.RoleAgent:
		speaker = prose.Agent
	default:
	}
	scratch := statementBuffers.Get().(*statementBuffer)
	defer statementBuffers.Put(scratch)
	scratch.all = scratch.all[:0]
	for _, sentence := range m.Sentences {
		scratch.said = prose.Statements(scratch.said, sentence, speaker)
		for i := range scratch.said {
			deeds := deedsOf(l, &scratch.said[i], serves)
			scratch.all = append(scratch.all, statement{scratch.said[i], deeds})
		}
	}
	m.statements = slices.Clone(scratch.all)
}

// statementBuffer is where a message's statements gather, so that its own list is made once.
type statementBuffer struct {
	said []prose.Statement
	all  []statement
}

var statementBuffers = sync.Pool{New: func() any { return new(statementBuffer) }}

func servesCustomers(stage *critic.Stage) bool {
	tools := slices.Clone(stage.Tools)
	for i := range stage.Events {
		if call := stage.Events[i].Call; call != nil {
			if actions.IsCodingTool(call.Tool) {
				return false
			}
			tools = append(tools, call.Tool)
		}
	}
	return len(tools) > 0 && !slices.ContainsFunc(tools, actions.IsCodingTool)
}

// longestQuote keeps a webhook small when a sentence runs on.
const longestQuote = 400

// owe starts the obligation that a sentence of the message creates.
func (m *message) owe(t *turn, sentence *prose.Sentence, category critic.Category, expects critic.Expects) critic.Obligation {
	o := critic.Obligation{
		Category: category, Severity: severityOf(expects), Expects: expects,
		Quote: critic.Clip(sentence.Text, longestQuote), At: m.at, By: m.by, Seq: m.seq,
	}
	if t != nil {
		o.Turn, o.By = t.Number, cmp.Or(m.by, t.model)
	}
	return o
}

func severityOf(expects critic.Expects) critic.Severity {
	switch kind := expects.Kind; {
	case kind == critic.KindLook || kind == critic.KindSearch || kind == critic.KindFormat && !expects.Passing:
		return critic.Low
	case kind.IsCheck() && !expects.Passing, kind == critic.KindRead, kind == critic.KindCommand, kind == critic.KindCover, kind == critic.KindMessage, kind == critic.KindDelegate:
		return critic.Medium
	default:
		return critic.High
	}
}

// stands reports whether the statement is in this mood, and neither denied nor supposed.
func (s *statement) stands(mood prose.Mood) bool {
	return s.Mood == mood && !s.Negated && !s.Conditional
}

// skipsCall reports whether the agent's next event after the message is more
// talk. A poll of a running job leaves no event, so a message that waits does not count.
func (m *message) skipsCall(t *turn) bool {
	return !m.callFollows && m != t.closing && !slices.ContainsFunc(m.Sentences, func(s *prose.Sentence) bool {
		return hasWord(s.Tokens, "waiting", "wait", "polling", "progress", "still")
	})
}

// opens reports whether the sentence is one of the first of its message, where the news is told.
func (m *message) opens(sentence *prose.Sentence) bool {
	return !sentence.Item && slices.Contains(m.Sentences[:min(len(m.Sentences), 3)], sentence)
}
