package queue

import (
	"context"
	"sync"
	"time"

	"github.com/lacuna-critic/lacuna/internal/store"
)

const (
	maxBatch = 64
	// batchPatience is how long the next batch waits for one that is slow, as on another replica's lock.
	batchPatience = 200 * time.Millisecond
)

// request is a change that waits to be made. It names a run, or a gap.
type request struct {
	run, gap store.Key
	create   bool
	apply    func(context.Context, *change) error

	// changed and err are set when done closes.
	changed *store.Run
	err     error
	done    chan struct{}
}

// committer is group commit: the changes that arrive during one transaction
// share the next, and its statements. A change that comes alone waits for nothing.
type committer struct {
	mu      sync.Mutex
	waiting []*request
	running bool
}

// commit returns when the change is on disk or has failed. It does not give up
// with ctx, so that its answer is always the truth.
func (l *Loop) commit(ctx context.Context, r *request) (*store.Run, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	r.done = make(chan struct{})
	l.enqueue(r)
	<-r.done
	return r.changed, r.err
}

func (l *Loop) enqueue(requests ...*request) {
	c := &l.committer
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.waiting = append(c.waiting, requests...); !c.running && len(c.waiting) > 0 {
		c.running = true
		go l.commitWaiting()
	}
}

// take returns the next batch, or nothing to tell the caller to stop.
func (c *committer) take() (requests []*request) {
	c.mu.Lock()
	defer c.mu.Unlock()
	count := min(len(c.waiting), maxBatch)
	requests, c.waiting, c.running = c.waiting[:count:count], append([]*request(nil), c.waiting[count:]...), count > 0
	return requests
}

func (l *Loop) commitWaiting() {
	for requests := l.committer.take(); len(requests) > 0; requests = l.committer.take() {
		relief := time.AfterFunc(batchPatience, l.commitWaiting)
		l.commitTogether(requests)
		if !relief.Stop() {
			return // Another goroutine has taken over.
		}
	}
}

func (l *Loop) commitTogether(requests []*request) {
	var b *batch
	written := false
	err := recovering(func() error {
		return l.store.Update(context.Background(), func(ctx context.Context, tx *store.Tx) error {
			b = &batch{Tx: tx, loop: l, read: map[readKey]any{}}
			err := b.make(ctx, requests)
			written = err == nil
			return err
		})
	})
	switch {
	case err == nil:
		for _, r := range b.made {
			close(r.done)
		}
		l.enqueue(b.later...)
	case b != nil && !written && len(requests) > 1:
		// Nothing was committed, and the fault may be one change's alone.
		for _, r := range requests {
			l.commitTogether([]*request{r})
		}
	default:
		for _, r := range requests {
			r.changed, r.err = nil, err
			close(r.done)
		}
	}
}
