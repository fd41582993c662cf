package dashboard

import (
	"context"
	"sync"
	"time"

	"github.com/lacuna-critic/lacuna/internal/store"
	"github.com/lacuna-critic/lacuna/queue"
)

const (
	// tallyPatience is how long a page waits for new tallies before it shows the last ones.
	tallyPatience = 40 * time.Millisecond
	// After a slow count, the next waits for tallyRest times as long as that one took,
	// so that an open page takes a bounded share of the database.
	tallyRest    = 20
	tallyTimeout = 5 * time.Minute
	// A slow count of fewer rows than smallProject was slow because the machine was busy, so the next does not wait.
	smallProject = 1000
)

// tallyCache counts each project's trends off the request's path. Counters kept
// by the loop would instead have every run's transaction queue for the same rows.
type tallyCache struct {
	mu       sync.Mutex
	projects map[string]*counting
}

type counting struct {
	last *store.Tallies
	err  error
	// restUntil is when the next count may start. finished is set during one.
	restUntil time.Time
	finished  chan struct{}
}

// prepare starts a project's first count, so that it is there by the time it is asked for.
func (c *tallyCache) prepare(d *Dashboard, v *visit) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.projects[v.project] == nil {
		c.start(d, v.project)
	}
}

// get returns the newest tallies that can be had without delay, or nil before the first.
func (c *tallyCache) get(d *Dashboard, v *visit) (*store.Tallies, error) {
	c.mu.Lock()
	state, finished := c.start(d, v.project)
	c.mu.Unlock()
	if finished != nil {
		select {
		case <-finished:
		case <-time.After(tallyPatience):
		}
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	return state.last, state.err
}

// start begins a count if one is due, and returns a channel for the one in progress. The caller holds the lock.
func (c *tallyCache) start(d *Dashboard, project string) (*counting, <-chan struct{}) {
	if c.projects == nil {
		c.projects = map[string]*counting{}
	}
	if c.projects[project] == nil {
		c.projects[project] = &counting{}
	}
	state := c.projects[project]
	if state.finished != nil || time.Now().Before(state.restUntil) {
		return state, state.finished
	}
	state.finished = make(chan struct{})
	go func() {
		// The count ends with the server, since closing the database would otherwise wait for it.
		ctx, cancel := context.WithTimeout(d.api.Draining(), tallyTimeout)
		defer cancel()
		started := time.Now()
		tallies, err := d.store.Tally(ctx, project, queue.SessionPrefix)
		c.mu.Lock()
		defer c.mu.Unlock()
		if took := time.Since(started); took > tallyPatience && err == nil && tallies.Rows() >= smallProject {
			state.restUntil = time.Now().Add(tallyRest * took)
		}
		close(state.finished)
		state.last, state.err, state.finished = tallies, err, nil
	}()
	return state, state.finished
}
