package agent

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/lacuna-critic/lacuna/critic"
	"github.com/lacuna-critic/lacuna/internal/agent/host"
)

// Mode is how much the hook does.
type Mode string

// The modes of the hook.
const (
	// On sends the agent back to its gaps.
	On Mode = "on"
	// Warn only tells the user.
	Warn Mode = "warn"
	Off  Mode = "off"
)

// ParseMode reads a mode as people type it.
func ParseMode(text string) (Mode, error) {
	switch strings.ToLower(strings.TrimSpace(text)) {
	case "on", "block", "1", "true", "yes":
		return On, nil
	case "warn":
		return Warn, nil
	case "off", "0", "false", "no":
		return Off, nil
	default:
		return "", fmt.Errorf("%q is not on, warn or off", text)
	}
}

// Mode returns what SetMode last saved.
func (a *Agent) Mode() (Mode, error) {
	saved, err := os.ReadFile(a.path("mode"))
	if errors.Is(err, fs.ErrNotExist) {
		return On, nil
	} else if err != nil {
		return "", err
	}
	return ParseMode(string(saved))
}

// SetMode saves the mode for all of the user's sessions, running ones included.
func (a *Agent) SetMode(mode Mode) error { return writeFile(a.path("mode"), []byte(mode+"\n")) }

// Hook answers a host's events.
type Hook struct {
	*Agent
	Mode Mode
	// RulesOnly leaves the model out, even where one is set.
	RulesOnly bool
	// Background is set where Claude Code does not wait for the hook, which can wake the agent later.
	Background bool
	// Share, where set, receives each stop's verdict.
	Share func(context.Context, *Session, critic.Verdict) error
}

// maxEventBytes is far above any final message.
const maxEventBytes = 16 << 20

// Run reads one event and writes one answer. Whatever goes wrong, the answer lets
// the agent go on and says why nothing was checked. If it returns true, the feedback
// is in log, and the process must exit with host.WakeCode.
func (h *Hook) Run(ctx context.Context, in io.Reader, out, log io.Writer) (wake bool) {
	var event host.Event
	reply, err := catchPanic(func() (host.Reply, error) {
		data, err := io.ReadAll(io.LimitReader(in, maxEventBytes+1))
		switch {
		case h.Mode == Off:
			return host.Reply{}, nil
		case len(data) > maxEventBytes:
			return host.Reply{}, fmt.Errorf("the event is over %d MiB", maxEventBytes>>20)
		case err != nil:
			return host.Reply{}, err
		}
		if event, err = host.ParseEvent(data); err != nil {
			return host.Reply{}, err
		}
		return h.answer(ctx, event)
	})
	if err != nil {
		reply = FailOpen(h.excerpt(err.Error(), textLimit))
	}
	if h.inBackground(event) {
		if reply.Notice != "" {
			_ = h.withState(ctx, event, func(s *state) { s.Notice = reply.Notice })
		}
		if reply.Feedback != "" {
			fmt.Fprintln(log, reply.Feedback)
			return true
		}
	}
	Answer(out, log, event.Host, reply)
	return false
}

// inBackground asks the event too, because Cursor runs Claude Code's hooks and waits for them.
func (h *Hook) inBackground(event host.Event) bool {
	return h.Background && event.Host == host.Claude && event.Moment == host.Stop
}

// Answer writes a reply in the host's protocol. With no host known it suits any.
func Answer(out, log io.Writer, to *host.Host, reply host.Reply) {
	if reply.Notice != "" {
		// Cursor shows no notices, but keeps a hook's standard error in its log.
		fmt.Fprintln(log, reply.Notice)
	}
	_, _ = out.Write(reply.Encode(to))
}

// FailOpen is the reply of a hook that could not do its job.
func FailOpen(cause string) host.Reply {
	return host.Reply{Notice: Marker + " Nothing was checked: " + cause}
}

func (h *Hook) answer(ctx context.Context, event host.Event) (host.Reply, error) {
	event.Transcript, event.Dir = h.absolute(event.Transcript), h.absolute(event.Dir)
	switch event.Moment {
	case host.Start:
		return h.start(ctx, event)
	case host.Prompt:
		var reply host.Reply
		err := h.withState(ctx, event, func(s *state) {
			s.Events++
			reply.Notice, s.Notice = s.Notice, ""
		})
		return reply, err
	case host.Response:
		return host.Reply{}, h.withState(ctx, event, func(s *state) { s.Message = h.Redact(event.Message) })
	case host.Stop:
		return h.stop(ctx, event)
	default:
		return host.Reply{}, nil
	}
}

func (h *Hook) start(ctx context.Context, event host.Event) (host.Reply, error) {
	if event.Dir == "" {
		return host.Reply{}, errors.New("the event names no working directory")
	}
	carried, err := h.Carry(ctx, event.Dir, startBytes, func(s *Session) bool {
		return s.Path == event.Transcript || s.ID == event.Session
	})
	if err != nil {
		return host.Reply{}, err
	}
	if carried.dropOftenBriefed(); len(carried.Gaps) == 0 {
		return host.Reply{}, nil
	}
	if h.Mode == Warn {
		return host.Reply{Notice: h.Briefing(carried)}, nil
	}
	return host.Reply{Context: h.Briefing(carried)}, nil
}

// absolute makes a path of an event mean the same to a later process.
func (h *Hook) absolute(path string) string {
	if rest, inHome := strings.CutPrefix(path, "~/"); inHome {
		return filepath.Join(h.Home, rest)
	}
	if full, err := filepath.Abs(path); err == nil && path != "" {
		return full
	}
	return path
}

// catchPanic turns a panic into an error. Go exits with 2 on a panic, which hosts take for a block.
func catchPanic[T any](work func() (T, error)) (value T, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("internal error: %v", cause)
		}
	}()
	return work()
}
