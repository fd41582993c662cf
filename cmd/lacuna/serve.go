package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/spf13/cobra"
)

func newServeCommand() *cobra.Command {
	var check bool
	command := &cobra.Command{
		Use:   "serve",
		Short: "Run the service: take runs, dispatch their gaps, loop until none is left",
		Long: `Run the service on LACUNA_ADDR (127.0.0.1:8080).

With DATABASE_URL it uses Postgres, in any number of replicas. Without, it uses
SQLite in LACUNA_DATA. LACUNA_TOKEN sets the first admin token; otherwise the
first start writes one to the data folder, where the other commands find it.`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if check {
				return checkReady(cmd.ErrOrStderr())
			}
			return serve(cmd.Context(), cmd.ErrOrStderr())
		},
	}
	command.Flags().BoolVar(&check, "check", false, "exit 0 if the server on LACUNA_ADDR is ready, and 1 if not")
	return command
}

func serve(ctx context.Context, stderr io.Writer) error {
	logger, err := newLogger(stderr)
	if err != nil {
		return err
	}
	settings, err := readServeSettings()
	if err != nil {
		return err
	}
	defer makeHeapRoom(largeRoom)()
	ctx, stopListening := signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM)
	defer stopListening()
	s, err := startService(ctx, settings, logger)
	if errors.Is(err, syscall.EADDRINUSE) {
		return fmt.Errorf("%w: set LACUNA_ADDR to another address", err)
	} else if err != nil {
		return err
	}
	database := cmp.Or(settings.database.Path, "postgres")
	logger.Info("listening", "url", s.url, "database", database, "model", cmp.Or(setting("LACUNA_MODEL"), "none"))
	select {
	case <-ctx.Done():
	case err = <-s.failed:
	}
	// From here a second signal ends the process at once.
	stopListening()
	logger.Info("stopping")
	return errors.Join(err, s.stop())
}

// checkReady is a health check for images that have no curl. Docker reserves exit code 2.
func checkReady(stderr io.Writer) error {
	client := &http.Client{Timeout: 5 * time.Second, Transport: &http.Transport{}}
	response, err := client.Get(localURL(cmp.Or(setting("LACUNA_ADDR"), defaultAddr)) + "/readyz")
	if err == nil {
		defer response.Body.Close()
		if response.StatusCode == http.StatusOK {
			return nil
		}
		err = errors.New(response.Status)
	}
	fmt.Fprintln(stderr, "lacuna: not ready:", err)
	return errNotComplete
}
