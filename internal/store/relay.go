package store

import (
	"context"
	"database/sql"
	"log/slog"
	"strings"
	"sync"
	"time"

	"github.com/jackc/pgx/v5"
)

const (
	relayChannel = "lacuna_changes"
	// Postgres takes payloads of under 8,000 bytes; this leaves room for one more topic.
	relayPayload = 7500
	// relayPause gathers the changes of a busy replica into one notification.
	relayPause = 5 * time.Millisecond
)

// relay carries signals between replicas by NOTIFY. They go after the commit
// and in batches, because a transaction that notifies holds a lock on the whole
// cluster until it is on disk.
type relay struct {
	changes *changes
	// self tells this replica's own notifications from the others'.
	self    string
	mu      sync.Mutex
	outbox  map[Topic]struct{}
	pending chan struct{}
}

// relay has changes sent to other replicas, and returns the function that sends and receives them until ctx is done.
func (c *changes) relay(ctx context.Context, db *sql.DB, config *pgx.ConnConfig, logger *slog.Logger) (run func()) {
	r := &relay{changes: c, self: NewID("replica"), outbox: map[Topic]struct{}{}, pending: make(chan struct{}, 1)}
	c.send = r.add
	return func() {
		var sending sync.WaitGroup
		defer sending.Wait()
		sending.Go(func() { r.notify(ctx, db) })
		for ctx.Err() == nil {
			if err := r.listen(ctx, config); ctx.Err() == nil {
				logger.Warn("not hearing other replicas; polling until reconnected", "error", err)
				pause(ctx, idlePoll)
			}
		}
	}
}

func (r *relay) add(topics []Topic) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, topic := range topics {
		r.outbox[topic] = struct{}{}
	}
	wakeOne(r.pending)
}

func (r *relay) notify(ctx context.Context, db *sql.DB) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-r.pending:
		}
		// Polling makes up for a notification that fails.
		_ = exec(ctx, db, `SELECT pg_notify($1, $2)`, relayChannel, r.take())
		pause(ctx, relayPause)
	}
}

// take removes a payload's worth of topics from the outbox.
func (r *relay) take() string {
	r.mu.Lock()
	defer r.mu.Unlock()
	payload := []byte(r.self)
	for topic := range r.outbox {
		if len(payload) > relayPayload {
			wakeOne(r.pending)
			break
		}
		payload = append(append(payload, '\n'), topic...)
		delete(r.outbox, topic)
	}
	return string(payload)
}

func (r *relay) listen(ctx context.Context, config *pgx.ConnConfig) error {
	conn, err := pgx.ConnectConfig(ctx, config)
	if err != nil {
		return err
	}
	defer func() { _ = conn.Close(ctx) }()
	if _, err := conn.Exec(ctx, "LISTEN "+relayChannel); err != nil {
		return err
	}
	for {
		notification, err := conn.WaitForNotification(ctx)
		if err != nil {
			return err
		}
		if sender, topics, _ := strings.Cut(notification.Payload, "\n"); sender != r.self {
			for topic := range strings.SplitSeq(topics, "\n") {
				r.changes.wake(Topic(topic))
			}
		}
	}
}

func pause(ctx context.Context, span time.Duration) {
	select {
	case <-ctx.Done():
	case <-time.After(span):
	}
}
