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
	// A pool needs two: migrating holds a lock on one connection and works on another.
	connections := max(cmp.Or(config.Connections, 20), 4)
	forJobs := max(connections/5, 2)
	// A replica whose machine vanishes would hold its runs' locks until TCP gave up, hours later.
	db := openPool(connConfig, config, connections-forJobs, `SET idle_in_transaction_session_timeout = '1min'`)
	// Jobs are added through db. River need not wait for the disk to take or finish
	// one: if a crash forgets that, the job runs again, as any job may.
	jobs := openPool(connConfig, config, forJobs, `SET synchronous_commit = off`)
	s := &Store{
		Queries: Queries{postgresPool{db}}, readers: db, writers: db, pools: []*sql.DB{db, jobs}, river: riverdatabasesql.New(jobs),
		forUpdate: " FOR UPDATE", skipLocked: " FOR UPDATE SKIP LOCKED",
	}
	if err := s.migratePostgres(ctx); err != nil {
		_, _ = db.Close(), jobs.Close()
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

// openPool runs setUp on each new connection, unless PgBouncer would pass its effect on to other clients.
func openPool(connConfig *pgx.ConnConfig, config Config, size int, setUp string) *sql.DB {
	db := stdlib.OpenDB(*connConfig, stdlib.OptionAfterConnect(func(ctx context.Context, conn *pgx.Conn) (err error) {
		if !config.PgBouncer {
			_, err = conn.Exec(ctx, setUp)
		}
		return err
	}))
	db.SetMaxOpenConns(size)
	db.SetMaxIdleConns(size)
	db.SetConnMaxLifetime(time.Hour)
	return db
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
