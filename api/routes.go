package api

import (
	_ "embed"
	"net/http"

	"github.com/lacuna-critic/lacuna/internal/store"
)

//go:embed openapi.json
var openAPI []byte

func (s *Server) routes() {
	const get, post, put, patch, remove = http.MethodGet, http.MethodPost, http.MethodPut, http.MethodPatch, http.MethodDelete
	const pipeline, reviewer, admin = store.RolePipeline, store.RoleReviewer, store.RoleAdmin

	s.route(post, "/v1/runs", pipeline, s.postRun)
	s.route(get, "/v1/runs", pipeline, s.listRuns)
	s.route(get, "/v1/runs/{id}", pipeline, s.getRun)
	// Only an admin may delete. Otherwise a pipeline could drop its declarations by deleting its run and posting it again.
	s.route(remove, "/v1/runs/{id}", admin, s.deleteRun)
	s.route(get, "/v1/runs/{id}/record", pipeline, s.getRecord)
	s.route(get, "/v1/runs/{id}/passes", pipeline, s.listPasses)
	s.route(post, "/v1/runs/{id}/stages", pipeline, s.addStages)
	s.route(post, "/v1/runs/{id}/review", pipeline, s.changeRun(s.loop.Review))
	s.route(post, "/v1/runs/{id}/retry", pipeline, s.changeRun(s.loop.Retry))
	s.route(post, "/v1/sessions", pipeline, s.postSession)

	s.route(get, "/v1/gaps", pipeline, s.listGaps)
	s.route(post, "/v1/gaps/claim", pipeline, s.claimGaps)
	s.route(get, "/v1/gaps/{id}", pipeline, s.getGap)
	s.route(post, "/v1/gaps/{id}/renew", pipeline, s.renewLease)
	s.route(post, "/v1/gaps/{id}/result", pipeline, s.reportResult)
	s.route(post, "/v1/gaps/{id}/waive", reviewer, s.waiveGap)
	s.route(post, "/v1/gaps/{id}/dispatch", reviewer, s.dispatchGap)

	s.route(post, "/v1/endpoints", admin, s.createEndpoint)
	s.route(get, "/v1/endpoints", admin, s.listEndpoints)
	s.route(patch, "/v1/endpoints/{id}", admin, s.updateEndpoint)
	s.route(remove, "/v1/endpoints/{id}", admin, s.deleteEndpoint)
	s.route(post, "/v1/endpoints/{id}/rotate", admin, s.rotateSecret)
	s.route(post, "/v1/endpoints/{id}/test", admin, s.testEndpoint)
	s.route(get, "/v1/deliveries", admin, s.listDeliveries)
	s.route(get, "/v1/deliveries/{id}", admin, s.getDelivery)
	s.route(post, "/v1/deliveries/{id}/replay", admin, s.replayDelivery)

	s.route(get, "/v1/pipelines", pipeline, s.listPipelines)
	s.route(get, "/v1/pipelines/{name}", pipeline, s.getPipeline)
	s.route(put, "/v1/pipelines/{name}", admin, s.putPipeline)
	s.route(remove, "/v1/pipelines/{name}", admin, s.deletePipeline)
	s.route(put, "/v1/pipelines/{name}/excuses/{fingerprint}", admin, s.putExcuse)
	s.route(remove, "/v1/pipelines/{name}/excuses/{fingerprint}", admin, s.deleteExcuse)

	s.route(post, "/v1/tokens", admin, s.createToken)
	s.route(get, "/v1/tokens", admin, s.listTokens)
	s.route(remove, "/v1/tokens/{id}", admin, s.revokeToken)
	s.route(get, "/v1/whoami", pipeline, func(r *request) (int, any, error) { return http.StatusOK, r.caller, nil })

	s.router.Get("/openapi.json", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		_, _ = w.Write(openAPI)
	})
}

// operation answers a request with a status and a value to send as JSON, or with an error.
type operation func(*request) (int, any, error)

func (s *Server) route(method, pattern string, role store.Role, operate operation) {
	var handler http.Handler = http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		request, err := newRequest(r)
		if err != nil {
			s.WriteError(w, r, err)
			return
		}
		if status, value, err := operate(request); err != nil {
			s.WriteError(w, r, err)
		} else {
			writeJSON(w, status, "application/json", value)
		}
	})
	if method == http.MethodPost {
		handler = s.idempotent(handler)
	}
	s.router.Method(method, pattern, s.guarded(role, handler))
}
