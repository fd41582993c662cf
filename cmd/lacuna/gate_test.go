package main

import (
	"os/exec"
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

func TestGateTakesARunThatTheServerHas(t *testing.T) {
	server := testenv.Serve(t, testenv.SQLite(t))
	server.Want(202, "POST /v1/runs?id=r&draft", testenv.Record(t, "stage-never-created.json"))
	const worker = `test "${TRACEPARENT%%-*}" = 00 && echo '{"stages": [{"name": "typecheck"}]}'`
	gates := []*exec.Cmd{
		testenv.Command(t, server.Env(), "gate", "--run", "r", "--exec", worker),
		testenv.Command(t, server.Env(), "gate", "--run", "r"),
	}
	for _, gate := range gates {
		if err := gate.Start(); err != nil {
			t.Fatal(err)
		}
	}
	server.Want(202, "POST /v1/runs/r/review", "")
	for _, gate := range gates {
		if err := gate.Wait(); err != nil {
			t.Errorf("%v: %v", gate.Args, err)
		}
	}
	for args, want := range map[string]string{"--run other": "other", "--run r run.json": "leave out files", "--run r --max-rounds 1": "limits"} {
		gate := testenv.Command(t, server.Env(), strings.Fields("gate "+args)...)
		if output, _ := gate.CombinedOutput(); gate.ProcessState.ExitCode() != 2 || !strings.Contains(string(output), want) {
			t.Errorf("gate %s: %s", args, output)
		}
	}
}
