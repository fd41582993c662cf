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

func openPostgres(ctx context.Context, config Config) (*Store, error) {
	connConfig, err := pgx.ParseConfig(config.URL)
	if err != nil {
		return nil, err
	}
	connConfig.ConnectTimeout = cmp.Or(connConfig.ConnectTimeout, 10*time.Second)
	if config.PgBouncer {
		connConfig.DefaultQueryExecMode = pgx.QueryExecModeCacheDescribe
	}
	db := stdlib.OpenDB(*connConfig)
	// Migrating holds one connection for the lock and works on another.
	connections := max(cmp.Or(config.Connections, 20), 2)
	db.SetMaxOpenConns(connections)
	db.SetMaxIdleConns(connections)
	db.SetConnMaxLifetime(time.Hour)
	s := &Store{
		Queries: Queries{db}, readers: db, writers: db, river: riverdatabasesql.New(db),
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
	if _, err := lock.ExecContext(ctx, `SELECT pg_advisory_xact_lock($1)`, int64(migrationLock)); err != nil {
		return err
	}
	return s.migrate(ctx, goose.DialectPostgres, migrations.Postgres())
}
