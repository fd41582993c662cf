package store

import (
	"cmp"
	"context"
	"database/sql"
	"fmt"
	"sync"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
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
	poolConfig, err := pgxpool.ParseConfig(config.URL)
	if err != nil {
		return nil, err
	}
	connConfig := poolConfig.ConnConfig
	connConfig.ConnectTimeout = cmp.Or(connConfig.ConnectTimeout, 10*time.Second)
	if config.PgBouncer {
		connConfig.DefaultQueryExecMode = pgx.QueryExecModeCacheDescribe
	}
	direct, dog := connConfig.Config.Copy(), newWatchdog(connConfig.DialFunc)
	connConfig.DialFunc = dog.dial
	// River takes one connection from this pool, to listen for new jobs.
	listener, err := pgxpool.NewWithConfig(ctx, poolConfig)
	if err != nil {
		return nil, err
	}
	// A pool needs two: migrating holds a lock on one connection and works on another.
	connections := max(cmp.Or(config.Connections, 20), 4)
	forJobs := max(connections/5, 2)
	// A replica whose machine vanishes would hold its runs' locks until TCP gave up, hours later.
	db := openPool(connConfig, config, connections-forJobs, `SET idle_in_transaction_session_timeout = '1min'; SET lock_timeout = '10s'`)
	// Jobs are added through db. River need not wait for the disk to take or finish
	// one: if a crash forgets that, the job runs again, as any job may.
	jobs := openPool(connConfig, config, forJobs, `SET synchronous_commit = off`)

	background, cancel := context.WithCancel(context.Background())
	var running sync.WaitGroup
	s := &Store{
		Queries: Queries{postgresPool{db}}, readers: db, writers: db, pools: []*sql.DB{db, jobs},
		forUpdate: " FOR UPDATE", skipLocked: " FOR UPDATE SKIP LOCKED",
		stop: func() { cancel(); running.Wait(); listener.Close() },
	}
	if config.PgBouncer {
		s.river, s.changes = riverdatabasesql.New(jobs), newChanges(busyPoll)
	} else {
		s.river, s.changes = riverdatabasesql.NewWithPgxListener(jobs, listener), newChanges(idlePoll)
		running.Go(s.changes.relay(background, db, connConfig, config.Logger))
	}
	running.Go(func() { dog.watch(background, direct, config.Logger) })
	if err := s.migratePostgres(ctx); err != nil {
		_ = s.Close()
		return nil, fmt.Errorf("open Postgres: %w", err)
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
	// Another replica's migration may take any time, and so may this one.
	if err := exec(ctx, lock, `SET LOCAL idle_in_transaction_session_timeout = 0; SET LOCAL lock_timeout = 0`); err != nil {
		return err
	}
	if err := exec(ctx, lock, `SELECT pg_advisory_xact_lock($1)`, int64(migrationLock)); err != nil {
		return err
	}
	return s.migrate(ctx, goose.DialectPostgres, migrations.Postgres())
}
