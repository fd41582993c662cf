package store

import (
	"context"
	"errors"
	"time"
)

// modelCacheTime outlasts any loop with the default deadline, and bounds how
// long a deleted run's quotes can linger.
const modelCacheTime = 7 * 24 * time.Hour

// ModelCache keeps the model critic's answers, so that replicas share them.
type ModelCache struct{ store *Store }

// ModelCache returns the store's cache.
func (s *Store) ModelCache() ModelCache { return ModelCache{s} }

// Get returns the value under key, and whether there is one.
func (c ModelCache) Get(ctx context.Context, key string) ([]byte, bool, error) {
	value, err := one(ctx, c.store.db, itself[[]byte], `SELECT answer FROM model_cache WHERE id = $1`, key)
	if errors.Is(err, ErrNotFound) {
		return nil, false, nil
	} else if err != nil {
		return nil, false, err
	}
	return *value, true, nil
}

// Put stores value under key.
func (c ModelCache) Put(ctx context.Context, key string, value []byte) error {
	return exec(ctx, c.store.writers, `INSERT INTO model_cache (id, answer, expires_at) VALUES ($1, $2, $3)
		ON CONFLICT (id) DO UPDATE SET answer = excluded.answer, expires_at = excluded.expires_at`, key, value, Now().Add(modelCacheTime).UnixMicro())
}
