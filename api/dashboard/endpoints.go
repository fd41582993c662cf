package dashboard

import (
	"net/url"
	"strings"

	"github.com/lacuna-critic/lacuna/internal/store"
	"github.com/lacuna-critic/lacuna/queue"
)

const (
	endpointsPath    = "/settings/endpoints"
	recentDeliveries = 20
)

type endpointsView struct {
	frame
	Endpoints  []*store.Endpoint
	Deliveries []*store.Delivery
	// URLs maps an endpoint's id to its URL, without any password.
	URLs   map[string]string
	Events []string
}

func (d *Dashboard) endpoints(v *visit) (_ view, err error) {
	p := &endpointsView{
		frame: frame{template: "endpoints", Title: "Endpoints", Section: "settings", Here: endpointsPath, Live: liveAll},
		URLs:  map[string]string{}, Events: queue.Events,
	}
	if p.Endpoints, err = d.store.Endpoints(v.ctx, v.project); err != nil {
		return nil, err
	}
	for _, endpoint := range p.Endpoints {
		address, _ := url.Parse(endpoint.URL) // It was checked when it was added.
		p.URLs[endpoint.ID] = address.Redacted()
	}
	p.Deliveries, _, err = d.store.Deliveries(v.ctx, v.project, store.DeliveryFilter{}, store.Page{Limit: recentDeliveries})
	return p, err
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
	return outcome{secret: &secret{"The endpoint's signing secret", endpoint.Secret}}, nil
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
