package queue

import (
	"context"
	"encoding/json"
	"slices"
	"time"

	"github.com/riverqueue/river"

	"github.com/lacuna-critic/lacuna/critic"
	"github.com/lacuna-critic/lacuna/internal/store"
)

// The types of webhook.
const (
	EventGapDispatched = "gap.dispatched"
	EventRunCompleted  = "run.completed"
	EventRunUnresolved = "run.unresolved"
	EventRunErrored    = "run.errored"
	eventTest          = "endpoint.test"
)

// Events lists the types of webhook that an endpoint can ask for.
var Events = []string{EventGapDispatched, EventRunCompleted, EventRunUnresolved, EventRunErrored}

// dispatch sends each gap out as its next attempt. The caller saves the gaps.
func (c *change) dispatch(ctx context.Context, gaps []*store.Gap, limits store.Limits) error {
	var endpoints []*store.Endpoint
	if len(gaps) > 0 && !c.run.Loop.ClaimOnly {
		var err error
		if endpoints, err = c.subscribers(ctx, EventGapDispatched); err != nil {
			return err
		}
	}
	for _, gap := range gaps {
		if gap.Attempt > 0 {
			gap.EarlierRevisions = append(slices.Clip(gap.EarlierRevisions), gap.Revision)
		}
		gap.State, gap.Route, gap.Revision, gap.Lease = store.GapDispatched, store.RouteClaim, c.run.Revision, limits.Lease
		gap.Attempt, gap.Worker, gap.DispatchedAt, gap.ClaimableAt = gap.Attempt+1, "", c.now, c.now
		if len(endpoints) == 0 {
			continue
		}
		gap.Route, gap.ClaimableAt = store.RouteWebhook, time.Time{}
		delivery, err := newDelivery(endpoints[0], c.run, EventGapDispatched, gap.WithTraceparent())
		if err != nil {
			return err
		}
		delivery.GapID, delivery.Attempt = gap.ID, gap.Attempt
		c.deliveries = append(c.deliveries, delivery)
	}
	c.committed = append(c.committed, func() { c.loop.Metrics.GetOrCreateCounter("lacuna_gaps_dispatched_total").Add(len(gaps)) })
	return nil
}

// Redispatch sends an open gap out again, as a person's decision: it uses no round.
func (l *Loop) Redispatch(ctx context.Context, project, gapID string) (sent *store.Gap, err error) {
	_, err = l.changeGap(ctx, project, gapID, func(ctx context.Context, c *change, gap *store.Gap) error {
		switch {
		case !gap.IsOpen():
			return refuse(ErrConflict, "the gap is %s", gap.State)
		case c.run.Settled():
			return refuse(ErrConflict, "the run is %s: retry the run instead", c.run.Status)
		case c.run.Status != critic.StatusIncomplete:
			return refuse(ErrConflict, "the run is %s: gaps go out only while it is incomplete", c.run.Status)
		}
		settings, err := c.settings(ctx)
		if err != nil {
			return err
		}
		c.setState(store.GapDispatched)
		gap.Round, sent, c.run.Loop.Out = c.run.Round, gap, c.run.Loop.Out+1
		c.save()
		return c.dispatch(ctx, c.gaps, limitsOf(c.run, settings))
	})
	return sent, err
}

// announce tells every endpoint that wants to know how the run has settled.
func (c *change) announce(ctx context.Context) error {
	event := EventRunCompleted
	switch c.run.Status {
	case critic.StatusUnresolved:
		event = EventRunUnresolved
	case critic.StatusError:
		event = EventRunErrored
	}
	endpoints, err := c.subscribers(ctx, event)
	if err != nil || len(endpoints) == 0 {
		return err
	}
	failed, err := c.failures(ctx)
	if err != nil {
		return err
	}
	for _, endpoint := range endpoints {
		delivery, err := newDelivery(endpoint, c.run, event, struct {
			*store.Run
			Failed []critic.Failure `json:"failed"`
		}{c.run, failed})
		if err != nil {
			return err
		}
		c.deliveries = append(c.deliveries, delivery)
	}
	return nil
}

// mostFailures keeps a webhook small. The run's verdict lists them all.
const mostFailures = 100

// failures lists the failed stages of the run's last verdict.
func (c *change) failures(ctx context.Context) ([]critic.Failure, error) {
	if c.verdict == nil {
		stored, err := c.Verdict(ctx, c.run.Project, c.run.ID)
		if err != nil {
			return nil, err
		}
		c.verdict = &stored.Verdict
	}
	return c.verdict.Failed[:min(len(c.verdict.Failed), mostFailures)], nil
}

// subscribers returns the endpoints for an event of this run: those that name
// its pipeline first, and within each kind the newest first.
func (c *change) subscribers(ctx context.Context, event string) ([]*store.Endpoint, error) {
	endpoints, err := readOnce(c, "endpoints", "", func() ([]*store.Endpoint, error) { return c.Endpoints(ctx, c.run.Project) })
	var named, general []*store.Endpoint
	for _, endpoint := range endpoints {
		switch {
		case endpoint.Disabled, len(endpoint.Events) > 0 && !slices.Contains(endpoint.Events, event):
		case len(endpoint.Pipelines) == 0:
			general = append(general, endpoint)
		case slices.Contains(endpoint.Pipelines, c.run.Pipeline):
			named = append(named, endpoint)
		}
	}
	return append(named, general...), err
}

func newDelivery(endpoint *store.Endpoint, run *store.Run, event string, data any) (*store.Delivery, error) {
	now := store.Now()
	payload, err := json.Marshal(struct {
		Type      string    `json:"type"`
		Timestamp time.Time `json:"timestamp"`
		Data      any       `json:"data"`
	}{event, now, data})
	return &store.Delivery{
		ID: store.NewID("msg"), Project: endpoint.Project, EndpointID: endpoint.ID, Type: event, RunSeq: run.Seq, RunID: run.ID,
		State: store.DeliveryPending, Tries: []store.Try{}, CreatedAt: now, Payload: payload,
	}, err
}

// send stores deliveries, each with its job.
func (l *Loop) send(ctx context.Context, tx *store.Tx, deliveries ...*store.Delivery) error {
	if len(deliveries) == 0 {
		return nil
	}
	if err := tx.AddDeliveries(ctx, deliveries); err != nil {
		return err
	}
	return l.queueDeliveries(ctx, tx, deliveries...)
}

func (l *Loop) queueDeliveries(ctx context.Context, tx *store.Tx, deliveries ...*store.Delivery) error {
	jobs, now := make([]river.InsertManyParams, len(deliveries)), time.Now()
	for i, d := range deliveries {
		jobs[i] = river.InsertManyParams{Args: deliveryArgs{Project: d.Project, ID: d.ID, Replays: d.Replays}, InsertOpts: &river.InsertOpts{
			Queue: webhookQueue, MaxAttempts: 1000, Priority: l.demand.priority(d.Project, now),
		}}
	}
	_, err := l.jobs.InsertManyFastTx(ctx, tx.SQL, jobs)
	return err
}
