package queue

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/lacuna-critic/lacuna/critic"
	"github.com/lacuna-critic/lacuna/internal/store"
)

// A worker that ignores its gap's trace context exports a trace that looks like a new run of the pipeline. That run owes
// everything else, and its gaps start more workers. Nothing in such a trace says so for certain, so the run is judged like
// any other, and only its dispatch is held back.
const (
	// maxRepairChain bounds the runs that follow one another, each begun while a worker was at work on an earlier one.
	maxRepairChain = 10
	// exportDelay is how long after a worker's result its trace may still arrive.
	exportDelay = time.Minute
	heldAdvice  = "; give workers the gap's traceparent, name real runs with lacuna.run_id, or retry this run to dispatch its gaps"
)

// JoinTrace adds a trace to the run that it names, and makes that run if there is none.
func (l *Loop) JoinTrace(ctx context.Context, project string, record *critic.Record, how Submission) (*store.Run, error) {
	id, pipeline := record.ID, record.Pipeline
	if err := l.checkSubmission(id, record, how); err != nil {
		return nil, err
	}
	record.ID, record.Pipeline = "", ""
	added, err := newPart(store.PartStages, record, how.By)
	if err != nil {
		return nil, err
	}
	return l.upsertRun(ctx, project, id, func(ctx context.Context, c *change) error {
		part, how := *added, how
		if c.run.Seq == 0 {
			part.Kind = store.PartPost
			if _, err := c.applySettings(ctx, pipeline, how); err != nil {
				return err
			}
		} else if repeated, err := c.HasPart(ctx, c.run, part.Hash); err != nil || repeated {
			return err
		}
		if c.run.Round > 0 {
			how.Quiet = 0 // a gate is at work on the run, and stops at one that waits
		}
		if err := c.add(ctx, part); err != nil {
			return err
		}
		c.reviewAs(how)
		return nil
	})
}

// holdBack says why a run that a trace made may be a worker's own trace, or returns "" if its gaps may go out.
func (c *change) holdBack(ctx context.Context, verdict *critic.Verdict) (string, error) {
	run, since := c.run, c.run.Loop.TraceStart
	if since.IsZero() || run.Round > 0 || run.Pipeline == "" {
		return "", nil
	}
	if earliest := c.now.Add(-exportDelay); since.Before(earliest) {
		since = earliest
	}
	underRepair, err := c.RunsUnderRepair(ctx, run, since)
	if err != nil {
		return "", err
	}
	for _, other := range underRepair {
		gaps, err := c.GapsOf(ctx, other)
		if err != nil {
			return "", err
		}
		if looksLikeRepair(verdict, gaps) {
			return fmt.Sprintf("it looks like a worker's trace for run %s%s", other.ID, heldAdvice), nil
		}
		run.Loop.RepairChain = max(run.Loop.RepairChain, other.Loop.RepairChain+1)
	}
	if run.Loop.RepairChain >= maxRepairChain {
		return fmt.Sprintf("%d runs in a row began while a worker was at work on the one before%s", maxRepairChain, heldAdvice), nil
	}
	return "", nil
}

// looksLikeRepair reports whether a run did work that another run's gap asked for, and lacks half or more
// of the stages that it owes, among them one that the other run never lacked.
func looksLikeRepair(verdict *critic.Verdict, others []*store.Gap) bool {
	lacks, stages := map[string]bool{}, 0
	for _, gap := range verdict.Gaps {
		if lacks[gap.Fingerprint] = true; gap.Expects.Kind == critic.KindStage {
			stages++
		}
	}
	didOne := slices.ContainsFunc(others, func(gap *store.Gap) bool { return gap.Attempt > 0 && !lacks[gap.Fingerprint] })
	for _, gap := range others {
		delete(lacks, gap.Fingerprint)
	}
	return didOne && len(lacks) > 0 && stages > 0 && 2*stages >= verdict.Checked
}
