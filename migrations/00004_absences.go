package migrations

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"time"

	"github.com/pressly/goose/v3"

	"github.com/lacuna-critic/lacuna/critic"
)

// InGo returns the migrations that rewrite stored JSON, which SQL cannot do on both databases.
func InGo() []*goose.Migration {
	return []*goose.Migration{goose.NewGoMigration(4, &goose.GoFunc{RunTx: splitAbsences}, nil)}
}

// splitAbsences gives each missing thing a fingerprint of its own. Before this migration, one fingerprint stood for every locale of
// a dimension, every test file or every shard of a stage. A waiver goes on covering exactly what its gap named. No id changes.
func splitAbsences(ctx context.Context, tx *sql.Tx) error {
	for _, statement := range []string{
		`ALTER TABLE gaps ADD COLUMN waivers BYTEA`,
		`ALTER TABLE gaps ADD COLUMN earlier_revisions BYTEA`,
		// Each single thing that a gap has lacked.
		`CREATE TABLE absences (
			project     TEXT NOT NULL,
			fingerprint TEXT NOT NULL,
			gap_seq     BIGINT NOT NULL,
			run_seq     BIGINT NOT NULL,
			PRIMARY KEY (project, fingerprint, gap_seq)
		)`,
		`CREATE INDEX absences_by_run ON absences (run_seq, gap_seq)`,
	} {
		if _, err := tx.ExecContext(ctx, statement); err != nil {
			return err
		}
	}
	// An excuse finds its gap by the old fingerprint, so the excuses go first.
	if err := splitExcuses(ctx, tx); err != nil {
		return err
	}
	if err := splitGaps(ctx, tx); err != nil {
		return err
	}
	_, err := tx.ExecContext(ctx, `INSERT INTO absences SELECT project, fingerprint, seq, run_seq FROM gaps WHERE waivers IS NULL`)
	return err
}

type waiver struct {
	Fingerprint string           `json:"fingerprint,omitempty"`
	Action      string           `json:"action,omitempty"`
	Reason      string           `json:"reason"`
	By          string           `json:"by"`
	At          time.Time        `json:"at"`
	Covers      []critic.Absence `json:"covers,omitempty"`
}

type storedGap struct {
	seq    int64
	gap    critic.Gap
	waiver *waiver
}

// query reads all its rows before it returns, since a transaction can run only one statement at a time.
func query[T any](ctx context.Context, tx *sql.Tx, scan func(*sql.Rows) (T, error), text string, args ...any) (found []T, err error) {
	rows, err := tx.QueryContext(ctx, text, args...)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	for rows.Next() {
		row, err := scan(rows)
		if err != nil {
			return nil, err
		}
		found = append(found, row)
	}
	return found, rows.Err()
}

func scanGap(rows *sql.Rows) (stored storedGap, err error) {
	var body, waived []byte
	err = errors.Join(rows.Scan(&stored.seq, &body, &waived), json.Unmarshal(body, &stored.gap), json.Unmarshal(waived, &stored.waiver))
	return stored, err
}

func encode(value any) []byte {
	data, _ := json.Marshal(value) // It was read from JSON.
	return data
}

// splitGaps lists the absences of each gap that is open or waived. A hook's gaps are never waived.
func splitGaps(ctx context.Context, tx *sql.Tx) error {
	for after := int64(0); ; {
		gaps, err := query(ctx, tx, scanGap, `SELECT seq, body, waiver FROM gaps
			WHERE seq > $1 AND state <> 'closed' AND run_id NOT LIKE 'session:%' ORDER BY seq LIMIT 500`, after)
		if err != nil || len(gaps) == 0 {
			return err
		}
		for _, stored := range gaps {
			if err := splitGap(ctx, tx, stored); err != nil {
				return err
			}
			after = stored.seq
		}
	}
}

func splitGap(ctx context.Context, tx *sql.Tx, stored storedGap) error {
	gap, waivers := &stored.gap, []*waiver{}
	gap.Absences = absencesOf(gap)
	if gap.Fingerprint = critic.FingerprintOf(gap.Absences); stored.waiver != nil {
		stored.waiver.Covers, waivers = gap.Absences, append(waivers, stored.waiver)
	}
	_, err := tx.ExecContext(ctx, `UPDATE gaps SET fingerprint = $2, body = $3, waiver = $4, waivers = $5 WHERE seq = $1`,
		stored.seq, gap.Fingerprint, encode(gap), encode(stored.waiver), encode(waivers))
	for i := 0; i < len(gap.Absences) && err == nil; i++ {
		_, err = tx.ExecContext(ctx, `INSERT INTO absences SELECT project, $2, seq, run_seq FROM gaps WHERE seq = $1 ON CONFLICT DO NOTHING`,
			stored.seq, gap.Absences[i].Fingerprint)
	}
	return err
}

type storedExcuse struct {
	project, pipeline string
	waiver
}

func splitExcuses(ctx context.Context, tx *sql.Tx) error {
	excuses, err := query(ctx, tx, func(rows *sql.Rows) (e storedExcuse, err error) {
		var body []byte
		err = errors.Join(rows.Scan(&e.project, &e.pipeline, &body), json.Unmarshal(body, &e.waiver))
		return e, err
	}, `SELECT project, pipeline, body FROM excuses`)
	if err != nil {
		return err
	}
	if _, err := tx.ExecContext(ctx, `DELETE FROM excuses`); err != nil {
		return err
	}
	for _, excuse := range excuses {
		gap, err := excusedGap(ctx, tx, excuse)
		if err != nil {
			return err
		}
		for _, absence := range absencesOf(gap) {
			excuse.Fingerprint, excuse.Action = absence.Fingerprint, absence.Action
			_, err := tx.ExecContext(ctx, `INSERT INTO excuses (project, pipeline, fingerprint, body)
				VALUES ($1, $2, $3, $4) ON CONFLICT DO NOTHING`,
				excuse.project, excuse.pipeline, excuse.Fingerprint, encode(excuse.waiver))
			if err != nil {
				return err
			}
		}
	}
	return nil
}

// excusedGap returns the gap that the reviewer saw or, where its run is gone, what the excuse says of it.
func excusedGap(ctx context.Context, tx *sql.Tx, excuse storedExcuse) (*critic.Gap, error) {
	gaps, err := query(ctx, tx, scanGap, `SELECT seq, body, waiver FROM gaps
		WHERE project = $1 AND fingerprint = $2 AND pipeline = $3 AND opened_at <= $4 ORDER BY seq DESC LIMIT 100`,
		excuse.project, excuse.Fingerprint, excuse.pipeline, excuse.At.UnixMicro())
	for _, stored := range gaps {
		// An excuse that an admin gave by fingerprint has no action.
		if excuse.Action == "" || excuse.Action == stored.gap.Action {
			return &stored.gap, err
		}
	}
	return gapFromAction(excuse.Fingerprint, excuse.Action), err
}
