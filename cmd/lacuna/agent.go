package main

import (
	"crypto/sha256"
	"fmt"
	"os"
	"strconv"
	"sync"
	"time"

	"github.com/lacuna-critic/lacuna/critic"
	"github.com/lacuna-critic/lacuna/critic/formats"
	"github.com/lacuna-critic/lacuna/critic/model"
	"github.com/lacuna-critic/lacuna/internal/agent"
	"github.com/lacuna-critic/lacuna/internal/report"
)

// newAgent wires what hook, scan, stats, dismiss and mcp share.
func newAgent() (*agent.Agent, error) {
	data, err := dataDir()
	if err != nil {
		return nil, err
	}
	expiry := agent.DefaultExpiry
	if value := setting("LACUNA_CARRY_DAYS"); value != "" {
		days, err := strconv.ParseUint(value, 10, 16)
		if err != nil {
			return nil, fmt.Errorf("LACUNA_CARRY_DAYS is %q: give a whole number of days, or 0 to carry nothing", value)
		}
		expiry = time.Duration(days) * 24 * time.Hour
	}
	// With no home there are no hosts' folders to search, but a hook is still told its transcript.
	home, err := os.UserHomeDir()
	if err != nil {
		home = data
	}
	a := &agent.Agent{
		Home: home, Data: data, Build: buildStamp(), Expiry: expiry,
		Read: formats.ReadFiles, Redact: formats.Redact, Rules: rulesCritic, Config: configStamp,
		Line: report.Line, Prompt: report.Prompt, Recall: model.Recall{},
	}
	// Sessions share one critic, and so its limit on requests in flight.
	var models sync.Map
	a.Model = func(host string) (agent.Model, error) {
		name := modelName(a.ChosenModel(host))
		if name == "" {
			return nil, nil
		}
		configured, err := newModel(name, nil)
		if err != nil {
			return nil, err
		}
		shared, _ := models.LoadOrStore(name, agentModel{configured})
		return shared.(agentModel), nil
	}
	return a, nil
}

// buildStamp tells two binaries apart, even of one version, without reading either.
func buildStamp() string {
	stamp := release
	if path, err := os.Executable(); err == nil {
		if info, err := os.Stat(path); err == nil {
			stamp += fmt.Sprintf(" %d %d", info.Size(), info.ModTime().UnixNano())
		}
	}
	return stamp
}

func configStamp(dir string) string {
	content, err := os.ReadFile(configFile(dir))
	if err != nil {
		return ""
	}
	return fmt.Sprintf("%x", sha256.Sum256(content))
}

// agentModel implements agent.Model.
type agentModel struct{ *model.Critic }

func (m agentModel) Estimate(brief critic.Brief) (tokens int, err error) {
	requests, err := m.DryRun(brief)
	for _, request := range requests {
		tokens += request.Tokens()
	}
	return tokens, err
}
