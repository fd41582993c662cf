package queue

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/riverqueue/river"

	"github.com/lacuna-critic/lacuna/critic"
	"github.com/lacuna-critic/lacuna/internal/store"
)

const (
	// passTimeout allows for a slow local model on a long record.
	passTimeout = 30 * time.Minute
	// criticTries is how often a review asks a failing model, which also retries within each pass.
	criticTries = 3
)

type passArgs struct {
	Project string `json:"project"`
	RunID   string `json:"run_id"`
}

func (passArgs) Kind() string { return "pass" }

type passWorker struct {
	river.WorkerDefaults[passArgs]
	loop *Loop
}

func (*passWorker) Timeout(*river.Job[passArgs]) time.Duration { return passTimeout }

func (w *passWorker) Work(ctx context.Context, job *river.Job[passArgs]) error {
	if config := w.loop.config; config.Critic.Model != nil {
		release, free := acquire(ctx, w.loop.slots.of("model "+job.Args.Project, config.ModelSlots))
		if !free {
			return river.JobSnooze(slotWait)
		}
		defer release()
	}
	if handed := w.loop.handoffs.of(job.ID); handed != nil && w.loop.passOnce(ctx, handed) == nil {
		return nil
	}
	err := w.loop.pass(ctx, job.ID, store.Key{Project: job.Args.Project, ID: job.Args.RunID}, nil)
	if errors.Is(err, store.ErrNotFound) {
		return nil // The run was deleted.
	}
	return err
}

func owns(job int64, run *store.Run) bool {
	return run.Status == critic.StatusReviewing && run.Loop.JobID == job
}

// passOnce runs a handed-off pass for whoever comes first, its job or a caller that waits for it. The other waits for the result.
func (l *Loop) passOnce(ctx context.Context, handed *handoff) error {
	handed.once.Do(func() {
		handed.err = recovering(func() error { return l.pass(ctx, handed.run.Loop.JobID, handed.run.Key(), handed) })
	})
	return handed.err
}

// pass judges a run, and then commits if the run is still as it was.
func (l *Loop) pass(ctx context.Context, job int64, key store.Key, handed *handoff) (err error) {
	var in *inputs
	var run *store.Run
	if handed != nil {
		run, in = handed.run, handed.inputs.Swap(nil)
	}
	if in == nil {
		if run, err = l.store.Run(ctx, key.Project, key.ID); err != nil || !owns(job, run) {
			return err
		}
	}
	stop := l.keepAlive(ctx, run)
	j, err := l.judge(ctx, run, in)
	stop()
	if err != nil {
		return err
	}
	var again error
	// What the model was paid for is saved even at shutdown.
	interrupted := errors.Is(ctx.Err(), context.Canceled)
	_, err = l.changeRun(context.WithoutCancel(ctx), run.Project, run.ID, func(ctx context.Context, c *change) error {
		if again = nil; !owns(job, c.run) {
			return nil
		}
		defer c.save()
		state := &c.run.Loop
		state.Memory, state.Usage = j.memory, state.Usage.Plus(j.verdict.Usage)
		switch {
		case c.run.Revision != j.revision:
			c.queuePass()
		case j.err != nil && interrupted:
			again = river.JobSnooze(0)
		case retryable(j.err) && state.Failures+1 < criticTries:
			state.Failures++
			again = river.JobSnooze(criticBackoff(j.err, state.Failures))
		default:
			verdict, err := c.conclude(ctx, j)
			if handed != nil {
				c.committed = append(c.committed, func() { handed.verdict.Store(c.run.Verdict(*verdict)) })
			}
			return err
		}
		return nil
	})
	return cmp.Or(err, again)
}

// keepAlive renews the review's lease until it is stopped.
func (l *Loop) keepAlive(ctx context.Context, run *store.Run) (stop func()) {
	ctx, cancel := context.WithCancel(ctx)
	timer := time.AfterFunc(reviewLease/3, func() {
		l.every(ctx, reviewLease/3, "renewing a review", func(ctx context.Context) error {
			_, err := l.changeRun(ctx, run.Project, run.ID, func(_ context.Context, c *change) error {
				if owns(run.Loop.JobID, c.run) {
					c.extendReview()
				}
				return nil
			})
			return err
		})
	})
	return func() {
		timer.Stop()
		cancel()
	}
}

func retryable(err error) bool {
	for _, permanent := range []error{nil, critic.ErrPermanent, critic.ErrNothingToJudge, errNoModel, errDailyTokens, errPanic} {
		if errors.Is(err, permanent) {
			return false
		}
	}
	return true
}

// criticBackoff heeds a provider's Retry-After, within reason.
func criticBackoff(err error, failures int) time.Duration {
	pause := time.Duration(failures*failures) * time.Second
	var asked interface{ RetryAfter() time.Duration }
	if errors.As(err, &asked) {
		pause = max(pause, min(asked.RetryAfter(), 10*time.Minute))
	}
	return pause
}
