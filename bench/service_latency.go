package main

import (
	"context"
	"errors"
	"net/http"
	"path/filepath"

	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/jackc/pgx/v5/stdlib"
	"github.com/riverqueue/river"
	"github.com/riverqueue/river/riverdriver/riverdatabasesql"
	"github.com/riverqueue/river/rivermigrate"
	"github.com/tidwall/gjson"
)

func latencyRow(ctx context.Context, b *bench) ([]result, error) {
	record := pipelineRecord(0)
	var ours, queued, sqlite, stock []float64
	err := withPostgres(ctx, func(url string) error {
		return b.withService(ctx, url, b.scratch, func(s service) (err error) {
			if ours, err = latencies(100*b.runs, func() error { return s.postAndWait(ctx, record, "complete") }); err != nil {
				return err
			}
			queued, err = latencies(20*b.runs, func() error { return s.postThenAsk(ctx, record) })
			return err
		})
	})
	if err != nil {
		return nil, err
	}
	err = b.withService(ctx, "", filepath.Join(b.scratch, "latency"), func(s service) (err error) {
		sqlite, err = latencies(20*b.runs, func() error { return s.postAndWait(ctx, record, "complete") })
		return err
	})
	if err != nil {
		return nil, err
	}
	err = withPostgres(ctx, func(url string) (err error) {
		stock, err = stockRiverLatencies(ctx, url, record, 7*b.runs)
		return err
	})
	if err != nil {
		return nil, err
	}
	const peer = "River's defaults"
	return []result{
		{what: "p50", unit: "ms", ours: percentile(ours, 50), theirs: percentile(stock, 50), peer: peer, floor: 0.1},
		{what: "p99", unit: "ms", ours: percentile(ours, 99), theirs: percentile(stock, 99), peer: peer, goal: 0.1},
		{what: "p50, asking afterwards", unit: "ms", ours: percentile(queued, 50), theirs: percentile(stock, 50), peer: peer, floor: 0.1},
		{what: "p50, SQLite", unit: "ms", ours: percentile(sqlite, 50), theirs: percentile(stock, 50), peer: peer},
	}, nil
}

func (s service) postAndWait(ctx context.Context, record []byte, status string) error {
	_, err := s.call(ctx, http.MethodPost, "/v1/runs?wait=1m", record, `"status":"`+status+`"`)
	return err
}

// postThenAsk does not wait in the post, so the pass is left to a River worker.
func (s service) postThenAsk(ctx context.Context, record []byte) error {
	posted, err := s.call(ctx, http.MethodPost, "/v1/runs?wait=0s", record, `"id"`)
	if err != nil {
		return err
	}
	_, err = s.call(ctx, http.MethodGet, "/v1/runs/"+gjson.GetBytes(posted, "id").String()+"?wait=1m", nil, `"status":"complete"`)
	return err
}

type stockJob struct{ Record string }

func (stockJob) Kind() string { return "stock" }

// stockRiverLatencies times River with its default settings, from inserting a job that holds the record
// until a worker has it. It has no HTTP, no critic and no verdict to store.
func stockRiverLatencies(ctx context.Context, url string, record []byte, count int) ([]float64, error) {
	pool, err := pgxpool.New(ctx, url)
	if err != nil {
		return nil, err
	}
	defer pool.Close()
	driver := riverdatabasesql.NewWithPgxListener(stdlib.OpenDBFromPool(pool), pool)
	migrator, err := rivermigrate.New(driver, nil)
	if err != nil {
		return nil, err
	}
	if _, err := migrator.Migrate(ctx, rivermigrate.DirectionUp, nil); err != nil {
		return nil, err
	}
	worked, workers := make(chan struct{}, 1), river.NewWorkers()
	river.AddWorker(workers, river.WorkFunc(func(context.Context, *river.Job[stockJob]) error {
		worked <- struct{}{}
		return nil
	}))
	queues := map[string]river.QueueConfig{river.QueueDefault: {MaxWorkers: 32}}
	client, err := river.NewClient(driver, &river.Config{Workers: workers, Queues: queues})
	if err != nil {
		return nil, err
	}
	if err := client.Start(ctx); err != nil {
		return nil, err
	}
	times, err := latencies(count, func() error {
		if _, err := client.Insert(ctx, stockJob{string(record)}, nil); err != nil {
			return err
		}
		select {
		case <-worked:
			return nil
		case <-ctx.Done():
			return ctx.Err()
		}
	})
	return times, errors.Join(err, client.Stop(ctx))
}
