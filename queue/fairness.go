package queue

import (
	"context"
	"math"
	"sync"
	"time"

	"github.com/lacuna-critic/lacuna/internal/store"
)

// demand ranks projects by how many jobs each has lately queued here, so that a
// quiet project's job goes ahead of a busy one's backlog.
type demand struct {
	mu       sync.Mutex
	projects map[string]recent
}

type recent struct {
	jobs float64
	at   time.Time
}

// priority counts a project's new job and returns River's priority for it:
// 1 (first) under 10 jobs in about the last minute, down to 4 from 1,000.
func (d *demand) priority(project string, now time.Time) int {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.projects == nil {
		d.projects = map[string]recent{}
	}
	before := d.projects[project]
	load := before.jobs*math.Exp(-now.Sub(before.at).Minutes()) + 1
	d.projects[project] = recent{load, now}
	return min(1+int(math.Log10(load)), 4)
}

// How many requests one replica has open to an endpoint, and to all of a project's.
const (
	endpointSlots = 32
	projectSlots  = 64
	// slotWait is long enough to queue behind a healthy receiver, and is all
	// that a hanging one can delay another project.
	slotWait = time.Second
)

// slots maps an endpoint's id or a project's name to a channel with room for its requests.
type slots struct{ sync.Map }

// acquire waits briefly for a delivery's turn.
func (s *slots) acquire(ctx context.Context, delivery *store.Delivery) (release func(), free bool) {
	return acquire(ctx, s.of("endpoint "+delivery.EndpointID, endpointSlots), s.of("project "+delivery.Project, projectSlots))
}

// acquire waits briefly for room in each of wanted. A job that finds none snoozes, which frees its worker for another project.
func acquire(ctx context.Context, wanted ...chan struct{}) (release func(), free bool) {
	ctx, cancel := context.WithTimeout(ctx, slotWait)
	defer cancel()
	var held []chan struct{}
	release = func() {
		for _, slot := range held {
			<-slot
		}
	}
	for _, slot := range wanted {
		select {
		case slot <- struct{}{}:
			held = append(held, slot)
		case <-ctx.Done():
			release()
			return nil, false
		}
	}
	return release, true
}

func (s *slots) of(key string, size int) chan struct{} {
	slot, _ := s.LoadOrStore(key, make(chan struct{}, size))
	return slot.(chan struct{})
}
