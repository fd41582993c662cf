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

func init() { commands = append(commands, newInstallCommand, newUninstallCommand) }

type installFlags struct {
	project, dryRun, warn bool
}

func newInstallCommand() *cobra.Command {
	var flags installFlags
	cmd := flags.command("install", host.Setup.Install, func(setup host.Setup, changed bool) string {
		if !changed {
			return "Lacuna is already installed in " + setup.Host.Title + "."
		}
		done := "Installed in " + setup.Host.Title + ". " + setup.NextStep()
		if flags.project && filepath.IsAbs(setup.Program) {
			done += "\nThe settings name a path on this machine. Before you commit them, put lacuna on your PATH and install again."
		}
		return done
	})
	cmd.Short = "Add the hook and the MCP server to a coding agent"
	cmd.Example = "  lacuna install claude-code\n  lacuna install codex --project --dry-run"
	cmd.Flags().BoolVar(&flags.warn, "warn", false, "have the hook tell you of gaps, and never send the agent back")
	return cmd
}

func newUninstallCommand() *cobra.Command {
	var flags installFlags
	cmd := flags.command("uninstall", host.Setup.Uninstall, func(setup host.Setup, changed bool) string {
		switch {
		case changed:
			return "Removed from " + setup.Host.Title + "."
		case flags.project:
			return "Lacuna is not in this project's settings for " + setup.Host.Title + "."
		default:
			return "Lacuna is not in your settings for " + setup.Host.Title + "; --project looks in the project's."
		}
	})
	cmd.Short = "Take the hook and the MCP server out of a coding agent"
	return cmd
}

func (f *installFlags) command(name string, plan func(host.Setup) ([]host.Change, error), outcome func(host.Setup, bool) string) *cobra.Command {
	names := host.Names(host.Hooked)
	cmd := &cobra.Command{
		Use:       name + " HOST",
		Long:      "HOST is one of " + strings.Join(names, ", ") + ".\nEverything else in its settings stays as it is, and the command is safe to repeat.",
		ValidArgs: names,
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) != 1 {
				return fmt.Errorf("name one host: %s", strings.Join(names, ", "))
			}
			setup, err := f.setup(args[0])
			if err != nil {
				return err
			}
			changes, err := plan(setup)
			if err != nil {
				return err
			}
			if f.dryRun && len(changes) > 0 {
				return showChanges(cmd.OutOrStdout(), changes)
			}
			for _, change := range changes {
				if err := change.Apply(); err != nil {
					return err
				}
				fmt.Fprintln(cmd.OutOrStdout(), "changed", change.Path)
			}
			_, err = fmt.Fprintln(cmd.OutOrStdout(), outcome(setup, len(changes) > 0))
			return err
		},
	}
	cmd.Flags().BoolVar(&f.project, "project", false, "change this repository's settings in place of your own")
	cmd.Flags().BoolVar(&f.dryRun, "dry-run", false, "show the change as a diff, and make none")
	return cmd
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

// program is how a host should call this binary. Its place on PATH outlasts an
// upgrade that moves the file, and its bare name works on a teammate's machine.
func program(shared bool) (string, error) {
	self, err := os.Executable()
	if err != nil {
		return "", err
	}
	onPath, err := exec.LookPath("lacuna")
	switch {
	case err != nil || !isOneOf(onPath, []string{self}):
		return self, nil //nolint:nilerr // Not being on PATH is no error.
	case shared:
		return "lacuna", nil
	default:
		return filepath.Abs(onPath)
	}
}

func showChanges(w io.Writer, changes []host.Change) error {
	for _, change := range changes {
		_, hunks, _ := strings.Cut(string(diff.Diff(change.Path, change.Before, change.Path, change.After)), "\n")
		fmt.Fprint(w, hunks)
	}
	_, err := fmt.Fprintln(w, "Nothing was changed.")
	return err
}
