// Command orchestrator takes a run to completion through webhooks: it adds an
// endpoint, posts the run, verifies each delivery and reports the work.
//
// With lacuna serve running and LACUNA_TOKEN set to an admin's token:
//
//	go run ./examples/orchestrator testdata/records/mobile-release.json
package main

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"os"
	"os/signal"
	"time"

	"github.com/lacuna-critic/lacuna/client"
	"github.com/lacuna-critic/lacuna/critic"
)

// pipeline is the example's own, so that its endpoint takes no other pipeline's gaps.
const pipeline = "orchestrator-example"

func main() {
	if err := run(); err != nil {
		log.Fatal(err)
	}
}

func run() error {
	if len(os.Args) != 2 {
		return errors.New("usage: orchestrator RECORD")
	}
	record, err := os.ReadFile(os.Args[1])
	if err != nil {
		return err
	}
	lacuna, err := client.FromEnv()
	if err != nil {
		return err
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	verdict, err := orchestrate(ctx, lacuna, record, os.Stdout)
	if err != nil {
		return err
	}
	fmt.Printf("run %s is %s: %d gaps resolved\n", verdict.ID, verdict.Status, len(verdict.Resolved))
	return nil
}

func orchestrate(ctx context.Context, lacuna *client.Client, record []byte, out io.Writer) (_ *critic.Verdict, err error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	defer func() { _ = listener.Close() }()

	// A real orchestrator has a fixed address, which an admin adds once with lacuna endpoint add.
	endpoint, err := lacuna.AddEndpoint(ctx, "http://"+listener.Addr().String(), pipeline)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, lacuna.RemoveEndpoint(context.WithoutCancel(ctx), endpoint.ID)) }()
	verifier, err := client.NewVerifier(endpoint.Secret)
	if err != nil {
		return nil, err
	}
	server := &http.Server{Handler: receiver(lacuna, verifier, log.New(out, "", 0)), ReadHeaderTimeout: 10 * time.Second}
	go func() { _ = server.Serve(listener) }()
	defer func() { err = errors.Join(err, server.Shutdown(context.WithoutCancel(ctx))) }()

	options := client.RunOptions{ID: "example-" + rand.Text()[:8], Pipeline: pipeline, Deadline: time.Minute}
	if _, err := lacuna.Post(ctx, client.File{Data: record}, client.PostOptions{RunOptions: options}); err != nil {
		return nil, err
	}
	return lacuna.Settle(ctx, options.ID)
}

// receiver does the work before it answers, which suits only work that takes a
// moment. Queue anything longer, and report it when it is done.
func receiver(lacuna *client.Client, verifier *client.Verifier, progress *log.Logger) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		event, err := verifier.Verify(r)
		if err != nil {
			http.Error(w, "not a delivery from Lacuna", http.StatusUnauthorized)
			return
		}
		if event.Type != client.GapDispatched {
			return
		}
		gap := *event.Gap
		progress.Printf("verified %s: %s: %q", event.Type, gap.Category, gap.Action)
		if stage, failure := simulateWorker(gap); failure != nil {
			err = lacuna.ReportError(r.Context(), gap, failure)
		} else {
			err = lacuna.Report(r.Context(), gap, stage)
		}
		if err != nil {
			// Lacuna delivers it again, and a repeated result changes nothing.
			http.Error(w, "could not report", http.StatusServiceUnavailable)
		}
	}
}
