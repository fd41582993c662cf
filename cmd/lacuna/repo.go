package main

import (
	"errors"
	"fmt"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/lacuna-critic/lacuna/critic"
	"github.com/lacuna-critic/lacuna/critic/formats"
	"github.com/lacuna-critic/lacuna/internal/repo"
)

// repoFlags are the flags with which check and gate hold a run to its checkout.
type repoFlags struct{ dir, base string }

func (f *repoFlags) addFlags(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.dir, "repo", "", "hold the run to the checkout in `DIR`: its test files, .lacuna.yaml and recorded steps")
	cmd.Flags().StringVar(&f.base, "base", "", "with --repo, count changes from this `COMMIT` (default: the branch's base)")
}

func (f *repoFlags) given(cmd *cobra.Command) bool {
	return cmd.Flags().Changed("repo") || f.base != ""
}

// readRun reads a command's files as one record, with what the checkout adds if --repo is given.
func (f *repoFlags) readRun(cmd *cobra.Command, paths []string) (*critic.Record, error) {
	if !f.given(cmd) {
		return readRun(cmd.InOrStdin(), paths)
	}
	expansion, err := f.expand(cmd, paths)
	if err != nil {
		return nil, err
	}
	return expansion.Record, nil
}

// expand reads the files, or with none the reports in the usual places, and adds what the checkout says.
func (f *repoFlags) expand(cmd *cobra.Command, paths []string) (*repo.Expansion, error) {
	// An unset variable gives an empty --repo, with which the run must not pass unchecked.
	if f.dir == "" {
		return nil, errors.New("--repo needs the checkout's folder, such as . for this one")
	}
	defer makeHeapRoom(largeRoom)()
	config, file, err := loadConfig(f.dir)
	if err != nil {
		return nil, err
	}
	options := repo.Options{Base: f.base}
	if isOneOf(filepath.Dir(file), f.dir) && file != "" {
		options.ConfigFile = filepath.ToSlash(filepath.Join(f.dir, filepath.Base(file)))
		options.Declared, options.Except, options.When = &config.Declared, config.Tests.Except, config.Definition(options.ConfigFile)
	} else if !config.Declared.IsZero() {
		fmt.Fprintf(cmd.ErrOrStderr(), "lacuna: what %s declares is not checked, since it is outside --repo %s\n", file, f.dir)
	}
	checkout, err := repo.Open(f.dir, options)
	if err == nil && len(paths) == 0 {
		paths, err = checkout.FindReports()
	}
	var inputs []formats.Input
	if err == nil && len(paths) > 0 {
		inputs, err = loadInputs(cmd.InOrStdin(), withSubagentFiles(paths))
	}
	if err != nil {
		return nil, err
	}
	return checkout.Expand(inputs)
}
