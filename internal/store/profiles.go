package store

import (
	"context"

	"github.com/lacuna-critic/lacuna/critic"
)

// baselineRuns is how many complete runs a new one is held to.
const baselineRuns = 20

// Baseline returns the profiles of the complete runs that came before run in its pipeline, newest first.
func (q Queries) Baseline(ctx context.Context, run *Run) ([]critic.Profile, error) {
	if run.Pipeline == "" {
		return nil, nil
	}
	found, err := all(ctx, q.db, func(p *critic.Profile) []any { return []any{asJSON{p}} },
		`SELECT profile FROM profiles WHERE project = $1 AND pipeline = $2 AND run_seq < $3 ORDER BY run_seq DESC LIMIT $4`,
		run.Project, run.Pipeline, run.Seq, baselineRuns)
	baseline := make([]critic.Profile, len(found))
	for i, profile := range found {
		baseline[i] = *profile
	}
	return baseline, err
}

// AddProfile makes a complete run part of its pipeline's history.
func (tx *Tx) AddProfile(ctx context.Context, run *Run, profile critic.Profile) error {
	return exec(ctx, tx.db, `INSERT INTO profiles (project, pipeline, run_seq, profile) VALUES ($1, $2, $3, $4)`,
		run.Project, run.Pipeline, run.Seq, asJSON{profile})
}

// DeleteProfile takes a run out of its pipeline's history.
func (tx *Tx) DeleteProfile(ctx context.Context, run *Run) error {
	return exec(ctx, tx.db, `DELETE FROM profiles WHERE project = $1 AND pipeline = $2 AND run_seq = $3`, run.Project, run.Pipeline, run.Seq)
}
