package settle

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/lacuna-critic/lacuna/critic"
)

// whyAbsent words the evidence of absence, naming the nearest miss where there is one.
func (l *ledger) whyAbsent(s *settlement) string {
	expects := s.Owed()
	why := "no " + expects.Noun() + l.window(s)
	if s.nearMiss != nil {
		s.Tried = s.nearMiss.Command
		if expects.Kind == critic.KindCommand && !s.nearMiss.Optional {
			return shortfall(s.nearMiss)
		}
		return why + "; " + shortfall(s.nearMiss)
	}
	tried := critic.After(l.Of(expects.Kind), s.Since)
	if len(tried) == 0 || len(expects.Targets) > 0 && !expects.Kind.IsCheck() {
		return why
	}
	if len(expects.Targets) == 0 {
		s.Tried = tried[len(tried)-1].Command
	}
	return why + "; " + shortfall(tried[len(tried)-1])
}

// shortfall says why an action of the right kind is no evidence.
func shortfall(a *critic.Action) string {
	reason := map[critic.Outcome]string{
		critic.Failed: "failed", critic.Hollow: "executed nothing", critic.NeverRan: "did not run", critic.Denied: "was refused",
	}[a.Outcome]
	switch shards := settingOf(a).Shards; {
	case a.Unrun != "" && reason != "":
		reason += ": " + critic.Clip(a.Unrun, 200)
	case a.Optional:
		reason = "may have been skipped"
	case reason == "" && shards > 0:
		reason = fmt.Sprintf("is one of %d shards, and not all of them ran", shards)
	}
	return fmt.Sprintf("`%s` at %s %s", quoted(a), a.At, cmp.Or(reason, "covered only a part"))
}

// quoted is an action as a gap's evidence quotes it.
func quoted(a *critic.Action) string {
	return critic.Clip(cmp.Or(a.AsTyped(), critic.List(a.Targets, "")), 80)
}

// window names the stretch in which evidence was sought.
func (l *ledger) window(s *settlement) string {
	// The basis has just named the place, as in "written at line 3; no test run since".
	if s.Seq > 0 && (s.Category == critic.AuthoredNotExecuted || s.Since == s.Seq) {
		return " since"
	}
	if s.Since == 0 {
		return " in the record"
	}
	return " after " + l.PlaceAt(s.Since).String()
}

// explainUnpassed says why no run bears out a claim that a check passes.
func (l *ledger) explainUnpassed(s *settlement, edit *critic.Action, since int) {
	earlier, later := critic.Before(l.Of(s.Expects.Kind), since+1), critic.After(l.Of(s.Expects.Kind), since)
	if len(later) > 0 {
		s.open("%s", strings.Replace(l.whyAbsent(s), "no ", "no passing ", 1))
		return
	}
	if edit == nil || len(earlier) == 0 {
		s.open("%s", l.whyAbsent(s))
		return
	}
	last := earlier[len(earlier)-1]
	s.open("%s was changed at %s, after the last run (`%s` at %s)", critic.List(edit.Targets, "the code"), edit.At, quoted(last), last.At)
}
