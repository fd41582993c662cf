package formats

import (
	"bytes"
	"cmp"
	"strings"

	"github.com/lacuna-critic/lacuna/critic"
)

const dbtFormat = "dbt"

func isDbtArtifact(kind string) func(value) bool {
	return func(document value) bool {
		return bytes.Contains(document.Path("metadata", "dbt_schema_version").Word(), []byte(kind))
	}
}

// dbtCommandRuns returns the types of node that a command executes. Others,
// such as compile and docs generate, report every model a success and build none.
func dbtCommandRuns(command string) []string {
	switch command {
	case "build":
		return []string{"model", "seed", "snapshot", "test", "unit_test"}
	case "run":
		return []string{"model"}
	case "test":
		return []string{"test", "unit_test"}
	case "seed", "snapshot":
		return []string{command}
	}
	return nil
}

// addNode files a node such as model.shop.orders under its type.
func addNode(targets map[string]critic.Coverage, id string, at critic.Place) {
	kind, name, _ := strings.Cut(id, ".")
	coverage := targets[kind]
	targets[kind] = critic.Coverage{Items: append(coverage.Items, name), At: cmp.Or(coverage.At, at)}
}

// readDbtManifest declares every model. Other types of node are owed only
// beside the results of a command that runs them.
func readDbtManifest(src *source, document value) (*critic.Record, error) {
	nodes := map[string]critic.Coverage{}
	for _, section := range []value{document.Get("nodes"), document.Get("unit_tests")} {
		at := src.at(section)
		for id, node := range section.Members() {
			if config := node.Get("config"); !config.Get("materialized").Is("ephemeral") && string(config.Get("enabled").Raw()) != "false" {
				addNode(nodes, id, at)
			}
		}
	}
	src.run.afterAll = append(src.run.afterAll, func(whole *critic.Record) error {
		var kinds []string
		for _, stage := range whole.Stages {
			if command, found := strings.CutPrefix(stage.Name, "dbt "); found {
				kinds = append(kinds, dbtCommandRuns(command)...)
			}
		}
		if len(kinds) == 0 {
			kinds = dbtCommandRuns("run")
		}
		owed := map[string]critic.Coverage{}
		for _, kind := range kinds {
			if len(nodes[kind].Items) > 0 {
				owed[kind] = nodes[kind]
			}
		}
		whole.Declared = whole.Declared.Merge(critic.Declared{Targets: owed})
		return nil
	})
	return &critic.Record{Format: dbtFormat, Pipeline: document.Path("metadata", "project_name").Text()}, nil
}

// readDbtResults reads one invocation as a stage that covers the nodes which it
// ran. A node that failed did run, and is also a failed stage of its own.
func readDbtResults(src *source, document value) (*critic.Record, error) {
	metadata, args, results := document.Get("metadata"), document.Get("args"), document.Get("results")
	command := cmp.Or(args.Any("which", "rpc_method").Text(), "run")
	record := &critic.Record{Format: dbtFormat, ID: metadata.Get("invocation_id").Text()}
	stage := critic.Stage{
		Name: "dbt " + command, Key: record.ID, Status: critic.StageSuccess,
		Covered: map[string]critic.Coverage{}, At: src.atTime(results, metadata.Get("generated_at")),
	}
	executes := (dbtCommandRuns(command) != nil || command == "retry") && !args.Get("empty").True()
	selected := map[string]critic.Coverage{}
	var tests critic.Tally
	for result := range results.Items() {
		id, status := result.Get("unique_id").Text(), result.Get("status").Text()
		if !executes || startsWith(id, "operation.") || !strings.Contains(id, ".") {
			continue
		}
		addNode(selected, id, src.at(result))
		counted := &tests.Passed
		switch status {
		case "skipped":
			counted = &tests.Skipped
		case "error", "fail", "runtime error", "partial success":
			counted = &tests.Failed
			record.Stages = append(record.Stages, critic.Stage{Name: id, Status: critic.StageFailed, Reason: fileBudget.text(result.Get("message")), At: src.at(result)})
		}
		if status != "skipped" {
			addNode(stage.Covered, id, src.at(result))
		}
		if startsWith(id, "test.", "unit_test.") {
			*counted++
		}
	}
	// A selector that matches no test leaves an empty report, and dbt exits 0.
	if tests.Executed() > 0 || command == "test" && results.Len() == 0 {
		stage.Report = &critic.TestReport{Tally: tests}
	}
	record.Declared.Targets, record.Stages = selected, append(record.Stages, stage)
	return record, nil
}
