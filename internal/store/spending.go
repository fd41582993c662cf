package store

import (
	"context"
	"time"
)

// TokensSpent returns how many of the model's tokens a project has spent on the day of now, in UTC.
func (q Queries) TokensSpent(ctx context.Context, project string, now time.Time) (tokens int, err error) {
	err = q.db.QueryRowContext(ctx, `SELECT coalesce(max(tokens), 0) FROM model_spending WHERE project = $1 AND day = $2`,
		project, now.UTC().Format(time.DateOnly)).Scan(&tokens)
	return tokens, err
}

// SpendTokens adds to what TokensSpent returns.
func (s *Store) SpendTokens(ctx context.Context, project string, now time.Time, tokens int) error {
	return exec(ctx, s.writers, `INSERT INTO model_spending AS spent (project, day, tokens) VALUES ($1, $2, $3)
		ON CONFLICT (project) DO UPDATE
		SET day = excluded.day, tokens = excluded.tokens + CASE WHEN spent.day = excluded.day THEN spent.tokens ELSE 0 END`,
		project, now.UTC().Format(time.DateOnly), tokens)
}
