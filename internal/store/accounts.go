package store

import (
	"context"
	"errors"
)

// Account returns the account that a pass kept, or nil if it kept none.
func (q Queries) Account(ctx context.Context, run *Run, pass int) ([]byte, error) {
	account, err := one(ctx, q.db, func(json *[]byte) []any { return []any{packed{json}} },
		`SELECT account FROM passes WHERE run_seq = $1 AND pass = $2`, run.Seq, pass)
	if errors.Is(err, ErrNotFound) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	return *account, nil
}
