package main

import (
	"os"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/spf13/cobra"

	"github.com/lacuna-critic/lacuna/internal/agent"
)

func newMCPCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "mcp",
		Short: "Serve this machine's sessions to an agent, over MCP on standard input and output",
		Long: `The tools are check_session, list_gaps, carry_forward and handoff_prompt. They only read.
"lacuna install" registers this command; "lacuna serve" offers a project's runs at /v1/mcp.`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			a, err := newAgent()
			if err != nil {
				return err
			}
			dir, err := os.Getwd()
			if err != nil {
				return err
			}
			tools := &agent.Tools{Agent: a, Dir: dir}
			return tools.Server(version()).Run(cmd.Context(), &mcp.StdioTransport{})
		},
	}
}
