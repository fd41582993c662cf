package main

import (
	"errors"
	"fmt"
	"os"
	"os/signal"
	"strings"
	"syscall"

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
	ctx, stop := signal.NotifyContext(cmd.Context(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	server, disconnect, err := gateServer(ctx)
	if err != nil {
		return err
	}
	defer disconnect()

	var verdict *critic.Verdict
	if strings.TrimSpace(f.worker.command) == "" {
		verdict, err = server.Settle(ctx, f.runID)
	} else {
		f.worker.log, f.options.OnFailure = cmd.ErrOrStderr(), f.worker.logFailure
		verdict, err = server.GateRun(ctx, f.runID, f.worker.handle, f.options)
	}
	if verdict == nil {
		return fmt.Errorf("run %q: %w", f.runID, err)
	}
	return f.report(cmd, verdict, nil)
}
