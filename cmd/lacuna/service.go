package main

import (
	"context"
	"errors"
	"log/slog"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"time"

	"github.com/lacuna-critic/lacuna/api"
	"github.com/lacuna-critic/lacuna/api/mcpserver"
	"github.com/lacuna-critic/lacuna/critic"
	"github.com/lacuna-critic/lacuna/critic/formats"
	"github.com/lacuna-critic/lacuna/internal/report"
	"github.com/lacuna-critic/lacuna/internal/store"
	"github.com/lacuna-critic/lacuna/queue"
)

// shutdownTime is inside Kubernetes' default grace period of 30 s.
const shutdownTime = 25 * time.Second

// service is the running parts of `lacuna serve`.
type service struct {
	store  *store.Store
	loop   *queue.Loop
	api    *api.Server
	http   *http.Server
	logger *slog.Logger
	// url reaches it from this machine.
	url string
	// failed receives the error that ends the listener.
	failed chan error
}

// startService opens the database, starts the workers and listens.
func startService(ctx context.Context, settings serveSettings, logger *slog.Logger) (_ *service, err error) {
	listener, err := net.Listen("tcp", settings.addr)
	if err != nil {
		return nil, err
	}
	s := &service{logger: logger, url: localURL(listener.Addr().String()), failed: make(chan error, 1)}
	settings.database.Logger = logger
	if s.store, err = store.Open(ctx, settings.database); err != nil {
		return nil, errors.Join(err, listener.Close())
	}
	if err := s.assemble(ctx, settings); err != nil {
		return nil, errors.Join(err, listener.Close(), s.store.Close())
	}
	s.http = &http.Server{
		Handler: s.api, ReadHeaderTimeout: 10 * time.Second, IdleTimeout: 2 * time.Minute, MaxHeaderBytes: 64 << 10,
		// This outlasts the slowest upload and the longest wait together.
		WriteTimeout: 10 * time.Minute,
		ErrorLog:     slog.NewLogLogger(logger.Handler(), slog.LevelWarn),
	}
	go func() { s.failed <- s.http.Serve(listener) }()
	return s, nil
}

func (s *service) assemble(ctx context.Context, settings serveSettings) error {
	if err := shareRedactionKey(ctx, s.store, settings.redactionKey); err != nil {
		return err
	}
	judge, err := rulesCritic(".")
	if err != nil {
		return err
	}
	if err := addModel(judge, s.store.ModelCache()); err != nil {
		return err
	}
	maxBody := settings.maxBodyMiB << 20
	s.loop, err = queue.New(queue.Config{
		Store: s.store, Critic: judge, Logger: s.logger,
		Workers: settings.workers, MaxRunSize: 4 * maxBody, Retention: settings.retention,
		ModelSlots: settings.modelSlots, DailyTokens: settings.dailyTokens,
	})
	if err != nil {
		return err
	}
	s.api = api.New(api.Config{
		Store: s.store, Loop: s.loop, Read: readUpload, Redact: formats.Redact, Logger: s.logger,
		MaxBody: int64(maxBody), Rate: settings.rate, MaxWaiting: settings.maxWaiting, ProbesOnly: settings.noAPI,
	})
	if !settings.noAPI {
		if err := s.ensureToken(ctx, settings.token); err != nil {
			return err
		}
		s.api.MountTraces(splitSpans)
		s.api.Mount(mcpserver.Path, store.RolePipeline, mcpserver.New(s.api, report.Prompt, version()))
		if err := s.mountDashboard(ctx); err != nil {
			return err
		}
	}
	if settings.noWorkers {
		return nil
	}
	return s.loop.Start(ctx)
}

func readUpload(files ...api.File) (*critic.Record, error) {
	inputs := make([]formats.Input, len(files))
	for i, file := range files {
		inputs[i] = formats.Input(file)
	}
	record, err := formats.Read(inputs...)
	if errors.Is(err, formats.ErrTooLarge) {
		return nil, api.TooLarge(err)
	}
	return record, err
}

// ensureToken sees to it that there is a first admin token: the one given, or
// else one that this start makes in the data folder.
func (s *service) ensureToken(ctx context.Context, given string) error {
	if given != "" {
		if len(given) < 16 {
			s.logger.Warn("LACUNA_TOKEN is short enough to guess; use at least 16 random characters")
		}
		return s.store.SetFirstToken(ctx, given, true)
	}
	if _, err := s.store.Token(ctx, store.FirstTokenID); !errors.Is(err, store.ErrNotFound) {
		return err
	}
	dir, err := dataDir()
	if err != nil {
		return err
	}
	path := filepath.Join(dir, tokenFile)
	secret, err := keptSecret(path)
	if err != nil {
		return errors.Join(err, errors.New("no admin token could be kept: set LACUNA_TOKEN, or LACUNA_DATA to a folder that can be written"))
	}
	s.logger.Info("made the first admin token", "file", path)
	return s.store.SetFirstToken(ctx, secret, false)
}

// stop answers the callers that are waiting, lets work in hand finish, and closes the database.
func (s *service) stop() error {
	ctx, cancel := context.WithTimeout(context.Background(), shutdownTime)
	defer cancel()
	s.api.Drain()
	workers := make(chan error, 1)
	go func() { workers <- s.loop.Stop(ctx) }()
	return errors.Join(s.http.Shutdown(ctx), <-workers, s.store.Close())
}

// startLocalService runs a private service on a loopback port, and keeps nothing after stop.
func startLocalService(ctx context.Context) (url, token string, stop func(), err error) {
	dir, err := os.MkdirTemp("", "lacuna-")
	if err != nil {
		return "", "", nil, err
	}
	settings := serveSettings{addr: "127.0.0.1:0", token: store.NewSecret(), database: store.Config{Path: filepath.Join(dir, "lacuna.db")}}
	var s *service
	if err = readCount("LACUNA_MAX_BODY_MIB", &settings.maxBodyMiB); err == nil {
		s, err = startService(ctx, settings, slog.New(slog.DiscardHandler))
	}
	if err != nil {
		return "", "", nil, errors.Join(err, os.RemoveAll(dir))
	}
	return s.url, settings.token, func() {
		_ = s.stop()
		_ = os.RemoveAll(dir)
	}, nil
}
