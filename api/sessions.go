package api

import (
	"encoding/json"
	"net/http"

	"github.com/lacuna-critic/lacuna/critic"
	"github.com/lacuna-critic/lacuna/queue"
)

func (s *Server) postSession(r *request) (int, any, error) {
	// Unknown keys are let through here: the hook may be a newer Lacuna than the server.
	var session queue.Session
	if err := json.Unmarshal(r.json(), &session); err != nil {
		return 0, nil, badJSON(err)
	}
	// A hook redacts what it sends, but a remote's URL can hold a password, and not every sender is a hook.
	critic.RewriteStrings(&session, s.config.Redact)
	run, err := s.loop.RecordSession(r.ctx, r.project, session)
	return http.StatusOK, run, err
}
