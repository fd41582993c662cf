package main

import (
	"context"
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

type gateFlags struct {
	output  verdictOutput
	repo    repoFlags
	worker  execWorker
	options client.GateOptions
	runID   string
}

func newGateCommand() *cobra.Command {
	var f gateFlags
	cmd := &cobra.Command{
		Use:   "gate FILE... --exec COMMAND",
		Short: "Give a run's gaps to a command until a pass finds none",
		Long: `Gate posts the files as one run and starts COMMAND once for each gap, with the gap
as JSON on standard input. What COMMAND prints is its result: {"stages": [...]}, or
any format that Lacuna reads. The next pass decides whether that closes the gap.

It uses the server at LACUNA_URL. Without one it runs the service itself, and keeps nothing.
With --run it gates a run that the server already has, and with no COMMAND waits for other workers.

Exit code: 0 complete, 1 not complete, 2 could not judge.`,
		Example: `  lacuna gate run.json --exec ./close-gap.sh
  lacuna gate --run nightly-412 --exec ./close-gap.sh`,
		RunE: f.gate,
	}
	f.output.addFlags(cmd)
	f.repo.addFlags(cmd)
	flags := cmd.Flags()
	flags.StringVar(&f.worker.command, "exec", "", "the shell `COMMAND` that does the work for one gap")
	flags.DurationVar(&f.worker.timeout, "timeout", 0, "stop a COMMAND that takes longer than this (default: no limit)")
	flags.IntVar(&f.options.Parallel, "parallel", 1, "how many gaps to work on at once")
	flags.StringVar(&f.runID, "run", "", "gate the server's run with this `ID`, in place of files")
	flags.StringVar(&f.options.ID, "id", "", "the run's id, in place of the record's")
	flags.StringVar(&f.options.Pipeline, "pipeline", "", "the run's pipeline, in place of the record's")
	flags.IntVar(&f.options.MaxRounds, "max-rounds", 0, "rounds before the run is unresolved (default: the server's)")
	flags.DurationVar(&f.options.Deadline, "deadline", 0, "time before the run is unresolved (default: the server's)")
	flags.BoolVar(&f.options.RequireModel, "require-model", false, "refuse to judge without the model critic")
	flags.BoolVar(&f.options.FailOnFailed, "fail-on-failed", false, failOnFailedHelp)
	return cmd
}

func (f *gateFlags) gate(cmd *cobra.Command, paths []string) error {
	switch {
	case strings.TrimSpace(f.worker.command) == "" && f.runID == "":
		return errors.New("--exec is missing: name the command that does the work for a gap, or use `lacuna check` to list them")
	case f.options.Parallel < 1:
		return errors.New("--parallel must be at least 1")
	case f.worker.timeout < 0 || f.options.Deadline < 0:
		return errors.New("--timeout and --deadline cannot be negative")
	}
	if err := f.output.parse(cmd, paths); err != nil {
		return err
	}
	if f.runID != "" {
		return f.gateRun(cmd, paths)
	}
	files, handle, err := f.runAndHandler(cmd, paths)
	if err != nil {
		return err
	}
	return f.withServer(cmd, paths, func(ctx context.Context, server *client.Client) (*critic.Verdict, error) {
		return server.Gate(ctx, files, handle, f.options)
	})
}

// gateLoop takes a run as far as it goes.
type gateLoop func(context.Context, *client.Client) (*critic.Verdict, error)

// withServer connects, runs the loop, and prints the verdict.
func (f *gateFlags) withServer(cmd *cobra.Command, paths []string, loop gateLoop) error {
	ctx, stop := signal.NotifyContext(cmd.Context(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	server, disconnect, err := gateServer(ctx)
	if err != nil {
		return err
	}
	defer disconnect()

	f.worker.log, f.options.OnFailure = cmd.ErrOrStderr(), f.worker.logFailure
	verdict, err := loop(ctx, server)
	if verdict == nil {
		return err
	}
	err = f.output.write(cmd.OutOrStdout(), *verdict, paths)
	if verdict.Status == critic.StatusError {
		return fmt.Errorf("could not judge the run: %s", verdict.Reason)
	}
	return err
}

// gateServer connects to LACUNA_URL, or else starts a service that lasts until disconnect.
func gateServer(ctx context.Context) (server *client.Client, disconnect func(), err error) {
	url, token, disconnect := setting("LACUNA_URL"), "", func() {}
	if url != "" {
		token, err = serverToken()
	} else {
		url, token, disconnect, err = startLocalService(ctx)
	}
	if err != nil {
		return nil, nil, err
	}
	if server, err = client.New(url, token); err != nil {
		disconnect()
		return nil, nil, fmt.Errorf("LACUNA_URL: %w", err)
	}
	return server, disconnect, nil
}
