package settle

import (
	"slices"

	"github.com/lacuna-critic/lacuna/critic"
	"github.com/lacuna-critic/lacuna/critic/actions"
)

// mostPassed bounds the runs that a settlement keeps to choose its citation from.
const mostPassed = 20

// settlePassing settles "it passes": the last covering run after the last
// relevant edit decides, unless a later run makes the claim good.
func (l *ledger) settlePassing(s *settlement) {
	expects, until := s.Expects, s.Seq
	if until == 0 {
		until = critic.Never
	}
	edit := l.lastEdit(until, s.Turn > 0)
	since := s.Since
	if edit != nil {
		// A call may edit and then check, and its actions share one position.
		s.editedAt, since = edit.Seq, max(since, edit.Seq-1)
	}
	runs := l.weighEarlier(s, edit, since, until)
	copied := false
	l.eachCheck(expects.Kind, max(since, until), func(run *critic.Action) bool {
		later := !l.cameWithClaim(run, s)
		if later && runs.contradiction == nil && len(runs.passed) > 0 && expects.Count == 0 {
			return false
		}
		// weighEarlier keeps this slice for the next claim, so change a copy.
		if !copied {
			runs.passed, copied = slices.Clone(runs.passed), true
		}
		l.weigh(&runs, run, s, edit, later)
		return true
	})
	passed, contradiction := runs.passed, runs.contradiction
	s.Evidence, s.Passed = slices.Clone(passed[max(0, len(passed)-1):]), slices.Clone(passed[max(0, len(passed)-mostPassed):])
	switch {
	case contradiction != nil:
		s.contradictedAt = contradiction.Seq
		s.open("%s", shortfall(contradiction))
	case len(passed) == 0:
		l.explainUnpassed(s, edit, since)
	case expects.Count > 0 && !s.countAgrees(slices.DeleteFunc(slices.Clone(passed), l.hasReport)):
		last := passed[len(passed)-1]
		s.contradictedAt = last.Seq
		s.open("%d tests are claimed, but `%s` at %s shows %d passed", expects.Count, quoted(last), last.At, last.Tests.Passed)
	case !slices.ContainsFunc(passed, seenToEnd):
		s.State, s.Why = critic.Unverifiable, "the record does not show how the run at "+passed[0].At.String()+" ended"
	}
}

// lastEdit returns the last edit that could change a check's result. Of an agent's edits only those
// of source code count, since it knows which of the others matter. Cosmetic is slow, so it is asked late.
func (l *ledger) lastEdit(until int, byAgent bool) *critic.Action {
	last := l.lastEdits[byAgent]
	if last.until > until {
		last = lastEdit{}
	}
	for _, edit := range slices.Backward(critic.Between(l.edits, last.until-1, until)) {
		if (!byAgent || slices.ContainsFunc(edit.Targets, actions.IsSource)) && !l.Cosmetic(edit) && !l.deletesOwnFiles(edit) {
			last.edit = edit
			break
		}
	}
	l.lastEdits[byAgent] = lastEdit{last.edit, until}
	return last.edit
}

// lastEdit is the answer that the method of this name gave for a position.
type lastEdit struct {
	edit  *critic.Action
	until int
}

// deletesOwnFiles reports whether an action deletes only files that the run itself made, such as a trial script.
func (l *ledger) deletesOwnFiles(a *critic.Action) bool {
	return a.Kind == critic.KindDelete && len(a.Targets) > 0 && !slices.ContainsFunc(a.Targets, func(file string) bool {
		first := a
		for _, key := range pathKeys(critic.NormalPath(file), true) {
			if uses := l.paths.find(key); len(uses) > 0 && uses[0].Seq < first.Seq {
				first = uses[0]
			}
		}
		return first.Kind != critic.KindWrite
	})
}

// eachCheck visits the runs of a kind and its stand-ins in order, until visit returns false.
func (l *ledger) eachCheck(kind critic.Kind, since int, visit func(*critic.Action) bool) {
	var queues [][]*critic.Action
	for _, kind := range append([]critic.Kind{kind}, standIns[kind]...) {
		queues = append(queues, critic.After(l.Of(kind), since))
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
	}
}

// supersedes reports whether a later run covers what an earlier one did.
func supersedes(a, earlier *critic.Action) bool {
	if a.Kind != earlier.Kind {
		return a.MayHaveWorked()
	}
	if a.Outcome == critic.Failed {
		return a.Command == earlier.Command
	}
	if len(a.Extensions) > 0 && len(earlier.Extensions) > 0 && a.Extensions[0] != earlier.Extensions[0] {
		return false
	}
	// An agent seldom names the same tests the same way twice, so any run of its that picks no tests by name will do.
	byAgent := a.Source.Field == critic.FieldEvents
	return a.Command == earlier.Command || !a.Partial && byAgent || (!a.Partial || earlier.Partial) && overlap(a.Targets, earlier.Targets)
}

// overlap reports whether two runs' arguments may share a test. A run with none takes them all.
func overlap(a, b []string) bool {
	return len(a) == 0 || len(b) == 0 || slices.ContainsFunc(a, func(x string) bool {
		return slices.ContainsFunc(b, func(y string) bool {
			x, y := critic.NormalPath(x), critic.NormalPath(y)
			return withinScope(x, y) || withinScope(y, x)
		})
	})
}

func seenToEnd(a *critic.Action) bool {
	return a.Call == nil || a.Call.Status != critic.CallUnknown && a.Call.Status != critic.CallRunning
}

// countAgrees reports whether the runs bear out a claimed number of tests. A claim
// may count a part of what ran, unless it is exact.
func (s *settlement) countAgrees(runs []*critic.Action) bool {
	expects := s.Expects
	total, counted := 0, map[string]bool{}
	for _, run := range runs {
		if run.Tests.Passed == 0 || run.Tests.Passed == expects.Count || total == expects.Count && run.Seq > s.Seq {
			return true
		}
		// Running the same tests twice does not double them.
		id := run.Command
		if run.Source.Field == critic.FieldReport {
			id = run.Typed
		}
		if !counted[id] {
			counted[id] = true
			total += run.Tests.Passed
		}
	}
	return len(runs) == 0 || total == expects.Count || total > expects.Count && !s.Exact
}
