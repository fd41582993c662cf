package api

import (
	"cmp"
	"context"
	"net/http"
	"time"

	"github.com/lacuna-critic/lacuna/critic"
	"github.com/lacuna-critic/lacuna/internal/store"
	"github.com/lacuna-critic/lacuna/queue"
)

func (s *Server) postRun(r *request) (int, any, error) {
	id, pipeline, hold := r.text("id"), r.text("pipeline"), holdOf(r)
	how := queue.Submission{
		By: r.caller.Name, Draft: r.flag("draft"), RequireModel: choice(r, "require", "model") != "",
		ClaimOnly: choice(r, "route", "claim") != "", FailOnFailed: r.flag("fail_on_failed"),
		Limits: store.Limits{
			MaxRounds: r.count("max_rounds", 100), MaxStalledRounds: r.count("max_stalled_rounds", 100),
			MaxDispatch: r.count("max_dispatch", 10000), Deadline: r.duration("deadline"), Lease: r.duration("lease"),
		},
	}
	record, err := s.record(r)
	if err != nil {
		return 0, nil, err
	}
	record.ID, record.Pipeline, how.Files = cmp.Or(id, record.ID), cmp.Or(pipeline, record.Pipeline), r.fileNames
	return s.accept(r, hold, func() (*store.Run, error) { return s.loop.Submit(r.ctx, r.project, record, how) })
}

func (s *Server) addStages(r *request) (int, any, error) {
	how, hold := queue.Submission{By: r.caller.Name, Draft: r.flag("draft")}, holdOf(r)
	record, err := s.record(r)
	if err != nil {
		return 0, nil, err
	}
	return s.accept(r, hold, func() (*store.Run, error) { return s.loop.AddStages(r.ctx, r.project, r.path("id"), record, how) })
}

func (s *Server) changeRun(change func(ctx context.Context, project, id string) (*store.Run, error)) operation {
	return func(r *request) (int, any, error) {
		hold := holdOf(r)
		if err := r.check(); err != nil {
			return 0, nil, err
		}
		return s.accept(r, hold, func() (*store.Run, error) { return change(r.ctx, r.project, r.path("id")) })
	}
}

// hold is how long, and for what, a caller wants its answer held.
type hold struct {
	wait  time.Duration
	until func(critic.Status) bool
}

func holdOf(r *request) hold {
	if choice(r, "until", "reviewed", "settled") == "settled" {
		return hold{r.wait(), store.Settled}
	}
	return hold{r.wait(), queue.Reviewed}
}

// accept makes a change and answers 202, or 200 once what the caller waits for has happened.
func (s *Server) accept(r *request, hold hold, change func() (*store.Run, error)) (int, any, error) {
	// A caller that may not wait is refused before anything changes.
	patience, done, err := s.Patience(r.ctx, hold.wait)
	if err != nil {
		return 0, nil, err
	}
	defer done()
	run, err := change()
	if err != nil {
		return 0, nil, err
	}
	r.body.release()
	verdict, err := s.loop.AwaitChange(r.ctx, patience, run, hold.until)
	if err == nil && hold.wait > 0 && hold.until(verdict.Status) {
		return http.StatusOK, verdict, nil
	}
	return http.StatusAccepted, verdict, err
}

func (s *Server) getRun(r *request) (int, any, error) {
	hold := holdOf(r)
	if err := r.check(); err != nil {
		return 0, nil, err
	}
	patience, done, err := s.Patience(r.ctx, hold.wait)
	if err != nil {
		return 0, nil, err
	}
	defer done()
	verdict, err := s.loop.Await(r.ctx, patience, r.project, r.path("id"), hold.until)
	return http.StatusOK, verdict, err
}

func (s *Server) listRuns(r *request) (int, any, error) {
	page, filter := r.page(), store.RunFilter{
		Status: choice(r, "status", critic.StatusReviewing, critic.StatusIncomplete, critic.StatusWaiting,
			critic.StatusComplete, critic.StatusUnresolved, critic.StatusError),
		Pipeline: r.text("pipeline"), User: r.text("user"), Repository: r.text("repository"), Branch: r.text("branch"),
	}
	if err := r.check(); err != nil {
		return 0, nil, err
	}
	runs, next, err := s.store.Runs(r.ctx, r.project, filter, page)
	return pageOf("runs", runs, next, err)
}

func (s *Server) deleteRun(r *request) (int, any, error) {
	return http.StatusNoContent, nil, s.store.DeleteRun(r.ctx, r.project, r.path("id"))
}

func (s *Server) getRecord(r *request) (int, any, error) {
	run, err := s.store.Run(r.ctx, r.project, r.path("id"))
	if err != nil {
		return 0, nil, err
	}
	// The record is about to be in memory, as a body would be.
	if !r.body.hold(min(int64(run.Loop.Size), s.bodies.each)) {
		return 0, nil, errBusy()
	}
	record, err := s.loop.Record(r.ctx, run)
	return http.StatusOK, record, err
}

func (s *Server) listPasses(r *request) (int, any, error) {
	run, err := s.store.Run(r.ctx, r.project, r.path("id"))
	if err != nil {
		return 0, nil, err
	}
	passes, err := s.store.Passes(r.ctx, run)
	return pageOf("passes", passes, 0, err)
}
