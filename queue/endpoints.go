package queue

import (
	"context"
	"crypto/rand"
	"encoding/base64"
	"slices"
	"strings"
	"time"

	"github.com/lacuna-critic/lacuna/internal/store"
)

const (
	maxEndpoints  = 100
	secretOverlap = 24 * time.Hour
)

// AddEndpoint registers a URL for some pipelines and events or, where a list is empty, for all.
func (l *Loop) AddEndpoint(ctx context.Context, project, url string, pipelines, events []string) (*store.Endpoint, error) {
	if err := checkURL(url); err != nil {
		return nil, refuse(ErrInvalid, "url: %v", err)
	}
	for _, pipeline := range pipelines {
		if err := CheckName("a pipeline", pipeline); err != nil {
			return nil, err
		}
	}
	for _, event := range events {
		if !slices.Contains(Events, event) {
			return nil, refuse(ErrInvalid, "there is no event %q; there are %s", event, strings.Join(Events, ", "))
		}
	}
	existing, err := l.store.Endpoints(ctx, project)
	if err != nil {
		return nil, err
	}
	if len(existing) >= maxEndpoints {
		return nil, refuse(ErrConflict, "the project already has %d endpoints, which is the limit", maxEndpoints)
	}
	endpoint := &store.Endpoint{
		ID: store.NewID("ep"), Project: project, URL: url, Secret: newSigningSecret(), CreatedAt: store.Now(),
		Pipelines: append([]string{}, pipelines...), Events: append([]string{}, events...),
	}
	return endpoint, l.store.AddEndpoint(ctx, endpoint)
}

func newSigningSecret() string {
	secret := make([]byte, 32)
	_, _ = rand.Read(secret) // It never fails.
	return "whsec_" + base64.StdEncoding.EncodeToString(secret)
}

// RotateSecret gives an endpoint a new secret. The old one also signs for a day.
func (l *Loop) RotateSecret(ctx context.Context, project, id string) (*store.Endpoint, error) {
	return l.store.ReplaceSecret(ctx, project, id, newSigningSecret(), store.Now().Add(secretOverlap))
}

// DisableEndpoint switches an endpoint off, or on again if reason is empty.
func (l *Loop) DisableEndpoint(ctx context.Context, project, id, reason string) (*store.Endpoint, error) {
	endpoint, err := l.store.DisableEndpoint(ctx, project, id, reason)
	if err != nil || !endpoint.Disabled {
		return endpoint, err
	}
	return endpoint, l.offerUndelivered(ctx, project, id)
}

// DeleteEndpoint removes an endpoint.
func (l *Loop) DeleteEndpoint(ctx context.Context, project, id string) error {
	if err := l.store.DeleteEndpoint(ctx, project, id); err != nil {
		return err
	}
	return l.offerUndelivered(ctx, project, id)
}

// offerUndelivered leaves an endpoint's gaps for claims now, not at a next try that may be hours away.
func (l *Loop) offerUndelivered(ctx context.Context, project, endpointID string) error {
	deliveries, err := l.store.PendingGapDeliveries(ctx, project, endpointID)
	if err != nil {
		return err
	}
	for _, delivery := range deliveries {
		if err := l.finish(ctx, delivery, store.DeliveryCancelled); err != nil {
			return err
		}
	}
	return nil
}

// TestEndpoint sends one endpoint.test event, which is not retried.
func (l *Loop) TestEndpoint(ctx context.Context, project, id string) (*store.Delivery, error) {
	endpoint, err := l.store.Endpoint(ctx, project, id)
	if err != nil {
		return nil, err
	}
	delivery, err := newDelivery(endpoint, &store.Run{}, eventTest, map[string]string{"endpoint_id": id})
	if err != nil {
		return nil, err
	}
	return delivery, l.store.Update(ctx, func(ctx context.Context, tx *store.Tx) error { return l.send(ctx, tx, delivery) })
}
