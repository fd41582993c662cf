package store

import (
	"context"
	"errors"
	"time"
)

// Reservation is an earlier use of an idempotency key.
type Reservation struct {
	// Request identifies what was asked.
	Request string
	// Answer is nil until that request has been answered.
	Answer []byte
}

// Reserve takes an idempotency key until the given time. If the key is in use,
// it returns that use instead.
func (s *Store) Reserve(ctx context.Context, key, request string, until time.Time) (*Reservation, error) {
	err := execOne(context.WithoutCancel(ctx), s.writers, `INSERT INTO idempotency_keys (id, request, expires_at) VALUES ($1, $2, $3)
		ON CONFLICT (id) DO UPDATE SET request = excluded.request, answer = NULL, expires_at = excluded.expires_at
		WHERE idempotency_keys.expires_at < $4`, key, request, until.UnixMicro(), Now().UnixMicro())
	if !errors.Is(err, ErrNotFound) {
		return nil, err
	}
	earlier, err := one(ctx, s.db, func(r *Reservation) []any { return []any{&r.Request, &r.Answer} },
		`SELECT request, answer FROM idempotency_keys WHERE id = $1`, key)
	if errors.Is(err, ErrNotFound) {
		// It was released in between; the caller is told to come again.
		return &Reservation{Request: request}, nil
	}
	return earlier, err
}

// Hold keeps a reserved key until the given time, with its answer once there is
// one. A time in the past releases it.
func (s *Store) Hold(ctx context.Context, key string, answer []byte, until time.Time) error {
	return exec(ctx, s.writers, `UPDATE idempotency_keys SET answer = $2, expires_at = $3 WHERE id = $1 AND answer IS NULL`,
		key, answer, until.UnixMicro())
}
