package queue

import (
	"context"
	"errors"
	"time"

	"github.com/lacuna-critic/lacuna/critic"
	"github.com/lacuna-critic/lacuna/internal/store"
)

// reviewLease is how long a review may go without a sign of life before the sweep looks into it.
const reviewLease = 45 * time.Second

// change is one change to one locked run. It reads through its batch, and only notes what to write: the batch then
// writes all its changes together. If that fails, each change is applied again on its own, so the function that
// applies a change must be safe to run twice and must not alter its inputs.
type change struct {
	*batch
	run *store.Run
	// gap is set where the change was asked of a gap.
	gap *store.Gap

	saved, needsPass bool
	part             *store.Part
	verdict          *critic.Verdict
	pass             *store.Pass
	profile          *store.Profile
	gaps             []*store.Gap
	deliveries       []*store.Delivery
	// otherWrites holds the rarer writes, which come last.
	otherWrites []func(context.Context, *store.Tx) error
	// handoff goes to the pass that this change queues, and committed runs after the commit.
	handoff   *handoff
	committed []func()
}

// changeRun locks a run, lets apply change it, and returns it as it then is.
func (l *Loop) changeRun(ctx context.Context, project, id string, apply func(context.Context, *change) error) (*store.Run, error) {
	return l.commit(ctx, &request{run: store.Key{Project: project, ID: id}, apply: apply})
}

// upsertRun is changeRun that starts from a new run, with no Seq, if there is none.
func (l *Loop) upsertRun(ctx context.Context, project, id string, apply func(context.Context, *change) error) (*store.Run, error) {
	for {
		// If two requests create a run at once, the one that loses tries again and finds the other's row.
		run, err := l.commit(ctx, &request{run: store.Key{Project: project, ID: id}, create: true, apply: apply})
		if !errors.Is(err, store.ErrExists) {
			return run, err
		}
	}
}

// changeGap is changeRun for the run that has a gap.
func (l *Loop) changeGap(
	ctx context.Context, project, id string, apply func(context.Context, *change, *store.Gap) error,
) (*store.Run, error) {
	return l.commit(ctx, &request{gap: store.Key{Project: project, ID: id}, apply: func(ctx context.Context, c *change) error {
		if err := c.refuseSession(); err != nil {
			return err
		}
		return apply(ctx, c, c.gap)
	}})
}

// save has the run written, with the time at which the sweep must next look at it.
func (c *change) save() {
	run := c.run
	c.saved, run.UpdatedAt, run.DueAt = true, c.now, run.Loop.ReviewAt
	// During a review the deadline is the pass's to judge, since it may find the run complete.
	awaitingOthers := run.Status == critic.StatusIncomplete || run.Status == critic.StatusWaiting
	if awaitingOthers && (run.DueAt.IsZero() || run.Loop.DeadlineAt.Before(run.DueAt)) {
		run.DueAt = run.Loop.DeadlineAt
	}
}

// extendReview renews the review's lease. That is no change to the run, so UpdatedAt stays.
func (c *change) extendReview() {
	c.run.Loop.ReviewAt = c.now.Add(reviewLease)
	c.saved, c.run.DueAt = true, c.run.Loop.ReviewAt
}

func (c *change) alsoWrite(write func(context.Context, *store.Tx) error) {
	c.otherWrites = append(c.otherWrites, write)
}

// setState moves the change's gap, keeping count of those that are out.
func (c *change) setState(state store.GapState) {
	if c.gap.State == store.GapDispatched {
		c.run.Loop.Out--
	}
	c.gap.State, c.gap.ClaimableAt, c.gaps = state, time.Time{}, []*store.Gap{c.gap}
}

// revise starts a new revision. A run that was complete also leaves its pipeline's history, and gets its rounds and time again.
func (c *change) revise(ctx context.Context) error {
	c.run.Revision++
	if c.run.Status != critic.StatusComplete {
		return nil
	}
	c.alsoWrite(func(ctx context.Context, tx *store.Tx) error { return tx.DeleteProfile(ctx, c.run) })
	return c.renewLimits(ctx)
}

// renewLimits gives the run all its rounds again, and a new deadline.
func (c *change) renewLimits(ctx context.Context) error {
	settings, err := c.settings(ctx)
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
func (c *change) review() {
	if c.run.Status == critic.StatusReviewing {
		return
	}
	c.run.Status, c.run.Reason = critic.StatusReviewing, ""
	c.run.Loop.Draft, c.run.Loop.Failures, c.run.Loop.Restarts = false, 0, 0
	c.queuePass()
}

// queuePass asks for the job that alone may finish the review.
func (c *change) queuePass() { c.needsPass, c.run.Loop.ReviewAt = true, c.now.Add(reviewLease) }

// settle stops the loop at status, and tells the endpoints.
func (c *change) settle(ctx context.Context, status critic.Status, reason string) error {
	run := c.run
	run.Status, run.Reason, run.UpdatedAt = status, store.Text(reason, maxReason), c.now
	run.Loop.ReviewAt, run.Loop.Out = time.Time{}, 0
	if run.OpenGaps > 0 {
		c.alsoWrite(func(ctx context.Context, tx *store.Tx) error { return tx.RecallGaps(ctx, run) })
	}
	c.committed = append(c.committed, func() { c.loop.countSettled(run) })
	return c.announce(ctx)
}
