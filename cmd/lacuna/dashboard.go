package main

import (
	"cmp"

	"github.com/lacuna-critic/lacuna/api/dashboard"
	"github.com/lacuna-critic/lacuna/critic/formats"
	"github.com/lacuna-critic/lacuna/internal/report"
)

func init() { mounts = append(mounts, mountDashboard) }

func mountDashboard(s *service) error {
	pages := dashboard.Mount(dashboard.Config{
		Store: s.store, Loop: s.loop, API: s.api, Prompt: report.Prompt, Absence: report.Absence, Redact: formats.Redact,
	})
	// Elsewhere, the log is read by more people than may be admin.
	if dashboard.IsLoopback(cmp.Or(setting("LACUNA_ADDR"), defaultAddr)) {
		s.logger.Info("open the dashboard; this link signs in once", "link", s.url+pages.NewLink())
	}
	return nil
}
