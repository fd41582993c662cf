package main

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/lacuna-critic/lacuna/internal/agent"
)

func newDismissCommand() *cobra.Command {
	var undo bool
	var paths []string
	cmd := &cobra.Command{
		Use:   "dismiss ID...",
		Short: "Drop a gap that a session left open",
		Long: `Dismiss stops a gap, with its recurrences so far, from being listed and carried forward.
The first few digits of its id are enough. If an agent leaves the same thing open again,
that is a new gap.`,
		RunE: func(cmd *cobra.Command, ids []string) error {
			if len(ids) == 0 {
				return errors.New("name a gap by its id: `lacuna scan` lists them")
			}
			a, err := newAgent()
			if err != nil {
				return err
			}
			gaps, err := a.Dismiss(cmd.Context(), agent.Query{Paths: paths}, ids, undo)
			if err != nil {
				return err
			}
			verb := "Dismissed"
			if undo {
				verb = "Restored"
			}
			for _, gap := range gaps {
				fmt.Fprintf(cmd.OutOrStdout(), "%s %s: %s\n", verb, gap.ID, gap.Action)
			}
			return nil
		},
	}
	cmd.Flags().BoolVar(&undo, "undo", false, "bring a dismissed gap back")
	cmd.Flags().StringArrayVar(&paths, "in", nil, "look in `PATH`, as given to scan, in place of the hosts' folders")
	return cmd
}
