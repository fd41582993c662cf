package main

import (
	"errors"
	"fmt"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"github.com/lacuna-critic/lacuna/internal/agent"
	"github.com/lacuna-critic/lacuna/internal/agent/view"
)

// askModel is the value of a --model that is given no text.
const askModel = "*"

// modelScan is the flags with which scan has the model read sessions.
type modelScan struct{ wanted, dryRun, yes bool }

func (m *modelScan) addFlags(cmd *cobra.Command) {
	flag := cmd.Flags().Lookup("model")
	flag.NoOptDefVal = askModel
	flag.Usage = "have the model critic read the sessions; with `TEXT`, only list the agent models whose name holds it"
	cmd.Flags().BoolVar(&m.dryRun, "dry-run", false, "with --model, print the estimate and send nothing")
	cmd.Flags().BoolVarP(&m.yes, "yes", "y", false, "with --model, do not ask before sending")
}

// parse tells "--model" alone from "--model TEXT", whose text arrives as an argument that names no file.
func (m *modelScan) parse(filters *sessionFilters, args []string) (paths []string, err error) {
	if filters.model == askModel {
		text := slices.IndexFunc(args, func(arg string) bool { _, err := os.Stat(arg); return err != nil })
		if filters.model, m.wanted = "", text < 0; !m.wanted {
			filters.model = args[text]
			args = slices.Delete(args, text, text+1)
		}
	}
	if m.dryRun && !m.wanted {
		return nil, errors.New("--dry-run goes with --model; without it, scan sends nothing")
	}
	return args, nil
}

// estimate says what the model would be sent, and returns the sessions that the user agrees to send.
func (m *modelScan) estimate(cmd *cobra.Command, v view.View) ([]*agent.Session, error) {
	estimate, err := v.Agent.Estimate(cmd.Context(), v.Sessions)
	if err != nil {
		return nil, err
	}
	log := cmd.ErrOrStderr()
	switch {
	case estimate.NoModel > 0 && estimate.NoModel == len(v.Sessions):
		return nil, errors.New("--model: no model is set for these sessions; " +
			"set LACUNA_MODEL=claude-code, codex or gemini-cli, which needs no key")
	case estimate.NoModel > 0:
		fmt.Fprintf(log, "Left out: %d of the sessions, whose host has no model set. LACUNA_MODEL sets one for every host.\n", estimate.NoModel)
	}
	if len(estimate.Sessions) == 0 {
		fmt.Fprintln(log, "The model has nothing new to read.")
		return nil, nil
	}
	var names []string
	for _, s := range estimate.Sessions {
		names = append(names, modelName(v.Agent.ChosenModel(s.Host)))
	}
	slices.Sort(names)
	fmt.Fprintf(log, "Estimate: %s prompt tokens to %s, for %d of %d sessions. --repo and --since narrow it.\n",
		humanize.Comma(int64(estimate.Tokens)), strings.Join(slices.Compact(names), " and "), len(estimate.Sessions), len(v.Sessions))
	if m.dryRun || !m.yes && canAsk(cmd) && !confirm(cmd, "Send them?") {
		fmt.Fprintln(log, "Nothing was sent.")
		return nil, nil
	}
	return estimate.Sessions, nil
}

// review has the model read the sessions. An interrupt keeps what has been paid for.
func review(cmd *cobra.Command, a *agent.Agent, sessions []*agent.Session) error {
	ctx, stop := signal.NotifyContext(cmd.Context(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	progress := func(int, int) {}
	if isTerminalStream(cmd.ErrOrStderr()) {
		progress = view.Progress(cmd.ErrOrStderr(), "Asking the model", 0)
	}
	progress(0, len(sessions))
	failures := a.Review(ctx, sessions, progress)
	if ctx.Err() != nil {
		failures = []error{errors.New("interrupted")}
	}
	if len(failures) == 0 {
		return nil
	}
	failures = failures[:min(len(failures), unreadableShown)]
	return errors.Join(append(failures, errors.New("the model did not read every session; `lacuna scan --model` goes on from here"))...)
}
