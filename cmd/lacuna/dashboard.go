package main

import (
	"cmp"
	"context"
	"path/filepath"

	"github.com/lacuna-critic/lacuna/api/dashboard"
	"github.com/lacuna-critic/lacuna/critic/formats"
	"github.com/lacuna-critic/lacuna/internal/report"
	"github.com/lacuna-critic/lacuna/internal/store"
)

func (s *service) mountDashboard(ctx context.Context) error {
	config := dashboard.Config{
		Store: s.store, Loop: s.loop, API: s.api, Prompt: report.RunPrompt, Absence: report.Absence, Redact: formats.Redact,
	}
	if dir, err := dataDir(); err == nil {
		config.TokenFile, _ = filepath.Abs(filepath.Join(dir, tokenFile))
	}
	pages, err := dashboard.Mount(ctx, config)
	// A shared server prints no link, since not everyone who reads its log should become admin.
	if err != nil || !dashboard.IsLoopback(cmp.Or(setting("LACUNA_ADDR"), defaultAddr)) {
		return err
	}
	first, err := s.store.Token(ctx, store.FirstTokenID)
	if err != nil {
		return err
	}
	if first.RevokedAt.IsZero() {
		s.logger.Info("open the dashboard; this link signs in once", "link", s.url+pages.NewLink())
	} else {
		s.logger.Info("the first admin token is revoked; sign in with another, which `lacuna token create NAME --role admin` makes")
	}
	return nil
}
