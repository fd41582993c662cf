package main

import (
	"bytes"
	"database/sql"
	"fmt"
	"math/rand/v2"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/lacuna-critic/lacuna/internal/testenv"
)

// openRaw opens the database as another program would.
func openRaw(t *testing.T, db testenv.Database) *sql.DB {
	t.Helper()
	driver, source := "pgx", db.URL
	if db.URL == "" {
		driver, source = "sqlite", filepath.Join(db.Dir, "lacuna.db")
	}
	raw, err := sql.Open(driver, source)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = raw.Close() })
	return raw
}

func TestANewerSchemaIsRefused(t *testing.T) {
	testenv.EachDatabase(t, func(t *testing.T, db testenv.Database) {
		db.Open(t)
		if _, err := openRaw(t, db).Exec(`INSERT INTO lacuna_migrations (version_id, is_applied) VALUES (9000, true)`); err != nil {
			t.Fatal(err)
		}
		if _, stderr := operator(t, append(db.Env(), "LACUNA_ADDR=127.0.0.1:0")...)(2, "serve"); !strings.Contains(stderr, "schema 9000") {
			t.Error(stderr)
		}
	})
}

// Runs of many sizes are changed and deleted in no order, so that SQLite moves rows between pages.
func TestADeletedRunLeavesNoTextInSQLitesFiles(t *testing.T) {
	t.Parallel()
	const runs = 100
	db, rng := testenv.SQLite(t), rand.New(rand.NewPCG(1, 2))
	server := testenv.Serve(t, db)
	marker := func(run int) string { return fmt.Sprintf("leaked%04d", run) }
	for run := range runs {
		goal := strings.Repeat(marker(run)+" ", 1+rng.IntN(60))
		record := fmt.Sprintf(`{"goal":%q,"declared":{"checks":["deploy %s"]}}`, goal, marker(run))
		server.Want(202, fmt.Sprint("POST /v1/runs?id=r", run), record)
	}
	for _, run := range rng.Perm(runs) {
		server.Want(200, fmt.Sprintf("GET /v1/runs/r%d?wait=1m", run), "")
		server.Want(204, fmt.Sprint("DELETE /v1/runs/r", run), "")
		for _, name := range []string{"lacuna.db", "lacuna.db-wal"} {
			if content, err := os.ReadFile(filepath.Join(db.Dir, name)); err != nil || bytes.Contains(content, []byte(marker(run))) {
				t.Errorf("%s still holds run %d (%v)", name, run, err)
			}
		}
	}
}

func TestAFrozenDatabaseGives503(t *testing.T) {
	t.Parallel()
	cluster := testenv.NewCluster(t)
	server := testenv.Serve(t, cluster.Database)
	server.Want(200, "POST /v1/runs?id=r&wait=1m", owesDeploy)
	var calls sync.WaitGroup
	unavailable := func(call, body string) {
		calls.Go(func() {
			if answer, err := server.Try(call, body); err != nil || answer.Status != http.StatusServiceUnavailable {
				t.Errorf("%s: %d, %v", call, answer.Status, err)
			}
		})
	}
	unavailable("POST /v1/gaps/claim?wait=5m", `{"pipeline":"none"}`)
	server.Want(200, "GET /v1/runs/r", "")
	thaw := cluster.Freeze()
	// There are more calls than connections.
	for range 8 {
		unavailable("POST /v1/runs?wait=5m", owesDeploy)
		unavailable("GET /v1/runs/r", "")
		unavailable("GET /readyz", "")
	}
	calls.Wait()
	thaw()
	testenv.Eventually(t, "the server takes runs again", func() bool {
		answer, _ := server.Try("POST /v1/runs?wait=1m", owesDeploy)
		return answer.Text("status") == "incomplete"
	})
	if code := server.Stop(); code != 0 {
		t.Errorf("exit code %d", code)
	}
}
