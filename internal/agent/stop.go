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
	// Either of these, with the time to share, stays inside the timeout that Install gives the hook.
	modelTimeout           = 45 * time.Second
	backgroundModelTimeout = 5 * time.Minute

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
	r, err := h.readStop(event)
	if err != nil || r.record.Session.Planning {
		return host.Reply{}, err
	}
	started, err := h.noteBackgroundStop(ctx, event, r)
	if err != nil {
		return host.Reply{}, err
	}
	result, hasModel, modelErr := h.judgeStop(ctx, event, r)
	if result == nil {
		return host.Reply{}, modelErr
	}
	h.noteTranscript(r.transcript)
	// Hosts add to a transcript after a stop, which outdates its summary. So one is cached only if a later scan could
	// not work it out from the file alone, or to replace a cached one that lacks the model's findings.
	if hasModel || r.amended || event.Dir != "" && r.record.Session.Dir == "" {
		h.cache(h.summarise(r, result))
	}
	session, turn := h.summariseGaps(r, result), len(result.Ledger.Turns)

	var reply host.Reply
	outdated := false
	err = h.withState(ctx, event, func(s *state) {
		if outdated = started > 0 && s.Events != started; outdated {
			// The session has moved on, and may have withdrawn the work. Its next stop raises what is still open.
			return
		}
		reply = h.decide(s, event, turn, h.gapsSince(session, min(cmp.Or(s.Unanswered, turn), turn)))
		s.Unanswered = 0
		if reply != (host.Reply{}) && !hasModel && !h.RulesOnly && !s.ToldSkimmed {
			reply.Notice += "\n" + Marker + " No model is set, so prose was only skimmed. " + AddModelHint
			s.ToldSkimmed = true
		}
	})
	if err != nil || outdated {
		// A block that is not remembered would be repeated without end.
		return host.Reply{}, err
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

// readStop reads the session with its final message in place.
func (h *Hook) readStop(event host.Event) (*reading, error) {
	transcript, err := host.Stat(event.Transcript, event.Host)
	if err != nil {
		return nil, err
	}
	r, err := h.read(transcript, event.Dir)
	if err != nil {
		return nil, err
	}
	if message := r.unrecorded(h.Redact(event.Message)); message != "" {
		r.addFinalMessage(message, event.Model)
	}
	return r, nil
}

// noteBackgroundStop records that a stop awaits its answer, and returns its number among
// the session's events. It returns 0 where the host waits, so that nothing can come between.
func (h *Hook) noteBackgroundStop(ctx context.Context, event host.Event, r *reading) (number int, err error) {
	if !h.inBackground(event) {
		return 0, nil
	}
	rules, err := h.Rules(r.dir)
	if err != nil {
		return 0, err
	}
	turn := len(critic.SplitTurns(0, r.events(), rules.Interpreter))
	err = h.withState(ctx, event, func(s *state) {
		s.Events++
		number, s.Unanswered = s.Events, cmp.Or(s.Unanswered, turn)
	})
	return number, err
}

// judgeStop asks the model too, if there is one. If only that fails, the result comes with the error.
func (h *Hook) judgeStop(ctx context.Context, event host.Event, r *reading) (result *critic.Result, hasModel bool, err error) {
	var model Model
	if !h.RulesOnly {
		model, err = h.Model(event.Host.Name)
	}
	if model == nil {
		result, passErr := h.passOffline(ctx, r)
		return result, err != nil, cmp.Or(passErr, err)
	}
	timeout := modelTimeout
	if h.inBackground(event) {
		timeout = backgroundModelTimeout
	}
	ctx, cancel := context.WithTimeoutCause(ctx, timeout, errors.New("the model took too long"))
	defer cancel()
	result, err = h.passAndRemember(ctx, r, model)
	return result, true, err
}

// gapsSince returns one gap for each absence that a turn, or a later one, left.
func (a *Agent) gapsSince(session *Session, turn int) []critic.Gap {
	var gaps []critic.Gap
	for _, item := range session.Open {
		same := func(gap critic.Gap) bool { return gap.ID == item.ID }
		if item.Turn >= turn && !slices.ContainsFunc(gaps, same) && !a.isDismissed(item.ID) {
			gaps = append(gaps, item.gap())
		}
	}
	return gaps
}

// decide answers a stop and records the answer. Each gap blocks once.
func (h *Hook) decide(s *state, event host.Event, turn int, gaps []critic.Gap) host.Reply {
	wasBlocked := s.Blocked
	// Either sign that this stop follows feedback is enough: the host's can be wrong.
	if !wasBlocked && !event.Continued {
		s.Rounds, s.BlockedFor = 0, nil
	}
	s.Blocked = false
	if s.waitsOnJob(event.Jobs, turn) || len(gaps) == 0 {
		return host.Reply{}
	}
	fresh := slices.DeleteFunc(slices.Clone(gaps), func(gap critic.Gap) bool {
		return slices.Contains(s.Raised, gap.ID) || slices.Contains(s.BlockedFor, gap.Fingerprint)
	})
	if len(fresh) == 0 || s.Rounds >= maxRounds {
		if wasBlocked {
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
		s.BlockedFor = append(s.BlockedFor, gap.Fingerprint)
	}
	s.Blocked = true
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
