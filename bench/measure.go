package main

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"
)

// command is a program to time.
type command struct {
	args  []string
	env   []string
	dir   string
	stdin []byte
	// before, if set, runs untimed ahead of each run.
	before func() error
	// maxExit is the highest exit code that is no failure.
	maxExit int
	// want must be in its output, so that a program which did nothing is not timed.
	want string
}

// cost is what a command took: times in milliseconds, peak resident memory in MB.
type cost struct{ wall, cpu, memory float64 }

// measure returns each command's median cost. After a run that warms the page
// cache the commands take turns, so that noise falls on all of them alike.
func measure(ctx context.Context, runs int, commands ...command) ([]cost, error) {
	samples := make([][]cost, len(commands))
	for round := range max(runs, 1) + 1 {
		for i, c := range commands {
			sample, err := c.run(ctx)
			if err != nil {
				return nil, fmt.Errorf("%s: %w", strings.Join(c.args, " "), err)
			}
			if round > 0 {
				samples[i] = append(samples[i], sample)
			}
		}
	}
	medians := make([]cost, len(commands))
	for i, costs := range samples {
		medians[i] = cost{
			wall:   median(costs, func(c cost) float64 { return c.wall }),
			cpu:    median(costs, func(c cost) float64 { return c.cpu }),
			memory: median(costs, func(c cost) float64 { return c.memory }),
		}
	}
	return medians, nil
}

func (c command) run(ctx context.Context) (cost, error) {
	if c.before != nil {
		if err := c.before(); err != nil {
			return cost{}, err
		}
	}
	cmd := exec.CommandContext(ctx, c.args[0], c.args[1:]...)
	var output bytes.Buffer
	// A model in the caller's environment would be measured too.
	cmd.Env = slices.Concat(os.Environ(), []string{"LACUNA_MODEL=", "LACUNA_URL="}, c.env)
	cmd.Dir, cmd.Stdin, cmd.Stdout, cmd.Stderr = c.dir, bytes.NewReader(c.stdin), &output, &output
	start := time.Now()
	err := cmd.Run()
	wall, state := time.Since(start), cmd.ProcessState
	if state == nil || !state.Exited() || state.ExitCode() > c.maxExit {
		return cost{}, fmt.Errorf("%w\n%.2000s", err, &output)
	}
	if !bytes.Contains(output.Bytes(), []byte(c.want)) {
		return cost{}, fmt.Errorf("its output lacks %q:\n%.2000s", c.want, &output)
	}
	return cost{milliseconds(wall), milliseconds(state.UserTime() + state.SystemTime()), peakMemory(state)}, nil
}

func milliseconds(d time.Duration) float64 { return float64(d) / float64(time.Millisecond) }

func median(costs []cost, of func(cost) float64) float64 {
	slices.SortFunc(costs, func(a, b cost) int { return cmp.Compare(of(a), of(b)) })
	return of(costs[len(costs)/2])
}
