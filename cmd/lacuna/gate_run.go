package main

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/lacuna-critic/lacuna/client"
	"github.com/lacuna-critic/lacuna/critic"
)

// gateRun gates a run that the server already has.
func (f *gateFlags) gateRun(cmd *cobra.Command, paths []string) error {
	switch {
	case len(paths) > 0 || f.repo.given(cmd) || f.options.RunOptions != client.RunOptions{}:
		return errors.New("--run takes the run as it is: leave out files, --repo, and flags that set its id, pipeline, limits or requirements")
	case setting("LACUNA_URL") == "":
		return errors.New("--run needs the server that has the run: set LACUNA_URL")
	}
	return f.withServer(cmd, nil, func(ctx context.Context, server *client.Client) (verdict *critic.Verdict, err error) {
		if strings.TrimSpace(f.worker.command) == "" {
			verdict, err = server.Settle(ctx, f.runID)
		} else {
			verdict, err = server.GateRun(ctx, f.runID, f.worker.handle, f.options)
		}
		if err != nil {
			err = fmt.Errorf("run %q: %w", f.runID, err)
		}
		return verdict, err
	})
}
