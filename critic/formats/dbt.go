package formats

import (
	"bytes"
	"cmp"
	"slices"
	"strings"

	"github.com/lacuna-critic/lacuna/critic"
)

const dbtFormat = "dbt"

// dbtProject is what the files say of a project, and of the commands that were run in it.
type dbtProject struct {
	listing
	// nodes are the manifest's, if it was given.
	nodes       []*dbtNode
	invocations []*dbtInvocation
}

// dbtNode is a model, seed, snapshot or test. Results give only its id.
type dbtNode struct {
	id, file     string
	fqn, tags    []string
	dependencies []string
	// isInlined is set on an ephemeral model, which is never run by itself.
	isInlined bool
	at        critic.Place
}

// dbtInvocation is one run_results.json.
type dbtInvocation struct {
	command string
	// stage covers the nodes that ran. A node that failed did run, and is also one of the failures.
	stage        critic.Stage
	failures     []critic.Stage
	ran, skipped []*dbtNode
	selectors    []string
	selectorsAt  critic.Place
}

func isDbtArtifact(kind string) func(value) bool {
	return func(document value) bool {
		return bytes.Contains(document.Path("metadata", "dbt_schema_version").Word(), []byte(kind))
	}
}

// dbtCommandRuns returns the kinds of node that a command executes. Others,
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

// dbtKindNeeds returns the kinds of node that must be built before one can run.
func dbtKindNeeds(kind string) []string {
	switch kind {
	case "test", "unit_test":
		return []string{"seed", "model", "snapshot"}
	case "model", "snapshot":
		return []string{"seed"}
	}
	return nil
}

func (n *dbtNode) kind() string {
	kind, _, _ := strings.Cut(n.id, ".")
	return kind
}

func (n *dbtNode) isTest() bool { return strings.HasSuffix(n.kind(), "test") }

// name is what --select takes. An id is kind.package.name, where a generic test has a hash after its name,
// and a unit test has its model before it. package.name would not select a node that is in a folder.
func (n *dbtNode) name() string {
	const hashLength = 10
	parts := strings.SplitN(n.id, ".", 3)
	name := parts[len(parts)-1]
	switch dot := strings.LastIndexByte(name, '.'); {
	case n.kind() == "unit_test":
		return name[dot+1:]
	case n.kind() == "test" && dot > 0 && len(name)-dot-1 == hashLength:
		return name[:dot]
	}
	return name
}

// addTo files the node under its kind.
func (n *dbtNode) addTo(targets map[string]critic.Coverage) {
	coverage := targets[n.kind()]
	coverage.Items, coverage.At = append(coverage.Items, n.name()), cmp.Or(coverage.At, n.at)
	targets[n.kind()] = coverage
}

func readDbtManifest(src *source, document value) (*critic.Record, error) {
	project := systemOf[dbtProject](src.run)
	for _, section := range []value{document.Get("nodes"), document.Get("unit_tests")} {
		at := src.at(section)
		for id, node := range section.Members() {
			if config := node.Get("config"); string(config.Get("enabled").Raw()) != "false" {
				project.nodes = append(project.nodes, &dbtNode{
					id: id, file: node.Get("original_file_path").Text(), isInlined: config.Get("materialized").Is("ephemeral"), at: at,
					fqn: listOf(node.Get("fqn"), value.Text), tags: listOf(cmp.Or(node.Get("tags"), config.Get("tags")), value.Text),
					dependencies: listOf(node.Path("depends_on", "nodes"), value.Text),
				})
			}
		}
	}
	return &critic.Record{Format: dbtFormat, Pipeline: document.Path("metadata", "project_name").Text()}, nil
}

func readDbtResults(src *source, document value) (*critic.Record, error) {
	metadata, args, results := document.Get("metadata"), document.Get("args"), document.Get("results")
	id, run := metadata.Get("invocation_id").Text(), &dbtInvocation{command: cmp.Or(args.Any("which", "rpc_method").Text(), "run")}
	run.stage = critic.Stage{
		Name: "dbt " + run.command, Key: id, Status: critic.StageSuccess,
		Covered: map[string]critic.Coverage{}, At: src.atTime(results, metadata.Get("generated_at")),
	}
	if (dbtCommandRuns(run.command) != nil || run.command == "retry") && !args.Get("empty").True() {
		run.readResults(src, results)
		run.readSelectors(src, args)
	}
	project := systemOf[dbtProject](src.run)
	project.listedIn(src)
	project.invocations = append(project.invocations, run)
	return &critic.Record{Format: dbtFormat, ID: id}, nil
}

func (run *dbtInvocation) readResults(src *source, results value) {
	var tests critic.Tally
	for result := range results.Items() {
		node := &dbtNode{id: result.Get("unique_id").Text(), at: src.at(result)}
		if node.kind() == "operation" || !strings.Contains(node.id, ".") {
			continue
		}
		counted, list := &tests.Passed, &run.ran
		switch result.Get("status").Text() {
		case "skipped":
			counted, list = &tests.Skipped, &run.skipped
		case "error", "fail", "runtime error", "partial success":
			counted = &tests.Failed
			failure := critic.Stage{Name: node.id, Status: critic.StageFailed, Reason: fileBudget.text(result.Get("message")), At: node.at}
			run.failures = append(run.failures, failure)
		}
		*list = append(*list, node)
		if node.isTest() {
			*counted++
		}
	}
	// A selector that matches no test leaves an empty report, and dbt exits 0.
	if tests.Executed() > 0 || run.command == "test" && results.Len() == 0 {
		run.stage.Report = &critic.TestReport{Tally: tests}
	}
}

func (p *dbtProject) record(r *run) *critic.Record {
	record, owedNodes := &critic.Record{}, p.owedNodes()
	owed := map[string]critic.Coverage{}
	// Two packages may each have a node of one name. The name selects both, so it is covered once both have run.
	waiting := map[[2]string]map[string]bool{}
	for _, node := range owedNodes {
		target := [2]string{node.kind(), node.name()}
		if waiting[target] == nil {
			waiting[target] = map[string]bool{}
			node.addTo(owed)
		}
		waiting[target][node.id] = true
	}
	for kind, coverage := range owed {
		coverage.Needs = dbtKindNeeds(kind)
		owed[kind] = coverage
	}
	for _, run := range p.invocations {
		for _, node := range run.ran {
			namesakes := waiting[[2]string{node.kind(), node.name()}]
			delete(namesakes, node.id)
			if len(namesakes) == 0 {
				node.addTo(run.stage.Covered)
			}
			coverage := run.stage.Covered[node.kind()]
			coverage.Aliases = append(coverage.Aliases, strings.TrimPrefix(node.id, node.kind()+"."))
			run.stage.Covered[node.kind()] = coverage
		}
		p.declareUnmatchedSelectors(r, run, owed)
		record.Stages = append(append(record.Stages, run.failures...), run.stage)
	}
	record.Declared.Targets = owed
	return record
}

// owedNodes returns what the commands selected, and what the manifest has of the kinds that they run.
func (p *dbtProject) owedNodes() (nodes []*dbtNode) {
	kinds := map[string]bool{}
	for _, run := range p.invocations {
		nodes = append(append(nodes, run.ran...), run.skipped...)
		for _, kind := range dbtCommandRuns(run.command) {
			kinds[kind] = true
		}
	}
	if len(kinds) == 0 {
		kinds["model"] = true
	}
	return append(nodes, slices.DeleteFunc(slices.Clone(p.nodes), func(n *dbtNode) bool { return n.isInlined || !kinds[n.kind()] })...)
}
