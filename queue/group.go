package queue

import (
	"sync"
	"time"
)

const (
	maxBatch = 64
	// batchPatience is how long the next batch waits for one that is slow, as on another replica's lock.
	batchPatience = 200 * time.Millisecond
)

// group hands work the items that arrived while it was busy with the last ones,
// so that under load they share their statements. An item that comes alone waits for nothing.
type group[T any] struct {
	work    func([]T)
	mu      sync.Mutex
	waiting []T
	running bool
}

func (g *group[T]) add(items ...T) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.waiting = append(g.waiting, items...); !g.running && len(g.waiting) > 0 {
		g.running = true
		go g.run()
	}
}

func (g *group[T]) run() {
	for items := g.take(); len(items) > 0; items = g.take() {
		relief := time.AfterFunc(batchPatience, g.run)
		g.work(items)
		if !relief.Stop() {
			return // Another goroutine has taken over.
		}
	}
}

// take returns the next batch, or nothing to tell the caller to stop.
func (g *group[T]) take() (items []T) {
	g.mu.Lock()
	defer g.mu.Unlock()
	count := min(len(g.waiting), maxBatch)
	items, g.waiting, g.running = g.waiting[:count:count], append([]T(nil), g.waiting[count:]...), count > 0
	return items
}

// together returns a function that has work done on its item along with other
// callers' items, and then gives work's error.
func together[T any](work func([]T) error) func(T) error {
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
