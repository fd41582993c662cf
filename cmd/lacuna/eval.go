package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/lacuna-critic/lacuna/critic/formats"
	"github.com/lacuna-critic/lacuna/internal/eval"
	"github.com/lacuna-critic/lacuna/internal/report"
)

const evalCaveat = "This cannot measure obligations that the critic never noticed: it tries only those that it found, and found met."

func newEvalCommand() *cobra.Command {
	var limit int
	var asJSON bool
	command := &cobra.Command{
		Use:   "eval FILE...",
		Short: "Measure how much the critic misses on your own runs",
		Long: "Eval judges each file as a run of its own. For each obligation that the run met, it deletes the\n" +
			"evidence from a copy, judges the copy, and counts whether a gap comes back.\n\n" + evalCaveat,
		Args: cobra.MinimumNArgs(1),
		RunE: func(command *cobra.Command, files []string) error {
			if limit < 0 {
				return errors.New("--limit must be 0 or more")
			}
			c, err := rulesCritic(".")
			if err != nil {
				return err
			}
			if err := addModel(c, nil); err != nil {
				return err
			}
			result := &eval.Report{Trials: []eval.Trial{}}
			// One bad file does not throw away what the others cost.
			var failures []error
			for _, file := range files {
				record, err := formats.ReadFiles(file)
				if err != nil {
					failures = append(failures, err)
				} else if err := result.Add(command.Context(), c, file, record, limit); err != nil {
					failures = append(failures, fmt.Errorf("%s: %w", file, err))
				}
			}
			write := printEval
			if asJSON {
				write = printEvalJSON
			}
			if result.Files > 0 {
				failures = append(failures, write(command.OutOrStdout(), result))
			}
			return errors.Join(failures...)
		},
	}
	command.Flags().IntVar(&limit, "limit", 20, "most deletions a file, each of which costs a pass; 0 for all")
	command.Flags().BoolVar(&asJSON, "json", false, "print the counts and every trial as JSON")
	return command
}

func printEvalJSON(w io.Writer, result *eval.Report) error {
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	return encoder.Encode(struct {
		Rows []eval.Row `json:"rows"`
		*eval.Report
		Note string `json:"note"`
	}{result.Rows(), result, evalCaveat})
}

func printEval(w io.Writer, result *eval.Report) error {
	cameBack := 0
	for _, trial := range result.Trials {
		if trial.Outcome == eval.CameBack {
			cameBack++
			continue
		}
		fmt.Fprintln(w, report.Line(fmt.Sprintf("%s:%d: %s: %s", trial.File, trial.At.Line, trial.Outcome, trial.Action)))
	}
	if cameBack < len(result.Trials) {
		fmt.Fprintln(w)
	}
	if len(result.Trials) == 0 {
		fmt.Fprintln(w, "No obligation was met, so there is no evidence to delete.")
	} else {
		table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
		fmt.Fprintln(table, "critic\tcategory\tdeleted\tcame back\texcused\tunverifiable\tmissed")
		for _, row := range result.Rows() {
			fmt.Fprintf(table, "%s\t%s\t%d\t%d\t%d\t%d\t%d\n", row.Critic, row.Category, row.Deleted,
				row.Outcomes[eval.CameBack], row.Outcomes[eval.Excused], row.Outcomes[eval.Unverifiable], row.Outcomes[eval.Missed])
		}
		if err := table.Flush(); err != nil {
			return err
		}
		fmt.Fprintf(w, "\n%d of %d came back as gaps (%d%%).\n", cameBack, len(result.Trials), 100*cameBack/len(result.Trials))
	}
	if result.Untried > 0 {
		fmt.Fprintf(w, "Not tried, past --limit: %d.\n", result.Untried)
	}
	usage := result.Usage
	fmt.Fprintf(w, "Tokens spent: %d prompt, %d completion (requests: %d, answered from the cache: %d).\n",
		usage.PromptTokens, usage.CompletionTokens, usage.Requests, usage.CacheHits)
	_, err := fmt.Fprintln(w, evalCaveat)
	return err
}
