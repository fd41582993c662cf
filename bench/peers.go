package main

import (
	"context"
	"os"
	"path/filepath"
	"runtime"
	"strings"
)

const ccusageVersion = "20.0.24"

// ccusage sums the tokens of the sessions in a Claude Code folder. It runs the native binary, so that Node's start is not held against it.
func (b *bench) ccusage(ctx context.Context, claudeDir string) (command, error) {
	name := "@ccusage/ccusage-" + runtime.GOOS + "-" + strings.Replace(runtime.GOARCH, "amd64", "x64", 1)
	dir, err := b.install("ccusage-"+ccusageVersion, func(dir string) error {
		return setUp(ctx, nil, "npm", "install", "--ignore-scripts", "--prefix", dir, name+"@"+ccusageVersion)
	})
	if err != nil {
		return command{}, err
	}
	binary := filepath.Join(dir, "node_modules", name, "bin", "ccusage")
	peer := command{args: []string{binary, "claude", "daily", "--offline"}, env: []string{"CLAUDE_CONFIG_DIR=" + claudeDir}, want: "Total"}
	return peer, os.Chmod(binary, 0o755)
}

// pip installs a pinned requirement in its own environment, and returns that one's bin folder.
func (b *bench) pip(ctx context.Context, requirement string) (string, error) {
	dir, err := b.install(requirement, func(dir string) error {
		if err := setUp(ctx, nil, "python3", "-m", "venv", dir); err != nil {
			return err
		}
		return setUp(ctx, nil, filepath.Join(dir, "bin", "pip"), "install", "--quiet", requirement)
	})
	return filepath.Join(dir, "bin"), err
}

// install fills a folder of the cache, unless an earlier run finished doing so.
func (b *bench) install(name string, fill func(dir string) error) (string, error) {
	dir := filepath.Join(b.cache, name)
	done := filepath.Join(dir, ".installed")
	if _, err := os.Stat(done); err == nil {
		return dir, nil
	}
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return "", err
	}
	if err := fill(dir); err != nil {
		return "", err
	}
	return dir, os.WriteFile(done, nil, 0o644)
}
