package main

import (
	"fmt"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/lacuna-critic/lacuna/critic"
	"github.com/lacuna-critic/lacuna/critic/rules"
)

func newExplainCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "explain [RULE]",
		Short: "List the rules, or say what one catches",
		Args:  cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) == 1 {
				text, found := rules.Explain(critic.NormalName(args[0]))
				if !found {
					return fmt.Errorf("there is no rule %q; `lacuna explain` lists them", args[0])
				}
				_, err := fmt.Fprint(cmd.OutOrStdout(), text)
				return err
			}
			table := tabwriter.NewWriter(cmd.OutOrStdout(), 0, 0, 2, ' ', 0)
			for _, rule := range rules.All {
				text, _ := rules.Explain(rule.Name)
				summary, _, _ := strings.Cut(text, "\n")
				fmt.Fprintf(table, "%s\t%s\n", rule.Name, summary)
			}
			return table.Flush()
		},
	}
}
