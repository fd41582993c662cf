package store

import (
	"context"
	"slices"
	"time"
)

// DeliveryState is how far a webhook has got.
type DeliveryState string

// The states of a delivery.
const (
	DeliveryPending   DeliveryState = "pending"
	DeliveryDelivered DeliveryState = "delivered"
	DeliveryFailed    DeliveryState = "failed"
	// DeliveryCancelled was no longer wanted when its next try came.
	DeliveryCancelled DeliveryState = "cancelled"
)

// Delivery is one webhook to one endpoint. Its ID is the webhook-id of every try.
type Delivery struct {
	Seq        int64         `json:"-"`
	ID         string        `json:"id"`
	Project    string        `json:"-"`
	EndpointID string        `json:"endpoint_id"`
	Type       string        `json:"type"`
	RunSeq     int64         `json:"-"`
	RunID      string        `json:"run_id,omitempty"`
	GapID      string        `json:"gap_id,omitempty"`
	Attempt    int           `json:"attempt,omitempty"`
	State      DeliveryState `json:"state"`
	Replays    int           `json:"-"`
	// Failures counts the tries since it was made or last replayed.
	Failures  int       `json:"-"`
	Tries     []Try     `json:"tries"`
	NextTryAt time.Time `json:"next_try_at,omitzero"`
	CreatedAt time.Time `json:"created_at"`
	Payload   []byte    `json:"-"`
}

// Try is one request to an endpoint.
type Try struct {
	At         time.Time `json:"at"`
	Status     int       `json:"status,omitempty"`
	Error      string    `json:"error,omitempty"`
	DurationMS int64     `json:"duration_ms"`
}

const (
	deliveryColumns = `id, project, endpoint_id, type, run_seq, run_id, gap_id, attempt,
		state, replays, failures, tries, next_try_at, created_at, payload`
	selectDeliveries = `SELECT seq, ` + deliveryColumns + ` FROM deliveries`
)

func (d *Delivery) fields() []any {
	return []any{
		&d.Seq, &d.ID, &d.Project, &d.EndpointID, &d.Type, &d.RunSeq, &d.RunID, &d.GapID, &d.Attempt, (*string)(&d.State),
		&d.Replays, &d.Failures, asJSON{&d.Tries}, micros{&d.NextTryAt}, micros{&d.CreatedAt}, &d.Payload,
	}
}

// Delivery returns one delivery of a project.
func (q Queries) Delivery(ctx context.Context, project, id string) (*Delivery, error) {
	return one(ctx, q.db, (*Delivery).fields, selectDeliveries+byKey, project, id)
}

// DeliveryFilter selects deliveries. An empty field matches all.
type DeliveryFilter struct {
	State                    DeliveryState
	EndpointID, RunID, GapID string
}

// Deliveries returns a page of a project's deliveries, and the next page's cursor.
func (q Queries) Deliveries(ctx context.Context, project string, filter DeliveryFilter, page Page) ([]*Delivery, int64, error) {
	var w where
	if filter.GapID != "" {
		w.add("run_seq = (SELECT run_seq FROM gaps WHERE id = ? AND project || '' = ?) AND gap_id = ?", filter.GapID, project, filter.GapID)
		w.equal("run_id", filter.RunID)
	} else {
		w.within(project, filter.RunID)
	}
	w.equal("state", string(filter.State))
	w.equal("endpoint_id", filter.EndpointID)
	return list(ctx, q.db, (*Delivery).fields, selectDeliveries, w, page)
}

// AddDeliveries stores new deliveries.
func (tx *Tx) AddDeliveries(ctx context.Context, deliveries []*Delivery) error {
	withoutSeq := func(d *Delivery) []any { return d.fields()[1:] }
	return insertAll(ctx, tx.db, `INSERT INTO deliveries (`+deliveryColumns+`)`, deliveries, withoutSeq, "")
}

// DeliveriesByKey returns a row for each key whose delivery exists.
func (s *Store) DeliveriesByKey(ctx context.Context, keys []Key) ([]*Delivery, error) {
	return allByKeys(ctx, s, s.db, (*Delivery).fields, selectDeliveries+byKey, keys)
}

// SaveDeliveries writes how far each has got, unless it has been deleted or replayed since it was read.
func (s *Store) SaveDeliveries(ctx context.Context, deliveries []*Delivery) error {
	type version struct {
		id      string
		replays int
	}
	keys, sent := make([]Key, len(deliveries)), map[version]*Delivery{}
	for i, d := range deliveries {
		keys[i], sent[version{d.ID, d.Replays}] = Key{d.Project, d.ID}, d
	}
	slices.SortFunc(keys, compareKeys)
	return s.Update(ctx, func(ctx context.Context, tx *Tx) error {
		fields := func(v *version) []any { return []any{&v.id, &v.replays} }
		locked, err := allByKeys(ctx, s, tx.db, fields, `SELECT id, replays FROM deliveries`+byKey+s.forUpdate, slices.Compact(keys))
		if err != nil {
			return err
		}
		var current []*Delivery
		for _, stored := range locked {
			if d := sent[*stored]; d != nil {
				current = append(current, d)
				tx.signal(ProjectTopic(d.Project))
			}
		}
		return insertAll(ctx, tx.db, `INSERT INTO deliveries (seq, `+deliveryColumns+`)`, current, (*Delivery).fields,
			`ON CONFLICT (seq) DO UPDATE SET `+assignAll("state, failures, tries, next_try_at"))
	})
}

// ReplayDelivery makes a delivery pending again, with a fresh schedule.
func (tx *Tx) ReplayDelivery(ctx context.Context, project, id string) (*Delivery, error) {
	tx.signal(ProjectTopic(project))
	return one(ctx, tx.db, (*Delivery).fields, `UPDATE deliveries
		SET state = 'pending', replays = replays + 1, failures = 0, next_try_at = NULL`+
		byKey+` RETURNING seq, `+deliveryColumns, project, id)
}

// PendingGapDeliveries returns the gaps that have yet to reach an endpoint.
func (q Queries) PendingGapDeliveries(ctx context.Context, project, endpointID string) ([]*Delivery, error) {
	return all(ctx, q.db, (*Delivery).fields,
		selectDeliveries+` WHERE project = $1 AND state = 'pending' AND endpoint_id = $2 AND gap_id <> ''`, project, endpointID)
}
