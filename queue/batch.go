package queue

import (
	"context"
	"crypto/rand"
	"maps"
	"slices"
	"time"

	"github.com/riverqueue/river"

	"github.com/lacuna-critic/lacuna/internal/store"
)

// batch is one transaction that makes a change each to several runs, or to several gaps.
type batch struct {
	*store.Tx
	loop *Loop
	now  time.Time
	// read holds what the changes have in common, so that it is read once.
	read map[readKey]any
	// taken holds the requests that this batch applies. later holds further requests for the same run or gap,
	// which go into another batch so that they see this one's writes.
	taken, later []*request
}

func (b *batch) apply(ctx context.Context, requests []*request) error {
	changes, err := b.lock(ctx, requests)
	if err != nil {
		return err
	}
	b.now = store.Now()
	var accepted []*change
	for i, r := range b.taken {
		c := changes[i]
		if c.run == nil && r.create {
			c.run = &store.Run{Project: r.run.Project, ID: r.run.ID, CreatedAt: b.now}
			c.run.Loop = store.LoopState{StartedAt: b.now, Salt: rand.Text()}
		}
		r.changed, r.err = nil, store.ErrNotFound
		if c.run == nil || c.gap == nil && r.gap.ID != "" {
			continue
		}
		before := *c.run
		switch r.err = r.apply(ctx, c); {
		case r.err == nil && c.saved:
			r.changed, accepted = c.run, append(accepted, c)
		case r.err == nil:
			r.changed = c.run
		case isRefusal(r.err):
			// A change to another of its gaps may yet save the run.
			*c.run = before
		default:
			return r.err
		}
		if r.changed != nil && c.gap != nil {
			// Each caller is told of the revision that its own change made.
			r.changed = new(*c.run)
		}
	}
	return b.write(ctx, accepted)
}

// lock returns a change for each of b.taken, with its run and gap where those exist.
func (b *batch) lock(ctx context.Context, requests []*request) ([]*change, error) {
	runOf, err := b.RunsOfGaps(ctx, gapsOf(requests))
	if err != nil {
		return nil, err
	}
	// A batch's requests are all to runs, or all to gaps.
	seen, runs := map[store.Key]bool{}, map[store.Key]*store.Run{}
	for _, r := range requests {
		subject := r.run
		if r.gap.ID != "" {
			subject, r.run = r.gap, runOf[r.gap]
		}
		if seen[subject] {
			b.later = append(b.later, r)
			continue
		}
		b.taken, seen[subject], runs[r.run] = append(b.taken, r), true, nil
	}
	locked, err := b.LockRuns(ctx, slices.Collect(maps.Keys(runs))...)
	if err != nil {
		return nil, err
	}
	for _, run := range locked {
		runs[run.Key()] = run
	}
	// The gaps are read only now, because a gap can change until its run is locked.
	found, err := b.GapsByKey(ctx, gapsOf(b.taken))
	gaps := map[store.Key]*store.Gap{}
	for _, gap := range found {
		gaps[store.Key{Project: gap.Project, ID: gap.ID}] = gap
	}
	changes := make([]*change, len(b.taken))
	for i, r := range b.taken {
		changes[i] = &change{batch: b, run: runs[r.run], gap: gaps[r.gap]}
	}
	return changes, err
}

func gapsOf(requests []*request) (gaps []store.Key) {
	for _, r := range requests {
		if r.gap.ID != "" {
			gaps = append(gaps, r.gap)
		}
	}
	return gaps
}

// write stores jobs first, because a run holds its job's id, and then runs, because every other row holds its run's Seq.
func (b *batch) write(ctx context.Context, changes []*change) error {
	if err := b.queuePasses(ctx, changes); err != nil {
		return err
	}
	var runs []*store.Run
	for _, c := range changes {
		if !slices.Contains(runs, c.run) {
			runs = append(runs, c.run)
		}
	}
	if err := b.SaveRuns(ctx, runs...); err != nil {
		return err
	}
	var (
		parts       []*store.Part
		passes      []*store.Pass
		profiles    []*store.Profile
		gaps        []*store.Gap
		deliveries  []*store.Delivery
		otherWrites []func(context.Context, *store.Tx) error
	)
	for _, c := range changes {
		if c.part != nil {
			c.part.RunSeq, parts = c.run.Seq, append(parts, c.part)
		}
		if c.pass != nil {
			c.pass.RunSeq, passes = c.run.Seq, append(passes, c.pass)
		}
		if c.profile != nil {
			profiles = append(profiles, c.profile)
		}
		for _, gap := range c.gaps {
			gap.RunSeq, gaps = c.run.Seq, append(gaps, gap)
		}
		deliveries, otherWrites = append(deliveries, c.deliveries...), append(otherWrites, c.otherWrites...)
		for _, then := range c.committed {
			b.OnCommit(then)
		}
	}
	for _, write := range append([]func(context.Context, *store.Tx) error{
		func(ctx context.Context, tx *store.Tx) error { return tx.AddParts(ctx, parts) },
		func(ctx context.Context, tx *store.Tx) error { return tx.AddPasses(ctx, passes) },
		func(ctx context.Context, tx *store.Tx) error { return tx.AddProfiles(ctx, profiles) },
		func(ctx context.Context, tx *store.Tx) error { return tx.SaveGaps(ctx, gaps...) },
		func(ctx context.Context, tx *store.Tx) error { return b.loop.send(ctx, tx, deliveries...) },
	}, otherWrites...) {
		if err := write(ctx, b.Tx); err != nil {
			return err
		}
	}
	return nil
}

func (b *batch) queuePasses(ctx context.Context, changes []*change) error {
	changes = slices.DeleteFunc(slices.Clone(changes), func(c *change) bool { return !c.needsPass })
	if len(changes) == 0 {
		return nil
	}
	jobs := make([]river.InsertManyParams, len(changes))
	for i, c := range changes {
		jobs[i] = river.InsertManyParams{Args: passArgs{Project: c.run.Project, RunID: c.run.ID}, InsertOpts: &river.InsertOpts{
			Queue: passQueue, MaxAttempts: 5, Priority: b.loop.demand.priority(c.run.Project, b.now),
		}}
	}
	inserted, err := b.loop.jobs.InsertManyTx(ctx, b.SQL, jobs)
	if err != nil {
		return err
	}
	for i, c := range changes {
		if c.run.Loop.JobID = inserted[i].Job.ID; c.handoff != nil {
			b.OnCommit(func() { b.loop.handoffs.put(c.run, c.handoff) })
		}
	}
	return nil
}

type readKey struct{ what, project, pipeline string }

// readOnce returns what read gives, which the batch's other changes see too and so must not be altered.
func readOnce[T any](c *change, what, pipeline string, read func() (T, error)) (T, error) {
	key := readKey{what, c.run.Project, pipeline}
	if value, known := c.read[key]; known {
		return value.(T), nil
	}
	value, err := read()
	if err == nil {
		c.read[key] = value
	}
	return value, err
}

func (c *change) settings(ctx context.Context) (*store.Settings, error) {
	return readOnce(c, "settings", c.run.Pipeline, func() (*store.Settings, error) { return c.Settings(ctx, c.run.Project, c.run.Pipeline) })
}
