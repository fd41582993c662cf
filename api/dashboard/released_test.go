package dashboard_test

import (
	"database/sql"
	"os"
	"path/filepath"
	"testing"

	"github.com/lacuna-critic/lacuna/internal/testenv"
)

func TestThePagesOfAReleasedDatabaseOpen(t *testing.T) {
	db := testenv.SQLite(t)
	dump, err := os.ReadFile(filepath.Join(testenv.Root(), "queue", "testdata", "released", "sqlite.sql"))
	if err != nil {
		t.Fatal(err)
	}
	raw, err := sql.Open("sqlite", filepath.Join(db.Dir, "lacuna.db"))
	if err != nil {
		t.Fatal(err)
	}
	// Without its due time, the open run keeps the account that the release made.
	if _, err := raw.Exec(string(dump) + "UPDATE runs SET due_at = NULL"); err != nil || raw.Close() != nil {
		t.Fatal(err)
	}
	s := serve(t, db)
	v := s.signIn(s.Token)
	for _, run := range s.Want(200, "GET /v1/runs", "").Get("runs.#.id").Array() {
		v.get(200, "/runs/"+run.Str).shows("Format run-record")
		v.get(200, "/runs/"+run.Str+"/record")
	}
	for _, gap := range s.Want(200, "GET /v1/gaps", "").Get("gaps").Array() {
		v.get(200, "/gaps/"+gap.Get("id").Str).shows(gap.Get("action").Str, gap.Get("waiver.reason").Str)
	}
	v.get(200, "/runs/open").shows("What happened", "Stage device no stage is named device", "0 of 2").find(`<a href="(/gaps/\w+)">2 missing`)
}
