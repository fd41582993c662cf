package api

import (
	"cmp"
	"encoding/json"
	"math"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/lacuna-critic/lacuna/critic"
	"github.com/lacuna-critic/lacuna/internal/store"
	"github.com/lacuna-critic/lacuna/queue"
)

func (s *Server) listGaps(r *request) (int, any, error) {
	page, filter := r.page(), store.GapFilter{
		State: choice(r, "state", store.GapOpen, store.GapProvisional, store.GapQueued, store.GapDispatched,
			store.GapReported, store.GapNoted, store.GapClosed, store.GapWaived),
		Category: choice(r, "category", critic.Categories...),
		RunID:    r.text("run_id"), Pipeline: r.text("pipeline"), Fingerprint: r.text("fingerprint"),
	}
	if err := r.check(); err != nil {
		return 0, nil, err
	}
	gaps, next, err := s.store.Gaps(r.ctx, r.project, filter, page)
	return pageOf("gaps", gaps, next, err)
}

func (s *Server) getGap(r *request) (int, any, error) {
	gap, err := s.store.Gap(r.ctx, r.project, r.path("id"))
	if err != nil {
		return 0, nil, err
	}
	results, err := s.store.Results(r.ctx, gap)
	return http.StatusOK, struct {
		*store.Gap
		Results []*store.Part `json:"results"`
	}{gap, results}, err
}

func (s *Server) claimGaps(r *request) (int, any, error) {
	var claim struct {
		store.Claim
		Wait store.Duration `json:"wait"`
	}
	claim.Wait = r.duration("wait")
	if err := r.decode(&claim); err != nil {
		return 0, nil, err
	}
	r.body.release()
	patience, done, err := s.Patience(r.ctx, time.Duration(claim.Wait))
	if err != nil {
		return 0, nil, err
	}
	defer done()
	claimed, err := s.loop.Claim(r.ctx, patience, r.project, claim.Claim)
	return http.StatusOK, claimed, err
}

func (s *Server) renewLease(r *request) (int, any, error) {
	var renewal struct {
		LeaseID string          `json:"lease_id"`
		Lease   *store.Duration `json:"lease"`
	}
	if err := r.decode(&renewal); err != nil {
		return 0, nil, err
	}
	lease, err := s.loop.Renew(r.ctx, r.project, r.path("id"), renewal.LeaseID, renewal.Lease)
	return http.StatusOK, lease, err
}

func (s *Server) reportResult(r *request) (int, any, error) {
	result, err := s.result(r)
	if err != nil {
		return 0, nil, err
	}
	receipt, err := s.loop.Report(r.ctx, r.project, r.path("id"), result)
	return http.StatusAccepted, receipt, err
}

// result reads {"stages": [...]}, {"error": "..."} or a record in any format.
func (s *Server) result(r *request) (queue.Result, error) {
	result := queue.Result{By: r.caller.Name, Attempt: r.count("attempt", math.MaxInt32)}
	var envelope struct {
		Attempt  int        `json:"attempt"`
		Error    string     `json:"error"`
		Stages   []struct{} `json:"stages"`
		Messages []struct{} `json:"messages"`
	}
	// What is not such an envelope is for the readers to understand or to explain.
	if json.Unmarshal(r.json(), &envelope) == nil {
		result.Attempt, result.Error = cmp.Or(envelope.Attempt, result.Attempt), s.config.Redact(envelope.Error)
		if len(envelope.Stages)+len(envelope.Messages) == 0 && (envelope.Error != "" || envelope.Stages != nil) {
			return result, r.check()
		}
	}
	work, err := s.record(r)
	if err != nil {
		return result, err
	}
	if result.Work = *work; len(work.Stages) == 0 {
		return result, problemf(http.StatusUnprocessableEntity, `a result is {"stages": [...]}, the work done, or {"error": "..."}`)
	}
	readResultKeys(&result)
	return result, nil
}

// readResultKeys finds the error and attempt of a result that is not plain JSON of the usual shape, such as YAML or
// one file of several. Without them, work that failed or is stale would close its gap.
func readResultKeys(result *queue.Result) {
	// The reader keeps each key that it does not know as a line of "POINTER: JSON".
	for line := range strings.Lines(result.Work.Context) {
		pointer, value, _ := strings.Cut(strings.TrimSpace(line), ": ")
		switch {
		case pointer == "/attempt":
			result.Attempt = cmp.Or(result.Attempt, int(gjson.Parse(value).Int()))
		case pointer == "/error" && !slices.Contains([]string{"null", "false", "0", `""`, "[]", "{}"}, value):
			result.Error = cmp.Or(result.Error, gjson.Parse(value).String(), value)
		}
	}
}

func (s *Server) waiveGap(r *request) (int, any, error) {
	var waiver struct {
		Reason      string `json:"reason"`
		Scope       string `json:"scope"`
		Fingerprint string `json:"fingerprint"`
	}
	if err := r.decode(&waiver); err != nil {
		return 0, nil, err
	}
	if waiver.Scope != "" && waiver.Scope != "run" && waiver.Scope != "pipeline" {
		return 0, nil, problemf(http.StatusUnprocessableEntity, "scope must be run or pipeline")
	}
	receipt, err := s.loop.Waive(r.ctx, r.project, r.path("id"), queue.Waiving{
		Reason: s.config.Redact(waiver.Reason), By: r.caller.Name, Fingerprint: waiver.Fingerprint, ForPipeline: waiver.Scope == "pipeline",
	})
	return http.StatusOK, receipt, err
}

func (s *Server) dispatchGap(r *request) (int, any, error) {
	gap, err := s.loop.Redispatch(r.ctx, r.project, r.path("id"))
	return http.StatusAccepted, gap, err
}
