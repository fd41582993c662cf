package model

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/invopop/jsonschema"

	"github.com/lacuna-critic/lacuna/critic"
)

// Answer is what the model must return. Strict schemas forbid optional fields,
// and a model writes them in this order: the quote before what follows from it.
type Answer struct {
	Obligations []Proposal `json:"obligations"`
	Closed      []Closure  `json:"closed"`
}

// Proposal is an obligation as the model states it, before grounding.
type Proposal struct {
	At       string          `json:"at"`
	Quote    string          `json:"quote"`
	Category critic.Category `json:"category"`
	Action   string          `json:"action"`
	Expects  Expects         `json:"expects"`
	Evidence string          `json:"evidence"`
	Severity critic.Severity `json:"severity" jsonschema:"enum=high,enum=medium,enum=low"`
	Citation
}

// Expects is the part of critic.Expects that the model chooses.
type Expects struct {
	Kind      critic.Kind `json:"kind"`
	Targets   []string    `json:"targets"`
	Dimension string      `json:"dimension"`
	Count     int         `json:"count"`
	Passing   bool        `json:"passing"`
}

// Citation names the lines that, the model says, settle an obligation.
type Citation struct {
	DoneBy    string `json:"done_by"`
	ExcusedBy string `json:"excused_by"`
}

// Closure settles an open gap of an earlier request.
type Closure struct {
	Gap string `json:"gap"`
	Citation
}

// JSONSchemaExtend limits the category to the critic's list.
func (Proposal) JSONSchemaExtend(schema *jsonschema.Schema) {
	setEnum(schema, "category", critic.Categories)
}

// JSONSchemaExtend limits the kind to those that the prompt names.
func (Expects) JSONSchemaExtend(schema *jsonschema.Schema) { setEnum(schema, "kind", kinds) }

func setEnum[T any](schema *jsonschema.Schema, property string, values []T) {
	field := schema.Properties.Value(property)
	for _, value := range values {
		field.Enum = append(field.Enum, value)
	}
}

var kinds = []critic.Kind{
	critic.KindStage, critic.KindCover, critic.KindCommand, critic.KindTool, critic.KindRead, critic.KindWrite,
	critic.KindDelete, critic.KindSearch, critic.KindTest, critic.KindBuild, critic.KindLint, critic.KindTypecheck,
	critic.KindCommit, critic.KindPush, critic.KindMerge, critic.KindPullRequest, critic.KindDeploy, critic.KindMessage,
}

// answerSchema has no $ref, $id or $schema, each of which some provider refuses.
var answerSchema = sync.OnceValue(func() json.RawMessage {
	schema := (&jsonschema.Reflector{DoNotReference: true, Anonymous: true}).Reflect(Answer{})
	schema.Version = ""
	encoded, err := json.Marshal(schema)
	if err != nil {
		panic(err)
	}
	return encoded
})

// parseAnswer validates locally, because not every provider enforces the schema.
// Those that do not may wrap the object in a code fence or put their thinking first.
func parseAnswer(content string) (Answer, error) {
	if !strings.HasPrefix(strings.TrimSpace(content), "{") {
		if _, after, found := strings.Cut(content, "</think>"); found {
			content = after
		}
		start, end := strings.Index(content, "{"), strings.LastIndex(content, "}")
		if start < 0 || end < start {
			return Answer{}, errors.New("it holds no JSON object")
		}
		content = content[start : end+1]
	}
	var answer Answer
	if err := json.Unmarshal([]byte(content), &answer); err != nil {
		return Answer{}, err
	}
	if answer.Obligations == nil {
		return Answer{}, errors.New(`it has no "obligations" list`)
	}
	for i, proposal := range answer.Obligations {
		// Grounding would drop these, and a model that misnames a real gap's
		// fields must not pass for one that found nothing.
		if !slices.Contains(critic.Categories, proposal.Category) {
			return Answer{}, fmt.Errorf("obligations[%d] has the unknown category %q", i, clip(string(proposal.Category), 40))
		}
		if kind := proposal.Expects.Kind; kind != "" && !slices.Contains(kinds, kind) {
			return Answer{}, fmt.Errorf("obligations[%d] expects the unknown kind %q", i, clip(string(kind), 40))
		}
	}
	return answer, nil
}
