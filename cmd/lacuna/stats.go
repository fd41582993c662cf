package main

import "github.com/spf13/cobra"

func newStatsCommand() *cobra.Command {
	var filters sessionFilters
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "stats [PATH...]",
		Short: "Count the promises, requests and claims that each model kept and dropped",
		Long: `Stats counts, in the sessions that scan finds, what each model owed and what became of it
in its own session. It ranks models only where the sample tells them apart.`,
		Example: "  lacuna stats --since 30d",
		RunE: func(cmd *cobra.Command, paths []string) error {
			v, err := filters.scan(cmd, paths)
			if err != nil {
				return err
			}
			if asJSON {
				return v.StatsJSON(cmd.OutOrStdout())
			}
			return v.StatsText(cmd.OutOrStdout())
		},
	}
	filters.addFlags(cmd)
	cmd.Flags().BoolVar(&asJSON, "json", false, "print the counts and intervals as JSON")
	return cmd
}
