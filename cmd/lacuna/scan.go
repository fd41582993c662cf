package main

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/lacuna-critic/lacuna/internal/agent"
)

func newScanCommand() *cobra.Command {
	var filters sessionFilters
	var asJSON, asPrompt, asHTML, all bool
	var output string
	var withModel modelScan
	cmd := &cobra.Command{
		Use:   "scan [PATH...]",
		Short: "List what this machine's agent sessions promised, and what has no evidence",
		Long: `Scan finds the sessions of Claude Code, Codex, Gemini CLI, Cursor and Copilot CLI on this
machine, or those in the files and folders given, and judges each with the rules and what
the model has already found in it. Nothing is sent anywhere, unless --model asks the model to
read the rest. It reports and does not gate: it exits 0 even with gaps.`,
		Example: `  lacuna scan --repo . --since 7d
  lacuna scan --repo . --prompt | pbcopy
  lacuna scan --repo . --since 7d --model
  lacuna scan --html report.html`,
		RunE: func(cmd *cobra.Command, paths []string) error {
			if last := len(paths) - 1; asHTML && output == "" && last >= 0 && isHTMLName(paths[last]) {
				output, paths = paths[last], paths[:last]
			}
			if asHTML && output == "" && isTerminalStream(cmd.OutOrStdout()) {
				output = "lacuna-scan.html"
			}
			paths, err := withModel.parse(&filters, paths)
			if err != nil {
				return err
			}
			v, err := filters.scan(cmd, paths)
			if err != nil {
				return err
			}
			if len(v.Sessions) == 0 && filters.model != "" {
				fmt.Fprintf(cmd.ErrOrStderr(), "lacuna: --model %q is a filter; --model alone asks the model critic\n", filters.model)
			}
			var modelErr error
			if withModel.wanted {
				unread, err := withModel.estimate(cmd, v)
				if err != nil || withModel.dryRun {
					return err
				}
				if len(unread) > 0 {
					// A model that fails still leaves a report to write.
					modelErr = review(cmd, v.Agent, unread)
					if v, err = filters.scan(cmd, paths); err != nil {
						return err
					}
				}
			}
			v.All, v.Color = all, v.Color && output == ""
			write := v.Text
			switch {
			case asJSON:
				write = v.JSON
			case asHTML:
				write = v.HTML
			case asPrompt:
				write = v.Handoff
			}
			if output == "" {
				return errors.Join(write(cmd.OutOrStdout()), modelErr)
			}
			if slices.ContainsFunc(v.Sessions, func(s *agent.Session) bool { return isOneOf(output, s.Path) }) {
				return fmt.Errorf("%s is a transcript, and would be overwritten", output)
			}
			var content bytes.Buffer
			if err := write(&content); err != nil {
				return err
			}
			// It quotes private conversations.
			if err := os.WriteFile(output, content.Bytes(), 0o600); err != nil {
				return err
			}
			_, err = fmt.Fprintln(cmd.ErrOrStderr(), "Wrote", output)
			return errors.Join(err, modelErr)
		},
	}
	filters.addFlags(cmd)
	withModel.addFlags(cmd)
	cmd.Flags().BoolVar(&all, "all", false, "list every obligation of every session")
	cmd.Flags().BoolVar(&asJSON, "json", false, "print sessions, obligations and gaps as JSON")
	cmd.Flags().BoolVar(&asPrompt, "prompt", false, "print the open gaps as a handoff to paste into any agent")
	cmd.Flags().BoolVar(&asHTML, "html", false,
		"write one self-contained page: to the last argument if it ends in .html, else to a pipe, else to lacuna-scan.html")
	cmd.Flags().StringVarP(&output, "output", "o", "", "write to `FILE`")
	cmd.MarkFlagsMutuallyExclusive("json", "prompt", "html")
	return cmd
}

func isHTMLName(path string) bool {
	return strings.HasPrefix(strings.ToLower(filepath.Ext(path)), ".htm")
}
