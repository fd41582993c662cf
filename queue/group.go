package queue

import (
	"sync"
	"time"
)

const (
	maxBatch = 64
	// backlog is how many items must wait before a further batch starts. Small batches waste statements.
	backlog = 12
	// batchPatience is how long a slow batch, such as one that waits for another replica's lock, may hold up the next.
	batchPatience = 200 * time.Millisecond
)

// group hands work the items that arrived while it was busy with the last ones,
// so that under load they share their statements. An item that comes alone waits for nothing.
type group[T any] struct {
	work func([]T)
	// spareLanes is how many batches may run beside the first, to use the cores while that one waits for the database.
	spareLanes int

	mu      sync.Mutex
	waiting []T
	lanes   int
}

func (g *group[T]) add(items ...T) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.waiting = append(g.waiting, items...)
	if batch := g.take(); batch != nil {
		go g.run(batch)
	}
}

func (g *group[T]) run(batch []T) {
	for ; batch != nil; batch = g.next() {
		relief := time.AfterFunc(batchPatience, func() { g.run(g.next()) })
		g.work(batch)
		if !relief.Stop() {
			return // Another goroutine has taken over the lane.
		}
	}
}

// next gives up the caller's lane, unless it returns another batch.
func (g *group[T]) next() []T {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.lanes--
	return g.take()
}

// take returns a batch with a lane to run it in, or nil. The caller holds the lock.
func (g *group[T]) take() (batch []T) {
	count := min(len(g.waiting), maxBatch)
	if count == 0 || g.lanes > g.spareLanes || g.lanes > 0 && count < backlog {
		return nil
	}
	batch, g.waiting, g.lanes = g.waiting[:count:count], append([]T(nil), g.waiting[count:]...), g.lanes+1
	return batch
}

// batched turns work, which takes a batch, into a function that takes one item. Concurrent calls of that
// function share a batch, and each gets the batch's error.
func batched[T any](work func([]T) error) func(T) error {
	type call struct {
		item T
		done chan error
	}
	g := &group[call]{work: func(calls []call) {
		items := make([]T, len(calls))
		for i, c := range calls {
			items[i] = c.item
		}
		err := recovering(func() error { return work(items) })
		for _, c := range calls {
			c.done <- err
		}
	}}
	return func(item T) error {
		c := call{item, make(chan error, 1)}
		g.add(c)
		return <-c.done
	}
}
