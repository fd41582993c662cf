package queue

import (
	"context"
	"time"

	"github.com/dustin/go-humanize/english"

	"github.com/lacuna-critic/lacuna/critic"
	"github.com/lacuna-critic/lacuna/internal/store"
	"github.com/lacuna-critic/lacuna/queue/account"
)

const pastDeadline = "the deadline passed"

// conclude commits a pass over the run's present revision: its gaps, their
// dispatches, the verdict and the run's next status.
func (c *change) conclude(ctx context.Context, j *judgement) (*critic.Verdict, error) {
	run, limits := c.run, limitsOf(c.run, j.settings)
	setDeadline(run, j.settings)
	fresh := store.GapQueued
	if j.verdict.Status == critic.StatusWaiting {
		fresh = store.GapProvisional
	}
	t := track(run, j.gaps, j.verdict, j.settings.Excuses, fresh, c.now)
	t.pass.Account = j.account
	if len(t.pass.Closed) > 0 || t.shrank {
		run.Loop.ProgressRound = run.Round
	}
	if err := c.keepClosedExcerpts(ctx, t); err != nil {
		return nil, err
	}
	run.Status, run.Reason, run.Loop.ReviewAt = j.verdict.Status, j.verdict.Reason, time.Time{}

	switch {
	case j.err != nil:
		run.Reason = j.err.Error()
	case run.Settled():
	case !c.now.Before(run.Loop.DeadlineAt):
		run.Status, run.Reason = critic.StatusUnresolved, pastDeadline
	case run.Status == critic.StatusWaiting:
		run.Reason = "a stage is still running"
	default:
		held, err := c.holdBack(ctx, &j.verdict)
		if err != nil {
			return nil, err
		} else if held != "" {
			run.Status, run.Reason = critic.StatusUnresolved, held
			break
		}
		due, stopped := nextRound(run, t, limits)
		if stopped != "" {
			run.Status, run.Reason = critic.StatusUnresolved, stopped
		}
		if err := c.dispatch(ctx, due, limits); err != nil {
			return nil, err
		}
		t.dispatched(due)
	}

	if err := t.save(c); err != nil || !run.Settled() {
		return t.verdict, err
	}
	if run.Status == critic.StatusComplete && run.Pipeline != "" {
		c.profile = &store.Profile{Project: run.Project, Pipeline: run.Pipeline, RunSeq: run.Seq, JSON: j.profile}
	}
	c.verdict = t.verdict
	return t.verdict, c.settle(ctx, run.Status, run.Reason)
}

// keepClosedExcerpts cuts the last pass's account down to what the pages of the gaps that now close will show.
func (c *change) keepClosedExcerpts(ctx context.Context, t *tracking) error {
	if len(t.pass.Closed) == 0 {
		return nil
	}
	last, err := c.Account(ctx, c.run, t.pass.Pass-1)
	t.pass.EarlierAccount = account.About(last, t.pass.Closed)
	return err
}

// nextRound picks the gaps to send out and gives each its round. If it can
// neither send one nor wait for one, it says why the loop has stopped.
//
// Rounds are counted for each gap: a dispatch that follows a result of round n is in round n+1, however long
// it waited for its turn or for another gap. So neither waiting nor reviewing some results early uses up
// a round, and yet every sequence of dispatches and results reaches the limit.
func nextRound(run *store.Run, t *tracking, limits store.Limits) (due []*store.Gap, stopped string) {
	var untried, tried []*store.Gap
	out := 0
	for _, gap := range t.open {
		switch {
		case gap.State == store.GapDispatched:
			out++
		case len(gap.Needs) > 0:
		case gap.Attempt == 0:
			untried = append(untried, gap)
		default:
			tried = append(tried, gap)
		}
	}
	state := &run.Loop
	for _, gap := range append(untried, tried...) {
		last := max(gap.Round, state.StartRound)
		switch {
		case last-state.StartRound >= limits.MaxRounds:
			stopped = "it reached its limit of " + english.Plural(limits.MaxRounds, "round", "")
		case last-state.ProgressRound >= limits.MaxStalledRounds:
			stopped = english.Plural(limits.MaxStalledRounds, "round", "") + " closed no gap"
		case out+len(due) < limits.MaxDispatch:
			gap.Round, run.Round = last+1, max(run.Round, last+1)
			due = append(due, gap)
		}
	}
	if out+len(due) > 0 {
		return due, ""
	}
	return nil, stopped
}
