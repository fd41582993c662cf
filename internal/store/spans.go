package store

import (
	"cmp"
	"context"
	"slices"
	"time"
)

// spanTime outlasts the default deadline of the run that a trace becomes.
const spanTime = 48 * time.Hour

// Span is a span that is kept until its whole trace can be read.
type Span struct {
	TraceID, ID     string
	IsRoot, IsAgent bool
	Line            []byte
}

// Trace counts what has arrived of one trace.
type Trace struct{ Spans, Roots, AgentSpans, Size int64 }

// AddSpans keeps the spans that the project does not have yet.
func (s *Store) AddSpans(ctx context.Context, project string, spans []*Span) error {
	// One order of insertion keeps two batches with the same spans from deadlocking.
	spans = slices.SortedFunc(slices.Values(spans), func(a, b *Span) int {
		return cmp.Or(cmp.Compare(a.TraceID, b.TraceID), cmp.Compare(a.ID, b.ID))
	})
	expires := Now().Add(spanTime).UnixMicro()
	values := func(span *Span) []any {
		return []any{project, span.TraceID, span.ID, span.IsRoot, span.IsAgent, len(span.Line), expires, span.Line}
	}
	return s.Update(ctx, func(ctx context.Context, tx *Tx) error {
		return insertAll(ctx, tx.db, `INSERT INTO spans (project, trace_id, id, is_root, is_agent, size, expires_at, line)`, spans, values,
			`ON CONFLICT DO NOTHING`)
	})
}

// Trace counts a trace's spans. An unknown trace has none.
func (q Queries) Trace(ctx context.Context, project, id string) (trace Trace, err error) {
	err = q.db.QueryRowContext(ctx, `SELECT count(*), count(*) FILTER (WHERE is_root), count(*) FILTER (WHERE is_agent),
		CAST(coalesce(sum(size), 0) AS BIGINT) FROM spans WHERE project = $1 AND trace_id = $2`, project, id).
		Scan(&trace.Spans, &trace.Roots, &trace.AgentSpans, &trace.Size)
	return trace, err
}

// TraceLines returns a trace's spans, joined in an order that does not depend on their arrival.
func (q Queries) TraceLines(ctx context.Context, project, id string) ([]byte, error) {
	lines, err := column[[]byte](ctx, q.db, `SELECT line FROM spans WHERE project = $1 AND trace_id = $2 ORDER BY id`, project, id)
	return slices.Concat(lines...), err
}

// JoinTrace notes that a trace's spans belong to a run with another id.
func (s *Store) JoinTrace(ctx context.Context, project, traceID, runID string) error {
	return exec(ctx, s.writers, `UPDATE spans SET run_id = $1 WHERE project = $2 AND trace_id = $3 AND run_id = ''`, runID, project, traceID)
}

// RunsUnderRepair returns the newest runs of a pipeline for which a worker may have been at work at some time since.
func (q Queries) RunsUnderRepair(ctx context.Context, run *Run, since time.Time) ([]*Run, error) {
	return all(ctx, q.db, (*Run).fields, selectRuns+`
		WHERE seq IN (SELECT seq FROM runs WHERE project = $1 AND pipeline = $2 ORDER BY seq DESC LIMIT 200) AND seq <> $3 AND round > 0
		AND (status IN ('incomplete', 'reviewing', 'waiting') OR updated_at >= $4)
		AND EXISTS (SELECT 1 FROM gaps WHERE run_seq = runs.seq AND attempt > 0
			AND (route = 'webhook' OR lease_id <> '' OR attempt > 1 OR state <> 'dispatched'))
		ORDER BY seq DESC LIMIT 10`, run.Project, run.Pipeline, run.Seq, since.UnixMicro())
}
