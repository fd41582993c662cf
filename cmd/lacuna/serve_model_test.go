package main

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/lacuna-critic/lacuna/critic/model/modeltest"
	"github.com/lacuna-critic/lacuna/internal/testenv"
)

// saying is a record with words for the model to read.
func saying(words string) string {
	return fmt.Sprintf(`{"goal":%q,"stages":[{"name":"build","summary":"Built it."}]}`, words)
}

func inOtherProject(t *testing.T, db testenv.Database, server *testenv.Server) testenv.Client {
	secret, _ := operator(t, db.Env()...)(0, "token", "create", "ci", "--project", "other")
	return server.As(secret)
}

func TestTheModelsCacheBelongsToAProjectAndGoesWithItsRun(t *testing.T) {
	testenv.EachDatabase(t, func(t *testing.T, db testenv.Database) {
		server := testenv.Serve(t, db, modeltest.New(t).Env()...)
		hits := func(client testenv.Client, id string, want int64) {
			t.Helper()
			verdict := client.Want(200, "POST /v1/runs?wait=1m&id="+id, saying("Ship it."))
			if verdict.Text("status") != "complete" || verdict.Get("usage.cache_hits").Int() != want {
				t.Fatalf("%s: want %d cache hits in %s", id, want, verdict.Raw)
			}
		}
		hits(server.Client, "first", 0)
		hits(server.Client, "again", 1)
		hits(inOtherProject(t, db, server), "first", 0)
		server.Want(204, "DELETE /v1/runs/first", "")
		hits(server.Client, "after", 0)
	})
}

func TestAProjectsDailyTokens(t *testing.T) {
	testenv.EachDatabase(t, func(t *testing.T, db testenv.Database) {
		model := modeltest.New(t)
		server := testenv.Serve(t, db, append(model.Env(), "LACUNA_MODEL_DAILY_TOKENS=10")...)
		server.Want(200, "POST /v1/runs?wait=1m&id=first", saying("One."))
		// Deleting a run gives nothing back.
		server.Want(204, "DELETE /v1/runs/first", "")
		refused := server.Want(200, "POST /v1/runs?wait=1m", saying("Two."))
		namesSetting := strings.Contains(refused.Text("reason"), "LACUNA_MODEL_DAILY_TOKENS")
		if refused.Text("status") != "error" || !namesSetting || len(model.Requests()) != 1 {
			t.Errorf("after %d requests: %s", len(model.Requests()), refused.Raw)
		}
		if other := inOtherProject(t, db, server).Want(200, "POST /v1/runs?wait=1m", saying("Three.")); other.Text("status") != "complete" {
			t.Error(other.Raw)
		}
	})
}

// The model answers one request at a time, when the test lets it, and the busy project has more runs than there are workers.
func TestABusyProjectDoesNotKeepAnotherFromTheModel(t *testing.T) {
	t.Parallel()
	db, answer := testenv.SQLite(t), make(chan struct{})
	model := modeltest.New(t, func(w http.ResponseWriter, r modeltest.Request) {
		select {
		case <-answer:
			modeltest.Propose()(w, r)
		case <-r.Gone:
		}
	})
	server := testenv.Serve(t, db, append(model.Env(), "LACUNA_MODEL_CONCURRENCY=1", "LACUNA_WORKERS=4")...)
	for i := range 12 {
		server.Want(202, "POST /v1/runs", saying(fmt.Sprint("Busy ", i)))
	}
	testenv.Eventually(t, "the model is asked", func() bool { return len(model.Requests()) == 1 })
	quiet := inOtherProject(t, db, server)
	quiet.Want(202, "POST /v1/runs?id=quiet", saying("Quiet."))
	jobs := openRaw(t, db)
	testenv.Eventually(t, "the quiet project's pass has a worker", func() bool {
		var running int
		err := jobs.QueryRow(`SELECT count(*) FROM river_job WHERE state = 'running' AND args ->> 'run_id' = 'quiet'`).Scan(&running)
		return err == nil && running == 1
	})
	quiet.Want(200, "GET /v1/runs/quiet?wait=300ms", "")
	answer <- struct{}{}
	testenv.Eventually(t, "the model is asked again", func() bool { return len(model.Requests()) == 2 })
	if next := model.Requests()[1].User; !strings.Contains(next, "Quiet.") {
		t.Errorf("the next request was %s", next)
	}
}
