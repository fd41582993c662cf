package queue

import (
	"context"
	"errors"
	"time"

	"github.com/riverqueue/river/rivertype"
	"golang.org/x/sync/errgroup"

	"github.com/lacuna-critic/lacuna/critic"
	"github.com/lacuna-critic/lacuna/internal/store"
)

const (
	sweepInterval = 250 * time.Millisecond
	// maxRestarts stops a record that kills its worker from killing them all, for ever.
	maxRestarts = 5
)

// sweep does what time alone brings about. Every worker replica sweeps, and the run's lock keeps that safe.
func (l *Loop) sweep(ctx context.Context) error {
	for {
		due, err := l.store.DueRuns(ctx, store.Now(), maxBatch)
		if err != nil {
			return err
		}
		var handling errgroup.Group
		for _, run := range due {
			handling.Go(func() error {
				if _, err := l.changeRun(ctx, run.Project, run.ID, handleDue); !errors.Is(err, store.ErrNotFound) {
					return err
				}
				return nil
			})
		}
		if err := handling.Wait(); err != nil || len(due) < maxBatch {
			return err
		}
	}
}

func handleDue(ctx context.Context, c *change) (err error) {
	run := c.run
	if run.DueAt.IsZero() || run.DueAt.After(c.now) {
		return nil // Another replica came first.
	}
	switch {
	case run.Status == critic.StatusReviewing:
		if lost, err := c.passLost(ctx); err != nil || !lost {
			c.extendReview()
			return err
		}
		if run.Loop.Restarts++; run.Loop.Restarts > maxRestarts {
			err = c.settle(ctx, critic.StatusError, "its pass was lost again and again; see the server's log")
		} else {
			c.queuePass()
		}
	case !run.Loop.ReviewAt.IsZero():
		c.review()
	default:
		err = c.settle(ctx, critic.StatusUnresolved, pastDeadline)
	}
	c.save()
	return err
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
