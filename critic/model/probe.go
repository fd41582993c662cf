package model

import (
	"context"
	"slices"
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
	uncached := *c
	uncached.config.Cache = nil
	if full {
		const filler = "It is a dry day in the bay. "
		limit, _ := tokenRoom(c.config)
		record.Context = strings.Repeat(filler, limit*9/10/estimateTokens(filler))
	}
	result, err := (&critic.Critic{Interpreter: interpreter, Model: &uncached}).Pass(ctx, record, critic.Prior{})
	found := slices.ContainsFunc(result.Verdict.Gaps, func(gap critic.Gap) bool { return mentions(gap.Action, "backup") })
	return Diagnosis{Found: found, Usage: result.Verdict.Usage}, err
}
