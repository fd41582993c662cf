package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/tidwall/gjson"
)

func throughputRow(ctx context.Context, b *bench) (_ []result, err error) {
	count := 200 * b.runs
	var bare, complete, withGaps, claims, reports, webhooks float64
	err = withPostgres(ctx, func(url string) error {
		if bare, err = bareInserts(ctx, url, 2*count); err != nil {
			return err
		}
		return b.withService(ctx, url, b.scratch, func(s service) error {
			if complete, err = s.posts(ctx, count, pipelineRecord(0), "complete"); err != nil {
				return err
			}
			if withGaps, err = s.posts(ctx, count, pipelineRecord(5), "incomplete"); err != nil {
				return err
			}
			if claims, reports, err = s.claimAndReport(ctx, 2*count); err != nil {
				return err
			}
			webhooks, err = s.webhooks(ctx, count/30)
			return err
		})
	})
	if err != nil {
		return nil, err
	}
	besideBare := func(what string, rate float64) result {
		return result{what: what, unit: "/s", ours: rate, theirs: bare, peer: "bare jsonb inserts", floor: 0.2, goal: 0.35, isRate: true}
	}
	besidePosts := func(what string, rate float64) result {
		return result{what: what, unit: "/s", ours: rate, theirs: complete, peer: "post to verdict, complete", floor: 1, goal: 2, isRate: true}
	}
	return []result{
		besideBare("post to verdict, complete", complete), besideBare("post to verdict, 5 gaps", withGaps),
		besidePosts("claim, one gap a call", claims), besidePosts("result, passes included", reports),
		besidePosts("webhook, passes included", webhooks),
	}, nil
}

// bareInserts goes straight to Postgres, with no HTTP, over as many connections as the service has.
func bareInserts(ctx context.Context, url string, count int) (float64, error) {
	pool, err := pgxpool.New(ctx, url+"&pool_max_conns=20")
	if err != nil {
		return 0, err
	}
	defer pool.Close()
	if _, err := pool.Exec(ctx, `CREATE TABLE bare (id BIGSERIAL PRIMARY KEY, record JSONB)`); err != nil {
		return 0, err
	}
	record := pipelineRecord(0)
	return perSecond(ctx, count, func(ctx context.Context, _ int) error {
		_, err := pool.Exec(ctx, `INSERT INTO bare (record) VALUES ($1)`, record)
		return err
	})
}

func (s service) posts(ctx context.Context, count int, record []byte, status string) (float64, error) {
	return perSecond(ctx, count, func(ctx context.Context, _ int) error { return s.postAndWait(ctx, record, status) })
}

// claimAndReport works gaps that are already out. The results are timed until the passes that they cause are over.
func (s service) claimAndReport(ctx context.Context, count int) (claims, reports float64, err error) {
	gaps := make([][]byte, count)
	claims, err = perSecond(ctx, count, func(ctx context.Context, i int) (err error) {
		gaps[i], err = s.call(ctx, http.MethodPost, "/v1/gaps/claim", []byte(`{"limit":1}`), "lease_id")
		return err
	})
	if err != nil {
		return 0, 0, err
	}
	started := time.Now()
	_, err = perSecond(ctx, count, func(ctx context.Context, i int) error {
		work := fmt.Appendf(nil, `{"attempt":1,"stages":[{"name":%q}]}`, gjson.GetBytes(gaps[i], "gaps.0.expects.targets.0"))
		_, err := s.call(ctx, http.MethodPost, "/v1/gaps/"+gjson.GetBytes(gaps[i], "gaps.0.id").String()+"/result", work, "revision")
		return err
	})
	for reviewing := true; reviewing && err == nil; time.Sleep(10 * time.Millisecond) {
		var page []byte
		page, err = s.call(ctx, http.MethodGet, "/v1/runs?status=reviewing&limit=1", nil, "runs")
		reviewing = gjson.GetBytes(page, "runs.0").Exists()
	}
	return claims, float64(count) / time.Since(started).Seconds(), err
}

// webhooks posts runs of 100 gaps, and is timed from the first post to the last delivery.
func (s service) webhooks(ctx context.Context, runs int) (float64, error) {
	var received atomic.Int64
	all := make(chan struct{})
	receiver := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		if received.Add(1) == int64(100*runs) {
			close(all)
		}
	}))
	defer receiver.Close()
	endpoint := fmt.Appendf(nil, `{"url":%q,"events":["gap.dispatched"]}`, receiver.URL)
	if _, err := s.call(ctx, http.MethodPost, "/v1/endpoints", endpoint, "secret"); err != nil {
		return 0, err
	}
	started := time.Now()
	if _, err := s.posts(ctx, runs, pipelineRecord(100), "incomplete"); err != nil {
		return 0, err
	}
	select {
	case <-all:
		return float64(100*runs) / time.Since(started).Seconds(), nil
	case <-ctx.Done():
		return 0, ctx.Err()
	case <-time.After(5 * time.Minute):
		return 0, errors.New("some webhooks never came")
	}
}
