package model

import (
	"context"
	"strings"

	"github.com/lacuna-critic/lacuna/critic"
)

// Diagnosis is how a model did on a small run whose answer is known.
type Diagnosis struct {
	// Found reports whether its proposal for the run's one gap survived grounding.
	Found bool
	Usage critic.Usage
}

// Probe asks the endpoint, never the cache, about a run that skipped half its
// goal. With full set, the request is padded to the largest that a pass sends,
// which shows whether the server's context is as large as Config.Context says.
func (c *Critic) Probe(ctx context.Context, interpreter critic.Interpreter, full bool) (Diagnosis, error) {
	record := &critic.Record{
		Goal:   "Run the export stage, then run the backup stage.",
		Stages: []critic.Stage{{Name: "export", Status: critic.StageSuccess, Summary: critic.Text{Value: "Finished."}}},
	}
	config := c.config
	config.Cache = nil
	if full {
		const filler = "It is a dry day in the bay. "
		limit, _ := tokenRoom(config)
		record.Context = strings.Repeat(filler, limit*9/10/estimateTokens(filler))
	}
	uncached := &Critic{config: config, provider: newProvider(config)}
	result, err := (&critic.Critic{Interpreter: interpreter, Model: uncached}).Pass(ctx, record, critic.Prior{})
	diagnosis := Diagnosis{Usage: result.Verdict.Usage}
	for _, gap := range result.Verdict.Gaps {
		diagnosis.Found = diagnosis.Found || mentions(gap.Action, "backup")
	}
	return diagnosis, err
}
