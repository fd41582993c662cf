package api

import (
	"net/http"

	"github.com/lacuna-critic/lacuna/internal/store"
)

// withSecret shows an endpoint's secret, as only the call that makes one does.
func withSecret(status int, endpoint *store.Endpoint, err error) (int, any, error) {
	if err != nil {
		return 0, nil, err
	}
	return status, struct {
		*store.Endpoint
		Secret string `json:"secret"`
	}{endpoint, endpoint.Secret}, nil
}

func (s *Server) createEndpoint(r *request) (int, any, error) {
	var wanted struct {
		URL       string   `json:"url"`
		Pipelines []string `json:"pipelines"`
		Events    []string `json:"events"`
	}
	if err := r.decode(&wanted); err != nil {
		return 0, nil, err
	}
	endpoint, err := s.loop.AddEndpoint(r.ctx, r.project, wanted.URL, wanted.Pipelines, wanted.Events)
	return withSecret(http.StatusCreated, endpoint, err)
}

func (s *Server) listEndpoints(r *request) (int, any, error) {
	endpoints, err := s.store.Endpoints(r.ctx, r.project)
	return pageOf("endpoints", endpoints, 0, err)
}

func (s *Server) updateEndpoint(r *request) (int, any, error) {
	var update struct {
		Disabled *bool `json:"disabled"`
	}
	if err := r.decode(&update); err != nil {
		return 0, nil, err
	}
	if update.Disabled == nil {
		return 0, nil, problemf(http.StatusUnprocessableEntity, "disabled must be true or false")
	}
	reason := ""
	if *update.Disabled {
		reason = "disabled by " + r.caller.Name
	}
	endpoint, err := s.loop.DisableEndpoint(r.ctx, r.project, r.path("id"), reason)
	return http.StatusOK, endpoint, err
}

func (s *Server) deleteEndpoint(r *request) (int, any, error) {
	return http.StatusNoContent, nil, s.loop.DeleteEndpoint(r.ctx, r.project, r.path("id"))
}

func (s *Server) rotateSecret(r *request) (int, any, error) {
	endpoint, err := s.loop.RotateSecret(r.ctx, r.project, r.path("id"))
	return withSecret(http.StatusOK, endpoint, err)
}

func (s *Server) testEndpoint(r *request) (int, any, error) {
	delivery, err := s.loop.TestEndpoint(r.ctx, r.project, r.path("id"))
	return http.StatusAccepted, delivery, err
}

func (s *Server) listDeliveries(r *request) (int, any, error) {
	page, filter := r.page(), store.DeliveryFilter{
		State:      choice(r, "state", store.DeliveryPending, store.DeliveryDelivered, store.DeliveryFailed, store.DeliveryCancelled),
		EndpointID: r.text("endpoint_id"), RunID: r.text("run_id"), GapID: r.text("gap_id"),
	}
	if err := r.check(); err != nil {
		return 0, nil, err
	}
	deliveries, next, err := s.store.Deliveries(r.ctx, r.project, filter, page)
	return pageOf("deliveries", deliveries, next, err)
}

func (s *Server) getDelivery(r *request) (int, any, error) {
	delivery, err := s.store.Delivery(r.ctx, r.project, r.path("id"))
	return http.StatusOK, delivery, err
}

func (s *Server) replayDelivery(r *request) (int, any, error) {
	delivery, err := s.loop.Replay(r.ctx, r.project, r.path("id"))
	return http.StatusAccepted, delivery, err
}
