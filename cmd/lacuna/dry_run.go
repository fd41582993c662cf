package main

import (
	"cmp"
	"context"
	"fmt"
	"io"

	"github.com/lacuna-critic/lacuna/critic"
	"github.com/lacuna-critic/lacuna/critic/model"
	"github.com/lacuna-critic/lacuna/internal/agent"
)

// printDryRun prints each request that a first pass over record would send, and
// its size. It needs no model to be set, and sends nothing.
func printDryRun(ctx context.Context, w io.Writer, c *critic.Critic, record *critic.Record) error {
	planner, err := newModel(cmp.Or(setting("LACUNA_MODEL"), "MODEL"), nil)
	if err != nil {
		return err
	}
	var requests []model.Request
	dry := *c
	dry.Model = agent.StandIn(func(brief critic.Brief) (err error) {
		requests, err = planner.DryRun(brief)
		return err
	})
	if _, err := dry.Pass(ctx, record, critic.Prior{}); err != nil {
		return err
	}

	destination := "POST " + planner.Config().URL + "/chat/completions"
	if program := model.AgentProgram(planner.Config().Name); program != "" {
		destination = "these messages, through `" + program + "`"
	}
	tokens, size := 0, 0
	for i, request := range requests {
		body, err := planner.Body(request)
		if err != nil {
			return err
		}
		fmt.Fprintf(w, "Request %d of %d: %s\n%s\n", i+1, len(requests), destination, body)
		tokens, size = tokens+request.Tokens(), size+len(body)
	}
	if len(requests) > 1 {
		fmt.Fprintln(w, "Each request after the first would also list the gaps that the earlier ones opened.")
	}
	_, err = fmt.Fprintf(w, "Nothing was sent. Requests: %d, bytes: %d, prompt tokens: about %d, budget: %d.\n",
		len(requests), size, tokens, planner.Config().Budget)
	return err
}
