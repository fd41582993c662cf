package main

import (
	"context"
	"errors"
	"net/http"
	"net/http/httptest"

	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/jackc/pgx/v5/stdlib"
	"github.com/riverqueue/river/riverdriver/riverdatabasesql"

	"github.com/lacuna-critic/lacuna/api"
	"github.com/lacuna-critic/lacuna/critic"
	"github.com/lacuna-critic/lacuna/critic/formats"
	"github.com/lacuna-critic/lacuna/critic/rules"
	"github.com/lacuna-critic/lacuna/internal/store"
	"github.com/lacuna-critic/lacuna/queue"
)

func init() {
	rows = append(rows, row{"latency", "post to verdict: 20 KB, rules, Postgres, one client", latencyRow})
}

func latencyRow(ctx context.Context, b *bench) ([]result, error) {
	record := pipelineRecord(0)
	var ours, stock []float64
	timed := func(into *[]float64, count int) func(service) error {
		return func(s service) (err error) {
			*into, err = latencies(count, func() error { return s.postAndWait(ctx, record, "complete") })
			return err
		}
	}
	err := withPostgres(ctx, func(url string) error { return b.withService(ctx, url, b.scratch, timed(&ours, 100*b.runs)) })
	if err != nil {
		return nil, err
	}
	if err := withPostgres(ctx, func(url string) error { return withStockRiver(ctx, url, timed(&stock, 7*b.runs)) }); err != nil {
		return nil, err
	}
	const peer = "River's defaults"
	return []result{
		{what: "p50", unit: "ms", ours: percentile(ours, 50), theirs: percentile(stock, 50), peer: peer, must: 0.1},
		{what: "p99", unit: "ms", ours: percentile(ours, 99), theirs: percentile(stock, 99), peer: peer, goal: 0.1},
	}, nil
}

func (s service) postAndWait(ctx context.Context, record []byte, status string) error {
	_, err := s.call(ctx, http.MethodPost, "/v1/runs?wait=1m", record, `"status":"`+status+`"`)
	return err
}

// withStockRiver serves the same store, loop and API with River's own notifications and timing.
func withStockRiver(ctx context.Context, url string, work func(service) error) error {
	kept, err := store.Open(ctx, store.Config{URL: url})
	if err != nil {
		return err
	}
	defer func() { _ = kept.Close() }()
	pool, err := pgxpool.New(ctx, url)
	if err != nil {
		return err
	}
	defer pool.Close()
	db := stdlib.OpenDBFromPool(pool)
	defer func() { _ = db.Close() }()
	loop, err := queue.New(queue.Config{Store: kept, Critic: rules.New(rules.Config{}), StockRiver: riverdatabasesql.NewWithPgxListener(db, pool)})
	if err != nil {
		return err
	}
	if err := errors.Join(kept.SetFirstToken(ctx, serviceToken, true), loop.Start(ctx)); err != nil {
		return err
	}
	read := func(files ...api.File) (*critic.Record, error) {
		return formats.Read(formats.Input{Data: files[0].Data})
	}
	server := httptest.NewServer(api.New(api.Config{Store: kept, Loop: loop, Read: read, Redact: formats.Redact}))
	defer server.Close()
	return errors.Join(work(serviceAt(server.URL)), loop.Stop(ctx))
}
