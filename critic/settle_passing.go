package critic

import (
	"slices"
	"strings"
)

// settlePassing settles "it passes": the last covering run after the last
// relevant edit decides, unless a later run makes the claim good.
func (l *Ledger) settlePassing(s *Settlement) {
	expects, until := s.Expects, s.Seq
	if until == 0 {
		until = Never
	}
	edit := l.lastEdit(until)
	since := s.Since
	if edit != nil {
		// A call may edit and then check, and its actions share one position.
		s.editedAt, since = edit.Seq, max(since, edit.Seq-1)
	}
	var passed []*Action
	var contradiction *Action
	from := since
	if expects.Kind == KindCheck && s.Since > 0 {
		// "All green" also answers for a check that failed before the edit.
		from = s.Since
	}
	l.eachCheck(expects.Kind, from, until, func(run *Action) bool {
		later := run.Seq > until
		if later && contradiction == nil && len(passed) > 0 && expects.Count == 0 {
			return false
		}
		switch {
		case run.lacks(expects.Kind) || !run.coversAll(expects.Targets) || expects.Whole && run.Partial:
		case s.Exact && expects.Count == 0 && (run.Partial && len(run.Targets) == 0 || s.Turn == 0 && len(run.setting().Excluded) > 0):
			// Tests picked by name are not "all tests", nor are those left when a pipeline ignores some.
		case run.took():
			if run.Seq > since {
				passed = append(passed, run)
			}
			if contradiction != nil && run.supersedes(contradiction) && (expects.Kind != KindCheck || run.sameCheck(contradiction)) {
				contradiction = nil
			}
		case run.Outcome == Failed && !later && (run.Kind == expects.Kind || expects.Kind == KindCheck && (run.Kind.IsCheck() || run.Kind == KindCommand && run.Seq > since && s.Since > 0)):
			l.steps.Add(int64(len(passed)))
			passed = slices.DeleteFunc(passed, run.supersedes)
			if !s.Some {
				contradiction = run
			}
		}
		return true
	})
	s.Evidence = slices.Clone(passed[max(0, len(passed)-1):])
	s.contradicted = contradiction != nil || len(passed) > 0
	switch {
	case contradiction != nil:
		s.open("%s", contradiction.shortfall())
	case len(passed) == 0:
		l.explainUnpassed(s, edit, since)
	case !s.agrees(passed):
		last := passed[len(passed)-1]
		s.open("%d tests are claimed, but `%s` at %s shows %d passed", expects.Count, Clip(last.Command, 80), last.At, last.Tests.Passed)
	case !slices.ContainsFunc(passed, (*Action).seenToEnd):
		s.State, s.Why = Unverifiable, "the record does not show how the run at "+passed[0].At.String()+" ended"
	}
}

// lastEdit returns the last edit that could change a check's result. Few edits are
// ever last, so only those are asked whether they were cosmetic.
func (l *Ledger) lastEdit(until int) *Action {
	edits := before(l.edits, until)
	for i, edit := range slices.Backward(edits) {
		if len(edits)-i > shortReach || !l.interpreter.Cosmetic(edit) && !l.tidiesUp(edit) {
			return edit
		}
	}
	return nil
}

// tidiesUp reports whether an action deletes only files that the run itself made, such as a trial script.
func (l *Ledger) tidiesUp(a *Action) bool {
	return a.Kind == KindDelete && len(a.Targets) > 0 && !slices.ContainsFunc(a.Targets, func(file string) bool {
		first := a
		for _, key := range pathKeys(NormalPath(file), true) {
			if uses := l.paths.find(key); len(uses) > 0 && uses[0].Seq < first.Seq {
				first = uses[0]
			}
		}
		return first.Kind != KindWrite
	})
}

// eachCheck visits the runs of a kind and its stand-ins in order, until visit returns false.
func (l *Ledger) eachCheck(kind Kind, since, claimed int, visit func(*Action) bool) {
	var queues [][]*Action
	for _, kind := range append([]Kind{kind}, standIns[kind]...) {
		runs, reach := after(l.byKind[kind], since), l.reach()
		if middle := len(before(runs, claimed)); middle > reach || len(runs)-middle > 2*reach {
			runs = slices.Concat(runs[max(0, middle-reach):min(len(runs), middle+reach)], runs[min(len(runs), max(middle+reach, len(runs)-reach)):])
		}
		queues = append(queues, runs)
	}
	for {
		next := -1
		for i, queue := range queues {
			if len(queue) > 0 && (next < 0 || queue[0].Seq < queues[next][0].Seq) {
				next = i
			}
		}
		if next < 0 || !visit(queues[next][0]) {
			return
		}
		queues[next] = queues[next][1:]
		l.steps.Add(1)
	}
}

// supersedes reports whether a later run covers what an earlier one did.
func (a *Action) supersedes(earlier *Action) bool {
	if a.Kind != earlier.Kind {
		return a.took()
	}
	if a.Outcome == Failed {
		return a.Command == earlier.Command
	}
	if len(a.Extensions) > 0 && len(earlier.Extensions) > 0 && a.Extensions[0] != earlier.Extensions[0] {
		return false
	}
	overlaps := len(a.Targets) == 0 || len(earlier.Targets) == 0 || slices.ContainsFunc(earlier.Targets, func(target string) bool {
		return slices.ContainsFunc(a.Targets, func(scope string) bool {
			return withinScope(NormalPath(target), NormalPath(scope)) || withinScope(NormalPath(scope), NormalPath(target))
		})
	})
	return a.Command == earlier.Command || (!a.Partial || earlier.Partial) && (overlaps || a.Source.Field == FieldEvents && !a.Partial)
}

// sameCheck reports whether two runs are of one kind or, where that is unknown, of one program.
func (a *Action) sameCheck(other *Action) bool {
	program, _, _ := strings.Cut(a.Command, " ")
	return a.Kind == other.Kind && a.Kind != KindCommand || other.Kind == KindCommand && (a.Kind != KindCommand || strings.HasPrefix(other.Command, program))
}

func (a *Action) seenToEnd() bool {
	return a.Call == nil || a.Call.Status != CallUnknown && a.Call.Status != CallRunning
}

// agrees reports whether the runs bear out a claimed number of tests. A claim
// may count a part of what ran, unless it is exact.
func (s *Settlement) agrees(runs []*Action) bool {
	expects := s.Expects
	if expects.Count == 0 || expects.Kind != KindTest {
		return true
	}
	total, counted := 0, map[string]bool{}
	for _, run := range runs {
		if run.Tests.Passed == 0 || run.Tests.Passed == expects.Count || total == expects.Count && run.Seq > s.Seq {
			return true
		}
		// Running the same tests twice does not double them.
		if !counted[run.Command] {
			counted[run.Command] = true
			total += run.Tests.Passed
		}
	}
	return total == expects.Count || total > expects.Count && !s.Exact
}
