package store

import (
	"context"
	"fmt"
	"io/fs"
	"log/slog"

	"github.com/pressly/goose/v3"
	"github.com/riverqueue/river/rivermigrate"

	"github.com/lacuna-critic/lacuna/migrations"
)

// migrate brings River's tables and ours up to date. The caller holds a lock,
// since neither migrator is safe beside another replica's.
func (s *Store) migrate(ctx context.Context, dialect goose.Dialect, files fs.FS) error {
	ours, err := goose.NewProvider(dialect, s.writers, files,
		goose.WithTableName("lacuna_migrations"), goose.WithAllowOutofOrder(true), goose.WithGoMigrations(migrations.InGo()...))
	if err != nil {
		return err
	}
	found, known, err := ours.GetVersions(ctx)
	if err != nil {
		return err
	}
	if found > known {
		return fmt.Errorf("a newer Lacuna has migrated this database to schema %d, and this one knows only up to %d: "+
			"upgrade Lacuna, or restore a backup", found, known)
	}
	jobs, err := rivermigrate.New(s.river, &rivermigrate.Config{Logger: slog.New(slog.DiscardHandler)})
	if err != nil {
		return err
	}
	if _, err := jobs.Migrate(ctx, rivermigrate.DirectionUp, nil); err != nil {
		return fmt.Errorf("migrate the job queue: %w", err)
	}
	if _, err := ours.Up(ctx); err != nil {
		return fmt.Errorf("migrate: %w", err)
	}
	return nil
}
