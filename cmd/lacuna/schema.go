package main

import (
	"github.com/spf13/cobra"

	"github.com/lacuna-critic/lacuna/critic/formats"
)

func newSchemaCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "schema",
		Short: "Print the JSON Schema of the run record",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			_, err := cmd.OutOrStdout().Write(formats.Schema())
			return err
		},
	}
}
