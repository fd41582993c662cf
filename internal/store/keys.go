package store

import (
	"context"
	"crypto/rand"
)

// SharedKey returns the random key of that name, which is the same for every replica and never changes.
func (s *Store) SharedKey(ctx context.Context, name string) (key string, err error) {
	err = s.writers.QueryRowContext(ctx, `INSERT INTO shared_keys (name, value) VALUES ($1, $2)
		ON CONFLICT (name) DO UPDATE SET name = excluded.name RETURNING value`, name, rand.Text()).Scan(&key)
	return key, err
}
