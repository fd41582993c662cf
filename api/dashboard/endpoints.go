package dashboard

import (
	"net/url"
	"strings"

	"github.com/lacuna-critic/lacuna/internal/store"
	"github.com/lacuna-critic/lacuna/queue"
)

const endpointsPath = "/settings/endpoints"

type endpointsView struct {
	frame
	paging
	Endpoints  []endpointRow
	Events     []string
	Filter     store.DeliveryFilter
	States     []store.DeliveryState
	Deliveries []deliveryRow
}

type endpointRow struct {
	*store.Endpoint
	// Address is the URL without any password.
	Address string
}

type deliveryRow struct {
	*store.Delivery
	// To is nil where the endpoint has been deleted.
	To *endpointRow
}

// Stuck reports whether the delivery has been tried, or given up, without getting through.
func (d deliveryRow) Stuck() bool {
	return d.State != store.DeliveryDelivered && (d.State != store.DeliveryPending || len(d.Tries) > 0)
}

func (d *Dashboard) endpoints(v *visit) (view, error) {
	here := withQuery(endpointsPath, "state", v.query("state"), "endpoint", v.query("endpoint"), "before", v.query("before"))
	p := &endpointsView{
		frame:  frame{template: "endpoints", Title: "Endpoints", Section: "settings", Here: here, Live: liveAll},
		Events: queue.Events, Filter: store.DeliveryFilter{State: store.DeliveryState(v.query("state")), EndpointID: v.query("endpoint")},
		States: []store.DeliveryState{store.DeliveryPending, store.DeliveryFailed, store.DeliveryCancelled, store.DeliveryDelivered},
	}
	endpoints, err := d.store.Endpoints(v.ctx, v.project)
	if err != nil {
		return nil, err
	}
	byID := map[string]*endpointRow{}
	for _, endpoint := range endpoints {
		address, _ := url.Parse(endpoint.URL) // It was checked when it was added.
		row := endpointRow{endpoint, address.Redacted()}
		p.Endpoints, byID[endpoint.ID] = append(p.Endpoints, row), &row
	}
	deliveries, next, err := d.store.Deliveries(v.ctx, v.project, p.Filter, v.page())
	for _, delivery := range deliveries {
		p.Deliveries = append(p.Deliveries, deliveryRow{delivery, byID[delivery.EndpointID]})
	}
	p.paging = pagingOf(v.page(), len(deliveries), next)
	return p, err
}

// secretVersion guards a rotation, since a second one ends the secret that the receiver still has.
func (d *Dashboard) secretVersion(v *visit) (string, error) {
	endpoint, err := d.store.Endpoint(v.ctx, v.project, v.id())
	if err != nil {
		return "", err
	}
	return versionOf(endpoint.OldSecretUntil), nil
}

func (d *Dashboard) addEndpoint(v *visit) (outcome, error) {
	var pipelines []string
	for name := range strings.SplitSeq(v.field("pipelines"), ",") {
		if name = strings.TrimSpace(name); name != "" {
			pipelines = append(pipelines, name)
		}
	}
	return signingSecret(d.loop.AddEndpoint(v.ctx, v.project, v.field("url"), pipelines, v.PostForm["events"]))
}

func (d *Dashboard) rotateSecret(v *visit) (outcome, error) {
	return signingSecret(d.loop.RotateSecret(v.ctx, v.project, v.id()))
}

func signingSecret(endpoint *store.Endpoint, err error) (outcome, error) {
	if err != nil {
		return outcome{}, err
	}
	return outcome{Secret: &secret{"The endpoint's signing secret", endpoint.Secret}}, nil
}

func (d *Dashboard) testEndpoint(v *visit) (outcome, error) {
	_, err := d.loop.TestEndpoint(v.ctx, v.project, v.id())
	return done(endpointsPath, "tested", err)
}

func (d *Dashboard) enableEndpoint(v *visit) (outcome, error) {
	_, err := d.loop.DisableEndpoint(v.ctx, v.project, v.id(), "")
	return done(endpointsPath, "saved", err)
}

func (d *Dashboard) disableEndpoint(v *visit) (outcome, error) {
	_, err := d.loop.DisableEndpoint(v.ctx, v.project, v.id(), "disabled by "+v.token.Name)
	return done(endpointsPath, "saved", err)
}

func (d *Dashboard) deleteEndpoint(v *visit) (outcome, error) {
	return done(endpointsPath, "deleted", d.loop.DeleteEndpoint(v.ctx, v.project, v.id()))
}

func (d *Dashboard) replayDelivery(v *visit) (outcome, error) {
	_, err := d.loop.Replay(v.ctx, v.project, v.id())
	return done(endpointsPath, "replayed", err)
}
