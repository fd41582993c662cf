package store

import (
	"context"
	"encoding/json"
	"slices"
	"time"

	"github.com/lacuna-critic/lacuna/critic"
)

// Pass is what one pass changed. The lists hold gap ids.
type Pass struct {
	Pass       int           `json:"pass"`
	Revision   int           `json:"revision"`
	Round      int           `json:"round"`
	Status     critic.Status `json:"status"`
	Opened     []string      `json:"opened"`
	Closed     []string      `json:"closed"`
	Dispatched []string      `json:"dispatched"`
	OpenGaps   int           `json:"open_gaps"`
	Checked    int           `json:"checked"`
	Critics    []string      `json:"critics"`
	Usage      critic.Usage  `json:"usage"`
	At         time.Time     `json:"at"`
	RunSeq     int64         `json:"-"`
	// Verdict is JSON. Like Account, it is written with the pass and read apart from it.
	Verdict []byte `json:"-"`
	// Account is what the dashboard shows of the record, as queue/account encodes it.
	Account []byte `json:"-"`
	// EarlierAccount is what stays of the account of the pass before.
	EarlierAccount []byte `json:"-"`
}

// Passes returns a run's passes, oldest first.
func (q Queries) Passes(ctx context.Context, run *Run) ([]*Pass, error) {
	fields := func(p *Pass) []any { return []any{asJSON{p}} }
	return all(ctx, q.db, fields, `SELECT summary FROM passes WHERE run_seq = $1 ORDER BY pass`, run.Seq)
}

// AddPasses stores passes, each of whose verdicts and accounts replaces the one before.
func (tx *Tx) AddPasses(ctx context.Context, passes []*Pass) error {
	const columns = `INSERT INTO passes (run_seq, pass, summary, verdict, account)`
	earlier := slices.DeleteFunc(slices.Clone(passes), func(p *Pass) bool { return p.Pass == 1 })
	err := insertAll(ctx, tx.db, columns, earlier, func(p *Pass) []any {
		return []any{p.RunSeq, p.Pass - 1, []byte("{}"), nil, packed{&p.EarlierAccount}}
	}, `ON CONFLICT (run_seq, pass) DO UPDATE SET verdict = NULL, account = excluded.account`)
	if err != nil {
		return err
	}
	values := func(p *Pass) []any { return []any{p.RunSeq, p.Pass, asJSON{p}, packed{&p.Verdict}, packed{&p.Account}} }
	return insertAll(ctx, tx.db, columns, passes, values, "")
}

// Verdict is the last pass's findings under the run's present status. Its JSON form is the API's Run.
type Verdict struct {
	critic.Verdict
	Round      int       `json:"round"`
	Draft      bool      `json:"draft,omitempty"`
	Origin     Origin    `json:"origin,omitzero"`
	CreatedAt  time.Time `json:"created_at"`
	UpdatedAt  time.Time `json:"updated_at"`
	DeadlineAt time.Time `json:"deadline_at,omitzero"`
}

// Verdict returns a run's verdict, read in one statement so that it is never half of two.
func (q Queries) Verdict(ctx context.Context, project, id string) (*Verdict, error) {
	var encoded []byte
	run, err := one(ctx, q.db, func(r *Run) []any { return append(r.fields(), packed{&encoded}) },
		`SELECT seq, `+runColumns+`, (SELECT verdict FROM passes WHERE run_seq = runs.seq AND passes.pass = runs.pass)
		FROM runs`+byKey, project, id)
	if err != nil {
		return nil, err
	}
	findings := critic.NewVerdict(id, run.Status)
	if encoded != nil {
		if err := json.Unmarshal(encoded, &findings); err != nil {
			return nil, err
		}
	}
	return run.Verdict(findings), nil
}

// Verdict puts a pass's findings under the run's present status.
func (r *Run) Verdict(findings critic.Verdict) *Verdict {
	findings.ID, findings.Pipeline, findings.Status, findings.Reason = r.ID, r.Pipeline, r.Status, r.Reason
	findings.Revision, findings.Pass, findings.Usage = r.Revision, r.Pass, r.Loop.Usage
	return &Verdict{
		Verdict: findings, Round: r.Round, Draft: r.Loop.Draft, Origin: r.Origin,
		CreatedAt: r.CreatedAt, UpdatedAt: r.UpdatedAt, DeadlineAt: r.Loop.DeadlineAt,
	}
}
