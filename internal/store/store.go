// Package store keeps the service's state in SQLite or Postgres, with its SQL written once.
package store

import (
	"context"
	"crypto/rand"
	"database/sql"
	"errors"
	"log/slog"
	"strings"
	"sync"
	"time"

	"github.com/riverqueue/river/riverdriver"
)

// ErrNotFound means that the project has no such row.
var ErrNotFound = errors.New("not found")

// Config says which database to open.
type Config struct {
	// URL names a Postgres database. Without it, Path names a SQLite file.
	URL  string
	Path string
	// Connections caps the Postgres pool.
	Connections int
	// PgBouncer avoids what transaction pooling breaks: LISTEN and named statements.
	PgBouncer bool
	Logger    *slog.Logger
}

// Store is an open, migrated database. It is safe for concurrent use.
type Store struct {
	Queries
	// On Postgres, reads and writes share a pool. SQLite has one writer, so
	// only its Tx may write inside Update.
	readers, writers *sql.DB
	pools            []*sql.DB
	// forUpdate and skipLocked are empty on SQLite, whose writer holds the whole file.
	forUpdate, skipLocked string
	river                 riverdriver.Driver[*sql.Tx]
	changes               *changes
	// tokens maps a hash to a cachedToken. It holds only real tokens, so guesses cannot grow it.
	tokens sync.Map
	// eraser is nil on Postgres, where erasing is left to the operator.
	eraser *eraser
	// stop ends what runs in the background.
	stop func()
}

// Open connects and applies any pending migration. Replicas may call it together.
func Open(ctx context.Context, config Config) (*Store, error) {
	if config.Logger == nil {
		config.Logger = slog.New(slog.DiscardHandler)
	}
	if config.URL != "" {
		return openPostgres(ctx, config)
	}
	return openSQLite(ctx, config.Path)
}

// Close releases the database.
func (s *Store) Close() (err error) {
	s.stop()
	for _, pool := range s.pools {
		err = errors.Join(err, pool.Close())
	}
	return err
}

func (s *Store) isPostgres() bool {
	_, is := s.db.(postgresPool)
	return is
}

// RiverDriver returns River's driver for this database.
func (s *Store) RiverDriver() riverdriver.Driver[*sql.Tx] { return s.river }

// JobPollInterval is how often River should look for jobs that it was not told of. On SQLite it reads
// notifications in batches, so it misses few, and each look is a write that an idle laptop would feel.
func (s *Store) JobPollInterval() time.Duration {
	if !s.isPostgres() {
		return 500 * time.Millisecond
	}
	return 50 * time.Millisecond
}

// Ping reports whether the database answers.
func (s *Store) Ping(ctx context.Context) error { return s.readers.PingContext(ctx) }

// Tx is a transaction that writes. Its reads see its own writes.
type Tx struct {
	Queries
	// SQL is for River, so that jobs commit with the rows that they are about.
	SQL       *sql.Tx
	store     *Store
	topics    []Topic
	committed []func()
}

// OnCommit has then run once the transaction has committed, before any watcher wakes.
func (tx *Tx) OnCommit(then func()) { tx.committed = append(tx.committed, then) }

// Update runs change in a transaction, and wakes its watchers once that has
// committed. Only the wait for a connection heeds ctx's cancellation: cutting a
// statement short would cost the connection.
func (s *Store) Update(ctx context.Context, change func(context.Context, *Tx) error) error {
	conn, err := s.writers.Conn(ctx)
	if err != nil {
		return err
	}
	defer func() { _ = conn.Close() }()
	ctx = context.WithoutCancel(ctx)
	sqlTx, err := conn.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	defer sqlTx.Rollback()
	tx := &Tx{Queries: Queries{sqlTx}, SQL: sqlTx, store: s}
	if err := change(ctx, tx); err != nil {
		return err
	}
	if err := sqlTx.Commit(); err != nil {
		return err
	}
	for _, then := range tx.committed {
		then()
	}
	s.changes.publish(tx.topics...)
	return nil
}

// NewID returns a random id that starts with prefix and an underscore.
func NewID(prefix string) string { return prefix + "_" + strings.ToLower(rand.Text()) }

// Now is the time at the precision that the store keeps.
func Now() time.Time { return time.Now().UTC().Truncate(time.Microsecond) }

// Text makes s fit for a text column, which takes neither NUL nor broken UTF-8,
// in at most limit bytes.
func Text(s string, limit int) string {
	return strings.ToValidUTF8(strings.ReplaceAll(s[:min(len(s), limit)], "\x00", ""), "")
}
