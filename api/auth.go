package api

import (
	"context"
	"errors"
	"net/http"
	"strings"

	"github.com/lacuna-critic/lacuna/internal/store"
)

type callerKey struct{}

// Caller returns the token that a request was admitted with.
func Caller(ctx context.Context) *store.Token {
	token, _ := ctx.Value(callerKey{}).(*store.Token)
	return token
}

func bearer(r *http.Request) string {
	scheme, secret, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	if !strings.EqualFold(scheme, "Bearer") {
		return ""
	}
	return strings.TrimSpace(secret)
}

// guarded serves next to bearer tokens of at least role, with the body already read.
func (s *Server) guarded(role store.Role, next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		token, err := (*store.Token)(nil), store.ErrNotFound
		if secret := bearer(r); secret != "" {
			token, err = s.store.Authenticate(r.Context(), secret)
		}
		if errors.Is(err, store.ErrNotFound) {
			w.Header().Set("WWW-Authenticate", "Bearer")
			err = problemf(http.StatusUnauthorized, "send a valid token as Authorization: Bearer TOKEN")
		}
		if err == nil {
			r, err = s.Admit(r, token, role)
		}
		var release func()
		if err == nil {
			r, release, err = s.ReadBody(w, r)
		}
		if err != nil {
			s.WriteError(w, r, err)
			return
		}
		defer release()
		next.ServeHTTP(w, r)
	})
}

// Admit holds an authenticated token to a role and to its project's rate, and
// returns the request with that token as its Caller.
func (s *Server) Admit(r *http.Request, token *store.Token, role store.Role) (*http.Request, error) {
	if !s.rates.allow(token.Project, s.config.Rate) {
		return r, problemf(http.StatusTooManyRequests, "the project is over its limit of %d requests a second", s.config.Rate)
	}
	if !token.Role.Allows(role) {
		return r, problemf(http.StatusForbidden, "this needs the %s role, and the token has the %s role", role, token.Role)
	}
	return r.WithContext(context.WithValue(r.Context(), callerKey{}, token)), nil
}
