package formats

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/lacuna-critic/lacuna/critic"
	"github.com/lacuna-critic/lacuna/critic/internal/jsontree"
)

// The attributes by which a span speaks to Lacuna.
const (
	runIDAttribute    = "lacuna.run_id"
	declaredAttribute = "lacuna.declared"
	stageAttribute    = "lacuna.stage"
	keyAttribute      = "lacuna.key"
	coveredAttribute  = "lacuna.covered"
	// interruptedAttribute is Lacuna's own note, on a LangGraph node that stopped to wait for a person.
	interruptedAttribute = "lacuna.interrupted"
)

// runAttributes are about the whole run, so a resource or LangChain's metadata may give them too.
var runAttributes = []string{runIDAttribute, declaredAttribute}

func (s *span) setDefault(key, text string) {
	if text != "" && s.attributes[key] == "" {
		s.attributes[key] = text
	}
}

// readMetadata takes what is needed from OpenInference's copy of LangChain's metadata. The rest may be anything, and is not kept.
func (s *span) readMetadata(text string) {
	metadata := jsonIn(text)
	for _, key := range runAttributes {
		if v := metadata.Get(key); v.IsObject() {
			s.setDefault(key, string(v.Raw()))
		} else {
			s.setDefault(key, v.Text())
		}
	}
	// Everything that runs inside a node has the node's metadata. The node itself has its name too.
	if node := metadata.Get("langgraph_node").Text(); node == s.name && !strings.HasPrefix(node, "__") {
		s.setDefault(stageAttribute, node)
		if path := scalars(metadata.Get("langgraph_path")); len(path) > 1 && path[0] == "__pregel_push" {
			s.setDefault(keyAttribute, path[1]) // one of several that Send started
		}
	}
}

func isInterruption(event value) bool {
	return event.Get("name").Is("exception") && strings.Contains(string(event.Get("attributes").Raw()), "GraphInterrupt")
}

func (s *span) isStage() bool { return s.get(stageAttribute) != "" || s.kind() == agentSpan }

func (s *span) stage() (critic.Stage, error) {
	name := s.get(stageAttribute, "gen_ai.agent.name", "gen_ai.workflow.name", "agent.name", "traceloop.entity.name")
	stage := critic.Stage{Name: cmp.Or(name, s.name), Key: s.get(keyAttribute), Status: critic.StageSuccess, At: s.at}
	switch {
	case s.get(interruptedAttribute) != "":
		stage.Status = critic.StageRunning
	case s.failed:
		stage.Status, stage.Reason = critic.StageFailed, s.get("error.type")
	}
	err := s.readAsRecord(coveredAttribute, func(r *recordReader, v value) { stage.Covered = r.targets(v) })
	return stage, err
}

// readAsRecord reads an attribute that is written, in JSON or YAML, like a part of a run record.
func (s *span) readAsRecord(key string, read func(*recordReader, value)) error {
	text := []byte(s.get(key))
	if len(text) == 0 {
		return nil
	}
	values, err := jsontree.ParseAll(text)
	if err != nil {
		values, err = parseYAML(text)
	}
	r := &recordReader{src: &source{run: &run{}, place: s.at}, err: err}
	for _, v := range values {
		read(r, v)
	}
	if r.err != nil {
		return fmt.Errorf("%s of the span %q: %w", key, fileBudget.clip(safe(s.name)), r.err)
	}
	return nil
}

// addRunAttributes gives a record the id and declarations of its spans.
func addRunAttributes(record *critic.Record, spans []*span) error {
	id, seen, declarations := "", map[string]bool{}, []critic.Declared{record.Declared}
	for _, s := range spans {
		id = cmp.Or(id, s.get(runIDAttribute))
		if text := s.get(declaredAttribute); !seen[text] {
			seen[text] = true
			err := s.readAsRecord(declaredAttribute, func(r *recordReader, v value) { declarations = append(declarations, r.declared(v)) })
			if err != nil {
				return err
			}
		}
	}
	record.ID, record.Declared = cmp.Or(record.ID, id), mergeDeclared(declarations)
	return nil
}
