package client

import (
	"encoding/json"
	"os/exec"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/lacuna-critic/lacuna/critic"
)

// Record is a run record as a pipeline writes it. Every field is optional.
type Record struct {
	ID       string   `json:"id,omitempty"`
	Pipeline string   `json:"pipeline,omitempty"`
	Goal     string   `json:"goal,omitempty"`
	Declared Declared `json:"declared,omitzero"`
	// Stages are in time order.
	Stages Stages `json:"stages,omitempty"`
	// Context is anything else, for the model critic.
	Context any `json:"context,omitempty"`
}

// Declared is what a run must do.
type Declared struct {
	Capabilities []Capability `json:"capabilities,omitempty"`
	Sources      []string     `json:"sources,omitempty"`
	Targets      Targets      `json:"targets,omitempty"`
	Checks       []string     `json:"checks,omitempty"`
}

// Capability is a stage that must run, with the targets that it alone must cover.
type Capability struct {
	Name    string  `json:"name"`
	Targets Targets `json:"targets,omitempty"`
	// Needs names the stages that must run before this one.
	Needs []string `json:"needs,omitempty"`
}

// Targets gives the coverage of each dimension, such as "locale".
type Targets map[string]Coverage

// Coverage is a dimension's items or, without any, their count.
type Coverage struct {
	Items []string
	Count int
}

// MarshalJSON writes a list or a number.
func (c Coverage) MarshalJSON() ([]byte, error) {
	if len(c.Items) > 0 {
		return json.Marshal(c.Items)
	}
	return json.Marshal(c.Count)
}

// Stage is one step of a run. The same Name and Key again is a retry; another Key is a shard.
type Stage struct {
	Name string `json:"name,omitempty"`
	Key  string `json:"key,omitempty"`
	// Status is success when empty.
	Status critic.StageStatus `json:"status,omitempty"`
	// Reason excuses a skipped stage.
	Reason    string    `json:"reason,omitempty"`
	Summary   string    `json:"summary,omitempty"`
	By        string    `json:"by,omitempty"`
	Read      []string  `json:"read,omitempty"`
	Wrote     []string  `json:"wrote,omitempty"`
	Artifacts []string  `json:"artifacts,omitempty"`
	Ran       []Command `json:"ran,omitempty"`
	Covered   Targets   `json:"covered,omitempty"`
	Claims    []Claim   `json:"claims,omitempty"`
	// Needs names the stages that must run before this one.
	Needs []string `json:"needs,omitempty"`
	// Messages is the stage's agent conversation, as OpenAI chat messages.
	Messages []any `json:"messages,omitempty"`
}

// Command is a shell command that a stage ran.
type Command struct {
	Command string `json:"command"`
	// ExitCode is nil where it is not known, so that forgetting it claims no success.
	ExitCode *int   `json:"exit_code,omitempty"`
	Output   string `json:"output,omitempty"`
}

// Claim is an assertion with the paths, URLs or commands of the record that back it.
type Claim struct {
	Text     string   `json:"text"`
	Evidence []string `json:"evidence,omitempty"`
}

// Run runs cmd and records it with its exit code and output. An error also marks the stage failed.
func (s *Stage) Run(cmd *exec.Cmd) error {
	output, err := cmd.CombinedOutput()
	if err != nil {
		s.Status, s.Reason = critic.StageFailed, err.Error()
	}
	if cmd.ProcessState == nil {
		return err
	}
	words := make([]string, len(cmd.Args))
	for i, arg := range cmd.Args {
		// Quote fails only on a NUL byte, with which the command could not have started.
		words[i], _ = syntax.Quote(arg, syntax.LangBash)
	}
	s.Ran = append(s.Ran, Command{strings.Join(words, " "), new(cmd.ProcessState.ExitCode()), string(output)})
	return err
}

// Cover records that the stage covered items of a dimension.
func (s *Stage) Cover(dimension string, items ...string) {
	if s.Covered == nil {
		s.Covered = Targets{}
	}
	s.Covered[dimension] = Coverage{Items: append(s.Covered[dimension].Items, items...)}
}
