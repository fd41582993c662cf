package dashboard

import (
	"bytes"
	"cmp"
	"encoding/json"
	"net/http"
	"net/url"
	"strconv"

	"github.com/lacuna-critic/lacuna/api"
	"github.com/lacuna-critic/lacuna/internal/store"
	"github.com/lacuna-critic/lacuna/queue"
)

type pipelinesView struct {
	frame
	Names, Configured []string
}

func (d *Dashboard) pipelines(v *visit) (_ view, err error) {
	p := &pipelinesView{frame: frame{template: "pipelines", Title: "Pipelines", Section: "settings"}}
	if p.Configured, err = d.store.ConfiguredPipelines(v.ctx, v.project); err != nil {
		return nil, err
	}
	p.Names, err = d.pipelineChoices(v, p.Configured...)
	return p, err
}

type pipelineView struct {
	frame
	*api.Pipeline
	// Saved is the settings as the form spells them.
	Saved    url.Values
	Defaults store.Limits
}

func pipelinePath(name string) string { return withQuery("/settings/pipeline", "name", name) }

func (d *Dashboard) pipeline(v *visit) (view, error) {
	name := v.query("name")
	if err := queue.CheckName("the pipeline's name", name); err != nil {
		return nil, err
	}
	pipeline, err := d.api.Pipeline(v.ctx, v.project, name)
	if err != nil {
		return nil, err
	}
	return &pipelineView{
		frame:    frame{template: "pipeline", Title: name, Section: "settings", Here: pipelinePath(name)},
		Pipeline: pipeline, Saved: formOf(pipeline.Settings), Defaults: queue.DefaultLimits,
	}, nil
}

func (d *Dashboard) settingsVersion(v *visit) (string, error) {
	pipeline, err := d.api.Pipeline(v.ctx, v.project, v.query("name"))
	if err != nil {
		return "", err
	}
	return versionOf(pipeline.Settings), nil
}

func (d *Dashboard) excuseVersion(v *visit) (string, error) {
	settings, err := d.store.Settings(v.ctx, v.project, v.query("name"))
	if err != nil {
		return "", err
	}
	for _, excuse := range settings.Excuses {
		if excuse.Fingerprint == v.query("fingerprint") {
			return versionOf(excuse.At), nil
		}
	}
	return "", store.ErrNotFound
}

// limitFields names the form's fields for the limits.
func limitFields(l *store.Limits) (counts map[string]*int, spans map[string]*store.Duration) {
	return map[string]*int{"max_rounds": &l.MaxRounds, "max_stalled_rounds": &l.MaxStalledRounds, "max_dispatch": &l.MaxDispatch},
		map[string]*store.Duration{"deadline": &l.Deadline, "lease": &l.Lease}
}

func formOf(settings api.PipelineSettings) url.Values {
	form := url.Values{}
	counts, spans := limitFields(&settings.Limits)
	for name, count := range counts {
		if *count != 0 {
			form.Set(name, strconv.Itoa(*count))
		}
	}
	for name, span := range spans {
		if *span != 0 {
			form.Set(name, shortSpan(*span))
		}
	}
	boxes := map[string]bool{"require_model": settings.RequireModel, "fail_on_failed": settings.FailOnFailed, "history": *settings.History}
	for name, on := range boxes {
		if on {
			form.Set(name, "on")
		}
	}
	var declared bytes.Buffer
	if json.Indent(&declared, settings.Declared, "", "  ") == nil {
		form.Set("declared", declared.String())
	}
	return form
}

func settingsOf(v *visit) (settings api.PipelineSettings, err error) {
	settings.RequireModel, settings.History = v.field("require_model") != "", new(v.field("history") != "")
	settings.FailOnFailed = v.field("fail_on_failed") != ""
	counts, spans := limitFields(&settings.Limits)
	for name, count := range counts {
		if *count, err = strconv.Atoi(cmp.Or(v.field(name), "0")); err != nil {
			return settings, refuse(http.StatusUnprocessableEntity, name+" must be a whole number")
		}
	}
	for name, span := range spans {
		// The API reads a bare number as seconds, which nobody who types one here means.
		if _, err := strconv.Atoi(v.field(name)); err == nil {
			return settings, refuse(http.StatusUnprocessableEntity, name+" needs a unit, as in 90s, 30m or 2h")
		}
		if err := span.UnmarshalText([]byte(cmp.Or(v.field(name), "0"))); err != nil {
			return settings, refuse(http.StatusUnprocessableEntity, name+": "+err.Error())
		}
	}
	if declared := v.field("declared"); declared != "" {
		if err := json.Unmarshal([]byte(declared), &settings.Declared); err != nil {
			return settings, refuse(http.StatusUnprocessableEntity, "the declarations are not JSON: "+err.Error())
		}
	}
	return settings, nil
}

func (d *Dashboard) savePipeline(v *visit) (outcome, error) {
	settings, err := settingsOf(v)
	if err != nil {
		return outcome{}, err
	}
	return done(pipelinePath(v.query("name")), "saved", d.api.SetPipeline(v.ctx, v.project, v.query("name"), settings))
}

func (d *Dashboard) withdrawExcuse(v *visit) (outcome, error) {
	err := d.store.DeleteExcuse(v.ctx, v.project, v.query("name"), v.query("fingerprint"))
	return done(pipelinePath(v.query("name")), "withdrawn", err)
}
