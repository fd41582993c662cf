package queue

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"log/slog"
	"time"

	"github.com/riverqueue/river"
	"github.com/riverqueue/river/rivertype"

	"github.com/lacuna-critic/lacuna/internal/store"
)

// The job queues.
const (
	passQueue    = "passes"
	webhookQueue = "webhooks"
)

// webhookWorkers is far above what one project may use, so that slow receivers leave room.
const webhookWorkers = 256

func (l *Loop) newRiver() (*river.Client[*sql.Tx], error) {
	workers := river.NewWorkers()
	river.AddWorker(workers, &passWorker{loop: l})
	river.AddWorker(workers, river.WorkFunc(l.deliver))
	config := &river.Config{
		Workers: workers,
		Queues: map[string]river.QueueConfig{
			passQueue:    {MaxWorkers: l.config.Workers},
			webhookQueue: {MaxWorkers: webhookWorkers},
		},
		// River drops the notification of a job that follows another within the cooldown, so only a poll finds that job.
		FetchCooldown:     time.Millisecond,
		FetchPollInterval: l.store.JobPollInterval(),
		Middleware:        []rivertype.Middleware{river.WorkerMiddlewareFunc(l.storableErrors)},
		RetryPolicy:       quickRetries{},
		// With River's 30 s between rescues and 15 s to replace a dead leader, a
		// killed replica's deliveries resume in under two minutes. Passes outlast
		// JobTimeout, so the sweep rescues those.
		JobTimeout:           sendTimeout + 10*time.Second,
		RescueStuckJobsAfter: sendTimeout + 15*time.Second,
		SoftStopTimeout:      10 * time.Second,
		// The store has its own history of passes and deliveries.
		CompletedJobRetentionPeriod: time.Minute,
		Logger:                      slog.New(warningsOnly{l.config.Logger.Handler()}),
	}
	return river.NewClient(l.store.RiverDriver(), config)
}

// storableErrors logs a job's error and cleans it. Postgres refuses a NUL, and
// River would retry that write for ever, holding up every other job's completion.
func (l *Loop) storableErrors(ctx context.Context, job *rivertype.JobRow, work func(context.Context) error) error {
	err := recovering(func() error { return work(ctx) })
	if _, snoozed := errors.AsType[*river.JobSnoozeError](err); err == nil || snoozed {
		return err
	}
	l.config.Logger.Warn("job will be retried", "kind", job.Kind, "job", job.ID, "error", err)
	return errors.New(store.Text(err.Error(), 1000))
}

var errPanic = errors.New("internal error")

func recovering(work func() error) (err error) {
	defer func() {
		if value := recover(); value != nil {
			err = fmt.Errorf("%w: %v", errPanic, value)
		}
	}()
	return work()
}

// quickRetries is for jobs that lost the database or their replica. A model's
// or a receiver's failure snoozes its job instead, on a schedule of its own.
type quickRetries struct{}

func (quickRetries) NextRetry(job *rivertype.JobRow) time.Time {
	return time.Now().Add(time.Duration(min(1+len(job.Errors), 30)) * time.Second)
}

// warningsOnly keeps River's routine reports out of the log.
type warningsOnly struct{ slog.Handler }

func (h warningsOnly) Enabled(ctx context.Context, level slog.Level) bool {
	return level >= slog.LevelWarn && h.Handler.Enabled(ctx, level)
}
