package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/lacuna-critic/lacuna/critic"
	"github.com/lacuna-critic/lacuna/critic/model"
)

// addModel attaches the model critic if LACUNA_MODEL is set. A nil cache means
// files in the data folder.
func addModel(c *critic.Critic, cache model.Cache) error {
	if setting("LACUNA_MODEL") == "" {
		return nil
	}
	configured, err := newModel(setting("LACUNA_MODEL"), cache)
	if err != nil {
		return err
	}
	c.Model = configured
	return nil
}

func newModel(name string, cache model.Cache) (*model.Critic, error) {
	config, err := modelConfig(name)
	if err != nil {
		return nil, err
	}
	if config.Cache = cache; cache == nil {
		// A machine with no home folder can still ask; it only pays each time.
		if dir, err := dataDir(); err == nil {
			config.Cache = model.DirCache(filepath.Join(dir, "model-cache"))
		}
	}
	return model.New(config)
}

func modelConfig(name string) (model.Config, error) {
	config := model.Config{Name: name, URL: setting("LACUNA_MODEL_URL"), Reasoning: setting("LACUNA_MODEL_REASONING")}
	var err error
	if config.Key, err = secretSetting("LACUNA_MODEL_KEY"); err != nil {
		return config, err
	}
	// OpenAI's key goes only where OpenAI's own clients would send it.
	if config.Key == "" && (config.URL == "" || strings.TrimRight(config.URL, "/") == model.DefaultURL) {
		config.Key = setting("OPENAI_API_KEY")
	}
	if config.URL == "" {
		config.URL = setting("OPENAI_BASE_URL")
	}
	if value := setting("LACUNA_MODEL_TIMEOUT"); value != "" {
		if config.Timeout, err = time.ParseDuration(value); err != nil || config.Timeout <= 0 {
			return config, fmt.Errorf("LACUNA_MODEL_TIMEOUT is %q; it must be a duration such as 90s or 5m", value)
		}
	}
	if value := setting("LACUNA_MODEL_TEMPERATURE"); value != "" {
		temperature, err := strconv.ParseFloat(value, 32)
		if valid := err == nil && temperature >= 0 && temperature <= 2; !valid {
			return config, fmt.Errorf("LACUNA_MODEL_TEMPERATURE is %q; it must be a number from 0 to 2", value)
		}
		// go-openai would leave 0 out, and the smallest float makes llama.cpp sample at random.
		config.Temperature = max(float32(temperature), 0.01)
	}
	return config, errors.Join(
		readCount("LACUNA_MODEL_CONTEXT", &config.Context),
		readCount("LACUNA_MODEL_OUTPUT", &config.Output),
		readCount("LACUNA_MODEL_BUDGET", &config.Budget),
		readCount("LACUNA_MODEL_CONCURRENCY", &config.Concurrency),
	)
}

func setting(name string) string { return strings.TrimSpace(os.Getenv(name)) }

func readCount(name string, count *int) error {
	value := setting(name)
	if value == "" {
		return nil
	}
	var err error
	if *count, err = strconv.Atoi(value); err != nil || *count < 1 {
		return fmt.Errorf("%s is %q; it must be a whole number above 0", name, value)
	}
	return nil
}

// printDryRun prints each request that a first pass over record would send, and
// its size. It needs no model to be set, and sends nothing.
func printDryRun(ctx context.Context, w io.Writer, c *critic.Critic, record *critic.Record) error {
	planner, err := newModel(cmp.Or(setting("LACUNA_MODEL"), "MODEL"), nil)
	if err != nil {
		return err
	}
	dry, rehearsal := *c, &dryModel{planner: planner}
	dry.Model = rehearsal
	if _, err := dry.Pass(ctx, record, critic.Prior{}); err != nil {
		return err
	}

	destination := "POST " + planner.Config().URL + "/chat/completions"
	if program := model.AgentProgram(planner.Config().Name); program != "" {
		destination = "these messages, through `" + program + "`"
	}
	tokens, size := 0, 0
	for i, request := range rehearsal.requests {
		body, err := planner.Body(request)
		if err != nil {
			return err
		}
		fmt.Fprintf(w, "Request %d of %d: %s\n%s\n", i+1, len(rehearsal.requests), destination, body)
		tokens, size = tokens+request.Tokens(), size+len(body)
	}
	if len(rehearsal.requests) > 1 {
		fmt.Fprintln(w, "Each request after the first would also list the gaps that the earlier ones opened.")
	}
	_, err = fmt.Fprintf(w, "Nothing was sent. Requests: %d, bytes: %d, prompt tokens: about %d, budget: %d.\n",
		len(rehearsal.requests), size, tokens, planner.Config().Budget)
	return err
}

// dryModel stands in a pass for the model, and keeps what it would have been asked.
type dryModel struct {
	planner  *model.Critic
	requests []model.Request
}

func (d *dryModel) Propose(_ context.Context, brief critic.Brief) (_ critic.Proposals, err error) {
	d.requests, err = d.planner.DryRun(brief)
	return critic.Proposals{}, err
}
