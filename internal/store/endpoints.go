package store

import (
	"context"
	"time"
)

// Endpoint is a URL that receives a project's webhooks.
type Endpoint struct {
	ID      string `json:"id"`
	Project string `json:"-"`
	URL     string `json:"url"`
	// Pipelines and Events narrow what it receives; empty means all.
	Pipelines []string `json:"pipelines"`
	Events    []string `json:"events"`
	Secret    string   `json:"-"`
	// OldSecret also signs until OldSecretUntil, so that a receiver can change over.
	OldSecret      string    `json:"-"`
	OldSecretUntil time.Time `json:"-"`
	Disabled       bool      `json:"disabled"`
	DisabledReason string    `json:"disabled_reason,omitempty"`
	CreatedAt      time.Time `json:"created_at"`
}

const (
	endpointColumns = `id, project, url, pipelines, events, secret, old_secret, old_secret_until, disabled, disabled_reason, created_at`
	selectEndpoints = `SELECT ` + endpointColumns + ` FROM endpoints`
)

func (e *Endpoint) fields() []any {
	return []any{
		&e.ID, &e.Project, &e.URL, asJSON{&e.Pipelines}, asJSON{&e.Events}, &e.Secret, &e.OldSecret,
		micros{&e.OldSecretUntil}, &e.Disabled, &e.DisabledReason, micros{&e.CreatedAt},
	}
}

// Endpoint returns one endpoint of a project.
func (q Queries) Endpoint(ctx context.Context, project, id string) (*Endpoint, error) {
	return one(ctx, q.db, (*Endpoint).fields, selectEndpoints+` WHERE project = $1 AND id = $2`, project, id)
}

// Endpoints returns a project's endpoints, newest first.
func (q Queries) Endpoints(ctx context.Context, project string) ([]*Endpoint, error) {
	return all(ctx, q.db, (*Endpoint).fields, selectEndpoints+` WHERE project = $1 ORDER BY seq DESC`, project)
}

// AddEndpoint stores a new endpoint.
func (s *Store) AddEndpoint(ctx context.Context, endpoint *Endpoint) error {
	return insertAll(ctx, s.writers, `INSERT INTO endpoints (`+endpointColumns+`)`, []*Endpoint{endpoint}, (*Endpoint).fields, "")
}

// DisableEndpoint switches an endpoint off, or on again if reason is empty.
func (s *Store) DisableEndpoint(ctx context.Context, project, id, reason string) (*Endpoint, error) {
	return one(ctx, s.writers, (*Endpoint).fields, `UPDATE endpoints SET disabled = $3, disabled_reason = $4
		WHERE project = $1 AND id = $2 RETURNING `+endpointColumns, project, id, reason != "", reason)
}

// ReplaceSecret makes secret the endpoint's own, and keeps the one before until oldUntil.
func (s *Store) ReplaceSecret(ctx context.Context, project, id, secret string, oldUntil time.Time) (*Endpoint, error) {
	return one(ctx, s.writers, (*Endpoint).fields, `UPDATE endpoints SET old_secret = secret, secret = $3, old_secret_until = $4
		WHERE project = $1 AND id = $2 RETURNING `+endpointColumns, project, id, secret, oldUntil.UnixMicro())
}

// DeleteEndpoint removes an endpoint. Its deliveries stay in the log.
func (s *Store) DeleteEndpoint(ctx context.Context, project, id string) error {
	return execOne(ctx, s.writers, `DELETE FROM endpoints WHERE project = $1 AND id = $2`, project, id)
}

// AllEndpoints returns the endpoints of every project, oldest first.
func (q Queries) AllEndpoints(ctx context.Context) ([]*Endpoint, error) {
	return all(ctx, q.db, (*Endpoint).fields, selectEndpoints+` ORDER BY seq`)
}
