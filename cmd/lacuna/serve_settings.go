package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/lacuna-critic/lacuna/internal/store"
)

// serveSettings is docs/configuration.md. A zero number leaves a limit at its package's default.
type serveSettings struct {
	addr     string
	database store.Config
	// token is the first admin token. Without it, one is made in the data folder.
	token string
	// redactionKey keys the placeholders of secrets. Without it, the database keeps one.
	redactionKey string
	// noAPI and noWorkers split the service between replicas.
	noAPI, noWorkers                      bool
	workers, maxBodyMiB, rate, maxWaiting int
	modelSlots, dailyTokens               int
	retention                             time.Duration
}

const defaultRetention = 90 * 24 * time.Hour

func readServeSettings() (s serveSettings, err error) {
	s.addr, s.retention = cmp.Or(setting("LACUNA_ADDR"), defaultAddr), defaultRetention
	if s.database, err = databaseConfig(); err != nil {
		return s, err
	}
	if s.token, err = secretSetting("LACUNA_TOKEN"); err != nil {
		return s, err
	}
	if s.redactionKey, err = secretSetting("LACUNA_REDACTION_KEY"); err != nil {
		return s, err
	}
	part := strings.ToLower(cmp.Or(setting("LACUNA_SERVE"), "all"))
	s.noAPI, s.noWorkers = part == "worker", part == "api"
	if part != "all" && !s.noAPI && !s.noWorkers {
		return s, fmt.Errorf("LACUNA_SERVE is %q; it must be all, api or worker", part)
	}
	if part != "all" && s.database.URL == "" {
		return s, fmt.Errorf("LACUNA_SERVE=%s needs DATABASE_URL: on SQLite, one process does everything", part)
	}
	if value := setting("LACUNA_RETENTION"); value != "" {
		// Unlike the API's durations this takes no bare number, whose writer would mean days and not seconds.
		if s.retention, err = time.ParseDuration(value); err != nil || s.retention < 0 {
			return s, fmt.Errorf("LACUNA_RETENTION is %q; it must be a duration such as 720h, or 0 to keep runs for good", value)
		}
	}
	return s, errors.Join(
		readCount("LACUNA_WORKERS", &s.workers),
		readCount("LACUNA_MAX_BODY_MIB", &s.maxBodyMiB),
		readCount("LACUNA_MODEL_CONCURRENCY", &s.modelSlots),
		readCount("LACUNA_MODEL_DAILY_TOKENS", &s.dailyTokens),
		readCount("LACUNA_RATE", &s.rate),
		readCount("LACUNA_MAX_WAITING", &s.maxWaiting),
	)
}

// databaseConfig names Postgres if DATABASE_URL is set, and otherwise the SQLite file in the data folder.
func databaseConfig() (config store.Config, err error) {
	if config.URL, err = secretSetting("DATABASE_URL"); err != nil {
		return config, err
	}
	if config.URL == "" {
		dir, err := dataDir()
		config.Path = filepath.Join(dir, "lacuna.db")
		return config, err
	}
	if value := setting("LACUNA_PGBOUNCER"); value != "" {
		if config.PgBouncer, err = strconv.ParseBool(value); err != nil {
			return config, fmt.Errorf("LACUNA_PGBOUNCER is %q; it must be true or false", value)
		}
	}
	return config, readCount("LACUNA_DATABASE_CONNECTIONS", &config.Connections)
}

func newLogger(w io.Writer) (*slog.Logger, error) {
	var level slog.Level
	if value := setting("LACUNA_LOG_LEVEL"); value != "" && level.UnmarshalText([]byte(value)) != nil {
		return nil, fmt.Errorf("LACUNA_LOG_LEVEL is %q; it must be debug, info, warn or error", value)
	}
	options := &slog.HandlerOptions{Level: level, ReplaceAttr: redactLogged}
	switch format := strings.ToLower(setting("LACUNA_LOG_FORMAT")); format {
	case "", "text":
		return slog.New(slog.NewTextHandler(w, options)), nil
	case "json":
		return slog.New(slog.NewJSONHandler(w, options)), nil
	default:
		return nil, fmt.Errorf("LACUNA_LOG_FORMAT is %q; it must be text or json", format)
	}
}
