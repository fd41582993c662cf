package store

import (
	"context"
	"database/sql"

	"github.com/riverqueue/river/riverdriver"
)

// The job queues.
const (
	PassQueue    = "passes"
	WebhookQueue = "webhooks"
)

// RiverDriver returns River's driver for this database, woken by the store's own
// signals. River's are sent inside the transaction, dropped when two come close
// together, and on SQLite polled every 50 ms.
func (s *Store) RiverDriver() riverdriver.Driver[*sql.Tx] { return signalledDriver{s.river, s} }

// JobsAdded wakes a queue's workers when the transaction commits.
func (tx *Tx) JobsAdded(queue string) { tx.signal(jobsTopic(queue)) }

func jobsTopic(queue string) Topic { return Topic("jobs/" + queue) }

type signalledDriver struct {
	riverdriver.Driver[*sql.Tx]
	store *Store
}

func (signalledDriver) SupportsListener() bool     { return true }
func (signalledDriver) SupportsListenNotify() bool { return false }

func (d signalledDriver) GetListener(*riverdriver.GetListenenerParams) riverdriver.Listener {
	return &jobListener{passes: d.store.Watch(jobsTopic(PassQueue)), webhooks: d.store.Watch(jobsTopic(WebhookQueue))}
}

// jobListener has no connection to manage, and its watchers last as long as the store.
type jobListener struct{ passes, webhooks *Watcher }

func (l *jobListener) WaitForNotification(ctx context.Context) (*riverdriver.Notification, error) {
	queue := PassQueue
	select {
	case <-ctx.Done():
		return nil, ctx.Err()
	case <-l.passes.C:
	case <-l.webhooks.C:
		queue = WebhookQueue
	}
	return &riverdriver.Notification{Topic: "river_insert", Payload: `{"queue":"` + queue + `"}`}, nil
}

func (*jobListener) Close(context.Context) error            { return nil }
func (*jobListener) Connect(context.Context) error          { return nil }
func (*jobListener) Listen(context.Context, string) error   { return nil }
func (*jobListener) Ping(context.Context) error             { return nil }
func (*jobListener) Schema() string                         { return "" }
func (*jobListener) SetAfterConnectExec(string)             {}
func (*jobListener) Unlisten(context.Context, string) error { return nil }
