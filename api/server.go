// Package api is the service's HTTP interface. openapi.json describes it.
package api

import (
	"cmp"
	"context"
	"log/slog"
	"net/http"
	"strings"

	"github.com/go-chi/chi/v5"

	"github.com/lacuna-critic/lacuna/critic"
	"github.com/lacuna-critic/lacuna/internal/store"
	"github.com/lacuna-critic/lacuna/queue"
)

// Config is what a Server is made from. A zero limit takes its default.
type Config struct {
	Store *store.Store
	Loop  *queue.Loop
	// Read turns files of any format into one redacted record. Its error is shown to the caller.
	Read func(files ...File) (*critic.Record, error)
	// Redact removes secrets from text that does not pass through Read.
	Redact func(string) string
	Logger *slog.Logger
	// MaxBody is in bytes, after decompression.
	MaxBody int64
	// Rate is requests a second, and MaxWaiting callers held at once, for each project.
	Rate       int
	MaxWaiting int
	// ProbesOnly serves nothing but /healthz, /readyz and /metrics, as a worker does.
	ProbesOnly bool
}

// File is one input of a record.
type File struct {
	Name string
	Data []byte
}

// Server is the HTTP handler.
type Server struct {
	config Config
	store  *store.Store
	loop   *queue.Loop
	router *chi.Mux

	// reading has room for the large records being parsed, which takes many times their size.
	reading         chan struct{}
	rates           rates
	bodies, waiters *quota
	draining        context.Context
	startDraining   context.CancelFunc
}

// New returns the handler for the API and the probes.
func New(config Config) *Server {
	config.Logger = cmp.Or(config.Logger, slog.New(slog.DiscardHandler))
	config.MaxBody = cmp.Or(config.MaxBody, 32<<20)
	config.Rate = cmp.Or(config.Rate, 2000)
	config.MaxWaiting = cmp.Or(config.MaxWaiting, 1000)
	s := &Server{
		config: config, store: config.Store, loop: config.Loop, router: chi.NewRouter(), reading: make(chan struct{}, 2),
		bodies:  newQuota(4*config.MaxBody, 8*config.MaxBody),
		waiters: newQuota(int64(config.MaxWaiting), 10*int64(config.MaxWaiting)),
	}
	s.draining, s.startDraining = context.WithCancel(context.Background())
	s.router.Use(s.observe)
	s.router.NotFound(func(w http.ResponseWriter, r *http.Request) {
		s.WriteError(w, r, problemf(http.StatusNotFound, "there is no such path; /openapi.json lists them"))
	})
	s.router.MethodNotAllowed(s.methodNotAllowed)
	s.probeRoutes()
	if !config.ProbesOnly {
		s.routes()
	}
	return s
}

func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if chi.RouteContext(r.Context()) != nil {
		// A mounted handler is calling the API in process: route that afresh.
		r = r.WithContext(context.WithValue(r.Context(), chi.RouteCtxKey, nil))
	}
	s.router.ServeHTTP(w, r)
}

// Mount serves pattern, for every method, to bearer tokens of at least role.
// The handler finds the token with Caller, and a body that is already
// decompressed and within the limits. Call it before serving.
func (s *Server) Mount(pattern string, role store.Role, handler http.Handler) {
	s.router.Handle(pattern, s.guarded(role, handler))
}

// MountOpen serves pattern to anyone. The handler must authenticate its callers
// and then pass them through Admit. Call it before serving.
func (s *Server) MountOpen(pattern string, handler http.Handler) { s.router.Handle(pattern, handler) }

// Drain fails /readyz and answers every waiting caller, so that the HTTP server can shut down.
func (s *Server) Drain() { s.startDraining() }

// Draining returns a context that Drain ends, for work that no request bounds.
func (s *Server) Draining() context.Context { return s.draining }

func (s *Server) methodNotAllowed(w http.ResponseWriter, r *http.Request) {
	var allowed []string
	for _, method := range []string{http.MethodGet, http.MethodPost, http.MethodPut, http.MethodPatch, http.MethodDelete} {
		if s.router.Match(chi.NewRouteContext(), method, cmp.Or(r.URL.RawPath, r.URL.Path)) {
			allowed = append(allowed, method)
		}
	}
	w.Header().Set("Allow", strings.Join(allowed, ", "))
	s.WriteError(w, r, problemf(http.StatusMethodNotAllowed, "this path takes %s", w.Header().Get("Allow")))
}
