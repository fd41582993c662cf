package main

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"time"

	"github.com/spf13/cobra"
	"github.com/tidwall/gjson"

	"github.com/lacuna-critic/lacuna/internal/report"
)

func newEndpointCommand() *cobra.Command {
	list := answerTable("endpoints", "ID=id", "URL=url", "PIPELINES=pipelines", "EVENTS=events", "DISABLED=disabled_reason")
	newSecret := secretOnly("endpoint")
	const one = "/v1/endpoints/%s"
	return newAdminGroup("endpoint", "Manage webhook endpoints and their deliveries",
		"Manage webhook endpoints and their deliveries, on LACUNA_URL with an admin's LACUNA_TOKEN.",
		newEndpointAddCommand(), newEndpointTestCommand(), newDeliveriesCommand(),
		newCall("list", "List endpoints", http.MethodGet, "/v1/endpoints", nil, list),
		newCall("remove ID", "Remove an endpoint", http.MethodDelete, one, nil, printNothing),
		newCall("disable ID", "Stop sending to an endpoint", http.MethodPatch, one, map[string]bool{"disabled": true}, printNothing),
		newCall("enable ID", "Send to an endpoint again", http.MethodPatch, one, map[string]bool{"disabled": false}, printNothing),
		newCall("rotate ID", "Print a new secret; the old one also signs for 24 hours", http.MethodPost, one+"/rotate", nil, newSecret),
		newCall("replay DELIVERY", "Send a delivery again", http.MethodPost, "/v1/deliveries/%s/replay", nil, printNothing),
	)
}

func newEndpointAddCommand() *cobra.Command {
	var pipelines, events []string
	command := &cobra.Command{
		Use: "add URL", Short: "Add an endpoint and print its signing secret", Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			endpoint := map[string]any{"url": args[0], "pipelines": pipelines, "events": events}
			answer, err := callServer(cmd, http.MethodPost, "/v1/endpoints", nil, nil, endpoint)
			if err != nil {
				return err
			}
			return showAnswer(cmd, answer, secretOnly("endpoint"))
		},
	}
	command.Flags().StringArrayVar(&pipelines, "pipeline", nil, "send only this pipeline's events (repeatable)")
	command.Flags().StringSliceVar(&events, "event", nil, "send only these: gap.dispatched, run.completed, run.unresolved, run.errored")
	return command
}

func newEndpointTestCommand() *cobra.Command {
	return &cobra.Command{
		Use: "test ID", Short: "Send a test event, and exit 1 unless it is received", Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			delivery, err := testDelivery(cmd, args)
			if err != nil {
				return err
			}
			err = showAnswer(cmd, delivery, func(cmd *cobra.Command, d gjson.Result) error {
				outcome := d.Get("tries.0.error").String()
				if status := d.Get("tries.0.status"); status.Exists() {
					outcome = fmt.Sprintf("HTTP %s in %s ms", status, d.Get("tries.0.duration_ms"))
				} else if outcome == "" {
					outcome = "no worker has sent it"
				}
				_, err := fmt.Fprintf(cmd.OutOrStdout(), "%s: %s\n", d.Get("state"), report.Line(outcome))
				return err
			})
			if err == nil && gjson.GetBytes(delivery, "state").String() != "delivered" {
				return errNotComplete
			}
			return err
		},
	}
}

// testDelivery waits a little longer than a receiver has to answer.
func testDelivery(cmd *cobra.Command, endpoint []string) (json.RawMessage, error) {
	delivery, err := callServer(cmd, http.MethodPost, "/v1/endpoints/%s/test", endpoint, nil, nil)
	deadline := time.Now().Add(20 * time.Second)
	for err == nil && gjson.GetBytes(delivery, "state").String() == "pending" && time.Now().Before(deadline) {
		time.Sleep(100 * time.Millisecond)
		delivery, err = callServer(cmd, http.MethodGet, "/v1/deliveries/%s", []string{gjson.GetBytes(delivery, "id").String()}, nil, nil)
	}
	return delivery, err
}

func newDeliveriesCommand() *cobra.Command {
	var state, run string
	command := &cobra.Command{
		Use: "deliveries [ID]", Short: "List the latest deliveries, to one endpoint or to all", Args: cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			filter := url.Values{"endpoint_id": args, "state": {state}, "run_id": {run}}
			answer, err := callServer(cmd, http.MethodGet, "/v1/deliveries", nil, filter, nil)
			if err != nil {
				return err
			}
			return showAnswer(cmd, answer, answerTable("deliveries",
				"ID=id", "TYPE=type", "RUN=run_id", "STATE=state", "TRIES=tries.#", "HTTP=tries.@reverse.0.status", "ERROR=tries.@reverse.0.error"))
		},
	}
	command.Flags().StringVar(&state, "state", "", "pending, delivered, failed or cancelled")
	command.Flags().StringVar(&run, "run", "", "only this run's")
	return command
}
