package store

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"slices"
	"strings"
	"time"
)

// Role is what a token may do.
type Role string

// The roles. Each may do what the ones before it may.
const (
	RolePipeline Role = "pipeline"
	RoleReviewer Role = "reviewer"
	RoleAdmin    Role = "admin"
)

// Roles lists the roles from least to most.
var Roles = []Role{RolePipeline, RoleReviewer, RoleAdmin}

// Allows reports whether r may do what least may.
func (r Role) Allows(least Role) bool { return slices.Index(Roles, r) >= slices.Index(Roles, least) }

const (
	// DefaultProject is the project of the first token.
	DefaultProject = "default"
	// FirstTokenID is the id of the admin token that a server starts with.
	FirstTokenID = "tok_first"
	// tokenCacheTime is how long another process may still honour a revoked token.
	tokenCacheTime = time.Second
)

// Token is a bearer token, without its secret.
type Token struct {
	ID        string    `json:"id"`
	Project   string    `json:"project"`
	Name      string    `json:"name"`
	Role      Role      `json:"role"`
	CreatedAt time.Time `json:"created_at"`
	RevokedAt time.Time `json:"revoked_at,omitzero"`
}

const selectTokens = `SELECT id, project, name, role, created_at, revoked_at FROM tokens`

func (t *Token) fields() []any {
	return []any{&t.ID, &t.Project, &t.Name, (*string)(&t.Role), micros{&t.CreatedAt}, micros{&t.RevokedAt}}
}

// NewSecret returns a token's secret, with 130 random bits.
func NewSecret() string { return NewID("lacuna") }

func hashSecret(secret string) string {
	sum := sha256.Sum256([]byte(secret))
	return hex.EncodeToString(sum[:])
}

// NewToken is a token with its secret, which is never seen again.
type NewToken struct {
	Token
	Secret string `json:"secret"`
}

// ErrNameTaken refuses a second token of one name, since a waiver records only the name of who gave it.
var ErrNameTaken = errors.New("the project already has a token of that name; choose another, or revoke that one first")

// CreateToken makes a token, and keeps only a hash of its secret.
func (s *Store) CreateToken(ctx context.Context, project, name string, role Role) (*NewToken, error) {
	tokens, err := s.Tokens(ctx, project)
	if err != nil {
		return nil, err
	}
	if slices.ContainsFunc(tokens, func(t *Token) bool { return t.RevokedAt.IsZero() && strings.EqualFold(t.Name, name) }) {
		return nil, ErrNameTaken
	}
	made := &NewToken{Token{ID: NewID("tok"), Project: project, Name: name, Role: role, CreatedAt: Now()}, NewSecret()}
	return made, s.insertToken(ctx, &made.Token, made.Secret, "")
}

// IsLastAdmin reports whether t is the only live admin token among its project's tokens.
func (t *Token) IsLastAdmin(tokens []*Token) bool {
	isAdmin := func(t *Token) bool { return t.Role == RoleAdmin && t.RevokedAt.IsZero() }
	return isAdmin(t) && !slices.ContainsFunc(tokens, func(other *Token) bool { return other.ID != t.ID && isAdmin(other) })
}

// SetFirstToken gives the first admin token its secret. Unless replace is set,
// one that exists is left alone. A revoked one comes back only with a new secret.
func (s *Store) SetFirstToken(ctx context.Context, secret string, replace bool) error {
	token := &Token{ID: FirstTokenID, Project: DefaultProject, Name: "admin", Role: RoleAdmin, CreatedAt: Now()}
	if err := s.insertToken(ctx, token, secret, `ON CONFLICT DO NOTHING`); err != nil || !replace {
		return err
	}
	return exec(ctx, s.writers, `UPDATE tokens SET hash = $2, revoked_at = NULL
		WHERE id = $1 AND NOT EXISTS (SELECT 1 FROM tokens WHERE hash = $2)`, FirstTokenID, hashSecret(secret))
}

func (s *Store) insertToken(ctx context.Context, token *Token, secret, conflict string) error {
	return exec(ctx, s.writers, `INSERT INTO tokens (id, project, name, role, created_at, revoked_at, hash)
		VALUES ($1, $2, $3, $4, $5, $6, $7) `+conflict, append(token.fields(), hashSecret(secret))...)
}

// Token returns a token by id, even a revoked one.
func (q Queries) Token(ctx context.Context, id string) (*Token, error) {
	return one(ctx, q.db, (*Token).fields, selectTokens+` WHERE id = $1`, id)
}

// Tokens returns a project's tokens, or every project's if project is empty.
func (q Queries) Tokens(ctx context.Context, project string) ([]*Token, error) {
	return all(ctx, q.db, (*Token).fields, selectTokens+` WHERE $1 IN (project, '') ORDER BY project, created_at`, project)
}

// RevokeToken ends a token's use.
func (s *Store) RevokeToken(ctx context.Context, project, id string) error {
	defer s.tokens.Clear()
	return execOne(ctx, s.writers, `UPDATE tokens SET revoked_at = COALESCE(revoked_at, $3) WHERE project = $1 AND id = $2`,
		project, id, Now().UnixMicro())
}

type cachedToken struct {
	token *Token
	until time.Time
}

// Authenticate returns the live token that has secret, or ErrNotFound.
func (s *Store) Authenticate(ctx context.Context, secret string) (*Token, error) {
	hash := hashSecret(secret)
	if cached, found := s.tokens.Load(hash); found && time.Now().Before(cached.(cachedToken).until) {
		return cached.(cachedToken).token, nil
	}
	token, err := one(ctx, s.db, (*Token).fields, selectTokens+` WHERE hash = $1 AND revoked_at IS NULL`, hash)
	if err == nil {
		s.tokens.Store(hash, cachedToken{token, time.Now().Add(tokenCacheTime)})
	}
	return token, err
}
