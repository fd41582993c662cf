package store

import (
	"context"
	"errors"
	"time"

	"github.com/lacuna-critic/lacuna/critic"
)

// ErrExists means that another transaction has just made the same row.
var ErrExists = errors.New("already exists")

// Run is where a run stands. Its JSON form is the API's RunSummary.
type Run struct {
	Seq       int64         `json:"-"`
	Project   string        `json:"-"`
	ID        string        `json:"id"`
	Pipeline  string        `json:"pipeline,omitempty"`
	Goal      string        `json:"goal,omitempty"`
	Status    critic.Status `json:"status"`
	Reason    string        `json:"reason,omitempty"`
	Revision  int           `json:"revision"`
	Pass      int           `json:"pass"`
	Round     int           `json:"round"`
	OpenGaps  int           `json:"open_gaps"`
	Checked   int           `json:"checked"`
	Origin    Origin        `json:"origin,omitzero"`
	Loop      LoopState     `json:"-"`
	CreatedAt time.Time     `json:"created_at"`
	UpdatedAt time.Time     `json:"updated_at"`
	// DueAt is when the loop must next look at the run unasked.
	DueAt time.Time `json:"-"`
}

// Origin says where a hook's verdict came from.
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
	// Size is the bytes of the record's parts.
	Size int `json:"size,omitempty"`
	// StartedAt and StartRound are where the present go began; a retry moves them.
	StartedAt  time.Time `json:"started_at,omitzero"`
	StartRound int       `json:"start_round,omitempty"`
	DeadlineAt time.Time `json:"deadline_at,omitzero"`
	// ProgressRound is the round in which a gap last closed.
	ProgressRound int `json:"progress_round,omitempty"`
	// ReviewAt is when to start a review or, during one, when to doubt that it is alive.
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
	runColumns = `project, id, pipeline, goal, status, reason, revision, pass, round, open_gaps, checked,
		host, user_name, repository, branch, model, loop, created_at, updated_at, due_at`
	selectRuns = `SELECT seq, ` + runColumns + ` FROM runs`
)

func (r *Run) fields() []any {
	return []any{
		&r.Seq, &r.Project, &r.ID, &r.Pipeline, &r.Goal, (*string)(&r.Status), &r.Reason, &r.Revision, &r.Pass, &r.Round, &r.OpenGaps, &r.Checked,
		&r.Origin.Host, &r.Origin.User, &r.Origin.Repository, &r.Origin.Branch, &r.Origin.Model,
		asJSON{&r.Loop}, micros{&r.CreatedAt}, micros{&r.UpdatedAt}, micros{&r.DueAt},
	}
}

// Run returns one run of a project.
func (q Queries) Run(ctx context.Context, project, id string) (*Run, error) {
	return one(ctx, q.db, (*Run).fields, selectRuns+` WHERE project = $1 AND id = $2`, project, id)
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

// LockRun returns a run and keeps every other writer from it until the transaction ends.
func (tx *Tx) LockRun(ctx context.Context, project, id string) (*Run, error) {
	return one(ctx, tx.db, (*Run).fields, selectRuns+` WHERE project = $1 AND id = $2`+tx.store.forUpdate, project, id)
}

// LockRunOfGap is LockRun for the run that has a gap.
func (tx *Tx) LockRunOfGap(ctx context.Context, project, gapID string) (*Run, error) {
	return one(ctx, tx.db, (*Run).fields,
		selectRuns+` WHERE seq = (SELECT run_seq FROM gaps WHERE id = $2 AND project = $1)`+tx.store.forUpdate, project, gapID)
}

// SaveRun writes a locked run, or inserts one that has no Seq and gives it one.
func (tx *Tx) SaveRun(ctx context.Context, run *Run) error {
	tx.signal(RunTopic(run.Project, run.ID), ProjectTopic(run.Project))
	fields := run.fields()
	if run.Seq != 0 {
		return exec(ctx, tx.db, `UPDATE runs SET (`+runColumns+`) = `+tuple(2, len(fields)-1)+` WHERE seq = $1`, fields...)
	}
	seq, err := one(ctx, tx.db, itself[int64],
		`INSERT INTO runs (`+runColumns+`) VALUES `+tuple(1, len(fields)-1)+` ON CONFLICT DO NOTHING RETURNING seq`, fields[1:]...)
	if errors.Is(err, ErrNotFound) {
		return ErrExists
	} else if err != nil {
		return err
	}
	run.Seq = *seq
	return nil
}

// DeleteRun removes a run and everything about it.
func (s *Store) DeleteRun(ctx context.Context, project, id string) error {
	return s.Update(ctx, func(ctx context.Context, tx *Tx) error {
		run, err := tx.LockRun(ctx, project, id)
		if err != nil {
			return err
		}
		return tx.deleteRun(ctx, run)
	})
}

func (tx *Tx) deleteRun(ctx context.Context, run *Run) error {
	tx.signal(RunTopic(run.Project, run.ID), ProjectTopic(run.Project))
	for _, table := range []string{"parts", "passes", "gaps", "deliveries"} {
		if err := exec(ctx, tx.db, `DELETE FROM `+table+` WHERE run_seq = $1`, run.Seq); err != nil {
			return err
		}
	}
	if err := exec(ctx, tx.db, `DELETE FROM spans WHERE project = $1 AND trace_id = $2`, run.Project, run.ID); err != nil {
		return err
	}
	if err := tx.DeleteProfile(ctx, run); err != nil {
		return err
	}
	return exec(ctx, tx.db, `DELETE FROM runs WHERE seq = $1`, run.Seq)
}

// Backlog returns how many runs are being reviewed, and when the one that has waited longest last changed.
func (q Queries) Backlog(ctx context.Context) (runs int, since time.Time, err error) {
	err = q.db.QueryRowContext(ctx, `SELECT count(*), min(updated_at) FROM runs WHERE due_at IS NOT NULL AND status = 'reviewing'`).Scan(&runs, micros{&since})
	return runs, since, err
}
