package view

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/lacuna-critic/lacuna/internal/agent"
	"github.com/lacuna-critic/lacuna/internal/agent/host"
)

// Without All, only this many of the newest sessions list more than their gaps,
// and only the end of what else they owed.
const recentSessions, recentItems = 5, 4

// Text lists what was owed and what has evidence. Sessions with gaps come last,
// where the eye lands.
func (v View) Text(w io.Writer) error {
	out := bufio.NewWriter(w)
	gaps := map[[2]string]*agent.Gap{}
	for _, gap := range v.Gaps {
		gaps[[2]string{gap.Repository, gap.Fingerprint}] = gap
	}
	sessions, abridged := v.owing(), false
	for _, withGaps := range []bool{false, true} {
		for age, s := range slices.Backward(sessions) {
			items := owed(s)
			if withGaps != (len(items) > 0) {
				continue
			}
			if v.All {
				items = s.Items()
			} else if age < recentSessions {
				items = lastItems(s.Items())
			}
			left := s.Tally().Made - len(items)
			if abridged = abridged || left > 0; len(items) == 0 {
				continue
			}
			v.heading(out, s)
			for _, item := range items {
				v.item(out, item, gaps[[2]string{s.Repository, item.Fingerprint}])
			}
			if left > 0 {
				fmt.Fprintln(out, v.paint(faint, fmt.Sprintf("  and %d more, none of them open", left)))
			}
			fmt.Fprintln(out)
		}
	}
	v.totals(out, abridged)
	return out.Flush()
}

// lastItems keeps every gap, and the last few of the rest.
func lastItems(items []*agent.Item) []*agent.Item {
	older := items[:max(0, len(items)-recentItems)]
	return append(slices.DeleteFunc(slices.Clone(older), isClosed), items[len(older):]...)
}

const (
	bold   = "1"
	faint  = "2"
	red    = "31"
	green  = "32"
	yellow = "33"
)

func (v View) paint(code, text string) string {
	if !v.Color {
		return text
	}
	return "\x1b[" + code + "m" + text + "\x1b[0m"
}

func (v View) heading(w io.Writer, s *agent.Session) {
	facts := slices.DeleteFunc(
		[]string{moment(s.Ended), v.short(s.Repository), s.Branch, host.Title(s.Host), strings.Join(s.Models, ", ")},
		func(fact string) bool { return fact == "" })
	fmt.Fprintln(w, v.paint(bold, v.Agent.Line(strings.Join(facts, " · "))))
	fmt.Fprintln(w, v.paint(faint, v.Agent.Line(v.short(s.Path))))
}

func (v View) item(w io.Writer, item *agent.Item, gap *agent.Gap) {
	const margin = "             "
	outcome := outcomeOf(item)
	colour := map[string]string{"kept": green, "gap": red, "failed": yellow, "aside": faint}[outcome.Class]
	mark := v.paint(colour, fmt.Sprintf("%s %-8s", outcome.Mark, noun(item.Category)))
	fmt.Fprintf(w, "  %s “%s”\n", mark, v.Agent.Line(cmp.Or(item.Quote, item.Action)))
	line := strings.TrimSuffix(outcome.Label+": "+v.Agent.Line(detail(item)), ": ")
	if judge(item) != "" {
		line += " · " + judge(item)
	}
	if !item.Owed() {
		fmt.Fprintln(w, margin+v.paint(faint, line))
		return
	}
	tags := item.ID
	if item.Line > 0 {
		tags += fmt.Sprintf(" · line %d", item.Line)
	}
	if item.By != agent.UnknownModel {
		tags += " · missed-by-" + v.Agent.Line(item.By)
	}
	if gap != nil && gap.Recurring {
		tags += " · recurring on " + count(len(gap.Days), "day")
	}
	fmt.Fprintf(w, "%s%s\n%saction: %s\n%s%s\n", margin, line, margin, item.Action, margin, v.paint(faint, tags))
}

func (v View) totals(w io.Writer, abridged bool) {
	if len(v.Sessions) == 0 {
		fmt.Fprintln(w, "No sessions were found.")
		return
	}
	total := v.Tally()
	fmt.Fprintf(w, "%s, %d checked: %d with evidence, %d with none, %d excused, %d unverifiable.\n",
		count(len(v.Sessions), "session"), total.Made, total.Kept, total.Dropped, total.Excused, total.Unverifiable)
	if closed := v.countClosedLater(); closed > 0 {
		fmt.Fprintf(w, "Of those with none, a later session or a dismissal has closed %d.\n", closed)
	}
	v.skimmed(w)
	if abridged {
		fmt.Fprintln(w, v.paint(faint, "Every open gap is listed above; --all lists the rest too."))
	}
	if len(v.Gaps) == 0 {
		fmt.Fprintln(w, v.paint(green, "No gaps are open."))
		return
	}
	fmt.Fprintln(w, v.paint(red, count(len(v.Gaps), "gap")+" still open."),
		"Hand off with --prompt, or drop one with `"+v.dismissal("ID")+"`.")
}

func (v View) skimmed(w io.Writer) {
	if note := v.SkimmedNote(); note != "" {
		fmt.Fprintln(w, v.paint(faint, note))
	}
}
