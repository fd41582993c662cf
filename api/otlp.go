package api

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"mime"
	"net/http"
	"slices"

	"github.com/lacuna-critic/lacuna/internal/store"
	"github.com/lacuna-critic/lacuna/queue"
)

// SplitSpans returns the redacted spans of an OTLP export. Its error is shown to the caller.
type SplitSpans func(body []byte, isProtobuf bool) ([]*store.Span, error)

// MountTraces serves OTLP/HTTP at /v1/traces. Each trace of an agent becomes a run, or joins one.
func (s *Server) MountTraces(split SplitSpans) {
	export := http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		mediaType, _, _ := mime.ParseMediaType(r.Header.Get("Content-Type"))
		answer := otlpAnswer{w, mediaType == protobufType}
		if !answer.isProtobuf && mediaType != "application/json" {
			answer.refuse(problemf(http.StatusUnsupportedMediaType, "Content-Type must be %s or application/json", protobufType))
			return
		}
		spans, err := split(r.Body.(*body).data, answer.isProtobuf)
		if err != nil && !isProblem(err) {
			err = problemf(http.StatusBadRequest, "%v", err)
		}
		var rejected rejection
		if err == nil {
			rejected, err = s.receive(r.Context(), spans)
		}
		if err != nil {
			answer.refuse(s.ProblemOf(r, err))
			return
		}
		answer.accept(rejected)
	})
	s.router.Method(http.MethodPost, "/v1/traces", s.guarded(store.RolePipeline, export))
}

// rejection is the part of an export that sending again would not help.
type rejection struct {
	spans  int
	reason string
}

func (r *rejection) add(spans int, reason string) { r.spans, r.reason = r.spans+spans, reason }

// receive stores the spans and brings their runs up to date. It is safe to repeat after an error.
func (s *Server) receive(ctx context.Context, spans []*store.Span) (rejected rejection, err error) {
	project := Caller(ctx).Project
	traces := map[string][]*store.Span{}
	for _, span := range spans {
		if span.TraceID == "" || span.ID == "" {
			rejected.add(1, "a span needs a trace id of 16 bytes and a span id of 8")
		} else if span.IsAgent || span.IsRoot {
			traces[span.TraceID] = append(traces[span.TraceID], span)
		}
	}
	ids := slices.Sorted(maps.Keys(traces))
	var kept []*store.Span
	for _, id := range ids {
		trace, err := s.store.Trace(ctx, project, id)
		if err != nil {
			return rejected, err
		}
		if trace.Size <= s.maxTrace() {
			kept = append(kept, traces[id]...)
		}
	}
	if err := s.store.AddSpans(ctx, project, kept); err != nil {
		return rejected, err
	}
	for _, id := range ids {
		err := s.refreshTrace(ctx, project, id)
		if isProblem(err) || errors.Is(err, queue.ErrInvalid) || errors.Is(err, queue.ErrTooLarge) {
			rejected.add(len(traces[id]), fmt.Sprintf("trace %s: %v", id, err))
		} else if err != nil {
			return rejected, err
		}
	}
	return rejected, nil
}

// maxTrace is larger than a body, since each of a model's spans repeats the conversation so far.
func (s *Server) maxTrace() int64 { return 2 * s.config.MaxBody }

// refreshTrace posts a trace to its run. Another request may post a newer
// reading just before this one posts an older, so it repeats until it has
// posted the newest.
func (s *Server) refreshTrace(ctx context.Context, project, id string) error {
	for posted := (store.Trace{}); ; {
		trace, err := s.store.Trace(ctx, project, id)
		if err != nil || trace == posted || trace.AgentSpans == 0 {
			return err
		}
		if err := s.postTrace(ctx, project, id, trace); err != nil {
			return err
		}
		posted = trace
	}
}
