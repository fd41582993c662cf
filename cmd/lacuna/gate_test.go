package main

import (
	"strings"
	"testing"

	"github.com/lacuna-critic/lacuna/internal/testenv"
)

func TestGateUsesTheServerAtLacunaURL(t *testing.T) {
	testenv.EachDatabase(t, func(t *testing.T, db testenv.Database) {
		server := testenv.Serve(t, db)
		gate := testenv.Command(t, server.Env(), "gate", "--id", "remote", "--exec", `echo '{"stages": [{"name": "typecheck"}]}'`)
		gate.Stdin = strings.NewReader(testenv.Record(t, "stage-never-created.json"))
		if output, err := gate.CombinedOutput(); err != nil {
			t.Fatalf("%v\n%s", err, output)
		}
		if run := server.Want(200, "GET /v1/runs/remote", ""); run.Text("status") != "complete" || run.Text("resolved.#") != "1" {
			t.Error(run.Raw)
		}
	})
}

// The command is the README's.
func TestTheGreetingsWorkerClosesFiveGapsInOneRound(t *testing.T) {
	gate := testenv.Command(t, nil, "gate", "examples/greetings/run.json", "--exec", "go run ./examples/greetings/worker", "--max-rounds", "1")
	gate.Dir = testenv.Root()
	output, err := gate.CombinedOutput()
	if err != nil || !strings.Contains(string(output), "5 resolved") || !strings.Contains(string(output), "de: Hallo, world!") {
		t.Errorf("%v\n%s", err, output)
	}
}
