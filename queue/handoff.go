package queue

import (
	"context"
	"sync"
	"sync/atomic"

	"github.com/lacuna-critic/lacuna/critic"
	"github.com/lacuna-critic/lacuna/internal/store"
)

// maxHandoff bounds a handoff's record, and so the memory that all of them hold.
const maxHandoff = 128 << 10

// handoff spares a first post's pass from reading back what was just written,
// and the caller of any post from reading back the verdict. It is only a short cut: any
// other replica, or a second try, works from the database.
type handoff struct {
	run *store.Run
	// inputs is taken by the pass, and verdict is left by it.
	inputs  atomic.Pointer[inputs]
	verdict atomic.Pointer[store.Verdict]
	// once guards the pass, and err is how it ended.
	once sync.Once
	err  error
}

// handoffs keeps the latest by job id. One that no pass takes is overwritten in time.
type handoffs [256]atomic.Pointer[handoff]

func (h *handoffs) put(run *store.Run, handed *handoff) {
	handed.run = run
	h[run.Loop.JobID%int64(len(h))].Store(handed)
}

func (h *handoffs) of(job int64) *handoff {
	if handed := h[job%int64(len(h))].Load(); handed != nil && handed.run.Loop.JobID == job {
		return handed
	}
	return nil
}

// handOff prepares a handoff, with a first pass's inputs, if this process is likely to run
// it soon. Beside a model's time, the reads that it saves are nothing.
func (c *change) handOff(ctx context.Context, record *critic.Record) (err error) {
	if !c.needsPass || c.run.Loop.Size > maxHandoff || !c.loop.working.Load() || c.loop.config.Critic.Model != nil {
		return nil
	}
	if c.handoff = new(handoff); c.run.Seq != 0 {
		return nil
	}
	in := &inputs{record: record}
	if in.settings, err = c.settings(ctx); err != nil {
		return err
	}
	if !in.settings.NoHistory {
		in.baseline, err = readOnce(c, "baseline", c.run.Pipeline, func() ([]*store.Profile, error) { return c.Baseline(ctx, c.run) })
	}
	c.handoff.inputs.Store(in)
	return err
}
