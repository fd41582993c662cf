package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/lacuna-critic/lacuna/critic"
	"github.com/lacuna-critic/lacuna/critic/formats"
)

// stdinPath stands for standard input among a command's files.
const stdinPath = "-"

func init() { commands = append(commands, newCheckCommand) }

type checkFlags struct {
	output   verdictOutput
	baseline string
	waivers  []string
	dryRun   bool
}

func newCheckCommand() *cobra.Command {
	var flags checkFlags
	cmd := &cobra.Command{
		Use:   "check [FILE...]",
		Short: "List what a run record, transcript or CI report leaves undone",
		Long: `Check reads the files as one run, or standard input if there are none, and lists
what the run owed and did not do. It needs no server and runs nothing in the record.

Exit code: 0 complete, 1 not complete, 2 could not judge.`,
		Example: `  lacuna check run.json
  lacuna check run.yaml junit.xml --format github --report sarif=lacuna.sarif
  lacuna check jobs.json --baseline earlier-runs/`,
		RunE: flags.check,
	}
	flags.output.addFlags(cmd)
	cmd.Flags().StringVar(&flags.baseline, "baseline", "", "hold the run to the pipeline's earlier runs in `DIR`, a file or folder each")
	cmd.Flags().StringArrayVar(&flags.waivers, "waive", nil, "excuse a gap, as `FINGERPRINT=REASON` (repeatable)")
	cmd.Flags().BoolVar(&flags.dryRun, "dry-run", false, "print what the model critic would be sent, and send nothing")
	return cmd
}

func (f *checkFlags) check(cmd *cobra.Command, paths []string) error {
	if err := f.output.parse(cmd, paths); err != nil {
		return err
	}
	waivers, err := parseWaivers(f.waivers)
	if err != nil {
		return err
	}
	judge, err := rulesCritic(".")
	if err != nil {
		return err
	}
	record, err := readRun(cmd.InOrStdin(), paths)
	if err != nil {
		return err
	}
	if f.dryRun {
		return printDryRun(cmd.Context(), cmd.OutOrStdout(), judge, record)
	}
	prior := critic.Prior{Waivers: waivers}
	if f.baseline != "" {
		// Earlier runs are judged before the model is attached, so they cost nothing.
		var skipped []critic.Warning
		if prior.Baseline, skipped, err = readBaseline(cmd.Context(), judge, f.baseline, record.Pipeline, paths, waivers); err != nil {
			return fmt.Errorf("--baseline: %w", err)
		}
		record.Warnings = append(record.Warnings, skipped...)
	}
	if err := addModel(judge, nil); err != nil {
		return err
	}
	if err := judge.Readable(record); err != nil {
		return err
	}

	// A pass that fails still has the rules' gaps to show.
	result, passErr := judge.Pass(cmd.Context(), record, prior)
	writeErr := f.output.write(cmd.OutOrStdout(), result.Verdict, paths)
	if passErr != nil {
		return passErr
	}
	return writeErr
}

func parseWaivers(flags []string) (map[string]string, error) {
	waivers := map[string]string{}
	for _, flag := range flags {
		gap, reason, _ := strings.Cut(flag, "=")
		if gap, reason = strings.TrimSpace(gap), strings.TrimSpace(reason); gap == "" || reason == "" {
			return nil, fmt.Errorf("--waive %s: write it as FINGERPRINT=REASON; --verbose shows each gap's fingerprint", flag)
		}
		waivers[gap] = reason
	}
	return waivers, nil
}

// readRun reads a command's files, or standard input, as one record.
func readRun(stdin io.Reader, paths []string) (*critic.Record, error) {
	if len(paths) > 0 && !slices.Contains(paths, stdinPath) {
		return formats.ReadFiles(paths...)
	}
	inputs, err := loadInputs(stdin, paths)
	if err != nil {
		return nil, err
	}
	return formats.Read(inputs...)
}

// loadInputs returns the bytes of a command's files, or of standard input.
func loadInputs(stdin io.Reader, paths []string) ([]formats.Input, error) {
	if len(paths) == 0 {
		if isTerminalStream(stdin) {
			return nil, errors.New("name a file, or pipe a record in; see --help")
		}
		paths = []string{stdinPath}
	}
	inputs := make([]formats.Input, len(paths))
	for i, path := range paths {
		var err error
		if path == stdinPath {
			inputs[i].Name = "stdin"
			inputs[i].Data, err = io.ReadAll(stdin)
		} else {
			inputs[i].Name = path
			inputs[i].Data, err = os.ReadFile(path)
		}
		if err != nil {
			return nil, err
		}
	}
	return inputs, nil
}
