package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"sync"

	"github.com/gofrs/flock"
	"github.com/pressly/goose/v3"
	"github.com/riverqueue/river/riverdriver/riversqlite"
	_ "modernc.org/sqlite" // registers the driver

	"github.com/lacuna-critic/lacuna/migrations"
)

const sqliteReaders = 4

func openSQLite(ctx context.Context, path string) (*Store, error) {
	if err := createPrivate(path); err != nil {
		return nil, err
	}
	source := "file:" + (&url.URL{Path: filepath.ToSlash(path)}).EscapedPath() + "?_pragma=busy_timeout(10000)"
	writers, err := sql.Open("sqlite", source+"&_pragma=journal_mode(WAL)&_pragma=synchronous(FULL)&_txlock=immediate")
	if err != nil {
		return nil, err
	}
	writers.SetMaxOpenConns(1)
	readers, err := sql.Open("sqlite", source+"&_pragma=query_only(1)")
	if err != nil {
		return nil, err
	}
	readers.SetMaxOpenConns(sqliteReaders)
	readers.SetMaxIdleConns(sqliteReaders)
	s := &Store{
		Queries: Queries{readers}, readers: readers, writers: writers, pools: []*sql.DB{readers, writers},
		river: riversqlite.New(writers), changes: newChanges(idlePoll), stop: func() {}, eraser: &eraser{db: writers},
	}
	if err := s.migrateSQLite(ctx, path); err != nil {
		_ = s.Close()
		return nil, fmt.Errorf("open %s: %w", path, err)
	}
	return s, nil
}

// createPrivate makes the file before SQLite does, which would let anyone read it.
func createPrivate(path string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	// An existing file is not opened: closing it would drop this process's locks on it.
	file, err := os.OpenFile(path, os.O_CREATE|os.O_EXCL, 0o600)
	if os.IsExist(err) {
		return nil
	} else if err != nil {
		return err
	}
	return file.Close()
}

func (s *Store) migrateSQLite(ctx context.Context, path string) error {
	lock := flock.New(path + ".lock")
	if err := lock.Lock(); err != nil {
		return err
	}
	defer func() { _ = lock.Close() }()
	files, err := migrations.SQLite()
	if err != nil {
		return err
	}
	return s.migrate(ctx, goose.DialectSQLite3, files)
}

// eraser removes deleted text from SQLite's files. It rewrites the database, because secure_delete
// misses the stale copies that moving rows between pages leaves behind: about one run in a hundred.
type eraser struct {
	db *sql.DB
	mu sync.Mutex
	// pending stays set after a failure, so that a repeated request tries again although its run is gone.
	pending bool
}

func (e *eraser) erase(ctx context.Context, deleted bool) error {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.pending = e.pending || deleted; !e.pending {
		return nil
	}
	ctx = context.WithoutCancel(ctx)
	if err := exec(ctx, e.db, `VACUUM`); err != nil {
		return err
	}
	var busy, frames, moved int
	if err := e.db.QueryRowContext(ctx, `PRAGMA wal_checkpoint(TRUNCATE)`).Scan(&busy, &frames, &moved); err != nil {
		return err
	}
	if e.pending = busy != 0; e.pending {
		return errors.New("another process is reading the database, so its write-ahead log still holds deleted text")
	}
	return nil
}
