package api

import (
	"context"
	"log/slog"
	"net/http"
	"runtime/debug"
	"strconv"
	"time"

	"github.com/VictoriaMetrics/metrics"
	"github.com/go-chi/chi/v5"
	"github.com/go-chi/chi/v5/middleware"
)

const probeTimeout = 2 * time.Second

// observe counts and logs each request, and turns a panic into a 500.
func (s *Server) observe(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		started, recorder := time.Now(), middleware.NewWrapResponseWriter(w, r.ProtoMajor)
		defer func() {
			if value := recover(); value != nil {
				s.config.Logger.Error("request panicked", "path", r.URL.Path, "panic", value, "stack", string(debug.Stack()))
				const detail = "this is a fault in Lacuna; the server's log has the details"
				s.WriteError(recorder, r, problemf(http.StatusInternalServerError, detail))
			}
			// The label is the route's pattern, so that callers cannot add series.
			route, status := chi.RouteContext(r.Context()).RoutePattern(), max(recorder.Status(), http.StatusOK)
			labels := `{route=` + strconv.Quote(route) + `,code="` + strconv.Itoa(status) + `"}`
			s.loop.Metrics.GetOrCreateCounter("lacuna_http_requests_total" + labels).Inc()
			s.config.Logger.LogAttrs(r.Context(), slog.LevelDebug, "request", slog.String("method", r.Method),
				slog.String("path", r.URL.Path), slog.Int("status", status), slog.Duration("took", time.Since(started)))
		}()
		next.ServeHTTP(recorder, r)
	})
}

func (s *Server) probeRoutes() {
	healthy := func(w http.ResponseWriter, _ *http.Request) {
		writeJSON(w, http.StatusOK, "application/json", map[string]string{"status": "ok"})
	}
	s.router.Get("/healthz", healthy)
	s.router.Get("/readyz", func(w http.ResponseWriter, r *http.Request) {
		ctx, cancel := context.WithTimeout(r.Context(), probeTimeout)
		defer cancel()
		if s.draining.Err() != nil {
			s.WriteError(w, r, problemf(http.StatusServiceUnavailable, "the server is stopping"))
		} else if err := s.store.Ping(ctx); err != nil {
			s.WriteError(w, r, err)
		} else {
			healthy(w, r)
		}
	})
	metrics.ExposeMetadata(true)
	s.router.Get("/metrics", s.metrics)
}

func (s *Server) metrics(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Content-Type", "text/plain; version=0.0.4; charset=utf-8")
	s.loop.Metrics.WritePrometheus(w)
	metrics.WriteProcMetrics(w)

	ctx, cancel := context.WithTimeout(r.Context(), probeTimeout)
	defer cancel()
	runs, since, err := s.store.Backlog(ctx)
	if err != nil {
		metrics.WriteGaugeUint64(w, "lacuna_database_up", 0)
		return
	}
	oldest := 0.0
	if runs > 0 {
		oldest = time.Since(since).Seconds()
	}
	metrics.WriteGaugeUint64(w, "lacuna_database_up", 1)
	metrics.WriteGaugeUint64(w, "lacuna_runs_reviewing", uint64(runs))
	metrics.WriteGaugeFloat64(w, "lacuna_oldest_review_seconds", oldest)
}
