package main

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/lacuna-critic/lacuna/critic"
)

const failOnFailedHelp = "exit 1 also if a stage ran and failed"

type checkFlags struct {
	output       verdictOutput
	baseline     string
	waivers      []string
	dryRun       bool
	failOnFailed bool
	repo         repoFlags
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
  lacuna check --repo . reports/*.xml
  lacuna check run.yaml junit.xml --format github --report sarif=lacuna.sarif
  lacuna check jobs.json --baseline earlier-runs/`,
		RunE: flags.check,
	}
	flags.output.addFlags(cmd)
	flags.repo.addFlags(cmd)
	cmd.Flags().StringVar(&flags.baseline, "baseline", "", "hold the run to the pipeline's earlier runs in `DIR`, a file or folder each")
	cmd.Flags().StringArrayVar(&flags.waivers, "waive", nil, "excuse what a gap lacks, as `FINGERPRINT=REASON` (repeatable)")
	cmd.Flags().BoolVar(&flags.failOnFailed, "fail-on-failed", false, failOnFailedHelp)
	cmd.Flags().BoolVar(&flags.dryRun, "dry-run", false, "print what the model critic would be sent, and send nothing")
	return cmd
}

func (f *checkFlags) check(cmd *cobra.Command, paths []string) error {
	if err := f.output.parse(cmd, paths); err != nil {
		return err
	}
	defer makeHeapRoomFor(paths)()
	waivers, err := parseWaivers(f.waivers)
	if err != nil {
		return err
	}
	judge, err := rulesCritic(cmp.Or(f.repo.dir, "."))
	if err != nil {
		return err
	}
	record, err := f.repo.readRun(cmd, paths)
	if err != nil {
		return err
	}
	if f.dryRun {
		return printDryRun(cmd.Context(), cmd.OutOrStdout(), judge, record)
	}
	prior := critic.Prior{Waivers: waivers, FailOnFailed: f.failOnFailed, Finished: true}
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

	prior.VerdictOnly = judge.Model == nil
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
