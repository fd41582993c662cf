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
	for _, text := range append(textsOf(&session.Verdict), &session.Repository) {
		*text = s.config.Redact(*text)
	}
	run, err := s.loop.RecordSession(r.ctx, r.project, session)
	return http.StatusOK, run, err
}

// textsOf lists the parts of a verdict that can quote a record.
func textsOf(verdict *critic.Verdict) []*string {
	texts := []*string{&verdict.Reason}
	for i := range verdict.Gaps {
		gap := &verdict.Gaps[i]
		texts = append(texts, &gap.Action, &gap.Evidence, &gap.Quote)
		for j := range gap.Expects.Targets {
			texts = append(texts, &gap.Expects.Targets[j])
		}
	}
	for _, notes := range [][]critic.Note{verdict.Excused, verdict.Unverifiable} {
		for i := range notes {
			texts = append(texts, &notes[i].Action, &notes[i].Reason, &notes[i].Quote)
		}
	}
	for i := range verdict.Dropped {
		dropped := &verdict.Dropped[i]
		texts = append(texts, &dropped.Action, &dropped.Detail, &dropped.Evidence, &dropped.Quote)
	}
	return texts
}
