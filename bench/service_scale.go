package main

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/lacuna-critic/lacuna/internal/store"
)

// storedCalls holds common filters and filters that match almost nothing, which only an index keeps quick.
var storedCalls = []struct{ call, body, want string }{
	{"GET /v1/runs", "", "next_cursor"},
	{"GET /v1/runs?status=complete", "", "next_cursor"},
	{"GET /v1/runs?status=error", "", `"runs":[]`},
	{"GET /v1/runs?pipeline=nightly-5&status=incomplete", "", "incomplete"},
	{"GET /v1/gaps?cursor=5000", "", "next_cursor"},
	{"GET /v1/gaps?state=open", "", "next_cursor"},
	{"GET /v1/gaps?state=closed", "", "next_cursor"},
	{"GET /v1/gaps?state=waived", "", `"gaps":[]`},
	{"GET /v1/gaps?run_id=copy-7", "", "copy-7"},
	{"GET /v1/gaps?pipeline=none&state=open", "", `"gaps":[]`},
	{"GET /v1/gaps?fingerprint=none", "", `"gaps":[]`},
	{"POST /v1/gaps/claim", `{"limit":1}`, "lease_id"},
	{"POST /v1/gaps/claim", `{"run_id":"copy-7"}`, "run_status"},
	{"POST /v1/gaps/claim", `{"pipeline":"nightly-5","limit":1}`, "lease_id"},
	{"POST /v1/gaps/claim", `{"pipeline":"none"}`, `"gaps":[]`},
	{"POST /v1/gaps/claim", `{"category":"subset-coverage"}`, `"gaps":[]`},
}

func storedRow(ctx context.Context, b *bench) ([]result, error) {
	results, err := b.stored(ctx, "SQLite", "", "")
	if err != nil {
		return nil, err
	}
	err = withPostgres(ctx, func(small string) error {
		return withPostgres(ctx, func(large string) error {
			more, err := b.stored(ctx, "Postgres", small, large)
			results = append(results, more...)
			return err
		})
	})
	return results, err
}

// stored has the two servers take turns, so that noise falls on both alike.
func (b *bench) stored(ctx context.Context, name, smallURL, largeURL string) (results []result, err error) {
	err = b.withStoredRuns(ctx, smallURL, 2_000, func(small service) error {
		return b.withStoredRuns(ctx, largeURL, 200_000, func(large service) error {
			for _, c := range storedCalls {
				method, path, _ := strings.Cut(c.call, " ")
				call := func(s service) func() error {
					return func() error {
						_, err := s.call(ctx, method, path, []byte(c.body), c.want)
						return err
					}
				}
				times, err := latenciesInTurn(6*b.runs, call(large), call(small))
				if err != nil {
					return err
				}
				results = append(results, result{
					what: name + " " + c.call + " " + c.body, unit: "ms",
					ours: percentile(times[0], 50), theirs: percentile(times[1], 50), peer: "at 10,000", goal: 2,
				})
			}
			return nil
		})
	})
	return results, err
}

func (b *bench) withStoredRuns(ctx context.Context, url string, runs int, work func(service) error) error {
	dir := filepath.Join(b.scratch, fmt.Sprint("stored-", runs))
	defer func() { _ = os.RemoveAll(dir) }()
	err := b.withService(ctx, url, dir, func(s service) error { return s.postAndWait(ctx, pipelineRecord(5), "incomplete") })
	if err != nil {
		return err
	}
	if err := copyFirstRun(ctx, store.Config{URL: url, Path: filepath.Join(dir, "lacuna.db")}, 1, runs); err != nil {
		return err
	}
	return b.withService(ctx, url, dir, work)
}

// copyFirstRun copies the one posted run and its five gaps in SQL, as posting would take many minutes.
// A fifth of the copies still have their gaps out, and the rest are complete.
func copyFirstRun(ctx context.Context, config store.Config, from, to int) error {
	copies := fmt.Sprintf(`WITH RECURSIVE copies (n) AS (SELECT %d UNION ALL SELECT n + 1 FROM copies WHERE n < %d) `, from, to)
	statements := []string{
		copies + `INSERT INTO runs (seq, project, id, pipeline, goal, status, reason, revision, pass, round, open_gaps, checked,
			host, user_name, repository, branch, model, loop, created_at, updated_at)
		SELECT n + 1, project, 'copy-' || n, pipeline, goal, CASE n % 5 WHEN 0 THEN status ELSE 'complete' END,
			reason, revision, pass, round, open_gaps, checked,
			host, user_name, repository, branch, model, loop, created_at, updated_at FROM copies CROSS JOIN runs WHERE seq = 1`,
		copies + `INSERT INTO gaps (id, run_seq, project, run_id, pipeline, category, rule, fingerprint, owed_by,
			state, route, revision, attempt, round,
			opened_pass, closed_pass, opened_at, closed_at, claimable_at, lease, lease_id, worker, waiver, body)
		SELECT id || n, n + 1, project, 'copy-' || n, pipeline, category, rule, fingerprint, owed_by,
			CASE n % 5 WHEN 0 THEN state ELSE 'closed' END,
			route, revision, attempt, round, opened_pass, closed_pass, opened_at, CASE WHEN n % 5 > 0 THEN opened_at END,
			CASE n % 5 WHEN 0 THEN opened_at + n END, lease, '', '', waiver, body FROM copies CROSS JOIN gaps WHERE run_seq = 1 ORDER BY n`,
		`INSERT INTO absences SELECT project, fingerprint, seq, run_seq FROM gaps WHERE true ON CONFLICT DO NOTHING`,
	}
	if config.URL != "" {
		// Autovacuum would have done this as the tables grew.
		statements = append(statements, `ANALYZE runs, gaps, absences`)
	}
	return execute(ctx, config, statements...)
}

// execute runs statements in one transaction, on a database that no server is using.
func execute(ctx context.Context, config store.Config, statements ...string) error {
	kept, err := store.Open(ctx, config)
	if err != nil {
		return err
	}
	defer func() { _ = kept.Close() }()
	return kept.Update(ctx, func(ctx context.Context, tx *store.Tx) error {
		for _, statement := range statements {
			if _, err := tx.SQL.ExecContext(ctx, statement); err != nil {
				return err
			}
		}
		return nil
	})
}
