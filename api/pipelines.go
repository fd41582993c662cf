package api

import (
	"cmp"
	"context"
	"encoding/json"
	"net/http"

	"github.com/lacuna-critic/lacuna/internal/store"
	"github.com/lacuna-critic/lacuna/queue"
)

// PipelineSettings is store.Settings as an admin writes them.
type PipelineSettings struct {
	// Declared is spelt as in a run record.
	Declared     json.RawMessage `json:"declared,omitempty"`
	Limits       store.Limits    `json:"limits"`
	RequireModel bool            `json:"require_model"`
	FailOnFailed bool            `json:"fail_on_failed"`
	// History defaults to true.
	History *bool `json:"history,omitempty"`
}

// Pipeline is what has been set for every run of a pipeline.
type Pipeline struct {
	Name     string           `json:"name"`
	Settings PipelineSettings `json:"settings"`
	Excuses  []*store.Excuse  `json:"excuses"`
}

// Pipeline returns a pipeline's settings and standing excuses.
func (s *Server) Pipeline(ctx context.Context, project, name string) (*Pipeline, error) {
	settings, err := s.store.Settings(ctx, project, name)
	if err != nil {
		return nil, err
	}
	declared, err := writeDeclared(settings.Declared)
	written := PipelineSettings{declared, settings.Limits, settings.RequireModel, settings.FailOnFailed, new(!settings.NoHistory)}
	return &Pipeline{name, written, settings.Excuses}, err
}

// SetPipeline replaces a pipeline's settings. Each later pass heeds them.
func (s *Server) SetPipeline(ctx context.Context, project, name string, wanted PipelineSettings) error {
	if err := cmp.Or(queue.CheckName("the pipeline", name), queue.CheckLimits(wanted.Limits)); err != nil {
		return err
	}
	settings := &store.Settings{
		Limits: wanted.Limits, RequireModel: wanted.RequireModel, FailOnFailed: wanted.FailOnFailed,
		NoHistory: wanted.History != nil && !*wanted.History,
	}
	if wanted.Declared != nil {
		var err error
		if settings.Declared, err = s.readDeclared(wanted.Declared); err != nil {
			return err
		}
	}
	return s.store.PutSettings(ctx, project, name, settings)
}

func (s *Server) listPipelines(r *request) (int, any, error) {
	names, err := s.store.ConfiguredPipelines(r.ctx, r.project)
	pipelines := make([]*Pipeline, len(names))
	for i := 0; i < len(names) && err == nil; i++ {
		pipelines[i], err = s.Pipeline(r.ctx, r.project, names[i])
	}
	return pageOf("pipelines", pipelines, 0, err)
}

func (s *Server) getPipeline(r *request) (int, any, error) {
	pipeline, err := s.Pipeline(r.ctx, r.project, r.path("name"))
	return http.StatusOK, pipeline, err
}

func (s *Server) putPipeline(r *request) (int, any, error) {
	var settings PipelineSettings
	if len(r.json()) == 0 {
		return 0, nil, problemf(http.StatusBadRequest, "the body is empty; to clear the settings, send {}")
	}
	if err := r.decode(&settings); err != nil {
		return 0, nil, err
	}
	if err := s.SetPipeline(r.ctx, r.project, r.path("name"), settings); err != nil {
		return 0, nil, err
	}
	return s.getPipeline(r)
}

func (s *Server) deletePipeline(r *request) (int, any, error) {
	return http.StatusNoContent, nil, s.store.DeletePipeline(r.ctx, r.project, r.path("name"))
}

func (s *Server) putExcuse(r *request) (int, any, error) {
	var excuse struct {
		Reason string `json:"reason"`
	}
	if err := r.decode(&excuse); err != nil {
		return 0, nil, err
	}
	reason := s.config.Redact(excuse.Reason)
	if err := s.loop.Excuse(r.ctx, r.project, r.path("name"), r.path("fingerprint"), reason, r.caller.Name); err != nil {
		return 0, nil, err
	}
	return s.getPipeline(r)
}

func (s *Server) deleteExcuse(r *request) (int, any, error) {
	return http.StatusNoContent, nil, s.store.DeleteExcuse(r.ctx, r.project, r.path("name"), r.path("fingerprint"))
}
