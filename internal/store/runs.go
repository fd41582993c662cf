package store

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/lacuna-critic/lacuna/critic"
)

// ErrExists means that another transaction has just made the same row.
var ErrExists = errors.New("already exists")

// Run is where a run stands. Its JSON form is the API's RunSummary.
type Run struct {
	Seq      int64         `json:"-"`
	Project  string        `json:"-"`
	ID       string        `json:"id"`
	Pipeline string        `json:"pipeline,omitempty"`
	Goal     string        `json:"goal,omitempty"`
	Status   critic.Status `json:"status"`
	Reason   string        `json:"reason,omitempty"`
	Revision int           `json:"revision"`
	Pass     int           `json:"pass"`
	Round    int           `json:"round"`
	OpenGaps int           `json:"open_gaps"`
	Checked  int           `json:"checked"`
	Origin   Origin        `json:"origin,omitzero"`
	// Files names the files that it was posted as.
	Files string `json:"files,omitempty"`
	// ExcusedRules has the rule of each gap that a standing excuse kept from opening, with commas between.
	ExcusedRules string    `json:"-"`
	Loop         LoopState `json:"-"`
	CreatedAt    time.Time `json:"created_at"`
	UpdatedAt    time.Time `json:"updated_at"`
	// DueAt is when the sweep must next look at the run, for its deadline or for ReviewAt.
	DueAt time.Time `json:"-"`
}

// Origin says where a hook's verdict came from. A posted transcript has its branch and model.
type Origin struct {
	Host       string `json:"host,omitempty"`
	User       string `json:"user,omitempty"`
	Repository string `json:"repository,omitempty"`
	Branch     string `json:"branch,omitempty"`
	Model      string `json:"model,omitempty"`
}

// LoopState is the loop's working memory of a run. It is stored as JSON, so a
// field may be added but never renamed.
type LoopState struct {
	// Limits are those that the run set for itself.
	Limits       Limits `json:"limits,omitzero"`
	RequireModel bool   `json:"require_model,omitempty"`
	ClaimOnly    bool   `json:"claim_only,omitempty"`
	Draft        bool   `json:"draft,omitempty"`
	FailOnFailed bool   `json:"fail_on_failed,omitempty"`
	// Salt goes into the ids of the run's gaps, so that they are not those of a deleted run with the same id.
	Salt string `json:"salt,omitempty"`
	// Unlisted is the last verdict's MoreGaps.
	Unlisted int `json:"unlisted,omitempty"`
	// FailedStages counts the last verdict's failures.
	FailedStages int `json:"failed_stages,omitempty"`
	// TraceStart is set on a run that a trace made without naming it. RepairChain counts the runs
	// before it that each began while a worker was at work on an earlier one.
	TraceStart  time.Time `json:"trace_start,omitzero"`
	RepairChain int       `json:"repair_chain,omitempty"`
	// Size is the bytes of the record's parts.
	Size int `json:"size,omitempty"`
	// StartedAt and StartRound are what the deadline and the limit on rounds count from. A retry resets them.
	StartedAt  time.Time `json:"started_at,omitzero"`
	StartRound int       `json:"start_round,omitempty"`
	DeadlineAt time.Time `json:"deadline_at,omitzero"`
	// ProgressRound is the round in which a gap last closed.
	ProgressRound int `json:"progress_round,omitempty"`
	// Out counts the gaps that are dispatched and have no result.
	Out int `json:"out,omitempty"`
	// ReviewAt is when to start a review. During a review, it is when to check that the review's job is still alive.
	ReviewAt time.Time `json:"review_at,omitzero"`
	// JobID is the only job that may finish the present review.
	JobID int64 `json:"job_id,omitempty"`
	// Failures and Restarts count the present review's critic errors and lost jobs.
	Failures int `json:"failures,omitempty"`
	Restarts int `json:"restarts,omitempty"`
	// Usage sums every pass.
	Usage  critic.Usage `json:"usage,omitzero"`
	Memory []byte       `json:"memory,omitempty"`
}

// Settled reports whether the loop has stopped for this run.
func (r *Run) Settled() bool { return Settled(r.Status) }

// Settled reports whether the loop stops at status.
func Settled(status critic.Status) bool {
	return status == critic.StatusComplete || status == critic.StatusUnresolved || status == critic.StatusError
}

const (
	runColumns         = `project, id, ` + changingRunColumns
	changingRunColumns = `pipeline, goal, status, reason, revision, pass, round, open_gaps, checked,
		host, user_name, repository, branch, model, files, excused_rules, loop, created_at, updated_at, due_at`
	selectRuns = `SELECT seq, ` + runColumns + ` FROM runs`
)

func (r *Run) fields() []any {
	return []any{
		&r.Seq, &r.Project, &r.ID, &r.Pipeline, &r.Goal, (*string)(&r.Status), &r.Reason, &r.Revision, &r.Pass, &r.Round, &r.OpenGaps, &r.Checked,
		&r.Origin.Host, &r.Origin.User, &r.Origin.Repository, &r.Origin.Branch, &r.Origin.Model, &r.Files, &r.ExcusedRules,
		asJSON{&r.Loop}, micros{&r.CreatedAt}, micros{&r.UpdatedAt}, micros{&r.DueAt},
	}
}

// Run returns one run of a project.
func (q Queries) Run(ctx context.Context, project, id string) (*Run, error) {
	return one(ctx, q.db, (*Run).fields, selectRuns+byKey, project, id)
}

// RunFilter selects runs. An empty field matches all.
type RunFilter struct {
	Status                             critic.Status
	Pipeline, User, Repository, Branch string
}

// Runs returns a page of a project's runs, and the next page's cursor.
func (q Queries) Runs(ctx context.Context, project string, filter RunFilter, page Page) ([]*Run, int64, error) {
	return list(ctx, q.db, (*Run).fields, selectRuns, filter.where(project), page)
}

func (f RunFilter) where(project string) (w where) {
	w.add("project = ?", project)
	w.equal("status", string(f.Status))
	w.equal("pipeline", f.Pipeline)
	for _, origin := range [][2]string{{"user_name", f.User}, {"repository", f.Repository}, {"branch", f.Branch}} {
		if column, value := origin[0], origin[1]; value != "" {
			// The second test lets the planner use the partial index.
			w.add(column+" = ? AND "+column+" <> ''", value)
		}
	}
	return w
}

// DueRuns returns the runs, of any project, whose DueAt has come.
func (q Queries) DueRuns(ctx context.Context, now time.Time, limit int) ([]*Run, error) {
	return all(ctx, q.db, (*Run).fields, selectRuns+` WHERE due_at <= $1 ORDER BY due_at LIMIT $2`, now.UnixMicro(), limit)
}

// Key names the run.
func (r *Run) Key() Key { return Key{r.Project, r.ID} }

func compareKeys(a, b Key) int {
	return cmp.Or(cmp.Compare(a.Project, b.Project), cmp.Compare(a.ID, b.ID))
}

// LockRuns returns those of the runs that exist, and keeps every other writer
// from them until the transaction ends. It locks in one order, so two cannot deadlock.
func (tx *Tx) LockRuns(ctx context.Context, keys ...Key) ([]*Run, error) {
	keys = slices.SortedFunc(slices.Values(keys), compareKeys)
	return allByKeys(ctx, tx.store, tx.db, (*Run).fields, selectRuns+byKey+tx.store.forUpdate, keys)
}

// SaveRuns writes locked runs, and inserts those that have no Seq and gives them one.
func (tx *Tx) SaveRuns(ctx context.Context, runs ...*Run) error {
	var locked, fresh []*Run
	for _, run := range runs {
		tx.signal(RunTopic(run.Project, run.ID), ProjectTopic(run.Project))
		if run.Seq != 0 {
			locked = append(locked, run)
		} else {
			fresh = append(fresh, run)
		}
	}
	if err := tx.insertRuns(ctx, fresh); err != nil || len(locked) == 0 {
		return err
	}
	// These rows exist. An upsert is how both databases update many in one statement.
	return insertAll(ctx, tx.db, `INSERT INTO runs (seq, `+runColumns+`)`, locked, (*Run).fields,
		`ON CONFLICT (seq) DO UPDATE SET `+assignAll(changingRunColumns))
}

func (tx *Tx) insertRuns(ctx context.Context, runs []*Run) error {
	slices.SortFunc(runs, func(a, b *Run) int { return compareKeys(a.Key(), b.Key()) })
	seqs := make(map[Key]int64, len(runs))
	const head, tail = `INSERT INTO runs (` + runColumns + `)`, `ON CONFLICT DO NOTHING RETURNING seq, project, id`
	withoutSeq := func(r *Run) []any { return r.fields()[1:] }
	for query, args := range inserts(head, runs, withoutSeq, tail) {
		inserted, err := all(ctx, tx.db, func(r *Run) []any { return []any{&r.Seq, &r.Project, &r.ID} }, query, args...)
		if err != nil {
			return err
		}
		for _, run := range inserted {
			seqs[run.Key()] = run.Seq
		}
	}
	for _, run := range runs {
		if run.Seq = seqs[run.Key()]; run.Seq == 0 {
			return ErrExists
		}
	}
	return nil
}

// DeleteRun removes a run and everything about it.
func (s *Store) DeleteRun(ctx context.Context, project, id string) error {
	err := s.Update(ctx, func(ctx context.Context, tx *Tx) error {
		runs, err := tx.LockRuns(ctx, Key{project, id})
		if err != nil || len(runs) == 0 {
			return cmp.Or(err, ErrNotFound)
		}
		return errors.Join(tx.DeleteProfile(ctx, runs[0]), tx.deleteRun(ctx, runs[0]))
	})
	if s.eraser != nil {
		return cmp.Or(s.eraser.erase(ctx, err == nil), err)
	}
	return err
}

// deleteRun leaves the run's profile, which belongs to its pipeline's history.
func (tx *Tx) deleteRun(ctx context.Context, run *Run) error {
	tx.signal(RunTopic(run.Project, run.ID), ProjectTopic(run.Project))
	for _, table := range []string{"parts", "passes", "absences", "gaps", "deliveries"} {
		if err := exec(ctx, tx.db, `DELETE FROM `+table+` WHERE run_seq = $1`, run.Seq); err != nil {
			return err
		}
	}
	const ownOrJoined = `DELETE FROM spans WHERE project = $1 AND trace_id = $2 AND run_id = '' OR project = $1 AND run_id = $2`
	if err := exec(ctx, tx.db, ownOrJoined, run.Project, run.ID); err != nil {
		return err
	}
	if err := exec(ctx, tx.db, `DELETE FROM model_cache WHERE project = $1 AND run_id = $2`, run.Project, run.ID); err != nil {
		return err
	}
	return exec(ctx, tx.db, `DELETE FROM runs WHERE seq = $1`, run.Seq)
}

// Backlog returns how many runs are being reviewed, and when the one that has waited longest last changed.
func (q Queries) Backlog(ctx context.Context) (runs int, since time.Time, err error) {
	err = q.db.QueryRowContext(ctx, `SELECT count(*), min(updated_at) FROM runs WHERE due_at IS NOT NULL AND status = 'reviewing'`).
		Scan(&runs, micros{&since})
	return runs, since, err
}
