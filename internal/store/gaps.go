package store

import (
	"context"
	"time"

	"github.com/lacuna-critic/lacuna/critic"
)

// GapState is where a gap stands in the loop.
type GapState string

// The states of a gap.
const (
	// GapProvisional was seen while a stage was still running, so it may be nothing.
	GapProvisional GapState = "provisional"
	// GapQueued is open and not out: it waits its turn, or the loop has stopped.
	GapQueued     GapState = "queued"
	GapDispatched GapState = "dispatched"
	// GapReported has a result that no pass has seen yet.
	GapReported GapState = "reported"
	// GapNoted came in a hook's verdict, and is never dispatched.
	GapNoted  GapState = "noted"
	GapClosed GapState = "closed"
	GapWaived GapState = "waived"
	// GapOpen, in a filter, is every state but closed and waived.
	GapOpen GapState = "open"
)

// Route is how a dispatched gap reaches a worker.
type Route string

// The routes of a gap.
const (
	RouteClaim   Route = "claim"
	RouteWebhook Route = "webhook"
)

// Dispatch is a gap as a worker receives it.
type Dispatch struct {
	critic.Gap
	RunID    string `json:"run_id"`
	Pipeline string `json:"pipeline,omitempty"`
	Revision int    `json:"revision"`
	Attempt  int    `json:"attempt"`
	// Traceparent is set only as the gap goes to a worker.
	Traceparent string `json:"traceparent,omitempty"`
}

// Gap is a gap with its place in the loop. Its JSON form is the API's TrackedGap.
type Gap struct {
	Dispatch
	Seq     int64    `json:"-"`
	RunSeq  int64    `json:"-"`
	Project string   `json:"-"`
	State   GapState `json:"state"`
	Route   Route    `json:"route,omitempty"`
	// Round is the round of the gap's last dispatch. Before any dispatch, it is the round that the gap opened after.
	Round        int       `json:"-"`
	OpenedPass   int       `json:"-"`
	ClosedPass   int       `json:"-"`
	OpenedAt     time.Time `json:"opened_at"`
	DispatchedAt time.Time `json:"dispatched_at,omitzero"`
	ClosedAt     time.Time `json:"closed_at,omitzero"`
	// ClaimableAt is set while the gap is out for claims: when it went out, or when its lease ends.
	ClaimableAt time.Time `json:"-"`
	// Lease is how long a claim lasts unless the claimant says otherwise.
	Lease   Duration `json:"-"`
	LeaseID string   `json:"-"`
	Worker  string   `json:"worker,omitempty"`
	// Waiver is set while the gap is waived. Waivers holds each one given in this run, whole or partial.
	Waiver  *Waiver  `json:"waiver,omitempty"`
	Waivers []Waiver `json:"waivers,omitempty"`
	// EarlierRevisions holds the Revision of the attempts before the latest.
	EarlierRevisions []int `json:"-"`
	// NewAbsences tells SaveGaps to add the gap's absences to the absences table.
	NewAbsences bool `json:"-"`
}

// Waiver is a person's decision that an absence may stay.
type Waiver struct {
	Reason string    `json:"reason"`
	By     string    `json:"by"`
	At     time.Time `json:"at"`
	// Covers is what the gap lacked when it was waived.
	Covers []critic.Absence `json:"covers,omitempty"`
}

// Missing returns the gap's absences. One from a hook, or one that closed before gaps listed theirs, counts as a single one.
func (g *Gap) Missing() []critic.Absence {
	if len(g.Absences) == 0 {
		return []critic.Absence{{Fingerprint: g.Fingerprint, Action: g.Action}}
	}
	return g.Absences
}

// RevisionOf returns the revision at which an attempt went out, or 0 for one that never did.
func (g *Gap) RevisionOf(attempt int) int {
	switch back := g.Attempt - attempt; {
	case attempt == 0:
		return 0
	case back == 0:
		return g.Revision
	case back <= len(g.EarlierRevisions):
		return g.EarlierRevisions[len(g.EarlierRevisions)-back]
	default:
		// The attempt was dispatched by a version that did not store EarlierRevisions.
		return 1
	}
}

// IsOpen reports whether the gap still blocks its run.
func (g *Gap) IsOpen() bool { return g.ClosedAt.IsZero() }

const (
	gapColumns = `run_seq, project, run_id, pipeline, state, route, revision, attempt, round, opened_pass, closed_pass,
		opened_at, dispatched_at, closed_at, claimable_at, lease, lease_id, worker, waiver, waivers, earlier_revisions, body`
	selectGaps = `SELECT seq, ` + gapColumns + ` FROM gaps`
)

func (g *Gap) fields() []any {
	return []any{
		&g.Seq, &g.RunSeq, &g.Project, &g.RunID, &g.Pipeline, (*string)(&g.State), (*string)(&g.Route),
		&g.Revision, &g.Attempt, &g.Round, &g.OpenedPass, &g.ClosedPass,
		micros{&g.OpenedAt}, micros{&g.DispatchedAt}, micros{&g.ClosedAt}, micros{&g.ClaimableAt},
		(*int64)(&g.Lease), &g.LeaseID, &g.Worker, asJSON{&g.Waiver}, asJSON{&g.Waivers}, asJSON{&g.EarlierRevisions}, asJSON{&g.Gap},
	}
}

// Gap returns one gap of a project.
func (q Queries) Gap(ctx context.Context, project, id string) (*Gap, error) {
	return one(ctx, q.db, (*Gap).fields, selectGaps+byKey, project, id)
}

// GapsOf returns every gap that a run has had, oldest first.
func (q Queries) GapsOf(ctx context.Context, run *Run) ([]*Gap, error) {
	if run.Pass == 0 {
		return nil, nil
	}
	return all(ctx, q.db, (*Gap).fields, selectGaps+` WHERE run_seq = $1 ORDER BY seq`, run.Seq)
}

// RunsOfGaps maps each of the gaps that exists to its run.
func (tx *Tx) RunsOfGaps(ctx context.Context, gaps []Key) (map[Key]Key, error) {
	fields := func(g *Gap) []any { return []any{&g.Project, &g.ID, &g.RunID} }
	found, err := allByKeys(ctx, tx.store, tx.db, fields, `SELECT project, id, run_id FROM gaps`+byKey, gaps)
	runs := make(map[Key]Key, len(found))
	for _, gap := range found {
		runs[Key{gap.Project, gap.ID}] = Key{gap.Project, gap.RunID}
	}
	return runs, err
}

// GapsByKey returns those of the gaps that exist.
func (tx *Tx) GapsByKey(ctx context.Context, gaps []Key) ([]*Gap, error) {
	return allByKeys(ctx, tx.store, tx.db, (*Gap).fields, selectGaps+byKey, gaps)
}

// GapFilter selects gaps. An empty field matches all.
type GapFilter struct {
	State                        GapState
	Category                     critic.Category
	RunID, Pipeline, Fingerprint string
}

// Gaps returns a page of a project's gaps, and the next page's cursor.
func (q Queries) Gaps(ctx context.Context, project string, filter GapFilter, page Page) ([]*Gap, int64, error) {
	return list(ctx, q.db, (*Gap).fields, selectGaps, filter.where(project), page)
}

func (f GapFilter) where(project string) (w where) {
	w.within(project, f.RunID)
	if f.State == GapOpen {
		w.add("closed_at IS NULL")
	} else {
		w.equal("state", string(f.State))
	}
	w.equal("category", string(f.Category))
	w.equal("pipeline", f.Pipeline)
	if critic.IsSetFingerprint(f.Fingerprint) {
		w.equal("fingerprint", f.Fingerprint)
	} else if f.Fingerprint != "" {
		parts := critic.SplitFingerprint(f.Fingerprint)
		// A gap's fingerprint has at most MostJoined parts, and each part costs the query a look-up.
		for _, part := range parts[:min(len(parts), critic.MostJoined)] {
			w.add("seq IN (SELECT gap_seq FROM absences WHERE project = ? AND fingerprint = ?)", project, part)
		}
	}
	return w
}

// SaveGaps inserts or updates gaps of locked runs. Claims do not take a run's
// lock, so a gap that is still on the same attempt keeps its stored lease.
func (tx *Tx) SaveGaps(ctx context.Context, gaps ...*Gap) error {
	for _, gap := range gaps {
		if !gap.ClaimableAt.IsZero() {
			tx.signal(ClaimsTopic(gap.Project))
		}
	}
	values := func(g *Gap) []any {
		return append(g.fields()[1:], g.ID, Text(string(g.Category), 200), Text(g.Rule, 200), Text(g.Fingerprint, 200), Text(g.By, 200))
	}
	const sameAttempt = `gaps.attempt = excluded.attempt`
	const stillOut = sameAttempt + ` AND gaps.state = excluded.state`
	err := insertAll(ctx, tx.db, `INSERT INTO gaps (`+gapColumns+`, id, category, rule, fingerprint, owed_by)`, gaps, values, `
		ON CONFLICT (id) DO UPDATE SET
			pipeline = excluded.pipeline, state = excluded.state, fingerprint = excluded.fingerprint, attempt = excluded.attempt,
			round = excluded.round, opened_pass = excluded.opened_pass, closed_pass = excluded.closed_pass,
			dispatched_at = excluded.dispatched_at, closed_at = excluded.closed_at, lease = excluded.lease,
			waiver = excluded.waiver, body = excluded.body, category = excluded.category, rule = excluded.rule, owed_by = excluded.owed_by,
			waivers = excluded.waivers, earlier_revisions = excluded.earlier_revisions,
			revision = CASE WHEN `+sameAttempt+` THEN gaps.revision ELSE excluded.revision END,
			route = CASE WHEN `+sameAttempt+` THEN gaps.route ELSE excluded.route END,
			worker = CASE WHEN `+sameAttempt+` THEN gaps.worker ELSE '' END,
			lease_id = CASE WHEN `+stillOut+` THEN gaps.lease_id ELSE '' END,
			claimable_at = CASE WHEN `+stillOut+` THEN gaps.claimable_at ELSE excluded.claimable_at END`)
	if err != nil {
		return err
	}
	return tx.listAbsences(ctx, gaps)
}

// listAbsences files gaps under each thing that they have lacked, so that its recurrence can be counted.
func (tx *Tx) listAbsences(ctx context.Context, gaps []*Gap) error {
	var rows []*[3]string
	for _, gap := range gaps {
		for i := 0; gap.NewAbsences && i < len(gap.Missing()); i++ {
			rows = append(rows, &[3]string{gap.Project, gap.ID, Text(gap.Missing()[i].Fingerprint, 200)})
		}
	}
	values := func(row *[3]string) []any { return []any{row[0], row[1], row[2]} }
	// Unlike a join, these are planned as index look-ups however small the table once was.
	return insertAll(ctx, tx.db, `WITH listed (project, gap_id, fingerprint) AS (`, rows, values, `)
		INSERT INTO absences (project, fingerprint, gap_seq, run_seq)
		SELECT project, fingerprint, (SELECT seq FROM gaps WHERE id = gap_id), (SELECT run_seq FROM gaps WHERE id = gap_id)
		FROM listed WHERE true ON CONFLICT DO NOTHING`)
}

// DeleteGap removes a provisional gap that came to nothing.
func (tx *Tx) DeleteGap(ctx context.Context, gap *Gap) error {
	if err := exec(ctx, tx.db, `DELETE FROM absences WHERE run_seq = $1 AND gap_seq = $2`, gap.RunSeq, gap.Seq); err != nil {
		return err
	}
	return exec(ctx, tx.db, `DELETE FROM gaps WHERE id = $1`, gap.ID)
}

// RecallGaps takes back a run's gaps that are out, so that none can be claimed.
func (tx *Tx) RecallGaps(ctx context.Context, run *Run) error {
	return exec(ctx, tx.db, `UPDATE gaps SET state = 'queued', claimable_at = NULL, lease_id = ''
		WHERE run_seq = $1 AND state IN ('dispatched', 'reported')`, run.Seq)
}
