package report

import (
	"bufio"
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/lacuna-critic/lacuna/critic"
)

// The ANSI styles of the text report.
const (
	bold   = "1"
	red    = "1;31"
	green  = "1;32"
	yellow = "1;33"
	blue   = "1;34"
	cyan   = "1;36"
)

// Text writes a verdict as a compiler writes diagnostics: each gap with its
// place, quote and action, then one line of counts.
func Text(w io.Writer, v critic.Verdict, o Options) error {
	out := bufio.NewWriter(w)
	for _, gap := range v.Gaps {
		o.writeGap(out, gap)
	}
	asides := cautions(v)
	if o.Verbose {
		asides = append(asides, setAside(v)...)
	}
	for _, a := range asides {
		fmt.Fprintf(out, "%s: %s\n", o.paint(yellow, a.label), a.placed(o))
	}
	style := red
	if v.Status == critic.StatusComplete {
		style = green
	}
	fmt.Fprintf(out, "%s: %s (%s)\n", o.paint(style, Line(string(v.Status))), o.paint(bold, outcome(v)), counts(v))
	return out.Flush()
}

func (o Options) writeGap(w io.Writer, gap critic.Gap) {
	number := ""
	if gap.At.Line > 0 {
		number = strconv.Itoa(gap.At.Line)
	}
	margin := strings.Repeat(" ", max(len(number), 2))
	remark := func(label, text string) {
		if text != "" {
			fmt.Fprintf(w, "%s %s %s %s\n", margin, o.paint(blue, "="), o.paint(bold, label+":"), text)
		}
	}

	heading := Line(fmt.Sprintf("%s[%s]", gap.Severity, gap.Category))
	fmt.Fprintf(w, "%s: %s\n", o.paint(severityStyle(gap.Severity), heading), o.paint(bold, Line(gap.Evidence)))
	if where := o.where(gap.At); where != "" {
		fmt.Fprintf(w, "%s%s %s\n", margin, o.paint(blue, "-->"), where)
	}
	if gap.Quote != "" {
		fmt.Fprintf(w, "%s %s\n", o.paint(blue, fmt.Sprintf("%*s |", len(margin), number)), excerpt(gap.Quote))
	}
	remark("also at", o.whereAll(gap.Related))
	remark("action", Line(gap.Action))
	if gap.Classification == critic.ManualReview {
		remark("note", "this needs a person: the record shows the needed tool to be missing")
	}
	if gap.FoundBy == critic.ModelCritic {
		remark("note", "found by the model")
	}
	if o.Verbose {
		remark("owed by", Line(gap.By))
		remark("rule", Line(gap.Rule))
		remark("id", Line(gap.ID))
		remark("fingerprint", Line(gap.Fingerprint))
		for i := 0; i < len(gap.Absences) && len(gap.Absences) > 1; i++ {
			remark("one part", Line(gap.Absences[i].Fingerprint+" "+gap.Absences[i].Action))
		}
	}
	fmt.Fprintln(w)
}

func severityStyle(severity critic.Severity) string {
	switch severity {
	case critic.High:
		return red
	case critic.Medium:
		return yellow
	default:
		return cyan
	}
}

func (o Options) paint(style, text string) string {
	if !o.Color {
		return text
	}
	return "\x1b[" + style + "m" + text + "\x1b[0m"
}
