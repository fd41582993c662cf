package api

import (
	"net/http"
	"slices"

	"github.com/go-chi/chi/v5"
)

// Routes lists what the server answers, as "METHOD /pattern".
func (s *Server) Routes() (routes []string) {
	_ = chi.Walk(s.router, func(method, pattern string, _ http.Handler, _ ...func(http.Handler) http.Handler) error {
		routes = append(routes, method+" "+pattern)
		return nil
	})
	slices.Sort(routes)
	return routes
}
