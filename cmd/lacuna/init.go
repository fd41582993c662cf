package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/lacuna-critic/lacuna/internal/repo"
	"github.com/lacuna-critic/lacuna/internal/report"
)

func newInitCommand() *cobra.Command {
	var dryRun bool
	cmd := &cobra.Command{
		Use:   "init [DIR]",
		Short: "Write a .lacuna.yaml from what the checkout holds",
		Long: `Init looks for tests, locales and the command that runs the tests, and writes them to
.lacuna.yaml. It never replaces a file that is there.`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error { return initConfig(cmd, append(args, ".")[0], dryRun) },
	}
	cmd.Flags().BoolVar(&dryRun, "dry-run", false, "print the file, and write nothing")
	return cmd
}

func initConfig(cmd *cobra.Command, dir string, dryRun bool) error {
	checkout, err := repo.Open(dir, repo.Options{})
	if err != nil {
		return err
	}
	suggestion, err := checkout.Suggest()
	if err != nil {
		return err
	}
	out := cmd.OutOrStdout()
	if dryRun {
		_, err := fmt.Fprint(out, suggestion.Config)
		return err
	}
	if existing := configFile(dir); existing != "" && isOneOf(filepath.Dir(existing), dir) {
		return errors.New(filepath.Base(existing) + " is already there; --dry-run prints what init would write")
	}
	path := filepath.Join(dir, ".lacuna.yaml")
	if err := os.WriteFile(path, []byte(suggestion.Config), 0o666); err != nil {
		return err
	}
	fmt.Fprintln(out, "Wrote", path)
	for _, note := range append(suggestion.Notes, "End the pipeline with: lacuna check --repo "+dir) {
		fmt.Fprintln(out, "-", report.Line(note))
	}
	return nil
}
