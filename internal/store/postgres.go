package store

import (
	"cmp"
	"context"
	"database/sql"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/stdlib"
	"github.com/pressly/goose/v3"
	"github.com/riverqueue/river/riverdriver/riverdatabasesql"

	"github.com/lacuna-critic/lacuna/migrations"
)

// migrationLock is an advisory lock's key: "lacuna" in ASCII.
const migrationLock = 0x6c6163756e61

// postgresPool tells replanned which database it is on.
type postgresPool struct{ *sql.DB }

// replanned returns a query's arguments such that Postgres plans it for these
// very values. A plan kept from a common value would read a whole table for a rare one.
func replanned(db querier, args []any) []any {
	if _, postgres := db.(postgresPool); postgres {
		return append([]any{pgx.QueryExecModeCacheDescribe}, args...)
	}
	return args
}

func openPostgres(ctx context.Context, config Config) (*Store, error) {
	connConfig, err := pgx.ParseConfig(config.URL)
	if err != nil {
		return nil, err
	}
	connConfig.ConnectTimeout = cmp.Or(connConfig.ConnectTimeout, 10*time.Second)
	if config.PgBouncer {
		connConfig.DefaultQueryExecMode = pgx.QueryExecModeCacheDescribe
	}
	db := stdlib.OpenDB(*connConfig, stdlib.OptionAfterConnect(func(ctx context.Context, conn *pgx.Conn) error {
		if config.PgBouncer {
			return nil // The setting would stay on a connection that others then use.
		}
		// A replica whose machine vanishes would hold its runs' locks until TCP gave up, hours later.
		_, err := conn.Exec(ctx, `SET idle_in_transaction_session_timeout = '1min'`)
		return err
	}))
	// Migrating holds one connection for the lock and works on another.
	connections := max(cmp.Or(config.Connections, 20), 2)
	db.SetMaxOpenConns(connections)
	db.SetMaxIdleConns(connections)
	db.SetConnMaxLifetime(time.Hour)
	s := &Store{
		Queries: Queries{postgresPool{db}}, readers: db, writers: db, river: riverdatabasesql.New(db),
		forUpdate: " FOR UPDATE", skipLocked: " FOR UPDATE SKIP LOCKED",
	}
	if err := s.migratePostgres(ctx); err != nil {
		_ = db.Close()
		return nil, fmt.Errorf("open Postgres: %w", err)
	}
	if config.PgBouncer {
		s.changes = newChanges(busyPoll)
	} else {
		s.changes = newChanges(idlePoll)
		s.changes.relay(db, connConfig, config.Logger)
	}
	return s, nil
}

// migratePostgres holds a transaction's lock, which unlike a session's survives PgBouncer.
func (s *Store) migratePostgres(ctx context.Context) error {
	lock, err := s.writers.BeginTx(ctx, &sql.TxOptions{Isolation: sql.LevelReadCommitted})
	if err != nil {
		return err
	}
	defer lock.Rollback()
	if _, err := lock.ExecContext(ctx, `SELECT set_config('idle_in_transaction_session_timeout', '0', true), pg_advisory_xact_lock($1)`, int64(migrationLock)); err != nil {
		return err
	}
	return s.migrate(ctx, goose.DialectPostgres, migrations.Postgres())
}
