package main

import (
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/lacuna-critic/lacuna/critic"
	"github.com/lacuna-critic/lacuna/critic/rules"
)

// rulesCritic returns the rules as the nearest .lacuna.yaml at or above dir sets them.
func rulesCritic(dir string) (*critic.Critic, error) {
	config, _, err := loadConfig(dir)
	return rules.New(config), err
}

// loadConfig reads the nearest .lacuna.yaml at or above dir. Its path is "" if there is none.
func loadConfig(dir string) (config rules.Config, path string, err error) {
	if path = configFile(dir); path == "" {
		return config, "", nil
	}
	file, err := os.Open(path)
	if err != nil {
		return config, path, err
	}
	defer func() { _ = file.Close() }()
	data, err := io.ReadAll(io.LimitReader(file, rules.MaxConfigSize+1))
	if err != nil {
		return config, path, err
	}
	if config, err = rules.ParseConfig(data); err != nil {
		return config, path, fmt.Errorf("%s: %w", path, err)
	}
	config.Dir = filepath.Dir(path)
	return config, path, nil
}

// configFile returns the path of the nearest .lacuna.yaml at or above dir, or "".
// The search ends at the root of a repository.
func configFile(dir string) string {
	dir, err := filepath.Abs(dir)
	for ; err == nil; dir = filepath.Dir(dir) {
		for _, name := range []string{".lacuna.yaml", ".lacuna.yml"} {
			if info, err := os.Stat(filepath.Join(dir, name)); err == nil && info.Mode().IsRegular() {
				return filepath.Join(dir, name)
			}
		}
		if _, err := os.Stat(filepath.Join(dir, ".git")); err == nil || dir == filepath.Dir(dir) {
			break
		}
	}
	return ""
}
