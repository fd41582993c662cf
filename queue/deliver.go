package queue

import (
	"context"
	"errors"
	"math/rand/v2"
	"net/http"
	"slices"
	"time"

	"github.com/riverqueue/river"

	"github.com/lacuna-critic/lacuna/internal/store"
)

// retrySchedule is the pause after each failed try: about three days in all.
var retrySchedule = []time.Duration{
	time.Second, 4 * time.Second, 15 * time.Second, time.Minute, 5 * time.Minute, 30 * time.Minute,
	2 * time.Hour, 5 * time.Hour, 10 * time.Hour, 14 * time.Hour, 20 * time.Hour, 24 * time.Hour,
}

// keptTries bounds the log of a delivery that is replayed again and again.
const keptTries = 50

type deliveryArgs struct {
	Project string `json:"project"`
	ID      string `json:"id"`
	// Replays retires this job when a replay brings a newer one.
	Replays int `json:"replays,omitempty"`
}

func (deliveryArgs) Kind() string { return "deliver" }

// outgoing is a delivery and its endpoint. Either is nil if it has been deleted.
type outgoing struct {
	key      store.Key
	delivery *store.Delivery
	endpoint *store.Endpoint
}

func (l *Loop) readAllOutgoing(batch []*outgoing) error {
	ctx, keys := context.Background(), make([]store.Key, len(batch))
	for i, out := range batch {
		keys[i] = out.key
	}
	deliveries, err := l.store.DeliveriesByKey(ctx, keys)
	if err != nil {
		return err
	}
	endpoints := map[string]*store.Endpoint{}
	for _, delivery := range deliveries {
		endpoint, known := endpoints[delivery.EndpointID]
		if !known {
			if endpoint, err = l.store.Endpoint(ctx, delivery.Project, delivery.EndpointID); err != nil && !errors.Is(err, store.ErrNotFound) {
				return err
			}
			endpoints[delivery.EndpointID] = endpoint
		}
		// A replay can put two jobs of one delivery here, and each gets its own row.
		out := batch[slices.IndexFunc(batch, func(out *outgoing) bool { return out.delivery == nil && out.key.ID == delivery.ID })]
		out.delivery, out.endpoint = delivery, endpoint
	}
	return nil
}

func (l *Loop) deliver(ctx context.Context, job *river.Job[deliveryArgs]) error {
	out := &outgoing{key: store.Key{Project: job.Args.Project, ID: job.Args.ID}}
	if err := l.readOutgoing(out); err != nil {
		return err
	}
	delivery, endpoint := out.delivery, out.endpoint
	if delivery == nil || delivery.State != store.DeliveryPending || delivery.Replays != job.Args.Replays {
		return nil
	}
	if endpoint == nil || endpoint.Disabled && delivery.Type != eventTest {
		return l.finish(ctx, delivery, store.DeliveryCancelled)
	}
	if wanted, err := l.stillWanted(ctx, delivery); err != nil {
		return err
	} else if !wanted {
		return l.finish(ctx, delivery, store.DeliveryCancelled)
	}

	release, free := l.slots.acquire(ctx, delivery)
	if !free {
		return river.JobSnooze(2*time.Second + rand.N(3*time.Second))
	}
	try, retryAfter := l.post(ctx, endpoint, delivery)
	release()
	if try.Error != "" && errors.Is(ctx.Err(), context.Canceled) {
		return river.JobSnooze(0) // This replica is stopping, which is not the receiver's fault.
	}
	delivery.Tries = append(delivery.Tries[max(0, len(delivery.Tries)+1-keptTries):], try)
	return l.afterTry(context.WithoutCancel(ctx), delivery, try, retryAfter)
}

// stillWanted keeps a retry or a replay from handing out work that has since been done or sent out afresh.
func (l *Loop) stillWanted(ctx context.Context, delivery *store.Delivery) (bool, error) {
	if delivery.GapID == "" || delivery.Failures+delivery.Replays == 0 {
		return true, nil
	}
	gap, err := l.store.Gap(ctx, delivery.Project, delivery.GapID)
	return err == nil && gap.State == store.GapDispatched && gap.Attempt == delivery.Attempt, err
}

func (l *Loop) afterTry(ctx context.Context, delivery *store.Delivery, try store.Try, retryAfter time.Duration) error {
	switch {
	case try.Status/100 == 2:
		return l.finish(ctx, delivery, store.DeliveryDelivered)
	case try.Status == http.StatusGone:
		_, err := l.DisableEndpoint(ctx, delivery.Project, delivery.EndpointID, "it answered 410 Gone")
		if err != nil && !errors.Is(err, store.ErrNotFound) {
			return err
		}
		return l.finish(ctx, delivery, store.DeliveryFailed)
	case delivery.Failures >= len(retrySchedule), delivery.Type == eventTest:
		return l.finish(ctx, delivery, store.DeliveryFailed)
	}
	pause := retrySchedule[delivery.Failures]
	pause = max(pause+rand.N(pause/10), min(retryAfter, 24*time.Hour))
	delivery.Failures, delivery.NextTryAt = delivery.Failures+1, store.Now().Add(pause)
	if err := l.saveDelivery(delivery); err != nil {
		return err
	}
	l.countDelivery(delivery, "retried")
	return river.JobSnooze(pause)
}

// finish ends a delivery. A gap that did not get through is left for claims, so that it is not lost.
func (l *Loop) finish(ctx context.Context, delivery *store.Delivery, state store.DeliveryState) error {
	if state != store.DeliveryDelivered && delivery.GapID != "" {
		if err := l.store.OfferForClaims(ctx, delivery); err != nil {
			return err
		}
	}
	delivery.State, delivery.NextTryAt = state, time.Time{}
	if err := l.saveDelivery(delivery); err != nil {
		return err
	}
	l.countDelivery(delivery, string(state))
	return nil
}

// Replay sends a delivery again now, under the same webhook id. It refuses one that would only be cancelled.
func (l *Loop) Replay(ctx context.Context, project, id string) (delivery *store.Delivery, err error) {
	if err := l.checkReplay(ctx, project, id); err != nil {
		return nil, err
	}
	err = l.store.Update(ctx, func(ctx context.Context, tx *store.Tx) (err error) {
		if delivery, err = tx.ReplayDelivery(ctx, project, id); err != nil {
			return err
		}
		return l.queueDeliveries(ctx, tx, delivery)
	})
	return delivery, err
}

func (l *Loop) checkReplay(ctx context.Context, project, id string) error {
	delivery, err := l.store.Delivery(ctx, project, id)
	if err != nil {
		return err
	}
	switch endpoint, err := l.store.Endpoint(ctx, project, delivery.EndpointID); {
	case errors.Is(err, store.ErrNotFound):
		return refuse(ErrConflict, "its endpoint has been deleted")
	case err != nil:
		return err
	case endpoint.Disabled && delivery.Type != eventTest:
		return refuse(ErrConflict, "its endpoint is off; switch that on first")
	}
	delivery.Replays++
	wanted, err := l.stillWanted(ctx, delivery)
	if err == nil && !wanted {
		return refuse(ErrConflict, "its gap has since been answered, closed or sent out again, so this would hand out old work")
	}
	return err
}
