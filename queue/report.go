package queue

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"

	"github.com/lacuna-critic/lacuna/critic"
	"github.com/lacuna-critic/lacuna/internal/store"
)

// Result is a worker's answer to a gap: the work done, or why it was not.
type Result struct {
	Work  critic.Record
	Error string
	// Attempt is the dispatch that this answers; 0 means the present one.
	Attempt int
	By      string
}

// Receipt says where a run stands after a result or a waiver.
type Receipt struct {
	GapID    string        `json:"gap_id"`
	RunID    string        `json:"run_id"`
	Revision int           `json:"revision"`
	Status   critic.Status `json:"status"`
	// Duplicate is set where it was already recorded, so that nothing changed.
	Duplicate bool `json:"duplicate,omitempty"`
}

func receipt(run *store.Run, gapID string, duplicate bool, err error) (*Receipt, error) {
	if err != nil {
		return nil, err
	}
	return &Receipt{GapID: gapID, RunID: run.ID, Revision: run.Revision, Status: run.Status, Duplicate: duplicate}, nil
}

// Report logs a result. It closes nothing: the next pass does, on evidence.
// Work counts as of its dispatch, and is kept even when it comes late, or for a gap that has closed.
func (l *Loop) Report(ctx context.Context, project, gapID string, result Result) (*Receipt, error) {
	work := critic.Record{Stages: result.Work.Stages, Declared: result.Work.Declared, Warnings: result.Work.Warnings}
	part, err := newPart(store.PartResult, &work, result.By)
	if err != nil {
		return nil, err
	}
	part.GapID, part.Error = gapID, store.Text(result.Error, maxReason)
	duplicate := false
	run, err := l.changeGap(ctx, project, gapID, func(ctx context.Context, c *change, gap *store.Gap) (err error) {
		if result.Attempt < 0 || result.Attempt > gap.Attempt {
			return refuse(ErrInvalid, "the gap has no attempt %d; its latest is %d", result.Attempt, gap.Attempt)
		}
		part.Attempt = cmp.Or(result.Attempt, gap.Attempt)
		if duplicate = false; gap.State == store.GapDispatched && part.Attempt == gap.Attempt {
			c.setState(store.GapReported)
		} else if duplicate, err = c.alreadyReported(ctx, gap, part, len(work.Stages) == 0); err != nil || duplicate {
			return err
		}
		dated := *part
		if dated.Content, err = json.Marshal(content{Record: work, Dispatched: gap.RevisionOf(part.Attempt)}); err != nil {
			return err
		}
		if err := c.add(ctx, dated); err != nil {
			return err
		}
		c.reviewAnswers()
		c.save()
		return nil
	})
	return receipt(run, gapID, duplicate, err)
}

// alreadyReported is also true of an empty result that follows the worker's trace.
func (c *change) alreadyReported(ctx context.Context, gap *store.Gap, part *store.Part, empty bool) (bool, error) {
	results, err := c.Results(ctx, gap)
	return slices.ContainsFunc(results, func(r *store.Part) bool {
		return r.Attempt == part.Attempt && (r.Hash == part.Hash && r.Error == part.Error || empty && part.Error == "")
	}), err
}

// reviewAnswers reviews at once when no gap is still out, and otherwise after a
// pause, so that a silent worker does not hold up the rest.
func (c *change) reviewAnswers() {
	switch state := &c.run.Loop; {
	case state.Draft:
	case c.run.Status == critic.StatusIncomplete && state.Out > 0:
		state.ReviewAt = cmp.Or(state.ReviewAt, c.now.Add(c.loop.config.ResultPause))
	default:
		c.review()
	}
}
