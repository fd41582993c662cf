package main

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/lacuna-critic/lacuna/internal/store"
	"github.com/lacuna-critic/lacuna/queue"
)

func newTokenCommand() *cobra.Command {
	return newAdminGroup("token", "Make, list and revoke API tokens", `Make, list and revoke API tokens.

These commands open the database itself (DATABASE_URL, or the file in
LACUNA_DATA), so they work for any project, with the server up or down, and
when every token is lost. From another machine, use /v1/tokens.`,
		newTokenCreateCommand(), newTokenListCommand(), newTokenRevokeCommand())
}

// withStore runs a command on the server's database.
func withStore(run func(cmd *cobra.Command, args []string, s *store.Store) error) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		config, err := databaseConfig()
		if err != nil {
			return err
		}
		if _, missing := os.Stat(config.Path); config.URL == "" && missing != nil && setting("LACUNA_URL") != "" {
			return errors.New("the server's database is not on this machine: set DATABASE_URL, run this where the server runs, or use /v1/tokens")
		}
		s, err := store.Open(cmd.Context(), config)
		if err != nil {
			return err
		}
		return errors.Join(run(cmd, args, s), s.Close())
	}
}

func newTokenCreateCommand() *cobra.Command {
	var project, role string
	command := &cobra.Command{
		Use: "create NAME", Short: "Make a token and print its secret", Args: cobra.ExactArgs(1),
		Example: "  export LACUNA_TOKEN=$(lacuna token create nightly-ci --role pipeline)",
		RunE: withStore(func(cmd *cobra.Command, args []string, s *store.Store) error {
			if err := cmp.Or(queue.CheckName("the name", args[0]), queue.CheckProject(project), queue.CheckRole(store.Role(role))); err != nil {
				return err
			}
			token, err := s.CreateToken(cmd.Context(), project, args[0], store.Role(role))
			if err != nil {
				return err
			}
			answer, err := json.Marshal(token)
			if err != nil {
				return err
			}
			return showAnswer(cmd, answer, secretOnly("token"))
		}),
	}
	command.Flags().StringVar(&project, "project", store.DefaultProject, "its project, which begins with its first token")
	command.Flags().StringVar(&role, "role", string(store.RolePipeline), "pipeline, reviewer (also waives) or admin")
	return command
}

func newTokenListCommand() *cobra.Command {
	var project string
	command := &cobra.Command{
		Use: "list", Short: "List tokens", Args: cobra.NoArgs,
		RunE: withStore(func(cmd *cobra.Command, _ []string, s *store.Store) error {
			tokens, err := s.Tokens(cmd.Context(), project)
			if err != nil {
				return err
			}
			answer, err := json.Marshal(map[string]any{"tokens": tokens})
			if err != nil {
				return err
			}
			return showAnswer(cmd, answer, answerTable("tokens",
				"ID=id", "PROJECT=project", "NAME=name", "ROLE=role", "CREATED=created_at", "REVOKED=revoked_at"))
		}),
	}
	command.Flags().StringVar(&project, "project", "", "list only this project's")
	return command
}

func newTokenRevokeCommand() *cobra.Command {
	return &cobra.Command{
		Use: "revoke ID", Short: "Revoke a token", Args: cobra.ExactArgs(1),
		RunE: withStore(func(cmd *cobra.Command, args []string, s *store.Store) error {
			token, err := s.Token(cmd.Context(), args[0])
			if errors.Is(err, store.ErrNotFound) {
				return fmt.Errorf("no token has the id %q; `lacuna token list` shows them", args[0])
			} else if err != nil {
				return err
			}
			tokens, err := s.Tokens(cmd.Context(), token.Project)
			if err != nil {
				return err
			}
			if token.IsLastAdmin(tokens) {
				fmt.Fprintln(cmd.ErrOrStderr(), "lacuna: this is the project's last admin token. To make another:",
					"lacuna token create NAME --role admin --project", token.Project)
			}
			return s.RevokeToken(cmd.Context(), token.Project, token.ID)
		}),
	}
}
