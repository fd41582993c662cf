// Package queue is the loop: it takes runs, has River review them, dispatches
// their gaps and takes the results, until a pass finds nothing or a limit is met.
//
// Every change to a run is made under its lock, in one transaction with the jobs that it causes.
package queue

import (
	"cmp"
	"context"
	"database/sql"
	"log/slog"
	"net/http"
	"sync"
	"sync/atomic"
	"time"

	"github.com/VictoriaMetrics/metrics"
	"github.com/riverqueue/river"
	"golang.org/x/sync/semaphore"

	"github.com/lacuna-critic/lacuna/critic"
	"github.com/lacuna-critic/lacuna/internal/store"
)

// Config is what a Loop is made from. Only Store and Critic are required.
type Config struct {
	Store  *store.Store
	Critic *critic.Critic
	Logger *slog.Logger
	// Workers is how many passes this process runs at once.
	Workers int
	// MaxRunSize caps the bytes of a run's record, added stages and results together.
	MaxRunSize int
	// Retention is how long a settled run is kept; 0 keeps it for good.
	Retention time.Duration
	// ResultPause is how long results gather while other gaps are still out.
	ResultPause time.Duration
	// ModelSlots is how many of one project's passes may call the model at once in this process. It should equal
	// the model's concurrency: one project can then keep the model busy, but cannot queue up requests ahead of the others.
	ModelSlots int
	// DailyTokens is how many of the model's tokens one project may spend in a day.
	DailyTokens int
}

// Loop changes runs. It works jobs only between Start and Stop.
type Loop struct {
	config Config
	store  *store.Store
	jobs   *river.Client[*sql.Tx]
	// Metrics is shared with the API, which serves it.
	Metrics *metrics.Set

	// Changes to gaps are batched apart, and one batch at a time: several gaps belong to one run, so
	// parallel batches would only wait for each other's locks.
	runChanges, gapChanges group[*request]
	// These two batch the reads and writes of all the webhook workers.
	readOutgoing func(*outgoing) error
	saveDelivery func(*store.Delivery) error
	handoffs     handoffs
	profiles     profileCache
	// working is set once this process works jobs.
	working atomic.Bool

	sender *http.Client
	slots  slots
	demand demand
	// recordBytes bounds the records that passes hold in memory at once.
	recordBytes *semaphore.Weighted

	stopSweeping context.CancelFunc
	sweeping     sync.WaitGroup
}

// New returns a loop that takes changes, and leaves their jobs to whichever replica has started.
func New(config Config) (*Loop, error) {
	config.Logger = cmp.Or(config.Logger, slog.New(slog.DiscardHandler))
	config.Workers = cmp.Or(config.Workers, 32)
	config.ModelSlots = cmp.Or(config.ModelSlots, 4)
	config.DailyTokens = cmp.Or(config.DailyTokens, 20_000_000)
	config.MaxRunSize = cmp.Or(config.MaxRunSize, 128<<20)
	config.ResultPause = cmp.Or(config.ResultPause, 2*time.Second)
	l := &Loop{
		config: config, store: config.Store, Metrics: metrics.NewSet(), sender: newSender(),
		recordBytes: semaphore.NewWeighted(2 * int64(config.MaxRunSize)),
	}
	l.runChanges.work, l.runChanges.spareLanes, l.gapChanges.work = l.commitTogether, 2, l.commitTogether
	l.readOutgoing = batched(l.readAllOutgoing)
	l.saveDelivery = batched(func(deliveries []*store.Delivery) error {
		return l.store.SaveDeliveries(context.Background(), deliveries)
	})
	var err error
	l.jobs, err = l.newRiver()
	return l, err
}

// Start begins to work jobs and to keep deadlines.
func (l *Loop) Start(ctx context.Context) error {
	ctx = context.WithoutCancel(ctx)
	if err := l.jobs.Start(ctx); err != nil {
		return err
	}
	l.working.Store(true)
	ctx, l.stopSweeping = context.WithCancel(ctx)
	l.sweeping.Go(func() { l.every(ctx, sweepInterval, "sweep", l.sweep) })
	l.sweeping.Go(func() { l.every(ctx, time.Hour, "prune", l.prune) })
	return nil
}

// Stop lets running jobs finish for a while, and hands the rest back to the queue.
func (l *Loop) Stop(ctx context.Context) error {
	if l.stopSweeping == nil {
		return nil
	}
	l.stopSweeping()
	l.sweeping.Wait()
	defer l.sender.CloseIdleConnections()
	return l.jobs.Stop(ctx)
}

// every runs task now and then at each interval, until ctx is done.
func (l *Loop) every(ctx context.Context, interval time.Duration, name string, task func(context.Context) error) {
	ticker := time.NewTicker(interval)
	defer ticker.Stop()
	for {
		if err := task(ctx); err != nil && ctx.Err() == nil {
			l.config.Logger.Error(name+" failed", "error", err)
			// An outage need not fill the log.
			ticker.Reset(max(interval, 3*time.Second))
		} else {
			ticker.Reset(interval)
		}
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
		}
	}
}
