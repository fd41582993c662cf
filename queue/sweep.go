package queue

import (
	"context"
	"errors"
	"time"

	"github.com/riverqueue/river/rivertype"

	"github.com/lacuna-critic/lacuna/critic"
	"github.com/lacuna-critic/lacuna/internal/store"
)

const (
	sweepInterval = 250 * time.Millisecond
	sweepBatch    = 100
	// maxRestarts stops a record that kills its worker from killing them all, for ever.
	maxRestarts = 5
)

// sweep does what time alone brings about. Every worker replica sweeps, and the run's lock keeps that safe.
func (l *Loop) sweep(ctx context.Context) error {
	for {
		due, err := l.store.DueRuns(ctx, store.Now(), sweepBatch)
		for _, run := range due {
			if _, failed := l.changeRun(ctx, run.Project, run.ID, attend); !errors.Is(failed, store.ErrNotFound) {
				err = errors.Join(err, failed)
			}
		}
		if err != nil || len(due) < sweepBatch {
			return err
		}
	}
}

func attend(ctx context.Context, c *change) (err error) {
	run := c.run
	if run.DueAt.IsZero() || run.DueAt.After(c.now) {
		return nil // Another replica came first.
	}
	switch {
	case run.Status == critic.StatusReviewing:
		if lost, err := c.passLost(ctx); err != nil {
			return err
		} else if !lost {
			return c.extendReview(ctx)
		}
		if run.Loop.Restarts++; run.Loop.Restarts > maxRestarts {
			err = c.settle(ctx, critic.StatusError, "its pass was lost again and again; see the server's log")
		} else {
			err = c.queuePass(ctx)
		}
	case !run.Loop.ReviewAt.IsZero():
		err = c.review(ctx)
	default:
		err = c.settle(ctx, critic.StatusUnresolved, pastDeadline)
	}
	if err != nil {
		return err
	}
	return c.save(ctx)
}

// passLost tells a review that has died from one that is waiting its turn or has only just begun.
func (c *change) passLost(ctx context.Context) (bool, error) {
	job, err := c.loop.jobs.JobGetTx(ctx, c.SQL, c.run.Loop.JobID)
	if errors.Is(err, rivertype.ErrNotFound) {
		return true, nil
	} else if err != nil {
		return false, err
	}
	return job.FinalizedAt != nil || job.State == rivertype.JobStateRunning && c.now.Sub(*job.AttemptedAt) > reviewLease/2, nil
}

func (l *Loop) prune(ctx context.Context) error {
	var before time.Time
	if l.config.Retention > 0 {
		before = store.Now().Add(-l.config.Retention)
	}
	pruned, err := l.store.Prune(ctx, before)
	if pruned > 0 {
		l.config.Logger.Info("deleted runs past their retention", "runs", pruned)
	}
	return err
}
