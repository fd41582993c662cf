package client_test

import (
	"context"
	"fmt"
	"log"
	"os/exec"
	"slices"

	"github.com/lacuna-critic/lacuna/client"
)

func ExampleClient_Gate() {
	lacuna, err := client.FromEnv()
	if err != nil {
		log.Fatal(err)
	}
	record := client.Record{
		Declared: client.Declared{Capabilities: []client.Capability{{Name: "build"}, {Name: "test"}}},
		Stages:   client.Stages{{Name: "build"}},
	}
	verdict, err := lacuna.Gate(context.Background(), record, func(ctx context.Context, gap client.Dispatch) (client.Input, error) {
		if !slices.Equal(gap.Expects.Targets, []string{"test"}) {
			return nil, fmt.Errorf("no worker for %q", gap.Action)
		}
		stage := client.Stage{Name: "test"}
		err := stage.Run(exec.CommandContext(ctx, "make", "test"))
		return stage, err
	}, client.GateOptions{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(verdict.Status)
}
