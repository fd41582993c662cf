package store

import (
	"context"
	"encoding/json"
	"errors"

	"github.com/lacuna-critic/lacuna/critic"
)

// Settings is what an admin has set for every run of a pipeline.
type Settings struct {
	// Declared is the standing declarations.
	Declared     critic.Declared `json:"declared,omitzero"`
	Limits       Limits          `json:"limits,omitzero"`
	RequireModel bool            `json:"require_model,omitempty"`
	FailOnFailed bool            `json:"fail_on_failed,omitempty"`
	NoHistory    bool            `json:"no_history,omitempty"`
	// Excuses are read with the settings, and written one by one.
	Excuses []*Excuse `json:"-"`
}

// Excuse is a standing waiver of one absence, in every run of a pipeline.
type Excuse struct {
	Fingerprint string `json:"fingerprint"`
	// Action is that of the absence that was waived, so that a reader knows what this excuses.
	Action string `json:"action,omitempty"`
	Waiver
}

// Excuses returns the standing excuses that carry a waiver over to later runs.
func (w Waiver) Excuses() (excuses []*Excuse) {
	for _, absence := range w.Covers {
		excuses = append(excuses, &Excuse{absence.Fingerprint, absence.Action, Waiver{Reason: w.Reason, By: w.By, At: w.At}})
	}
	return excuses
}

// Settings returns a pipeline's settings and excuses, which are empty until set.
func (q Queries) Settings(ctx context.Context, project, pipeline string) (*Settings, error) {
	settings := &Settings{Excuses: []*Excuse{}}
	if pipeline == "" {
		return settings, nil
	}
	type row struct {
		fingerprint string
		body        []byte
	}
	rows, err := all(ctx, q.db, func(r *row) []any { return []any{&r.fingerprint, &r.body} },
		`SELECT '', settings FROM pipelines WHERE project = $1 AND name = $2
		UNION ALL SELECT fingerprint, body FROM excuses WHERE project = $1 AND pipeline = $2 ORDER BY 1`, project, pipeline)
	for _, r := range rows {
		var into any = settings
		if r.fingerprint != "" {
			excuse := &Excuse{}
			into, settings.Excuses = excuse, append(settings.Excuses, excuse)
		}
		err = errors.Join(err, json.Unmarshal(r.body, into))
	}
	return settings, err
}

// ConfiguredPipelines names a project's pipelines that have settings or excuses.
func (q Queries) ConfiguredPipelines(ctx context.Context, project string) ([]string, error) {
	return column[string](ctx, q.db,
		`SELECT name FROM pipelines WHERE project = $1 UNION SELECT pipeline FROM excuses WHERE project = $1 ORDER BY 1`, project)
}

// PutSettings replaces a pipeline's settings.
func (s *Store) PutSettings(ctx context.Context, project, pipeline string, settings *Settings) error {
	return exec(ctx, s.writers, `INSERT INTO pipelines (project, name, settings) VALUES ($1, $2, $3)
		ON CONFLICT (project, name) DO UPDATE SET settings = excluded.settings`, project, pipeline, asJSON{settings})
}

// DeletePipeline removes a pipeline's settings and excuses, and the history that outlived its runs. Its runs stay.
func (s *Store) DeletePipeline(ctx context.Context, project, pipeline string) error {
	return s.Update(ctx, func(ctx context.Context, tx *Tx) error {
		if err := exec(ctx, tx.db, `DELETE FROM pipelines WHERE project = $1 AND name = $2`, project, pipeline); err != nil {
			return err
		}
		if err := exec(ctx, tx.db, `DELETE FROM excuses WHERE project = $1 AND pipeline = $2`, project, pipeline); err != nil {
			return err
		}
		return exec(ctx, tx.db, `DELETE FROM profiles WHERE project = $1 AND pipeline = $2
			AND NOT EXISTS (SELECT 1 FROM runs WHERE seq = run_seq)`, project, pipeline)
	})
}

// PutExcuses adds or replaces standing excuses.
func (tx *Tx) PutExcuses(ctx context.Context, project, pipeline string, excuses ...*Excuse) error {
	values := func(e *Excuse) []any { return []any{project, pipeline, e.Fingerprint, asJSON{e}} }
	return insertAll(ctx, tx.db, `INSERT INTO excuses (project, pipeline, fingerprint, body)`, excuses, values,
		`ON CONFLICT (project, pipeline, fingerprint) DO UPDATE SET body = excluded.body`)
}

// DeleteExcuse withdraws the standing excuse with a fingerprint, and those for each absence that it joins.
func (s *Store) DeleteExcuse(ctx context.Context, project, pipeline, fingerprint string) error {
	return execOne(ctx, s.writers, `DELETE FROM excuses WHERE project = $1 AND pipeline = $2
		AND replace($3, '-' || fingerprint || '-', '') <> $3`, project, pipeline, "-"+fingerprint+"-")
}
