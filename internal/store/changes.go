package store

import (
	"context"
	"sync"
	"time"
)

// A signal can be lost, so a watcher also looks again at these intervals:
// rarely where signals reach it, often where other replicas' do not.
const (
	idlePoll = time.Second
	busyPoll = 100 * time.Millisecond
)

// Topic names something that can be watched for changes.
type Topic string

// RunTopic changes with one run.
func RunTopic(project, id string) Topic { return Topic("run/" + project + "/" + id) }

// ProjectTopic changes with any run or delivery of a project.
func ProjectTopic(project string) Topic { return Topic("project/" + project) }

// ClaimsTopic changes when a project has new gaps to claim.
func ClaimsTopic(project string) Topic { return Topic("claims/" + project) }

// Watcher is woken by committed changes, on any replica. Watch first and read
// second, so that nothing falls between.
type Watcher struct {
	// C holds a value when something has changed since it was last drained.
	C       chan struct{}
	topics  []Topic
	changes *changes
}

// Watch starts to watch topics. The caller must Close the watcher.
func (s *Store) Watch(topics ...Topic) *Watcher {
	c := s.changes
	w := &Watcher{C: make(chan struct{}, 1), topics: topics, changes: c}
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, topic := range topics {
		if c.watchers[topic] == nil {
			c.watchers[topic] = map[*Watcher]struct{}{}
		}
		c.watchers[topic][w] = struct{}{}
	}
	return w
}

// Wait returns true when it is time to look again, and false once ctx is done.
func (w *Watcher) Wait(ctx context.Context) bool {
	if ctx.Err() != nil {
		return false
	}
	select {
	case <-w.C:
	case <-time.After(w.changes.poll):
	case <-ctx.Done():
		return false
	}
	return true
}

// Close stops watching.
func (w *Watcher) Close() {
	c := w.changes
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, topic := range w.topics {
		delete(c.watchers[topic], w)
		if len(c.watchers[topic]) == 0 {
			delete(c.watchers, topic)
		}
	}
}

// signal wakes topic's watchers when the transaction commits.
func (tx *Tx) signal(topics ...Topic) { tx.topics = append(tx.topics, topics...) }

type changes struct {
	poll     time.Duration
	mu       sync.Mutex
	watchers map[Topic]map[*Watcher]struct{}
	// send passes topics to other replicas.
	send func([]Topic)
}

func newChanges(poll time.Duration) *changes {
	return &changes{poll: poll, watchers: map[Topic]map[*Watcher]struct{}{}, send: func([]Topic) {}}
}

func (c *changes) publish(topics ...Topic) {
	if len(topics) > 0 {
		c.wake(topics...)
		c.send(topics)
	}
}

func (c *changes) wake(topics ...Topic) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, topic := range topics {
		for w := range c.watchers[topic] {
			wakeOne(w.C)
		}
	}
}

func wakeOne(c chan struct{}) {
	select {
	case c <- struct{}{}:
	default:
	}
}
