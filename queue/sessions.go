package queue

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/lacuna-critic/lacuna/critic"
	"github.com/lacuna-critic/lacuna/internal/store"
)

// SessionPrefix starts the id of every run that a hook judged, and of no other,
// so that a verdict made elsewhere can never open a pipeline's gate.
const SessionPrefix = "session:"

// Session is a hook's verdict on an agent session.
type Session struct {
	// ID defaults to the verdict's.
	ID string `json:"session"`
	store.Origin
	Verdict critic.Verdict `json:"verdict"`
}

// RecordSession stores a hook's verdict in place of its last. Its gaps are never dispatched.
func (l *Loop) RecordSession(ctx context.Context, project string, session Session) (*store.Run, error) {
	session.ID = cmp.Or(session.ID, session.Verdict.ID)
	if err := session.check(); err != nil {
		return nil, err
	}
	id := SessionPrefix + session.ID
	verdict := ownVerdict(session.Verdict, project+"/"+id)
	return l.upsertRun(ctx, project, id, func(ctx context.Context, c *change) error {
		run := c.run
		known, err := c.GapsOf(ctx, run)
		if err != nil {
			return err
		}
		// Filed under its repository, a session's gaps can be listed and charted as a pipeline's are.
		run.Revision, run.Origin, run.Pipeline = run.Revision+1, session.Origin, session.Repository
		run.Status, run.Reason, run.Loop.Usage = verdict.Status, store.Text(verdict.Reason, maxReason), verdict.Usage
		c.save()
		return track(run, known, *verdict, nil, store.GapNoted, c.now).save(c)
	})
}

func (s *Session) check() error {
	passes := []critic.Status{critic.StatusComplete, critic.StatusIncomplete, critic.StatusWaiting, critic.StatusError}
	if !slices.Contains(passes, s.Verdict.Status) {
		return refuse(ErrInvalid, "verdict.status must be complete, incomplete, waiting or error")
	}
	if s.Verdict.Status == critic.StatusComplete && len(s.Verdict.Gaps) > 0 {
		return refuse(ErrInvalid, "a complete verdict cannot have gaps")
	}
	for i, gap := range s.Verdict.Gaps {
		if !slices.Contains(critic.Categories, gap.Category) ||
			!slices.Contains([]critic.Severity{critic.High, critic.Medium, critic.Low}, gap.Severity) ||
			gap.Classification != critic.AutoFixable && gap.Classification != critic.ManualReview {
			return refuse(ErrInvalid, "verdict.gaps[%d] has an unknown category, severity or classification", i)
		}
	}
	return cmp.Or(CheckName("session", s.ID),
		checkNames("session", SessionPrefix+s.ID, "host", s.Host, "user", s.User),
		checkNames("repository", s.Repository, "branch", s.Branch, "model", s.Model))
}

// ownVerdict gives a verdict from outside ids of our own, so that it cannot touch another run's gaps.
func ownVerdict(sent critic.Verdict, scope string) *critic.Verdict {
	verdict := critic.NewVerdict(sent.ID, sent.Status)
	verdict.Reason, verdict.Checked, verdict.Usage, verdict.Warnings = sent.Reason, sent.Checked, sent.Usage, sent.Warnings
	verdict.Critics, verdict.Dropped = append(verdict.Critics, sent.Critics...), append(verdict.Dropped, sent.Dropped...)
	verdict.Excused, verdict.Unverifiable = append(verdict.Excused, sent.Excused...), append(verdict.Unverifiable, sent.Unverifiable...)
	verdict.Failed, verdict.Notice = append(verdict.Failed, sent.Failed...), sent.Notice
	seen := map[string]bool{}
	for _, gap := range sent.Gaps {
		if gap.ID = "gap_" + digest([]byte(scope+"\n"+gap.ID)); !seen[gap.ID] {
			seen[gap.ID], verdict.Gaps = true, append(verdict.Gaps, gap)
		}
	}
	return &verdict
}

// IsSession reports whether a run's id is that of a hook's verdict, which has no record and no loop.
func IsSession(id string) bool { return strings.HasPrefix(id, SessionPrefix) }

func (c *change) refuseSession() error {
	if IsSession(c.run.ID) {
		return refuse(ErrConflict, "this is a hook's verdict on an agent session, which the loop only shows")
	}
	return nil
}
