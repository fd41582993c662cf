package critic

import (
	"fmt"
	"slices"
)

// pardon turns a gap into an excused or unverifiable obligation where the record calls for it.
func (l *Ledger) pardon(s *Settlement) {
	kind := s.Expects.Kind
	if s.Excuse != "" {
		s.State, s.Why = Excused, s.Excuse
		return
	}
	tried := l.near(l.refused, &s.Obligation, func(a *Action) bool {
		return a.attempts(kind) && a.concerns(s.Expects)
	})
	if tried != nil && !tried.Missing && s.Category != ClaimWithoutEvidence {
		s.State, s.Why = Excused, "the human refused the call at "+tried.At.String()
		return
	}
	s.ToolMissing = tried != nil && tried.Missing || l.toolNotOffered(s)
	if s.Turn == 0 {
		l.doubtSilentStage(s)
		return
	}
	if l.excuse != nil {
		if state, why := l.excuse(l, &s.Obligation); state != Open {
			s.State, s.Why = state, why
			return
		}
	}
	if kind != KindStage && kind != KindCover {
		l.doubt(s)
	}
}

// attempts reports whether a refused action was a try at the kind. A test run that
// would also have built the code was not, so refusing it does not refuse the build.
func (a *Action) attempts(kind Kind) bool {
	return a.Kind == kind || !a.Missing && (kind == KindCheck || !kind.IsCheck()) && slices.Contains(standIns[kind], a.Kind)
}

// doubtSilentStage allows for another stage that is named for a check, succeeded
// and lists no command. What a pipeline declared gets no such doubt.
func (l *Ledger) doubtSilentStage(s *Settlement) {
	if !s.Expects.Kind.IsCheck() || s.Seq == 0 || s.Key != "" || len(after(l.byKind[s.Expects.Kind], max(s.Since, s.editedAt))) > 0 {
		return
	}
	kind := string(s.Expects.Kind)
	if ran := l.near(after(l.silent, s.editedAt), &s.Obligation, func(a *Action) bool {
		return containsFold(a.Targets[0], kind) && !slices.ContainsFunc(Words(a.Targets[0]), func(word string) bool {
			// "device-test" need not run the tests in question.
			return NormalDimension(word) != kind && !slices.Contains([]string{"run", "unit", "all", "ci", "and", "build", "lint"}, word)
		})
	}); ran != nil {
		s.ownWord = true
		s.State, s.Why = Unverifiable, fmt.Sprintf("stages[%d] (%s) succeeded but lists no command", ran.Source.Stage, ran.Targets[0])
	}
}

// concerns reports whether an attempt was aimed at what is expected.
func (a *Action) concerns(expects Expects) bool {
	if expects.Kind == KindTool {
		return len(expects.Targets) == 0 || slices.ContainsFunc(expects.Targets, func(want string) bool { return toolMatches(want, a.Command) })
	}
	return expects.Kind.IsCheck() || a.mentionsAny(leaves(expects.Targets))
}

func (l *Ledger) toolNotOffered(s *Settlement) bool {
	if s.Expects.Kind != KindTool || len(s.Missing) == 0 {
		return false
	}
	listed := false
	for i := range l.Record.Stages {
		for _, tool := range l.Record.Stages[i].Tools {
			if listed = true; toolMatches(s.Missing[0], tool) {
				return false
			}
		}
	}
	return listed
}
