// Command bench measures Lacuna beside its peers, in one run on one machine.
//
//	go run ./bench [-sessions DIR] [-runs N] [ROW...]
//
// With no ROW, all of them run. It fails if a ratio misses its floor.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"slices"
)

// row is one piece of work, measured beside something to compare it with.
type row struct {
	name  string
	about string
	run   func(context.Context, *bench) ([]result, error)
}

// rows run in this order. Those that report memory come first, for the reason that peakMemory gives.
var rows = []row{
	{"big-runs", "a run with many gaps, beside one with a tenth as many", bigRunsRow},
	{"check", "every rule on one large transcript, beside ccusage summing its tokens", checkRow},
	{"check-scale", "check on ten times the input, beside itself on the usual size", checkScaleRow},
	{"check-size", "check on 24 MB and 240 MB of real sessions, as one file", checkSizeRow},
	{"check-turns", "check on 24 MB and 240 MB of short turns, as one file", checkTurnsRow},
	{"dashboard", "pages with 100,000 runs stored, beside the time that they are allowed", dashboardRow},
	{"hook", "the stop hook catching a false claim, beside proof-of-done catching the same one", hookRow},
	{"hook-latency", "the hook as a whole process, beside the time that it is allowed", hookLatencyRow},
	{"latency", "post to verdict: 20 KB, rules, one client", latencyRow},
	{"repo", "check --repo on 100,000 files and 50,000 cases, beside git ls-files and xmllint", repoRow},
	{"run", "what lacuna run adds to a step", runRow},
	{"scan", "every rule on all the sessions, beside ccusage summing their tokens", scanRow},
	{"stored", "lists and claims at a million stored gaps, beside ten thousand", storedRow},
	{"throughput", "post to verdict, claims, results and webhooks: Postgres, 64 clients", throughputRow},
}

// errSkipped marks a row whose input or database is not on this machine.
var errSkipped = errors.New("skipped")

func main() {
	if err := run(); err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func run() error {
	b := &bench{}
	flag.StringVar(&b.sessions, "sessions", "", "folder of real Claude Code transcripts, such as ~/.claude/projects")
	flag.StringVar(&b.cache, "cache", "", "folder that keeps installed peers (default: the user's cache folder)")
	flag.StringVar(&b.lacuna, "binary", "", "lacuna binary to measure (default: build this checkout)")
	flag.IntVar(&b.runs, "runs", 15, "timed runs of each command")
	flag.Usage = usage
	flag.Parse()
	chosen, err := choose(flag.Args())
	if err != nil {
		return err
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	defer b.cleanUp()
	if err := b.prepare(ctx); err != nil {
		return err
	}
	var failures []error
	for _, r := range chosen {
		fmt.Printf("\n%s: %s\n", r.name, r.about)
		results, err := r.run(ctx, b)
		printResults(os.Stdout, results)
		if err == nil && slices.ContainsFunc(results, func(r result) bool { return !r.meets(r.floor) }) {
			err = errors.New("a floor was missed")
		}
		if errors.Is(err, errSkipped) {
			fmt.Println(" ", err)
		} else if err != nil {
			failures = append(failures, fmt.Errorf("%s: %w", r.name, err))
		}
	}
	return errors.Join(failures...)
}

// choose keeps the rows in their own order, however they were asked for.
func choose(names []string) ([]row, error) {
	if len(names) == 0 {
		return rows, nil
	}
	for _, name := range names {
		if !slices.ContainsFunc(rows, func(r row) bool { return r.name == name }) {
			return nil, fmt.Errorf("no row is named %q; -h lists them", name)
		}
	}
	return slices.DeleteFunc(slices.Clone(rows), func(r row) bool { return !slices.Contains(names, r.name) }), nil
}

func usage() {
	out := flag.CommandLine.Output()
	fmt.Fprintln(out, "usage: go run ./bench [flags] [ROW...]")
	flag.PrintDefaults()
	fmt.Fprintln(out, "rows:")
	for _, r := range rows {
		fmt.Fprintf(out, "  %-12s %s\n", r.name, r.about)
	}
}
