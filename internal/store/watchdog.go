package store

import (
	"context"
	"errors"
	"log/slog"
	"net"
	"sync"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
)

const (
	pingInterval = time.Second
	pingTimeout  = 4 * time.Second
)

var errHanging = errors.New("the database has stopped answering")

// watchdog turns a Postgres server that hangs into one that is down. A timeout on each
// statement could not tell a hang from a slow query, so it pings on a connection of its own.
// While pings time out it closes the others and refuses new ones, which fails all who wait on them.
type watchdog struct {
	dialer pgconn.DialFunc

	mu sync.Mutex
	// answering is cancelled when a ping times out, and replaced when one no longer does.
	answering context.Context
	hang      context.CancelFunc
}

func newWatchdog(dialer pgconn.DialFunc) *watchdog {
	w := &watchdog{dialer: dialer}
	w.answering, w.hang = context.WithCancel(context.Background())
	return w
}

// watch pings until ctx is done. config must not dial through the watchdog.
func (w *watchdog) watch(ctx context.Context, config *pgconn.Config, logger *slog.Logger) {
	var conn *pgconn.PgConn
	for ; ctx.Err() == nil; pause(ctx, pingInterval) {
		var err error
		conn, err = ping(ctx, conn, config)
		// Any other failure is an answer, which the other connections will get as promptly.
		hangs := pgconn.Timeout(err)

		w.mu.Lock()
		switch hung := w.answering.Err() != nil; {
		case hangs && !hung:
			logger.Error("the database has stopped answering; requests get 503 until it does")
			w.hang()
		case !hangs && hung:
			w.answering, w.hang = context.WithCancel(context.Background())
		}
		w.mu.Unlock()
	}
	if conn != nil {
		_ = conn.Close(ctx)
	}
}

// ping returns the connection to use next time. Connecting has its own timeout for each host, so that a standby can be reached.
func ping(ctx context.Context, conn *pgconn.PgConn, config *pgconn.Config) (_ *pgconn.PgConn, err error) {
	if conn == nil || conn.IsClosed() {
		if conn, err = pgconn.ConnectConfig(ctx, config); err != nil {
			return nil, err
		}
	}
	ctx, cancel := context.WithTimeout(ctx, pingTimeout)
	defer cancel()
	return conn, conn.Ping(ctx)
}

func (w *watchdog) dial(ctx context.Context, network, address string) (net.Conn, error) {
	w.mu.Lock()
	answering := w.answering
	w.mu.Unlock()
	if answering.Err() != nil {
		return nil, errHanging
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(answering, cancel)()
	conn, err := w.dialer(ctx, network, address)
	if err != nil {
		return nil, err
	}
	return watchedConn{conn, context.AfterFunc(answering, func() { _ = conn.Close() })}, nil
}

type watchedConn struct {
	net.Conn
	stopWatching func() bool
}

func (c watchedConn) Close() error {
	c.stopWatching()
	return c.Conn.Close()
}
