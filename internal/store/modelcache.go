package store

import (
	"context"
	"time"
)

// modelCacheTime outlasts any loop with the default deadline.
const modelCacheTime = 7 * 24 * time.Hour

// ModelCache keeps the model critic's answers, so that replicas share them. Projects
// do not: a hit would tell one project what another had sent.
type ModelCache struct{ store *Store }

// ModelCache returns the store's cache. Its methods need a context from WithRun.
func (s *Store) ModelCache() ModelCache { return ModelCache{s} }

type runContextKey struct{}

// WithRun tells the model's cache which run is being judged.
func WithRun(ctx context.Context, run Key) context.Context {
	return context.WithValue(ctx, runContextKey{}, run)
}

func runOf(ctx context.Context) Key { return ctx.Value(runContextKey{}).(Key) }

// Get returns the project's value under key, and whether there is one.
func (c ModelCache) Get(ctx context.Context, key string) ([]byte, bool, error) {
	found, err := column[[]byte](ctx, c.store.db, `SELECT answer FROM model_cache WHERE id = $1`, key+"/"+runOf(ctx).Project)
	if len(found) == 0 {
		return nil, false, err
	}
	return found[0], true, nil
}

// Put stores value under key, unless the run was deleted while the model was answering.
func (c ModelCache) Put(ctx context.Context, key string, value []byte) error {
	run := runOf(ctx)
	return exec(ctx, c.store.writers, `INSERT INTO model_cache (project, run_id, id, answer, expires_at)
		SELECT project, id, $3, $4, $5 FROM runs`+byKey+` ON CONFLICT (id) DO UPDATE SET `+assignAll("run_id, answer, expires_at"),
		run.Project, run.ID, key+"/"+run.Project, value, Now().Add(modelCacheTime).UnixMicro())
}
