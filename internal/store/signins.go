package store

import (
	"context"
	"time"
)

// SignIn returns a secret that stands for a live token until the given time, or ErrNotFound.
func (s *Store) SignIn(ctx context.Context, tokenID string, until time.Time) (string, error) {
	if err := exec(ctx, s.writers, `DELETE FROM sign_ins WHERE expires_at < $1`, Now().UnixMicro()); err != nil {
		return "", err
	}
	secret := NewID("browser")
	return secret, execOne(ctx, s.writers, `INSERT INTO sign_ins (hash, token_hash, expires_at)
		SELECT $1, hash, $2 FROM tokens WHERE id = $3 AND revoked_at IS NULL`, hashSecret(secret), until.UnixMicro(), tokenID)
}

// SignedIn returns the live token that a sign-in's secret stands for, or ErrNotFound.
func (q Queries) SignedIn(ctx context.Context, secret string) (*Token, error) {
	return one(ctx, q.db, (*Token).fields, selectTokens+` WHERE revoked_at IS NULL
		AND hash = (SELECT token_hash FROM sign_ins WHERE sign_ins.hash = $1 AND expires_at > $2)`, hashSecret(secret), Now().UnixMicro())
}

// SignOut ends a sign-in.
func (s *Store) SignOut(ctx context.Context, secret string) error {
	return exec(ctx, s.writers, `DELETE FROM sign_ins WHERE hash = $1`, hashSecret(secret))
}
