package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"net/url"
	"os"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/lacuna-critic/lacuna/critic/actions"
	"github.com/lacuna-critic/lacuna/critic/model"
	"github.com/lacuna-critic/lacuna/internal/agent/host"
	"github.com/lacuna-critic/lacuna/internal/report"
	"github.com/lacuna-critic/lacuna/internal/store"
	"github.com/lacuna-critic/lacuna/queue"
)

// reachTime bounds each check of something that should answer at once.
const reachTime = 10 * time.Second

func newDoctorCommand() *cobra.Command {
	var fullContext bool
	command := &cobra.Command{
		Use:   "doctor",
		Short: "Test the settings, database, endpoints and model, and say what to fix",
		Long: "Doctor tests what `lacuna serve` would use with this environment. Like serve, it applies pending\n" +
			"migrations. It sends no webhook, and the model only a made-up record. It exits 1 if anything fails.",
		Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			ctx, d := command.Context(), &doctor{w: command.OutOrStdout()}
			d.checkSettings()
			d.checkDatabase(ctx)
			d.checkServer(command)
			d.checkModel(ctx, fullContext)
			if d.failed {
				return errNotComplete
			}
			return nil
		},
	}
	command.Flags().BoolVar(&fullContext, "full-context", false,
		"send the model a request of the largest size, to see whether its server truncates")
	return command
}

// doctor prints a line for each check.
type doctor struct {
	w      io.Writer
	failed bool
}

func (d *doctor) say(state, subject, format string, args ...any) {
	fmt.Fprintf(d.w, "%-5s %-9s %s\n", state, subject, report.Line(fmt.Sprintf(format, args...)))
}

func (d *doctor) fail(subject, format string, args ...any) {
	d.failed = true
	d.say("FAIL", subject, format, args...)
}

func (d *doctor) checkSettings() {
	_, serveErr := readServeSettings()
	_, logErr := newLogger(io.Discard)
	_, rulesErr := rulesCritic(".")
	if err := errors.Join(serveErr, logErr, rulesErr); err != nil {
		d.fail("settings", "%v", err)
		return
	}
	d.say("ok", "settings", "valid")
}

func (d *doctor) checkDatabase(ctx context.Context) {
	config, err := databaseConfig()
	if err != nil {
		d.say("skip", "database", "its settings are not valid")
		return
	}
	name, advice := "Postgres", "check DATABASE_URL, that Postgres is up, and that its user may create tables"
	if config.URL == "" {
		name, advice = "SQLite at "+config.Path, "set LACUNA_DATA to a folder that this user can write"
		if _, err := os.Stat(config.Path); errors.Is(err, fs.ErrNotExist) {
			d.say("skip", "database", "none yet; `lacuna serve` will make %s", config.Path)
			return
		}
	}
	db, err := store.Open(ctx, config)
	if err != nil {
		d.fail("database", "%v; %s", err, advice)
		return
	}
	defer func() { _ = db.Close() }()
	endpoints, err := db.AllEndpoints(ctx)
	if err != nil {
		d.fail("database", "%v; %s", err, advice)
		return
	}
	d.say("ok", "database", "%s, migrated", name)
	if len(endpoints) == 0 {
		d.say("skip", "endpoint", "none; workers claim their gaps")
	}
	for _, endpoint := range endpoints {
		// A webhook's path and query often hold a secret.
		label := endpoint.ID
		if address, err := url.Parse(endpoint.URL); err == nil {
			label += " (" + address.Host + ")"
		}
		if err := checkEndpoint(ctx, db, endpoint); err != nil {
			d.fail("endpoint", "%s: %v", label, err)
		} else {
			d.say("ok", "endpoint", "%s takes connections", label)
		}
	}
}

func checkEndpoint(ctx context.Context, db *store.Store, endpoint *store.Endpoint) error {
	if endpoint.Disabled {
		return fmt.Errorf("it is disabled (%s); enable or remove it with `lacuna endpoint`", endpoint.DisabledReason)
	}
	ctx, cancel := context.WithTimeout(ctx, reachTime)
	defer cancel()
	latest, _, err := db.Deliveries(ctx, endpoint.Project, store.DeliveryFilter{EndpointID: endpoint.ID}, store.Page{Limit: 1})
	if err != nil {
		return err
	}
	if err := queue.Reach(ctx, endpoint.URL); err != nil {
		return fmt.Errorf("%w; start the receiver, or correct the endpoint's URL", err)
	}
	if len(latest) == 0 {
		return nil
	}
	delivery := latest[0]
	if len(delivery.Tries) == 0 || delivery.State == store.DeliveryDelivered || delivery.State == store.DeliveryCancelled {
		return nil
	}
	try := delivery.Tries[len(delivery.Tries)-1]
	return fmt.Errorf("its latest delivery, %s, failed: %s; the receiver must verify with the endpoint's secret and answer 2xx",
		delivery.ID, cmp.Or(try.Error, http.StatusText(try.Status)))
}

func (d *doctor) checkServer(command *cobra.Command) {
	if setting("LACUNA_URL") == "" {
		return
	}
	if _, err := callServer(command, http.MethodGet, "/v1/runs", nil, url.Values{"limit": {"1"}}, nil); err != nil {
		d.fail("server", "%v; check LACUNA_URL and LACUNA_TOKEN", err)
		return
	}
	d.say("ok", "server", "LACUNA_URL answers and accepts the token")
}

func (d *doctor) checkModel(ctx context.Context, fullContext bool) {
	names := []string{setting("LACUNA_MODEL")}
	if a, err := newAgent(); err == nil {
		for _, h := range host.Hooked {
			names = append(names, modelName(a.ChosenModel(h.Name)))
		}
	}
	slices.Sort(names)
	names = slices.DeleteFunc(slices.Compact(names), func(name string) bool { return name == "" })
	if len(names) == 0 {
		d.say("skip", "model", "off, so prose is only skimmed; LACUNA_MODEL=claude-code, codex or gemini-cli adds one with no key")
	}
	for _, name := range names {
		d.probeModel(ctx, name, fullContext)
	}
}

func (d *doctor) probeModel(ctx context.Context, name string, fullContext bool) {
	configured, err := newModel(name, nil)
	var diagnosis model.Diagnosis
	if err == nil {
		diagnosis, err = configured.Probe(ctx, &actions.Interpreter{}, fullContext)
	}
	switch usage := diagnosis.Usage; {
	case err != nil:
		d.fail("model", "%v", err)
	case !diagnosis.Found:
		d.say("warn", "model", "%s answers in the schema, but missed the one gap in a small test run; a larger model will find more", usage.Model)
	default:
		d.say("ok", "model", "%s found the gap in a test run: %d prompt and %d completion tokens, %d ms",
			usage.Model, usage.PromptTokens, usage.CompletionTokens, usage.LatencyMS)
	}
}
