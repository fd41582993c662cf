package queue

import (
	"context"
	"errors"
	"time"

	"github.com/riverqueue/river"

	"github.com/lacuna-critic/lacuna/critic"
	"github.com/lacuna-critic/lacuna/internal/store"
)

// reviewLease is how long a review may go without a sign of life before the sweep looks into it.
const reviewLease = 45 * time.Second

// change is one transaction on one locked run.
type change struct {
	*store.Tx
	loop *Loop
	run  *store.Run
	now  time.Time
	// committed runs once the transaction has.
	committed []func()
}

// changeRun locks a run, lets apply change it, and returns it as it then is.
func (l *Loop) changeRun(ctx context.Context, project, id string, apply func(context.Context, *change) error) (*store.Run, error) {
	return l.transact(ctx, func(ctx context.Context, tx *store.Tx) (*store.Run, error) { return tx.LockRun(ctx, project, id) }, apply)
}

// upsertRun is changeRun that starts from a new run, with no Seq, if there is none.
func (l *Loop) upsertRun(ctx context.Context, project, id string, apply func(context.Context, *change) error) (*store.Run, error) {
	lock := func(ctx context.Context, tx *store.Tx) (*store.Run, error) {
		run, err := tx.LockRun(ctx, project, id)
		if errors.Is(err, store.ErrNotFound) {
			now := store.Now()
			return &store.Run{Project: project, ID: id, CreatedAt: now, Loop: store.LoopState{StartedAt: now}}, nil
		}
		return run, err
	}
	for {
		// Of two first posts, the loser comes round again and finds the winner's row.
		if run, err := l.transact(ctx, lock, apply); !errors.Is(err, store.ErrExists) {
			return run, err
		}
	}
}

// changeGap is changeRun for the run that has a gap.
func (l *Loop) changeGap(ctx context.Context, project, id string, apply func(context.Context, *change, *store.Gap) error) (*store.Run, error) {
	lock := func(ctx context.Context, tx *store.Tx) (*store.Run, error) { return tx.LockRunOfGap(ctx, project, id) }
	return l.transact(ctx, lock, func(ctx context.Context, c *change) error {
		if err := c.refuseSession(); err != nil {
			return err
		}
		gap, err := c.Gap(ctx, project, id)
		if err != nil {
			return err
		}
		return apply(ctx, c, gap)
	})
}

func (l *Loop) transact(ctx context.Context, lock func(context.Context, *store.Tx) (*store.Run, error), apply func(context.Context, *change) error) (*store.Run, error) {
	c := &change{loop: l}
	err := l.store.Update(ctx, func(ctx context.Context, tx *store.Tx) (err error) {
		if c.run, err = lock(ctx, tx); err != nil {
			return err
		}
		c.Tx, c.now = tx, store.Now()
		return apply(ctx, c)
	})
	if err != nil {
		return nil, err
	}
	for _, then := range c.committed {
		then()
	}
	return c.run, nil
}

// save writes the run, with the time at which the sweep must next look at it.
func (c *change) save(ctx context.Context) error {
	run := c.run
	run.UpdatedAt, run.DueAt = c.now, run.Loop.ReviewAt
	// During a review the deadline is the pass's to judge, since it may find the run complete.
	awaitingOthers := run.Status == critic.StatusIncomplete || run.Status == critic.StatusWaiting
	if awaitingOthers && (run.DueAt.IsZero() || run.Loop.DeadlineAt.Before(run.DueAt)) {
		run.DueAt = run.Loop.DeadlineAt
	}
	return c.SaveRun(ctx, run)
}

// extendReview renews the review's lease. That is no change to the run, so UpdatedAt stays.
func (c *change) extendReview(ctx context.Context) error {
	c.run.Loop.ReviewAt = c.now.Add(reviewLease)
	c.run.DueAt = c.run.Loop.ReviewAt
	return c.SaveRun(ctx, c.run)
}

// revise starts a new revision. A complete run that changes starts a new go.
func (c *change) revise(ctx context.Context) error {
	c.run.Revision++
	if c.run.Status != critic.StatusComplete {
		return nil
	}
	if err := c.DeleteProfile(ctx, c.run); err != nil {
		return err
	}
	return c.renewLimits(ctx)
}

// renewLimits gives the run all its rounds again, and a new deadline.
func (c *change) renewLimits(ctx context.Context) error {
	settings, err := c.Settings(ctx, c.run.Project, c.run.Pipeline)
	if err != nil {
		return err
	}
	state := &c.run.Loop
	state.StartedAt, state.StartRound, state.ProgressRound = c.now, c.run.Round, c.run.Round
	setDeadline(c.run, settings)
	return nil
}

func setDeadline(run *store.Run, settings *store.Settings) {
	run.Loop.DeadlineAt = run.Loop.StartedAt.Add(time.Duration(limitsOf(run, settings).Deadline))
}

// review makes sure that a pass will see this revision. One that is under way
// will find its own revision old and queue the next.
func (c *change) review(ctx context.Context) error {
	if c.run.Status == critic.StatusReviewing {
		return nil
	}
	c.run.Status, c.run.Reason = critic.StatusReviewing, ""
	c.run.Loop.Draft, c.run.Loop.Failures, c.run.Loop.Restarts = false, 0, 0
	return c.queuePass(ctx)
}

// queuePass adds the job that alone may finish the review.
func (c *change) queuePass(ctx context.Context) error {
	inserted, err := c.loop.jobs.InsertTx(ctx, c.SQL, passArgs{Project: c.run.Project, RunID: c.run.ID}, &river.InsertOpts{
		Queue: store.PassQueue, MaxAttempts: 5, Priority: c.loop.demand.priority(c.run.Project, 1, c.now),
	})
	if err != nil {
		return err
	}
	c.JobsAdded(store.PassQueue)
	c.run.Loop.JobID, c.run.Loop.ReviewAt = inserted.Job.ID, c.now.Add(reviewLease)
	return nil
}

// settle stops the loop at status, and tells the endpoints.
func (c *change) settle(ctx context.Context, status critic.Status, reason string) error {
	run := c.run
	run.Status, run.Reason, run.UpdatedAt, run.Loop.ReviewAt = status, store.Text(reason, maxReason), c.now, time.Time{}
	if run.OpenGaps > 0 {
		if err := c.RecallGaps(ctx, run); err != nil {
			return err
		}
	}
	c.committed = append(c.committed, func() { c.loop.countSettled(run) })
	return c.announce(ctx)
}
