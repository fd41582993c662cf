package api

import (
	"context"
	"errors"
	"net/http"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/lacuna-critic/lacuna/critic"
	"github.com/lacuna-critic/lacuna/internal/store"
	"github.com/lacuna-critic/lacuna/queue"
)

// traceQuiet is how long a trace whose root has ended waits for stragglers.
const traceQuiet = 2 * time.Second

const traceFormat = "otlp"

// postTrace gives a trace to its run: as the result of the gap whose context it continues, as more of the run that it names,
// or as a run of its own.
func (s *Server) postTrace(ctx context.Context, project, id string, trace store.Trace) error {
	if gapID, attempt, ok := store.DispatchOfTrace(id); ok {
		if gap, err := s.store.Gap(ctx, project, gapID); err == nil {
			return s.reportTrace(ctx, gap, attempt, id, trace)
		} else if !errors.Is(err, store.ErrNotFound) {
			return err
		}
	}
	record, err := s.readTrace(ctx, project, id, trace)
	how := queue.Submission{By: Caller(ctx).Name, Trace: true}
	if record == nil && (err == nil || isProblem(err)) {
		// A part of a trace must never pass for the whole.
		unfinished := &critic.Record{ID: id, Format: traceFormat, Stages: []critic.Stage{{Name: "trace", Status: critic.StageRunning}}}
		if _, err := s.loop.Submit(ctx, project, unfinished, how); err != nil {
			return err
		}
	}
	if record == nil {
		return err
	}
	if how.Quiet = traceQuiet; record.ID != id {
		return s.joinTrace(ctx, project, id, record, how)
	}
	how.TraceStart = startOf(record)
	named := *record
	if _, err = s.loop.Submit(ctx, project, &named, how); errors.Is(err, queue.ErrConflict) {
		// A late span of another service does not move the run to that one's pipeline.
		record.Pipeline = ""
		_, err = s.loop.Submit(ctx, project, record, how)
	}
	return err
}

// readTrace returns no record until the trace's root has ended.
func (s *Server) readTrace(ctx context.Context, project, id string, trace store.Trace) (*critic.Record, error) {
	if trace.Size > s.maxTrace() {
		return nil, problemf(http.StatusRequestEntityTooLarge, "its spans come to over %s", humanize.IBytes(uint64(s.maxTrace())))
	}
	if trace.Roots == 0 {
		return nil, nil //nolint:nilnil // An unfinished trace is no error.
	}
	lines, err := s.store.TraceLines(ctx, project, id)
	if err != nil {
		return nil, err
	}
	return s.read(File{Data: lines})
}

func (s *Server) reportTrace(ctx context.Context, gap *store.Gap, attempt int, id string, trace store.Trace) error {
	if err := s.store.JoinTrace(ctx, gap.Project, id, gap.RunID); err != nil {
		return err
	}
	record, err := s.readTrace(ctx, gap.Project, id, trace)
	if record == nil {
		return err
	}
	keepConversationApart(record, id)
	_, err = s.loop.Report(ctx, gap.Project, gap.ID, queue.Result{Work: *record, Attempt: attempt, By: Caller(ctx).Name})
	return err
}

func (s *Server) joinTrace(ctx context.Context, project, id string, record *critic.Record, how queue.Submission) error {
	keepConversationApart(record, id)
	run, err := s.loop.JoinTrace(ctx, project, record, how)
	if err != nil {
		return err
	}
	if err := s.store.JoinTrace(ctx, project, id, run.ID); err != nil {
		return err
	}
	// Spans that came before the one with the run's id made a run that only waited for it.
	waiting, err := s.store.Run(ctx, project, id)
	if err == nil && (waiting.Revision == 1 || !waiting.Loop.TraceStart.IsZero()) && waiting.Round == 0 && !waiting.Settled() {
		err = s.store.DeleteRun(ctx, project, id)
	}
	if errors.Is(err, store.ErrNotFound) {
		return nil
	}
	return err
}

// keepConversationApart keeps a trace's conversation from replacing that of an earlier trace of the same session.
func keepConversationApart(record *critic.Record, traceID string) {
	for i := range record.Stages {
		if record.Stages[i].Name == traceFormat {
			record.Stages[i].Key = traceID
		}
	}
}

// startOf returns when a trace's first stage began or, if none says, the present.
func startOf(record *critic.Record) time.Time {
	start := store.Now()
	for i := range record.Stages {
		if began, err := time.Parse(time.RFC3339, record.Stages[i].At.Time); err == nil && began.Before(start) {
			start = began
		}
	}
	return start
}
