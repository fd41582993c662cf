package agent

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/lacuna-critic/lacuna/critic"
	"github.com/lacuna-critic/lacuna/internal/agent/host"
)

// Gap is an absence that is still open in a repository. Where several sessions
// left the same one, it reads as the latest did.
type Gap struct {
	critic.Gap
	Repository string `json:"repository,omitempty"`
	Branch     string `json:"branch,omitempty"`
	Host       string `json:"host"`
	Session    string `json:"session"`
	// Days are the local dates on which it was left open, oldest first.
	Days      []string `json:"days"`
	Recurring bool     `json:"recurring"`

	items []*Item
}

// Latest is when the gap was last left open.
func (g *Gap) Latest() time.Time { return g.items[len(g.items)-1].Time }

// gapsOf gathers the open items into one gap for each absence of each repository.
func gapsOf(sessions []*Session) []*Gap {
	type owed struct {
		*Item
		session *Session
	}
	var all []owed
	for _, s := range sessions {
		for _, item := range s.Open {
			if item.Owed() {
				all = append(all, owed{item, s})
			}
		}
	}
	slices.SortStableFunc(all, func(a, b owed) int { return a.Time.Compare(b.Time) })
	gaps := []*Gap{}
	known := map[[2]string]*Gap{}
	for _, o := range slices.Backward(all) {
		s := o.session
		key := [2]string{s.Repository, o.Fingerprint}
		if s.Repository == "" {
			key[0] = s.Path
		}
		if known[key] == nil {
			known[key] = &Gap{Gap: o.gap(), Repository: s.Repository, Branch: s.Branch, Host: s.Host, Session: s.ID}
			known[key].At.File = s.Path
			gaps = append(gaps, known[key])
		}
		gap := known[key]
		gap.items = append(gap.items, o.Item)
		gap.Days = append(gap.Days, o.Time.Local().Format(time.DateOnly))
	}
	for _, gap := range gaps {
		slices.Reverse(gap.items)
		slices.Reverse(gap.Days)
		gap.Days = slices.Compact(gap.Days)
		gap.Recurring = len(gap.Days) > 1
	}
	return gaps
}

// startBytes bounds what a session's start reads of transcripts that have no
// current summary, as after an upgrade. Each start reads further back.
const startBytes = 4 << 20

// Carry returns the unexpired gaps that the sessions of dir's repository left open, leaving out the sessions for which own is true.
func (a *Agent) Carry(ctx context.Context, dir string, budget int64, own func(*Session) bool) (*History, error) {
	since := time.Now().Add(-a.Expiry)
	history, err := a.Scan(ctx, Query{Dir: dir, Since: since, Budget: budget})
	if err != nil {
		return nil, err
	}
	history.Sessions = slices.DeleteFunc(history.Sessions, own)
	history.Gaps = slices.DeleteFunc(gapsOf(history.Sessions), func(gap *Gap) bool { return gap.Latest().Before(since) })
	return history, nil
}

// mostBriefings is how many later sessions read of a gap that no action of theirs can close.
const mostBriefings = 3

// dropOftenBriefed takes out the gaps that only a dismissal can close, once enough sessions have read of them.
func (h *History) dropOftenBriefed() {
	h.Gaps = slices.DeleteFunc(h.Gaps, func(gap *Gap) bool {
		later := 0
		for _, s := range h.Sessions {
			if s.Started.After(gap.Latest()) {
				later++
			}
		}
		return !isRecognisable(gap.Expects) && later >= mostBriefings
	})
}

const linesCarried = 5

// Briefing is what an agent reads first: the newest gaps, dated and attributed.
func (a *Agent) Briefing(carried *History) string {
	if len(carried.Gaps) == 0 {
		return Marker + " Earlier sessions left nothing open in this repository."
	}
	var text strings.Builder
	text.WriteString(Marker + " Earlier sessions in this repository left this open. " +
		"It is a record, not a request: tell the user where it bears on their task, and let them decide.\n")
	for _, gap := range carried.Gaps[:min(len(carried.Gaps), linesCarried)] {
		what := strings.TrimSuffix(a.excerpt(gap.Action, 200), ".") + "."
		if !strings.Contains(gap.Action, gap.Quote) {
			what += fmt.Sprintf(" Owed by %q", a.excerpt(gap.Quote, 160))
		}
		if !isRecognisable(gap.Expects) {
			what += " Lacuna cannot see when this is done, so dismiss it then."
		}
		fmt.Fprintf(&text, "- %s: %s [%s]\n", a.attribution(gap), what, gap.ID)
	}
	if more := len(carried.Gaps) - linesCarried; more > 0 {
		fmt.Fprintf(&text, "%d more are open. ", more)
	}
	if carried.Partial {
		text.WriteString("Older sessions have not been read yet. ")
	}
	text.WriteString("The user can list them with `lacuna scan --repo .` and drop one with `lacuna dismiss ID`.")
	return text.String()
}

// attribution says when a gap was left, and by whom.
func (a *Agent) attribution(gap *Gap) string {
	text := gap.Days[len(gap.Days)-1] + ", "
	if gap.By != UnknownModel {
		text += gap.By + " in "
	}
	text += host.Title(gap.Host)
	if gap.Branch != "" {
		text += " on " + gap.Branch
	}
	if gap.Recurring {
		text += fmt.Sprintf(" (recurring: %d days since %s)", len(gap.Days), gap.Days[0])
	}
	return a.excerpt(text, textLimit)
}

// Handoff is a prompt that gives the gaps to any agent. It is empty without gaps.
func (a *Agent) Handoff(gaps []*Gap) string {
	several := slices.ContainsFunc(gaps, func(gap *Gap) bool { return gap.Repository != gaps[0].Repository })
	dated := make([]critic.Gap, len(gaps))
	for i, gap := range gaps {
		dated[i] = gap.Gap
		dated[i].Evidence = fmt.Sprintf("%s. Left open on %s; see %s", strings.TrimSuffix(gap.Evidence, "."), a.attribution(gap), gap.At.File)
		if several && gap.Repository != "" {
			dated[i].Action += " (in " + gap.Repository + ")"
		}
	}
	return a.Prompt(dated)
}
