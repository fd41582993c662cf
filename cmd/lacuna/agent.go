package main

import (
	"crypto/sha256"
	"fmt"
	"os"
	"strconv"
	"time"

	"github.com/lacuna-critic/lacuna/critic"
	"github.com/lacuna-critic/lacuna/critic/formats"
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
	return &agent.Agent{
		Home: home, Data: data, Build: buildStamp(), Expiry: expiry,
		Read: formats.ReadFiles, Redact: formats.Redact, Rules: rulesCritic, Config: configStamp,
		Line: report.Line, Prompt: report.Prompt,
	}, nil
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

// withModel attaches the model, if one is set, with its answers cached in the data folder.
func withModel(c *critic.Critic) error { return addModel(c, nil) }
