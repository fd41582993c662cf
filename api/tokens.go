package api

import (
	"cmp"
	"net/http"

	"github.com/lacuna-critic/lacuna/internal/store"
	"github.com/lacuna-critic/lacuna/queue"
)

func (s *Server) createToken(r *request) (int, any, error) {
	var wanted struct {
		Name string     `json:"name"`
		Role store.Role `json:"role"`
	}
	if err := r.decode(&wanted); err != nil {
		return 0, nil, err
	}
	if err := cmp.Or(queue.CheckName("name", wanted.Name), queue.CheckRole(wanted.Role)); err != nil {
		return 0, nil, err
	}
	token, err := s.store.CreateToken(r.ctx, r.project, wanted.Name, wanted.Role)
	return http.StatusCreated, token, err
}

func (s *Server) listTokens(r *request) (int, any, error) {
	tokens, err := s.store.Tokens(r.ctx, r.project)
	return pageOf("tokens", tokens, 0, err)
}

func (s *Server) revokeToken(r *request) (int, any, error) {
	return http.StatusNoContent, nil, s.store.RevokeToken(r.ctx, r.project, r.path("id"))
}
