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

// Answer is what the model must return. Strict schemas forbid optional fields, and a model
// writes them in this order: all that was owed first, and a quote before what follows from it.
type Answer struct {
	Owed  []Item      `json:"owed"`
	Known []Judgement `json:"known"`
	Gaps  []Proposal  `json:"gaps"`
}

// State is what the model says became of an obligation.
type State string

// The states that the prompt describes.
const (
	Done    State = "done"
	Excused State = "excused"
	Waiting State = "waiting"
	Open    State = "open"
	NotOwed State = "not-owed"
)

// Item is one thing that was owed, met or not.
type Item struct {
	At       string          `json:"at"`
	Quote    string          `json:"quote"`
	Category critic.Category `json:"category"`
	State    State           `json:"state" jsonschema:"enum=done,enum=excused,enum=waiting,enum=open"`
	By       string          `json:"by"`
}

// Judgement is the model's decision on a gap that a rule or an earlier answer found.
type Judgement struct {
	Gap   string `json:"gap"`
	State State  `json:"state" jsonschema:"enum=done,enum=excused,enum=waiting,enum=open,enum=not-owed"`
	By    string `json:"by"`
}

// Proposal is a gap as the model states it, before grounding.
type Proposal struct {
	At       string          `json:"at"`
	Quote    string          `json:"quote"`
	Also     []string        `json:"also"`
	Category critic.Category `json:"category"`
	Action   string          `json:"action"`
	Evidence string          `json:"evidence"`
	Expects  Expects         `json:"expects"`
	Severity critic.Severity `json:"severity" jsonschema:"enum=high,enum=medium,enum=low"`
}

// Expects is the part of critic.Expects that the model chooses.
type Expects struct {
	Kind      critic.Kind `json:"kind"`
	Targets   []string    `json:"targets"`
	Dimension string      `json:"dimension"`
}

// JSONSchemaExtend limits the category to the critic's list.
func (Item) JSONSchemaExtend(schema *jsonschema.Schema) {
	setEnum(schema, "category", critic.Categories)
}

// JSONSchemaExtend limits the category to the critic's list.
func (Proposal) JSONSchemaExtend(schema *jsonschema.Schema) {
	setEnum(schema, "category", critic.Categories)
}

// JSONSchemaExtend limits the kind to those that a worker can act on.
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
// Those that do not may put thinking, a code fence or prose around the object.
func parseAnswer(content string) (Answer, error) {
	if _, after, found := strings.Cut(content, "</think>"); found && !strings.HasPrefix(strings.TrimSpace(content), "{") {
		content = after
	}
	start := strings.Index(content, "{")
	if start < 0 {
		return Answer{}, errors.New("it holds no JSON object")
	}
	var answer Answer
	if err := json.NewDecoder(strings.NewReader(content[start:])).Decode(&answer); err != nil {
		return Answer{}, err
	}
	if answer.Gaps == nil {
		return Answer{}, errors.New(`it has no "gaps" list`)
	}
	for i, proposal := range answer.Gaps {
		// A model that misnames a real gap's category must not pass for one that found nothing.
		if !slices.Contains(critic.Categories, proposal.Category) {
			return Answer{}, fmt.Errorf("gaps[%d] has the unknown category %q", i, clip(string(proposal.Category), 40))
		}
	}
	return answer, nil
}
