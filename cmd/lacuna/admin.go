package main

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"strings"
	"syscall"
	"text/tabwriter"

	"github.com/spf13/cobra"
	"github.com/tidwall/gjson"

	"github.com/lacuna-critic/lacuna/client"
	"github.com/lacuna-critic/lacuna/internal/report"
)

// newAdminGroup returns a command that only holds others, each of which takes --json.
func newAdminGroup(use, short, long string, members ...*cobra.Command) *cobra.Command {
	// Without RunE, cobra answers a misspelt member with help and exit code 0.
	showHelp := func(cmd *cobra.Command, _ []string) error { return cmd.Help() }
	group := &cobra.Command{Use: use, Short: short, Long: long, Args: cobra.NoArgs, RunE: showHelp}
	group.PersistentFlags().Bool("json", false, "print JSON, as the API has it")
	group.AddCommand(members...)
	return group
}

// callServer makes one call to the API. Each %s of path takes an escaped name.
func callServer(cmd *cobra.Command, method, path string, names []string, query url.Values, body any) (json.RawMessage, error) {
	token, err := serverToken()
	if err != nil {
		return nil, err
	}
	// A person is waiting, and would rather hear at once that the server is down.
	server, err := client.New(serverURL(), token, client.WithRetries(1))
	if err != nil {
		return nil, err
	}
	escaped := make([]any, len(names))
	for i, name := range names {
		escaped[i] = url.PathEscape(name)
	}
	answer, err := server.Do(cmd.Context(), method, fmt.Sprintf(path, escaped...), query, body)
	if errors.Is(err, syscall.ECONNREFUSED) {
		return nil, fmt.Errorf("no server answers at %s: run `lacuna serve`, or set LACUNA_URL", serverURL())
	}
	return answer, err
}

// printer writes an answer for people to read.
type printer func(cmd *cobra.Command, answer gjson.Result) error

func printNothing(*cobra.Command, gjson.Result) error { return nil }

// showAnswer prints an answer through text, or as it is under --json.
func showAnswer(cmd *cobra.Command, answer json.RawMessage, text printer) error {
	if asJSON, _ := cmd.Flags().GetBool("json"); asJSON {
		_, err := fmt.Fprint(cmd.OutOrStdout(), gjson.GetBytes(answer, "@pretty").Raw)
		return err
	}
	return text(cmd, gjson.ParseBytes(answer))
}

// answerTable returns a printer of the list under key. Each column is "HEADING=path", with a gjson path.
func answerTable(key string, columns ...string) printer {
	return func(cmd *cobra.Command, answer gjson.Result) error {
		out := tabwriter.NewWriter(cmd.OutOrStdout(), 0, 0, 2, ' ', 0)
		headings, paths := make([]string, len(columns)), make([]string, len(columns))
		for i, column := range columns {
			headings[i], paths[i], _ = strings.Cut(column, "=")
		}
		fmt.Fprintln(out, strings.Join(headings, "\t"))
		for _, row := range answer.Get(key).Array() {
			cells := make([]string, len(paths))
			for i, path := range paths {
				var values []string
				for _, value := range row.Get(path).Array() {
					values = append(values, value.String())
				}
				cells[i] = report.Line(cmp.Or(strings.Join(values, ","), "-"))
			}
			fmt.Fprintln(out, strings.Join(cells, "\t"))
		}
		return out.Flush()
	}
}

// secretOnly returns a printer that puts only the secret on stdout, for a script to capture.
func secretOnly(noun string) printer {
	return func(cmd *cobra.Command, answer gjson.Result) error {
		fmt.Fprintf(cmd.ErrOrStderr(), "This is the secret of %s %s. It is not shown again.\n", noun, answer.Get("id"))
		_, err := fmt.Fprintln(cmd.OutOrStdout(), answer.Get("secret"))
		return err
	}
}

// newCall returns a command that makes one call, with its arguments in the path.
func newCall(use, short, method, path string, body any, text printer) *cobra.Command {
	return &cobra.Command{
		Use: use, Short: short, Args: cobra.ExactArgs(strings.Count(path, "%s")),
		RunE: func(cmd *cobra.Command, args []string) error {
			answer, err := callServer(cmd, method, path, args, nil, body)
			if err != nil {
				return err
			}
			return showAnswer(cmd, answer, text)
		},
	}
}
