package store

import "context"

// AllEndpoints returns the endpoints of every project, oldest first.
func (q Queries) AllEndpoints(ctx context.Context) ([]*Endpoint, error) {
	return all(ctx, q.db, (*Endpoint).fields, selectEndpoints+` ORDER BY seq`)
}
