package queue

import (
	"cmp"
	"context"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/lacuna-critic/lacuna/critic"
	"github.com/lacuna-critic/lacuna/internal/store"
)

// Submission is how a record, or more of one, is to be treated.
type Submission struct {
	// By names the sender.
	By string
	// Files names the files that the record was read from.
	Files []string
	// Draft stores without review.
	Draft bool
	// Quiet puts the review off until nothing has been sent for this long.
	Quiet time.Duration
	// Trace marks a reading of a trace's spans so far, which has all that any earlier reading had.
	Trace bool
	// TraceStart is when a trace began that does not name its run, and so may be a worker's.
	TraceStart time.Time

	// The rest are read by Submit only. Once set, they stay set for the run.
	Limits       store.Limits
	RequireModel bool
	// FailOnFailed keeps the run from completing while a stage has failed.
	FailOnFailed bool
	// ClaimOnly keeps the gaps from the pipeline's endpoint.
	ClaimOnly bool
}

// Submit takes a run's whole record, which the caller must not use afterwards.
// The same content again changes nothing; other content is a new revision.
func (l *Loop) Submit(ctx context.Context, project string, record *critic.Record, how Submission) (*store.Run, error) {
	id, pipeline := cmp.Or(record.ID, store.NewID("run")), record.Pipeline
	if err := l.checkSubmission(id, record, how); err != nil {
		return nil, err
	}
	// The run keeps these, so that a post which leaves one out is still the same content.
	record.ID, record.Pipeline = "", ""
	posted, err := newPart(store.PartPost, record, how.By)
	if err != nil {
		return nil, err
	}
	return l.upsertRun(ctx, project, id, func(ctx context.Context, c *change) error {
		changed, err := c.applySettings(ctx, pipeline, how)
		if err != nil {
			return err
		}
		part := *posted
		if c.run.Seq != 0 {
			earlier, err := c.Post(ctx, c.run)
			if err != nil {
				return err
			}
			if earlier.Hash == part.Hash && !changed {
				c.repeat(how)
				return nil
			}
			if part.Content, err = l.repost(earlier, record, c.run.Revision+1, how); err != nil {
				return err
			}
			c.run.Loop.Size -= len(earlier.Content)
			c.alsoWrite(func(ctx context.Context, tx *store.Tx) error { return tx.DeletePart(ctx, earlier) })
		}
		labelRun(c.run, record, how.Files)
		if err := c.add(ctx, part); err != nil {
			return err
		}
		c.reviewAs(how)
		return c.handOff(ctx, record)
	})
}

func (l *Loop) checkSubmission(id string, record *critic.Record, how Submission) error {
	if err := cmp.Or(checkNames("the run's id", id, "the pipeline", record.Pipeline), CheckLimits(how.Limits)); err != nil {
		return err
	}
	if IsSession(id) {
		return refuse(ErrInvalid, "ids that start with %q are kept for hooks' verdicts", SessionPrefix)
	}
	if err := l.config.Critic.Readable(record); err != nil && !how.Draft {
		return refuse(ErrInvalid, "%v", err)
	}
	return nil
}

// applySettings gives the run what a post sets for it, and reports whether a pass could now judge it differently.
func (c *change) applySettings(ctx context.Context, pipeline string, how Submission) (changed bool, err error) {
	run, state := c.run, &c.run.Loop
	if run.Pipeline != "" && pipeline != "" && pipeline != run.Pipeline {
		return false, refuse(ErrConflict, "run %q belongs to the pipeline %q, and cannot move to %q", run.ID, run.Pipeline, pipeline)
	}
	changed = run.Pipeline == "" && pipeline != "" || how.RequireModel && !state.RequireModel || how.FailOnFailed && !state.FailOnFailed
	run.Pipeline = cmp.Or(run.Pipeline, pipeline)
	state.TraceStart = cmp.Or(state.TraceStart, how.TraceStart)
	state.Limits = how.Limits.Or(state.Limits)
	state.RequireModel, state.ClaimOnly = state.RequireModel || how.RequireModel, state.ClaimOnly || how.ClaimOnly
	state.FailOnFailed = state.FailOnFailed || how.FailOnFailed
	settings, err := c.settings(ctx)
	if err != nil {
		return false, err
	}
	setDeadline(run, settings)
	if err := c.loop.checkModel(run, settings); err != nil {
		return false, refuse(ErrInvalid, "%v", err)
	}
	return changed, nil
}

// AddStages appends work to a run. Sent twice in a row, it is added once.
func (l *Loop) AddStages(ctx context.Context, project, id string, record *critic.Record, how Submission) (*store.Run, error) {
	if len(record.Stages) == 0 && record.Declared.IsZero() {
		return nil, refuse(ErrInvalid, "there is no stage, declaration or message to add")
	}
	part, err := newPart(store.PartStages, record, how.By)
	if err != nil {
		return nil, err
	}
	return l.changeRun(ctx, project, id, func(ctx context.Context, c *change) error {
		if err := c.refuseSession(); err != nil {
			return err
		}
		last, err := c.LastPart(ctx, c.run)
		if err != nil {
			return err
		}
		if last.Kind == part.Kind && last.Hash == part.Hash {
			c.repeat(how)
			return nil
		}
		if err := c.add(ctx, *part); err != nil {
			return err
		}
		c.reviewAs(how)
		return c.handOff(ctx, record)
	})
}

// add stores a part as a new revision.
func (c *change) add(ctx context.Context, part store.Part) error {
	if c.run.Loop.Size += len(part.Content); c.run.Loop.Size > c.loop.config.MaxRunSize {
		return refuse(ErrTooLarge, "the run's record, stages and results would come to over %s",
			humanize.IBytes(uint64(c.loop.config.MaxRunSize)))
	}
	err := c.revise(ctx)
	c.part, part.Revision, part.CreatedAt = &part, c.run.Revision, c.now
	return err
}

// repeat handles a post whose content the run already has. Such a post can still end a draft, or set a limit.
func (c *change) repeat(how Submission) {
	if c.run.Loop.Draft {
		c.reviewAs(how)
	} else if how.Limits != (store.Limits{}) || how.ClaimOnly {
		c.save()
	}
}

// reviewAs saves the run, to be reviewed when how says.
func (c *change) reviewAs(how Submission) {
	switch run := c.run; {
	case how.Draft:
		run.Status, run.Reason, run.Loop.Draft, run.Loop.ReviewAt = critic.StatusWaiting, "it is a draft", true, time.Time{}
	case how.Quiet > 0:
		run.Status, run.Reason, run.Loop.Draft, run.Loop.ReviewAt = critic.StatusWaiting, "more of it may yet arrive", true, c.now.Add(how.Quiet)
	default:
		c.review()
	}
	c.save()
}

// Review ends a draft. It leaves any other run as it is.
func (l *Loop) Review(ctx context.Context, project, id string) (*store.Run, error) {
	return l.changeRun(ctx, project, id, func(_ context.Context, c *change) error {
		c.repeat(Submission{})
		return nil
	})
}

// Retry gives an unresolved or errored run its rounds and its time again.
func (l *Loop) Retry(ctx context.Context, project, id string) (*store.Run, error) {
	return l.changeRun(ctx, project, id, func(ctx context.Context, c *change) error {
		if err := c.refuseSession(); err != nil {
			return err
		}
		if status := c.run.Status; status != critic.StatusUnresolved && status != critic.StatusError {
			return refuse(ErrConflict, "the run is %s; only an unresolved or errored one can be retried", status)
		}
		c.run.Revision++
		c.run.Loop.TraceStart = time.Time{} // A retry says that this is a real run and not a worker's trace.
		if err := c.renewLimits(ctx); err != nil {
			return err
		}
		c.review()
		c.save()
		return nil
	})
}
