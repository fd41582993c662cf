package store

import (
	"cmp"
	"context"
	"math"
	"strconv"

	"github.com/lacuna-critic/lacuna/critic"
)

// Profile is what a complete run did, as the JSON of a critic.Profile.
type Profile struct {
	Project, Pipeline string
	RunSeq            int64
	JSON              []byte
}

// Baseline returns the profiles of the complete runs that came before run in
// its pipeline, newest first and with only their JSON set.
func (q Queries) Baseline(ctx context.Context, run *Run) ([]*Profile, error) {
	if run.Pipeline == "" {
		return nil, nil
	}
	return all(ctx, q.db, func(p *Profile) []any { return []any{packed{&p.JSON}} },
		`SELECT profile FROM profiles WHERE project = $1 AND pipeline = $2 AND run_seq < $3
		ORDER BY run_seq DESC LIMIT `+strconv.Itoa(critic.BaselineRuns),
		run.Project, run.Pipeline, cmp.Or(run.Seq, math.MaxInt64))
}

// AddProfiles makes complete runs part of their pipelines' history.
func (tx *Tx) AddProfiles(ctx context.Context, profiles []*Profile) error {
	return insertAll(ctx, tx.db, `INSERT INTO profiles (project, pipeline, run_seq, profile)`, profiles,
		func(p *Profile) []any { return []any{p.Project, p.Pipeline, p.RunSeq, packed{&p.JSON}} }, "")
}

// DeleteProfile takes a run out of its pipeline's history.
func (tx *Tx) DeleteProfile(ctx context.Context, run *Run) error {
	return exec(ctx, tx.db, `DELETE FROM profiles WHERE project = $1 AND pipeline = $2 AND run_seq = $3`, run.Project, run.Pipeline, run.Seq)
}

// pruneProfiles removes the profiles that outlived their runs, once they are in no baseline of a new run.
func (s *Store) pruneProfiles(ctx context.Context) error {
	return exec(ctx, s.writers, `DELETE FROM profiles WHERE NOT EXISTS (SELECT 1 FROM runs WHERE seq = run_seq) AND run_seq <= (
		SELECT run_seq FROM profiles later WHERE later.project = profiles.project AND later.pipeline = profiles.pipeline
		ORDER BY run_seq DESC LIMIT 1 OFFSET $1)`, critic.BaselineRuns)
}
