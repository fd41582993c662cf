package critic

import "slices"

// SkimmedNotice is the Verdict.Notice of a pass with no model.
const SkimmedNotice = "prose was only skimmed; to have a model read it, set LACUNA_MODEL (claude-code, codex and gemini-cli need no key)"

// hasProse reports whether a record has words that only a model can read in full.
func (r *Record) hasProse() bool {
	return r.Goal != "" || r.Context != "" || slices.ContainsFunc(r.Stages, func(stage Stage) bool {
		return stage.Summary.Value != "" || len(stage.Claims)+len(stage.Events) > 0
	})
}
