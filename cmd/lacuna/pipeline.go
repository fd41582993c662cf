package main

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"net/http"

	"github.com/spf13/cobra"
	"github.com/tidwall/gjson"
	"go.yaml.in/yaml/v3"
)

const pipelinePath = "/v1/pipelines/%s"

func newPipelineCommand() *cobra.Command {
	list := answerTable("pipelines",
		"NAME=name", "MODEL REQUIRED=settings.require_model", "HISTORY=settings.history", "EXCUSES=excuses.#")
	settings := func(cmd *cobra.Command, pipeline gjson.Result) error {
		_, err := fmt.Fprint(cmd.OutOrStdout(), pipeline.Get("settings|@pretty").Raw)
		return err
	}
	excuses := answerTable("excuses", "FINGERPRINT=fingerprint", "ACTION=action", "REASON=reason", "BY=by")
	return newAdminGroup("pipeline", "Manage a pipeline's standing declarations, limits and excuses",
		"Manage a pipeline's standing declarations, limits and excuses, on LACUNA_URL with an admin's LACUNA_TOKEN.",
		newPipelineSetCommand(), newPipelineExcuseCommand(),
		newCall("list", "List the pipelines that have settings or excuses", http.MethodGet, "/v1/pipelines", nil, list),
		newCall("show NAME", "Print a pipeline's settings, in the form that set reads", http.MethodGet, pipelinePath, nil, settings),
		newCall("remove NAME", "Remove a pipeline's settings and excuses; its runs stay", http.MethodDelete, pipelinePath, nil, printNothing),
		newCall("excuses NAME", "List a pipeline's standing excuses", http.MethodGet, pipelinePath, nil, excuses),
		newCall("unexcuse NAME FINGERPRINT", "Withdraw a standing excuse", http.MethodDelete, pipelinePath+"/excuses/%s", nil, printNothing),
	)
}

func newPipelineSetCommand() *cobra.Command {
	return &cobra.Command{
		Use: "set NAME FILE", Short: "Replace a pipeline's settings from a YAML or JSON file, or - for stdin", Args: cobra.ExactArgs(2),
		Example: `  lacuna pipeline set mobile-release - <<'END'
  declared: {capabilities: [device-test], targets: {locale: [en, de]}}
  limits: {max_rounds: 3, deadline: 2h}
  END`,
		RunE: func(cmd *cobra.Command, args []string) error {
			input, err := loadInput(cmd.InOrStdin(), args[1])
			if err != nil {
				return err
			}
			settings, err := readSettings(input.Data)
			if err != nil {
				return fmt.Errorf("%s: %w", args[1], err)
			}
			_, err = callServer(cmd, http.MethodPut, pipelinePath, args[:1], nil, settings)
			return err
		},
	}
}

func readSettings(data []byte) (settings map[string]any, err error) {
	var document yaml.Node
	decoder := yaml.NewDecoder(bytes.NewReader(data))
	if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
		return nil, errors.New("it is empty; to clear the settings, write {}")
	} else if err != nil {
		return nil, err
	}
	if err := decoder.Decode(new(yaml.Node)); !errors.Is(err, io.EOF) {
		return nil, errors.New("it goes on after its first document")
	}
	keepSpelling(&document)
	if err = document.Decode(&settings); err == nil && settings == nil {
		err = errors.New("it is empty; to clear the settings, write {}")
	}
	return settings, err
}

// keepSpelling makes text of every list item, so that the targets 3.10, 007 and 2027-01-01 stay as written.
func keepSpelling(node *yaml.Node) {
	for _, child := range node.Content {
		if node.Kind == yaml.SequenceNode && child.Kind == yaml.ScalarNode {
			child.Tag = "!!str"
		}
		keepSpelling(child)
	}
}

func newPipelineExcuseCommand() *cobra.Command {
	return &cobra.Command{
		Use: "excuse NAME FINGERPRINT REASON", Short: "Excuse one absence in every run of a pipeline", Args: cobra.ExactArgs(3),
		RunE: func(cmd *cobra.Command, args []string) error {
			_, err := callServer(cmd, http.MethodPut, pipelinePath+"/excuses/%s", args[:2], nil, map[string]string{"reason": args[2]})
			return err
		},
	}
}
