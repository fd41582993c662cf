package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime/debug"

	"github.com/spf13/cobra"

	"github.com/lacuna-critic/lacuna/client"
	"github.com/lacuna-critic/lacuna/critic"
	"github.com/lacuna-critic/lacuna/internal/agent"
	"github.com/lacuna-critic/lacuna/internal/agent/host"
	"github.com/lacuna-critic/lacuna/internal/report"
)

func newHookCommand() *cobra.Command {
	var warn, rulesOnly, background bool
	cmd := &cobra.Command{
		Use:   "hook",
		Short: "Answer a coding agent's hook event, or switch the hook on and off",
		Long: `Hook is what "lacuna install" has Claude Code, Codex, Gemini CLI or Cursor run. It reads
the host's event on standard input. At a stop it sends the agent back, once, to each gap of
that turn. At a session's start it says what earlier sessions left open.

Except to wake an agent under --background, it exits 0. If it cannot check, it lets the
agent go on and says why. LACUNA_HOOK=on, warn or off outranks the saved switch.`,
		Args: cobra.ArbitraryArgs,
		RunE: func(cmd *cobra.Command, args []string) error {
			if isTerminalStream(cmd.InOrStdin()) {
				return cmd.Help()
			}
			if len(args) > 0 {
				return failOpen(cmd, fmt.Errorf("unknown argument %q", args[0]))
			}
			host.RestoreVariables()
			hook, err := newHook(warn)
			if err != nil {
				return failOpen(cmd, err)
			}
			// The process lives for milliseconds, so collecting its garbage early is wasted work.
			debug.SetGCPercent(-1)
			debug.SetMemoryLimit(hookMemory)
			hook.RulesOnly, hook.Background = rulesOnly, background
			if hook.Run(cmd.Context(), cmd.InOrStdin(), cmd.OutOrStdout(), cmd.ErrOrStderr()) {
				os.Exit(host.WakeCode)
			}
			return nil
		},
	}
	cmd.Flags().BoolVar(&warn, "warn", false, "tell the user of gaps, and never send the agent back")
	cmd.Flags().BoolVar(&rulesOnly, "rules-only", false, "do not ask the model, even if one is set")
	cmd.Flags().BoolVar(&background, "background", false, "as Claude Code's background hook, exit 3 to wake the agent; install sets this")
	cmd.SetFlagErrorFunc(failOpen)
	cmd.AddCommand(
		newSwitchCommand(agent.On, "Send agents back to their gaps (the default)", "The hook sends agents back to their gaps."),
		newSwitchCommand(agent.Warn, "Only tell the user of gaps, in every session", "The hook only warns. `lacuna hook on` undoes this."),
		newSwitchCommand(agent.Off, "Do nothing, in every session", "The hook is off. `lacuna hook on` undoes this."),
	)
	return cmd
}

// hookMemory is where the collector starts. It is a soft limit.
const hookMemory = 512 << 20

// failOpen reports a failure and lets the agent go on. Returning an error would exit 2, which a host takes as an order to block.
func failOpen(cmd *cobra.Command, cause error) error {
	// A host that is still writing its event would see a broken pipe.
	if !isTerminalStream(cmd.InOrStdin()) {
		_, _ = io.Copy(io.Discard, cmd.InOrStdin())
	}
	agent.Answer(cmd.OutOrStdout(), cmd.ErrOrStderr(), nil, agent.FailOpen(report.Line(cause.Error())))
	return nil
}

func newHook(warn bool) (*agent.Hook, error) {
	chosen := setting("LACUNA_HOOK")
	mode, modeErr := agent.ParseMode(chosen)
	if mode == agent.Off {
		// Nothing else that is wrong may keep the switch from working.
		return &agent.Hook{Mode: mode}, nil
	}
	a, err := newAgent()
	if err != nil {
		return nil, err
	}
	if chosen == "" {
		mode, modeErr = a.Mode()
	}
	if modeErr != nil {
		return nil, fmt.Errorf("the hook's mode: %w", modeErr)
	}
	if warn && mode == agent.On {
		mode = agent.Warn
	}
	return &agent.Hook{Agent: a, Mode: mode, Share: sharing()}, nil
}

// sharing returns nil unless the user has opted in: LACUNA_URL alone sends nothing.
func sharing() func(context.Context, *agent.Session, critic.Verdict) error {
	choice := setting("LACUNA_SHARE")
	mode, _ := agent.ParseMode(choice)
	if choice == "" || mode == agent.Off {
		return nil
	}
	return func(ctx context.Context, session *agent.Session, verdict critic.Verdict) error {
		if mode != agent.On {
			return fmt.Errorf("LACUNA_SHARE is %q: set it to on or off", choice)
		}
		if setting("LACUNA_URL") == "" {
			return errors.New("LACUNA_SHARE is on, but LACUNA_URL is not set")
		}
		token, err := serverToken()
		if err != nil {
			return err
		}
		// The next stop sends the whole verdict again, so this one does not wait to retry.
		service, err := client.New(serverURL(), token, client.WithRetries(0))
		if err != nil {
			return err
		}
		return agent.Share(ctx, service, setting("LACUNA_USER"), session, verdict)
	}
}

func newSwitchCommand(mode agent.Mode, short, done string) *cobra.Command {
	return &cobra.Command{
		Use: string(mode), Short: short, Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			a, err := newAgent()
			if err != nil {
				return err
			}
			if err := a.SetMode(mode); err != nil {
				return err
			}
			fmt.Fprintln(cmd.OutOrStdout(), done)
			if chosen := setting("LACUNA_HOOK"); chosen != "" {
				fmt.Fprintf(cmd.ErrOrStderr(), "lacuna: LACUNA_HOOK is %q, and outranks this wherever it is set\n", chosen)
			}
			return nil
		},
	}
}
