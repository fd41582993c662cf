package store

import (
	"context"
	"time"
)

// Prune removes what has expired and, unless before is zero, the runs that
// stopped changing before then. It returns how many runs went.
func (s *Store) Prune(ctx context.Context, before time.Time) (int, error) {
	for _, table := range []string{"idempotency_keys", "model_cache", "spans"} {
		if err := exec(ctx, s.writers, `DELETE FROM `+table+` WHERE expires_at < $1`, Now().UnixMicro()); err != nil {
			return 0, err
		}
	}
	if before.IsZero() {
		return 0, nil
	}
	// Test deliveries belong to no run.
	if err := exec(ctx, s.writers, `DELETE FROM deliveries WHERE run_seq = 0 AND created_at < $1`, before.UnixMicro()); err != nil {
		return 0, err
	}
	for total := 0; ; {
		pruned, err := s.pruneRuns(ctx, before)
		if total += pruned; err != nil {
			return total, err
		} else if pruned == 0 {
			return total, s.pruneProfiles(ctx)
		}
	}
}

// pruneRuns takes few runs at a time, so that SQLite's writer is never held for long.
func (s *Store) pruneRuns(ctx context.Context, before time.Time) (pruned int, err error) {
	err = s.Update(ctx, func(ctx context.Context, tx *Tx) error {
		runs, err := all(ctx, tx.db, (*Run).fields, selectRuns+` WHERE updated_at < $1 AND due_at IS NULL
			AND NOT EXISTS (SELECT 1 FROM deliveries WHERE run_seq = runs.seq AND state = 'pending')
			ORDER BY seq LIMIT 50`+s.skipLocked, before.UnixMicro())
		if err != nil {
			return err
		}
		for _, run := range runs {
			if err := tx.deleteRun(ctx, run); err != nil {
				return err
			}
		}
		pruned = len(runs)
		return nil
	})
	return pruned, err
}
