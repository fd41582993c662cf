package settle

import (
	"slices"

	"github.com/lacuna-critic/lacuna/critic"
)

// weighed sums up the runs before a position: those that passed, and a failure that no later run has made good.
type weighed struct {
	since, until  int
	passed        []*critic.Action
	contradiction *critic.Action
}

// claimKey is all that decides, beside their positions, how the runs before a claim bear on it.
type claimKey struct {
	kind                         critic.Kind
	whole, all, some, inPipeline bool
}

// weighEarlier weighs the runs between two positions. Claims come in order, so each continues the work of the last with its key.
func (l *ledger) weighEarlier(s *settlement, edit *critic.Action, since, until int) weighed {
	key := claimKey{s.Expects.Kind, s.Expects.Whole, s.Exact && s.Expects.Count == 0, s.Some, s.Turn == 0}
	runs := l.weighed[key]
	if runs.since != since || runs.until > until {
		runs = weighed{since: since}
	}
	l.eachCheck(s.Expects.Kind, max(since, runs.until), func(run *critic.Action) bool {
		if run.Seq <= until {
			l.weigh(&runs, run, s, edit, false)
		}
		return run.Seq <= until
	})
	runs.until = until
	l.weighed[key] = runs
	return runs
}

// weigh adds one run. One that is later than the claim can bear it out, but not refute it.
func (l *ledger) weigh(runs *weighed, run *critic.Action, s *settlement, edit *critic.Action, later bool) {
	switch expects := s.Expects; {
	case lacks(run, expects.Kind) || expects.Whole && run.Partial || l.predates(run, edit):
	case s.Exact && expects.Count == 0 && (run.Partial && len(run.Targets) == 0 || s.Turn == 0 && len(settingOf(run).Excluded) > 0):
		// Tests picked by name are not "all tests", nor are those left when a pipeline ignores some.
	case run.MayHaveWorked():
		runs.passed = append(runs.passed, run)
		if failed := runs.contradiction; failed != nil && supersedes(run, failed) && !l.areSiblings(run, failed) &&
			(expects.Kind != critic.KindCheck || run.Kind == failed.Kind) {
			runs.contradiction = nil
		}
	case run.Outcome == critic.Failed && !later && (run.Kind == expects.Kind || expects.Kind == critic.KindCheck && run.Kind.IsCheck()):
		runs.passed = slices.DeleteFunc(runs.passed, func(earlier *critic.Action) bool { return supersedes(run, earlier) })
		if !s.Some {
			runs.contradiction = run
		}
	}
}
