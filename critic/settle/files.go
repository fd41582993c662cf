package settle

import (
	"cmp"
	"time"

	"github.com/lacuna-critic/lacuna/critic"
)

// The files of one post are read in a fixed order, which says nothing of when their work was done.

// cameWithClaim reports whether a run is from another file of the post that holds a claim, with no edit to come between them.
func (l *ledger) cameWithClaim(run *critic.Action, s *settlement) bool {
	return run.At.File != s.At.File && run.Source.Field != critic.FieldEvents &&
		l.samePost(run.Source.Stage, l.StageAt(s.Seq)) && len(critic.After(l.edits, s.Seq)) == 0
}

// areSiblings reports whether two reports are different files of one post, so that neither is the other's rerun.
func (l *ledger) areSiblings(a, b *critic.Action) bool {
	return a.Source.Field == critic.FieldReport && b.Source.Field == critic.FieldReport && a.At.File != b.At.File &&
		l.samePost(a.Source.Stage, b.Source.Stage)
}

func (l *ledger) samePost(a, b int) bool { return l.Record.Stages[a].SamePost(&l.Record.Stages[b]) }

// predates reports whether a run in one file has a time before that of an edit in another.
func (l *ledger) predates(run, edit *critic.Action) bool {
	if edit == nil || run.Source.Stage == edit.Source.Stage || run.At.File == edit.At.File {
		return false
	}
	started := run.At.Time
	if report := l.Record.Stages[run.Source.Stage].Report; report != nil {
		started = cmp.Or(report.Time, started)
	}
	ran, err := time.Parse(time.RFC3339, started)
	edited, _ := time.Parse(time.RFC3339, edit.At.Time) // with no time, it is the zero time, which no run precedes
	// Some reports drop the fraction of a second.
	return err == nil && ran.Add(time.Second).Before(edited)
}
