package settle

import (
	"cmp"
	"strings"

	"github.com/lacuna-critic/lacuna/critic"
)

// settleTargets settles an obligation that is owed for each of its targets.
func (l *ledger) settleTargets(s *settlement) {
	for _, target := range s.Expects.Targets {
		if action := l.findTarget(s, target); action != nil {
			s.Evidence = append(s.Evidence, action)
		} else {
			s.Missing = append(s.Missing, target)
		}
	}
	if len(s.Missing) > 0 {
		s.open("%s", l.whyAbsent(s))
	}
}

// findTarget returns an action that does what is owed to one target.
func (l *ledger) findTarget(s *settlement, target string) *critic.Action {
	switch o, kind := &s.Obligation, s.Expects.Kind; kind {
	case critic.KindRead, critic.KindWrite, critic.KindDelete:
		return cmp.Or(l.foundOnDisk(kind, target), l.findPath(o, kind, target))
	case critic.KindCommand:
		return l.findCommand(s, target)
	case critic.KindTest:
		return l.findTestRun(s, target, (*critic.Action).Ran)
	case critic.KindEvidence:
		return l.findCited(o, target)
	default:
		return l.findOfKind(o, func(a *critic.Action) bool { return does(a, kind) })
	}
}

// findCited finds the path, URL or command that a claim gives as its evidence.
func (l *ledger) findCited(o *critic.Obligation, cited string) *critic.Action {
	// "report.md:12" and "report.md#costs" cite a place in a file.
	file := cited
	if !critic.IsURL(cited) {
		file, _, _ = strings.Cut(cited, "#")
		if name, line, _ := strings.Cut(file, ":"); strings.Trim(line, "0123456789-:") == "" {
			file = name
		}
	}
	for _, kind := range []critic.Kind{critic.KindRead, critic.KindWrite} {
		if found := l.findPath(o, kind, file); found != nil {
			return found
		}
	}
	var succeeded settlement
	succeeded.Obligation = *o
	succeeded.Expects.Passing = true
	return l.findCommand(&succeeded, cited)
}
