package queue

import (
	"context"
	"errors"
	"time"

	"github.com/riverqueue/river"

	"github.com/lacuna-critic/lacuna/critic"
	"github.com/lacuna-critic/lacuna/internal/store"
	"github.com/lacuna-critic/lacuna/queue/account"
)

const (
	// passTimeout allows for a slow local model on a long record.
	passTimeout = 30 * time.Minute
	// criticTries is how often a review asks a failing model, which also retries within each pass.
	criticTries = 3
)

var errNoModel = errors.New("a model is required, and this server has none: set LACUNA_MODEL")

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
	err := w.loop.pass(ctx, job)
	if errors.Is(err, store.ErrNotFound) {
		return nil // The run was deleted.
	}
	return err
}

// judgement is a pass that has yet to be committed, with what it read.
type judgement struct {
	revision int
	settings *store.Settings
	excuses  []*store.Excuse
	// gaps cannot change while the run keeps its revision and its job, but for their leases.
	gaps    []*store.Gap
	verdict critic.Verdict
	memory  []byte
	account []byte
	profile critic.Profile
	// err is the critic's.
	err error
}

func owns(job int64, run *store.Run) bool {
	return run.Status == critic.StatusReviewing && run.Loop.JobID == job
}

// pass judges outside any transaction, and then commits if the run is still as it was.
func (l *Loop) pass(ctx context.Context, job *river.Job[passArgs]) error {
	run, err := l.store.Run(ctx, job.Args.Project, job.Args.RunID)
	if err != nil || !owns(job.ID, run) {
		return err
	}
	stop := l.keepAlive(ctx, run)
	j, err := l.judge(ctx, run)
	stop()
	if err != nil {
		return err
	}
	var again error
	// What the model was paid for is saved even at shutdown.
	interrupted := errors.Is(ctx.Err(), context.Canceled)
	_, err = l.changeRun(context.WithoutCancel(ctx), run.Project, run.ID, func(ctx context.Context, c *change) (err error) {
		if !owns(job.ID, c.run) {
			return nil
		}
		state := &c.run.Loop
		state.Memory, state.Usage = j.memory, addUsage(state.Usage, j.verdict.Usage)
		switch {
		case c.run.Revision != j.revision:
			err = c.queuePass(ctx)
		case j.err != nil && interrupted:
			again = river.JobSnooze(0)
		case retryable(j.err) && state.Failures+1 < criticTries:
			state.Failures++
			again = river.JobSnooze(criticBackoff(j.err, state.Failures))
		default:
			err = c.conclude(ctx, j)
		}
		if err != nil {
			return err
		}
		return c.save(ctx)
	})
	if err != nil {
		return err
	}
	return again
}

// keepAlive renews the review's lease until it is stopped.
func (l *Loop) keepAlive(ctx context.Context, run *store.Run) (stop func()) {
	ctx, stop = context.WithCancel(ctx)
	time.AfterFunc(reviewLease/3, func() {
		if ctx.Err() != nil {
			return
		}
		l.every(ctx, reviewLease/3, "renewing a review", func(ctx context.Context) error {
			_, err := l.changeRun(ctx, run.Project, run.ID, func(ctx context.Context, c *change) error {
				if !owns(run.Loop.JobID, c.run) {
					return nil
				}
				return c.extendReview(ctx)
			})
			return err
		})
	})
	return stop
}

func (l *Loop) judge(ctx context.Context, run *store.Run) (*judgement, error) {
	size := int64(min(run.Loop.Size, l.config.MaxRunSize))
	if err := l.recordBytes.Acquire(ctx, size); err != nil {
		return nil, err
	}
	defer l.recordBytes.Release(size)
	record, err := l.Record(ctx, run)
	if err != nil {
		return nil, err
	}
	j := &judgement{revision: run.Revision, verdict: critic.NewVerdict(run.ID, critic.StatusError), memory: run.Loop.Memory}
	prior, err := l.prior(ctx, run, j)
	if err != nil {
		return nil, err
	}
	if !j.settings.Declared.IsZero() {
		record.Declared = record.Declared.Merge(j.settings.Declared)
	}
	started := time.Now()
	j.err = recovering(func() error {
		if err := l.checkModel(run, j.settings); err != nil {
			return err
		}
		result, err := l.config.Critic.Pass(ctx, record, prior)
		j.verdict, j.memory, j.account = result.Verdict, result.Memory, account.Of(result)
		if j.verdict.Status == critic.StatusComplete && run.Pipeline != "" {
			j.profile = result.Ledger.Profile()
		}
		return err
	})
	if j.err != nil {
		j.verdict.Status = critic.StatusError
		l.config.Logger.Warn("pass failed", "project", run.Project, "run", run.ID, "error", j.err)
	}
	l.countPass(&j.verdict, started)
	return j, nil
}

// prior reads what the critic needs beyond the record, and keeps in j what the commit needs of it.
func (l *Loop) prior(ctx context.Context, run *store.Run, j *judgement) (prior critic.Prior, err error) {
	prior = critic.Prior{Scope: run.Project + "/" + run.ID, Opened: map[string]bool{}, Waivers: map[string]string{}, Memory: run.Loop.Memory}
	if j.settings, err = l.store.Settings(ctx, run.Project, run.Pipeline); err != nil {
		return prior, err
	}
	if j.excuses, err = l.store.Excuses(ctx, run.Project, run.Pipeline); err != nil {
		return prior, err
	}
	if j.gaps, err = l.store.GapsOf(ctx, run); err != nil {
		return prior, err
	}
	for _, excuse := range j.excuses {
		prior.Waivers[excuse.Fingerprint] = excuse.Reason
	}
	for _, gap := range j.gaps {
		prior.Opened[gap.ID] = gap.State != store.GapProvisional
		if gap.Waiver != nil {
			prior.Waivers[gap.ID] = gap.Waiver.Reason
		}
	}
	if !j.settings.NoHistory {
		prior.Baseline, err = l.store.Baseline(ctx, run)
	}
	return prior, err
}

func (l *Loop) checkModel(run *store.Run, settings *store.Settings) error {
	if (run.Loop.RequireModel || settings.RequireModel) && l.config.Critic.Model == nil {
		return errNoModel
	}
	return nil
}

func retryable(err error) bool {
	for _, permanent := range []error{nil, critic.ErrPermanent, critic.ErrNothingToJudge, errNoModel, errPanic} {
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

func addUsage(total, pass critic.Usage) critic.Usage {
	if pass.Model != "" {
		total.Model, total.Prompt = pass.Model, pass.Prompt
	}
	total.Requests += pass.Requests
	total.CacheHits += pass.CacheHits
	total.PromptTokens += pass.PromptTokens
	total.CachedTokens += pass.CachedTokens
	total.CompletionTokens += pass.CompletionTokens
	total.LatencyMS += pass.LatencyMS
	return total
}
