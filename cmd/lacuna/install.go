package main

import (
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/rogpeppe/go-internal/diff"
	"github.com/spf13/cobra"

	"github.com/lacuna-critic/lacuna/internal/agent"
	"github.com/lacuna-critic/lacuna/internal/agent/host"
)

type installFlags struct {
	project, dryRun, warn bool
	model                 string
}

func newInstallCommand() *cobra.Command {
	var flags installFlags
	cmd := flags.command("install", flags.install)
	cmd.Short = "Add the hook and the MCP server to a coding agent"
	cmd.Example = `  lacuna install claude-code
  lacuna install claude-code --model claude-code
  lacuna install codex --project --dry-run`
	cmd.Flags().BoolVar(&flags.warn, "warn", false, "have the hook tell you of gaps, and never send the agent back")
	cmd.Flags().StringVar(&flags.model, "model", "",
		"the installed `AGENT` that reads each stop: claude-code, codex, gemini-cli or off (default: ask)")
	return cmd
}

func (f *installFlags) install(cmd *cobra.Command, setup host.Setup, a *agent.Agent) (outcome string, err error) {
	saved := a.ChosenModel(setup.Host.Name)
	choice, err := f.chooseModel(cmd, setup.Host, saved)
	if err != nil {
		return "", err
	}
	setup.HasModel = modelName(choice) != ""
	changed, err := f.apply(cmd.OutOrStdout(), setup.Install)
	if err != nil || f.dryRun && (changed || choice != saved) {
		return nothingChanged, err
	}
	if choice != saved {
		if err := a.ChooseModel(setup.Host.Name, choice); err != nil {
			return "", err
		}
	}
	outcome = "Lacuna is already installed in " + setup.Host.Title + "."
	if changed {
		outcome = "Installed in " + setup.Host.Title + ". " + setup.NextStep()
	}
	if changed && f.project && filepath.IsAbs(setup.Program) {
		outcome += "\nThe settings name a path on this machine. Before you commit them, put lacuna on your PATH and install again."
	}
	return outcome + "\n" + modelOutcome(setup.Host, choice), nil
}

func newUninstallCommand() *cobra.Command {
	var flags installFlags
	cmd := flags.command("uninstall", flags.uninstall)
	cmd.Short = "Take the hook and the MCP server out of a coding agent"
	return cmd
}

func (f *installFlags) uninstall(cmd *cobra.Command, setup host.Setup, a *agent.Agent) (outcome string, err error) {
	switch changed, err := f.apply(cmd.OutOrStdout(), setup.Uninstall); {
	case err != nil || changed && f.dryRun:
		return nothingChanged, err
	case changed && f.project:
		return "Removed from " + setup.Host.Title + ".", nil
	case changed:
		return "Removed from " + setup.Host.Title + ".", a.ChooseModel(setup.Host.Name, "")
	case f.project:
		return "Lacuna is not in this project's settings for " + setup.Host.Title + ".", nil
	default:
		return "Lacuna is not in your settings for " + setup.Host.Title + "; --project looks in the project's.", nil
	}
}

func (f *installFlags) command(name string, run func(*cobra.Command, host.Setup, *agent.Agent) (string, error)) *cobra.Command {
	names := host.Names(host.Hooked)
	cmd := &cobra.Command{
		Use: name + " HOST",
		Long: "HOST is one of " + strings.Join(names, ", ") + ".\n" +
			"Everything else in its settings stays as it is, and the command is safe to repeat.",
		ValidArgs: names,
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) != 1 {
				return fmt.Errorf("name one host: %s", strings.Join(names, ", "))
			}
			setup, err := f.setup(args[0])
			if err != nil {
				return err
			}
			a, err := newAgent()
			if err != nil {
				return err
			}
			outcome, err := run(cmd, setup, a)
			if err != nil {
				return err
			}
			_, err = fmt.Fprintln(cmd.OutOrStdout(), outcome)
			return err
		},
	}
	cmd.Flags().BoolVar(&f.project, "project", false, "change this repository's settings in place of your own")
	cmd.Flags().BoolVar(&f.dryRun, "dry-run", false, "show the change as a diff, and make none")
	return cmd
}

const nothingChanged = "Nothing was changed."

// apply makes the planned changes, or on a dry run shows them. It reports whether there are any.
func (f *installFlags) apply(w io.Writer, plan func() ([]host.Change, error)) (bool, error) {
	changes, err := plan()
	for _, change := range changes {
		if f.dryRun {
			_, hunks, _ := strings.Cut(string(diff.Diff(change.Path, change.Before, change.Path, change.After)), "\n")
			fmt.Fprint(w, hunks)
			continue
		}
		if err := change.Apply(); err != nil {
			return true, err
		}
		fmt.Fprintln(w, "changed", change.Path)
	}
	return len(changes) > 0, err
}

func (f *installFlags) setup(name string) (setup host.Setup, err error) {
	setup.Warn = f.warn
	if setup.Host, err = host.Named(name, host.Hooked); err != nil {
		return setup, err
	}
	if setup.Program, err = program(f.project); err != nil {
		return setup, err
	}
	if !f.project {
		setup.Home, err = os.UserHomeDir()
		return setup, err
	}
	dir, err := os.Getwd()
	setup.Project = agent.WorkTree(dir)
	return setup, err
}

// program returns the command by which a host should call this binary. It prefers the path found on PATH, which survives
// an upgrade that moves the file. Settings that are shared get the bare name, which also works on a teammate's machine.
func program(shared bool) (string, error) {
	self, err := os.Executable()
	if err != nil {
		return "", err
	}
	onPath, err := exec.LookPath("lacuna")
	switch {
	case err != nil || !isOneOf(onPath, self):
		return self, nil //nolint:nilerr // Not being on PATH is no error.
	case shared:
		return "lacuna", nil
	default:
		return filepath.Abs(onPath)
	}
}
