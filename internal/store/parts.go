package store

import (
	"context"
	"time"
)

// PartKind says how a part of a record arrived.
type PartKind string

// The kinds of part. A run has one post; the others only ever grow in number.
const (
	PartPost   PartKind = "post"
	PartStages PartKind = "stages"
	PartResult PartKind = "result"
)

// Part is one piece of a run's record. Its JSON form is a result as the API lists it.
type Part struct {
	RunSeq int64 `json:"-"`
	// Revision is the one that the part made.
	Revision int      `json:"revision"`
	Kind     PartKind `json:"-"`
	// Hash identifies what was sent, so that a repeat can be told.
	Hash      string    `json:"-"`
	GapID     string    `json:"-"`
	Attempt   int       `json:"attempt"`
	Error     string    `json:"error,omitempty"`
	By        string    `json:"by"`
	CreatedAt time.Time `json:"at"`
	// Content is JSON that only the loop reads.
	Content []byte `json:"-"`
}

const partHead = `run_seq, revision, kind, hash, gap_id, attempt, error, sent_by, created_at`

func (p *Part) head() []any {
	return []any{&p.RunSeq, &p.Revision, (*string)(&p.Kind), &p.Hash, &p.GapID, &p.Attempt, &p.Error, &p.By, micros{&p.CreatedAt}}
}

func (p *Part) fields() []any { return append(p.head(), packed{&p.Content}) }

// Parts returns a run's parts, oldest first.
func (q Queries) Parts(ctx context.Context, run *Run) ([]*Part, error) {
	return all(ctx, q.db, (*Part).fields, `SELECT `+partHead+`, content FROM parts WHERE run_seq = $1 ORDER BY revision`, run.Seq)
}

// Post returns the part that was last posted as the run's whole record.
func (q Queries) Post(ctx context.Context, run *Run) (*Part, error) {
	return one(ctx, q.db, (*Part).fields, `SELECT `+partHead+`, content FROM parts WHERE run_seq = $1 AND kind = 'post'`, run.Seq)
}

// LastPart returns a run's newest part, without its content.
func (q Queries) LastPart(ctx context.Context, run *Run) (*Part, error) {
	return one(ctx, q.db, (*Part).head, `SELECT `+partHead+` FROM parts WHERE run_seq = $1 ORDER BY revision DESC LIMIT 1`, run.Seq)
}

// Results returns what was reported for a gap, oldest first and without content.
func (q Queries) Results(ctx context.Context, gap *Gap) ([]*Part, error) {
	return all(ctx, q.db, (*Part).head, `SELECT `+partHead+` FROM parts WHERE gap_id = $1 AND gap_id <> '' ORDER BY revision`, gap.ID)
}

// AddParts stores parts.
func (tx *Tx) AddParts(ctx context.Context, parts []*Part) error {
	return insertAll(ctx, tx.db, `INSERT INTO parts (`+partHead+`, content)`, parts, (*Part).fields, "")
}

// DeletePart removes a post that a newer one replaces.
func (tx *Tx) DeletePart(ctx context.Context, part *Part) error {
	return exec(ctx, tx.db, `DELETE FROM parts WHERE run_seq = $1 AND revision = $2`, part.RunSeq, part.Revision)
}

// HasPart reports whether a run has a part with this hash.
func (q Queries) HasPart(ctx context.Context, run *Run, hash string) (found bool, err error) {
	err = q.db.QueryRowContext(ctx, `SELECT EXISTS (SELECT 1 FROM parts WHERE run_seq = $1 AND hash = $2)`, run.Seq, hash).Scan(&found)
	return found, err
}
