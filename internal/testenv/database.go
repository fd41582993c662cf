// Package testenv gives tests real edges: both databases, the built binary and a running server.
package testenv

import (
	"context"
	"net/url"
	"os"
	"path/filepath"
	"testing"

	"github.com/jackc/pgx/v5"

	"github.com/lacuna-critic/lacuna/internal/store"
)

// Database is an empty database that only one test uses.
type Database struct {
	// Dir is the data folder, which holds the SQLite file.
	Dir string
	// URL is set for Postgres.
	URL string
}

// EachDatabase runs test on SQLite and on Postgres.
func EachDatabase(t *testing.T, test func(t *testing.T, db Database)) {
	t.Helper()
	t.Run("sqlite", func(t *testing.T) { test(t, SQLite(t)) })
	t.Run("postgres", func(t *testing.T) { test(t, Postgres(t)) })
}

// SQLite returns a data folder with no database in it yet.
func SQLite(t testing.TB) Database { return Database{Dir: t.TempDir()} }

// Postgres returns a schema of its own in LACUNA_TEST_DATABASE_URL. Without that
// variable it skips the test, or in CI fails it.
func Postgres(t testing.TB) Database {
	t.Helper()
	server := os.Getenv("LACUNA_TEST_DATABASE_URL")
	if server == "" && os.Getenv("CI") == "true" {
		t.Fatal("CI must set LACUNA_TEST_DATABASE_URL")
	} else if server == "" {
		t.Skip("set LACUNA_TEST_DATABASE_URL to test on Postgres")
	}
	schema, drop, err := NewSchema(t.Context(), server)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := drop(); err != nil {
			t.Error(err)
		}
	})
	return Database{Dir: t.TempDir(), URL: schema}
}

// NewSchema makes an empty schema on a Postgres server, and returns a URL that uses it.
func NewSchema(ctx context.Context, server string) (schemaURL string, drop func() error, err error) {
	parsed, err := url.Parse(server)
	if err != nil {
		return "", nil, err
	}
	name, query := store.NewID("lacuna_test"), parsed.Query()
	query.Set("search_path", name)
	parsed.RawQuery = query.Encode()
	run := func(ctx context.Context, statement string) error {
		conn, err := pgx.Connect(ctx, server)
		if err != nil {
			return err
		}
		defer func() { _ = conn.Close(ctx) }()
		_, err = conn.Exec(ctx, statement)
		return err
	}
	drop = func() error { return run(context.WithoutCancel(ctx), "DROP SCHEMA "+name+" CASCADE") }
	return parsed.String(), drop, run(ctx, "CREATE SCHEMA "+name)
}

// Env returns the variables that point the binary at the database.
func (db Database) Env() []string {
	// Packages are tested side by side, within Postgres's default of 100 connections.
	return []string{"LACUNA_DATA=" + db.Dir, "DATABASE_URL=" + db.URL, "LACUNA_DATABASE_CONNECTIONS=6"}
}

// Open migrates the database and returns its store, which closes with the test.
func (db Database) Open(t testing.TB) *store.Store {
	t.Helper()
	s, err := store.Open(t.Context(), store.Config{URL: db.URL, Path: filepath.Join(db.Dir, "lacuna.db"), Connections: 6})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = s.Close() })
	return s
}
