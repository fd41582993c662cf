package queue

import (
	"cmp"
	"context"
	"slices"

	"github.com/lacuna-critic/lacuna/critic"
	"github.com/lacuna-critic/lacuna/internal/store"
)

// Waiving is a reviewer's decision on a gap.
type Waiving struct {
	Reason, By string
	// Fingerprint is the gap's as the reviewer saw it, or that of one of its absences. Empty, it is the gap as it stands.
	Fingerprint string
	// ForPipeline makes the waiver a standing excuse too. For a gap of the history rule, later runs then stop expecting that work.
	ForPipeline bool
}

// Waive excuses what a gap lacks, and nothing that it may come to lack later.
func (l *Loop) Waive(ctx context.Context, project, gapID string, how Waiving) (*Receipt, error) {
	signed, err := newWaiver(how.Reason, how.By)
	if err != nil {
		return nil, err
	}
	duplicate := false
	run, err := l.changeGap(ctx, project, gapID, func(ctx context.Context, c *change, gap *store.Gap) error {
		waiver := *signed
		switch waiver.Covers = absencesNamed(gap, how.Fingerprint); {
		case gap.State == store.GapClosed:
			return refuse(ErrConflict, "the gap has closed, so there is nothing to waive")
		case len(waiver.Covers) == 0:
			return refuse(ErrConflict, "the gap no longer lacks what that fingerprint names; it now asks: %s", gap.Action)
		case how.ForPipeline && c.run.Pipeline == "":
			return refuse(ErrConflict, "the run has no pipeline to excuse this in")
		case how.ForPipeline:
			c.alsoWrite(func(ctx context.Context, tx *store.Tx) error {
				return tx.PutExcuses(ctx, project, c.run.Pipeline, waiver.Excuses()...)
			})
			c.save()
		}
		wasWaived, same := gap.State == store.GapWaived, func(w store.Waiver) bool { return w.By == waiver.By && w.Reason == waiver.Reason }
		if duplicate = wasWaived && slices.ContainsFunc(gap.Waivers, same); duplicate {
			return nil
		}
		gap.Waivers, c.gaps = append(gap.Waivers, waiver), []*store.Gap{gap}
		if wasWaived {
			// A second reviewer's reason is kept, though the run does not change.
			c.save()
			return nil
		}
		if len(waiver.Covers) == len(gap.Missing()) {
			c.setState(store.GapWaived)
			gap.Waiver, gap.ClosedAt = &waiver, c.now
		}
		if err := c.revise(ctx); err != nil {
			return err
		}
		// A person is waiting to see it go, so there is no pause.
		if !c.run.Loop.Draft {
			c.review()
		}
		c.save()
		return nil
	})
	return receipt(run, gapID, duplicate, err)
}

// absencesNamed returns those of a gap's absences that a fingerprint names.
func absencesNamed(gap *store.Gap, fingerprint string) []critic.Absence {
	if fingerprint == "" || fingerprint == gap.Fingerprint {
		return gap.Missing()
	}
	named := critic.SplitFingerprint(fingerprint)
	return slices.DeleteFunc(slices.Clone(gap.Missing()), func(a critic.Absence) bool { return !slices.Contains(named, a.Fingerprint) })
}

// Excuse sets a standing excuse, which each later pass over the pipeline's runs heeds.
func (l *Loop) Excuse(ctx context.Context, project, pipeline, fingerprint, reason, by string) error {
	waiver, err := newWaiver(reason, by)
	if err := cmp.Or(err, CheckName("the pipeline", pipeline), CheckName("the fingerprint", fingerprint)); err != nil {
		return err
	}
	return l.store.Update(ctx, func(ctx context.Context, tx *store.Tx) error {
		return tx.PutExcuses(ctx, project, pipeline, &store.Excuse{Fingerprint: fingerprint, Waiver: *waiver})
	})
}
