package critic

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// absent words the evidence of absence, naming the nearest miss where there is one.
func (l *Ledger) absent(s *Settlement) string {
	expects, since := s.owed(), s.Since
	why := "no " + expects.noun() + cmp.Or(l.window(s), " in the record")
	tried := after(l.byKind[expects.Kind], since)
	if len(tried) == 0 || len(expects.Targets) > 0 && !expects.Kind.IsCheck() || len(expects.About) > 0 {
		return why
	}
	return why + "; " + tried[len(tried)-1].shortfall()
}

// shortfall says why an action of the right kind is no evidence.
func (a *Action) shortfall() string {
	reason := map[Outcome]string{Failed: "failed", Hollow: "executed nothing", NeverRan: "did not run", Denied: "was refused"}[a.Outcome]
	return fmt.Sprintf("`%s` at %s %s", Clip(a.Command, 80), a.At, cmp.Or(reason, "covered only a part"))
}

// window names the start of the stretch in which evidence was sought.
func (l *Ledger) window(settled *Settlement) string {
	since := settled.Since
	if settled.Category == AuthoredNotExecuted && settled.Seq > 0 || since > 0 && since == settled.Seq && settled.Basis != "" {
		return " since"
	}
	s, exact := slices.BinarySearch(l.stageStart, since)
	if !exact {
		s--
	}
	if s < 0 {
		return ""
	}
	at := l.Record.Stages[s].At
	if e := since - l.stageStart[s] - 1; e >= 0 && e < len(l.Record.Stages[s].Events) {
		at = l.Record.Stages[s].Events[e].At
	}
	return " after " + at.String()
}

func (l *Ledger) explainUnpassed(s *Settlement, edit *Action, since int) {
	earlier := before(l.byKind[s.Expects.Kind], since+1)
	if edit == nil || len(earlier) == 0 || len(after(l.byKind[s.Expects.Kind], since)) > 0 {
		s.open("%s", l.absent(s))
		if len(after(l.byKind[s.Expects.Kind], since)) > 0 {
			s.Why = strings.Replace(s.Why, "no ", "no passing ", 1)
		}
		return
	}
	last := earlier[len(earlier)-1]
	s.open("%s was changed at %s, after the last run (`%s` at %s)", list(edit.Targets, "the code"), edit.At, Clip(last.Command, 80), last.At)
}
