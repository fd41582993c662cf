package agent

import (
	"cmp"
	"slices"
	"time"

	"github.com/lacuna-critic/lacuna/critic"
	"github.com/lacuna-critic/lacuna/internal/agent/host"
)

// Session is the summary of one judged transcript.
type Session struct {
	ID   string `json:"id"`
	Host string `json:"host"`
	Path string `json:"path"`
	Dir  string `json:"dir,omitempty"`
	// Repository is worked out at each load, since checkouts come and go.
	Repository string `json:"repository,omitempty"`
	Branch     string `json:"branch,omitempty"`
	// FirstMessage is shared by a session and its forks.
	FirstMessage string `json:"first_message,omitempty"`
	// Critics lists the rules and, if it has read the whole session, the model.
	Critics []string `json:"critics,omitempty"`
	// Title is the start of the first thing that the human said.
	Title   string    `json:"title,omitempty"`
	Models  []string  `json:"models,omitempty"`
	Started time.Time `json:"started"`
	Ended   time.Time `json:"ended"`
	Counts  []Count   `json:"counts,omitempty"`
	// Open holds the obligations that the session itself left without evidence.
	Open []*Item `json:"open,omitempty"`
	// Did lists the kinds of action that the session took.
	Did []critic.Kind `json:"did,omitempty"`

	transcript host.Transcript
	// copied holds the obligations that count in another fork of the conversation.
	copied map[obligationKey]bool
	// notReached is set where the budget ran out before it was known what later sessions did.
	notReached bool
	// The obligations that are no gaps stay encoded until they are needed: in file, or else in closed.
	file   string
	closed []byte
}

// Item is one settled obligation.
type Item struct {
	// ID, Fingerprint and Expects are set on a gap, whose text is also safe to show.
	ID          string          `json:"id,omitempty"`
	Fingerprint string          `json:"fingerprint,omitempty"`
	Category    critic.Category `json:"category"`
	State       critic.State    `json:"state"`
	Severity    critic.Severity `json:"severity"`
	Action      string          `json:"action"`
	Quote       string          `json:"quote"`
	// Evidence is what discharged it, what is absent, or why it is neither.
	Evidence string `json:"evidence"`
	// Outcome is how the action that discharged it ended.
	Outcome critic.Outcome `json:"outcome,omitempty"`
	// Cleared is set on a rule's gap that the model found to be none.
	Cleared bool           `json:"cleared,omitempty"`
	Expects critic.Expects `json:"expects,omitzero"`
	By      string         `json:"by"`
	Rule    string         `json:"rule"`
	Turn    int            `json:"turn,omitempty"`
	Line    int            `json:"line,omitempty"`
	Time    time.Time      `json:"time"`

	// KeptIn is the id of a later session that did what this one left open.
	KeptIn    string `json:"kept_in,omitempty"`
	Dismissed bool   `json:"dismissed,omitempty"`
}

// Owed reports whether the item is a gap that nothing has closed since.
func (i *Item) Owed() bool { return i.State == critic.Open && i.KeptIn == "" && !i.Dismissed }

func (i *Item) gap() critic.Gap {
	gap := critic.Gap{
		ID: i.ID, Fingerprint: i.Fingerprint, Category: i.Category, Severity: i.Severity,
		Action: i.Action, Quote: i.Quote, Evidence: i.Evidence, Expects: i.Expects,
		At: critic.Place{Line: i.Line, Time: i.Time.Format(time.RFC3339)},
		By: i.By, Rule: i.Rule, FoundBy: critic.RulesCritic, Classification: critic.AutoFixable,
	}
	if i.Rule == critic.ModelCritic {
		gap.FoundBy = critic.ModelCritic
	}
	if i.By != UnknownModel {
		gap.Labels = []string{"missed-by-" + i.By}
	}
	return gap
}

// UnknownModel stands in where a transcript names none.
const UnknownModel = "unknown"

// Count is how one model's obligations of one category were settled.
type Count struct {
	Model    string          `json:"model"`
	Category critic.Category `json:"category"`
	Tally
}

// Tally counts obligations by how their own session settled them.
type Tally struct {
	Made         int `json:"made"`
	Kept         int `json:"kept"`
	Dropped      int `json:"dropped"`
	Excused      int `json:"excused"`
	Unverifiable int `json:"unverifiable"`
}

// Decided leaves out what was excused or could not be verified.
func (t Tally) Decided() int { return t.Kept + t.Dropped }

func (t *Tally) add(other Tally) {
	t.Made += other.Made
	t.Kept += other.Kept
	t.Dropped += other.Dropped
	t.Excused += other.Excused
	t.Unverifiable += other.Unverifiable
}

// Tally adds up the session's counts.
func (s *Session) Tally() Tally {
	var total Tally
	for _, count := range s.Counts {
		total.add(count.Tally)
	}
	return total
}

func (s *Session) count(item *Item) {
	at := slices.IndexFunc(s.Counts, func(c Count) bool { return c.Model == item.By && c.Category == item.Category })
	if at < 0 {
		at, s.Counts = len(s.Counts), append(s.Counts, Count{Model: item.By, Category: item.Category})
	}
	tally := &s.Counts[at].Tally
	tally.Made++
	switch item.State {
	case critic.Discharged:
		tally.Kept++
	case critic.Open:
		tally.Dropped++
	case critic.Excused:
		tally.Excused++
	case critic.Unverifiable:
		tally.Unverifiable++
	}
}

// Items returns every obligation of the models that were counted, in order.
func (s *Session) Items() []*Item {
	items := slices.DeleteFunc(append(s.closedItems(), s.Open...), func(item *Item) bool {
		return s.copied[item.key()] || !slices.ContainsFunc(s.Counts, func(c Count) bool { return c.Model == item.By })
	})
	slices.SortStableFunc(items, func(a, b *Item) int {
		return cmp.Or(cmp.Compare(a.Turn, b.Turn), a.Time.Compare(b.Time))
	})
	return items
}
