package agent

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/lacuna-critic/lacuna/critic"
	"github.com/lacuna-critic/lacuna/internal/agent/host"
)

const (
	// maxRounds bounds the blocks in a row, even when each is for a new gap.
	maxRounds = 3
	// gapsShown keeps feedback under the 2,500 tokens at which Codex cuts it.
	gapsShown = 6
	// Both together stay inside the timeout that Install gives the hook.
	modelTimeout = 45 * time.Second
	shareTimeout = 3 * time.Second
)

func (h *Hook) stop(ctx context.Context, event host.Event) (host.Reply, error) {
	if event.CannotAct {
		return host.Reply{}, nil
	}
	if event.Transcript == "" {
		return host.Reply{}, fmt.Errorf("%s is keeping no transcript of this session", event.Host.Title)
	}
	if event.Host == host.Cursor && event.Message == "" {
		if err := h.withState(ctx, event, func(s *state) { event.Message, s.Message = s.Message, "" }); err != nil {
			return host.Reply{}, err
		}
	}
	r, result, modelErr := h.judgeStop(ctx, event)
	if result == nil {
		return host.Reply{}, modelErr
	}
	session := h.outline(r, result)
	turn := len(result.Ledger.Turns)
	gaps := h.gapsOfTurn(session, turn)

	var reply host.Reply
	err := h.withState(ctx, event, func(s *state) { reply = h.decide(s, event, turn, gaps) })
	if err != nil {
		// A block that is not remembered would be repeated without end.
		return host.Reply{}, err
	}
	h.noteTranscript(r.transcript)
	// Hosts write more after a stop, so a summary is worth keeping only where a
	// later reading could not make the same one. Like any summary, it is the rules' alone.
	if r.amended || event.Dir != "" && r.record.Session.Dir == "" {
		ruled := *result
		ruled.Settled = slices.DeleteFunc(slices.Clone(result.Settled), func(s critic.Settlement) bool { return s.Rule == critic.ModelCritic })
		h.cache(h.summarise(r, &ruled))
	}

	notices := []string{reply.Notice}
	if modelErr != nil {
		notices = append(notices, Marker+" Only the rules checked this turn: "+h.excerpt(modelErr.Error(), textLimit))
	}
	if h.Share != nil {
		ctx, cancel := context.WithTimeout(ctx, shareTimeout)
		defer cancel()
		if err := h.Share(ctx, session, result.Verdict); err != nil {
			notices = append(notices, Marker+" The verdict was not shared: "+h.excerpt(err.Error(), textLimit))
		}
	}
	reply.Notice = strings.TrimSpace(strings.Join(notices, "\n"))
	return reply, nil
}

// judgeStop judges the session with its final message in place.
func (h *Hook) judgeStop(ctx context.Context, event host.Event) (*reading, *critic.Result, error) {
	transcript, err := host.Stat(event.Transcript, event.Host)
	if err != nil {
		return nil, nil, err
	}
	r, err := h.read(transcript, event.Dir)
	if err != nil {
		return nil, nil, err
	}
	if message := r.unrecorded(h.Redact(event.Message)); message != "" {
		r.say(message, event.Model)
	}
	ctx, cancel := context.WithTimeoutCause(ctx, modelTimeout, errors.New("the model took too long"))
	defer cancel()
	result, err := h.judge(ctx, r, h.AddModel)
	return r, result, err
}

// gapsOfTurn returns one gap for each absence that the turn itself left.
func (a *Agent) gapsOfTurn(session *Session, turn int) []critic.Gap {
	var gaps []critic.Gap
	for _, item := range session.Open {
		same := func(gap critic.Gap) bool { return gap.ID == item.ID }
		if item.Turn == turn && !slices.ContainsFunc(gaps, same) && !a.isDismissed(item.ID) {
			gaps = append(gaps, item.gap())
		}
	}
	return gaps
}

// decide answers a stop and records the answer. Each gap holds the agent once.
func (h *Hook) decide(s *state, event host.Event, turn int, gaps []critic.Gap) host.Reply {
	wasHeld := s.Held
	// Either sign that this stop follows feedback is enough: the host's can be wrong.
	if !wasHeld && !event.Continued {
		s.Rounds, s.Chain = 0, nil
	}
	s.Held = false
	if s.waitsOnJob(event.Jobs, turn) || len(gaps) == 0 {
		return host.Reply{}
	}
	fresh := slices.DeleteFunc(slices.Clone(gaps), func(gap critic.Gap) bool {
		return slices.Contains(s.Raised, gap.ID) || slices.Contains(s.Chain, gap.Fingerprint)
	})
	if len(fresh) == 0 || s.Rounds >= maxRounds {
		if wasHeld {
			return host.Reply{Notice: h.notice("Letting the agent stop. Still without evidence", gaps)}
		}
		return host.Reply{}
	}
	fresh = fresh[:min(len(fresh), gapsShown)]
	for _, gap := range fresh {
		s.Raised = append(s.Raised, gap.ID)
	}
	if h.Mode == Warn {
		return host.Reply{Notice: h.notice("This turn ended without evidence for", fresh)}
	}
	for _, gap := range fresh {
		s.Chain = append(s.Chain, gap.Fingerprint)
	}
	s.Held = true
	s.Rounds++
	return host.Reply{Feedback: Marker + " " + h.Prompt(fresh)}
}

func (h *Hook) notice(heading string, gaps []critic.Gap) string {
	text := Marker + " " + heading + ":"
	for _, gap := range gaps[:min(len(gaps), gapsShown)] {
		text += fmt.Sprintf("\n- %s (“%s”)", gap.Action, h.excerpt(cmp.Or(gap.Quote, gap.Evidence), 120))
	}
	if more := len(gaps) - gapsShown; more > 0 {
		text += fmt.Sprintf("\n- and %d more", more)
	}
	return text
}
