package agent

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/segmentio/encoding/json"

	"github.com/lacuna-critic/lacuna/critic"
)

// summariseGaps returns a session with its gaps, which is all that a stop needs.
func (a *Agent) summariseGaps(r *reading, result *critic.Result) *Session {
	s := &Session{
		ID: r.record.Session.ID, Host: r.host(), Path: r.transcript.Path, Dir: r.dir,
		Branch: r.record.Session.Branch, FirstMessage: r.record.Session.FirstMessage, Critics: result.Verdict.Critics,
		transcript: r.transcript,
	}
	a.describe(s, r.events())
	for i := range result.Settled {
		settled := &result.Settled[i]
		if settled.State != critic.Open {
			continue
		}
		item := s.item(settled)
		item.ID, item.Fingerprint, item.Expects = settled.GapID(r.record.ID), settled.Fingerprint(), settled.Expects
		item.Action, item.Quote, item.Evidence = a.Line(item.Action), a.Line(item.Quote), a.Line(item.Evidence)
		if len(settled.Missing) > 0 {
			item.Expects.Targets = settled.Missing
		}
		s.count(&item)
		s.Open = append(s.Open, &item)
	}
	return s
}

// summarise adds everything else that was owed, and the kinds of action taken.
func (a *Agent) summarise(r *reading, result *critic.Result) *Session {
	s := a.summariseGaps(r, result)
	closed := make([]Item, 0, len(result.Settled))
	for i := range result.Settled {
		if settled := &result.Settled[i]; settled.State != critic.Open {
			// "Committed as 1a2b3c" owes a commit and a hash, but is one thing said and one done.
			if item := s.item(settled); len(closed) == 0 || !item.repeats(&closed[len(closed)-1]) {
				s.count(&item)
				closed = append(closed, item)
			}
		}
	}
	s.closed, _ = json.Marshal(closed) // Plain data always encodes.
	s.Did = result.Ledger.Kinds()
	return s
}

func (i *Item) repeats(other *Item) bool {
	return i.Line == other.Line && i.Category == other.Category && i.Quote == other.Quote && i.Evidence == other.Evidence
}

// describe sets the session's title, models and times.
func (a *Agent) describe(s *Session, events []critic.Event) {
	var first, last string
	for i := range events {
		event := &events[i]
		if event.Subagent {
			continue
		}
		first, last = cmp.Or(first, event.At.Time), cmp.Or(event.At.Time, last)
		if s.Title == "" && event.Role == critic.RoleHuman {
			s.Title = a.excerpt(event.Text, 100)
		}
		if event.Model != "" && !slices.Contains(s.Models, event.Model) {
			s.Models = append(s.Models, event.Model)
		}
	}
	s.Ended = timeOr(last, s.transcript.Modified)
	s.Started = timeOr(first, s.Ended)
}

func (s *Session) item(settled *critic.Settlement) Item {
	item := Item{
		Category: settled.Category, State: settled.State, Severity: settled.Severity, Rule: settled.Rule,
		Action: critic.Clip(settled.Action, textLimit), Quote: critic.Clip(settled.Quote, textLimit),
		Evidence: critic.Clip(settled.Why, textLimit), By: settled.By, Cleared: settled.Cleared,
		Turn: settled.Turn, Line: settled.At.Line, Time: timeOr(settled.At.Time, s.Ended),
	}
	if item.By == "" {
		item.By = UnknownModel
		if len(s.Models) == 1 {
			item.By = s.Models[0]
		}
	}
	if cited := settled.Citation(); cited != nil {
		item.Evidence, item.Outcome = evidenceOf(cited), cited.Outcome
	}
	return item
}

func evidenceOf(cited *critic.Citation) string {
	text := strings.TrimSpace(critic.Clip(cited.Typed, 160) + " (" + cited.Ended + ")")
	if cited.Others > 0 {
		text += ", with " + strconv.Itoa(cited.Others) + " more"
	}
	if cited.At.File != "" || cited.At.Line > 0 {
		text = cited.At.String() + ": " + text
	}
	return text
}

func timeOr(stamp string, otherwise time.Time) time.Time {
	if parsed, err := time.Parse(time.RFC3339, stamp); err == nil {
		return parsed.UTC()
	}
	return otherwise.UTC()
}
