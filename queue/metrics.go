package queue

import (
	"time"

	"github.com/lacuna-critic/lacuna/critic"
	"github.com/lacuna-critic/lacuna/internal/store"
)

// No metric is labelled by project or pipeline: /metrics needs no token.

func (l *Loop) countPass(verdict *critic.Verdict, started time.Time) {
	l.Metrics.GetOrCreateCounter(`lacuna_passes_total{status="` + string(verdict.Status) + `"}`).Inc()
	l.Metrics.GetOrCreatePrometheusHistogram("lacuna_pass_seconds").UpdateDuration(started)
	usage := verdict.Usage
	if usage == (critic.Usage{}) {
		return
	}
	for name, count := range map[string]int{
		`lacuna_model_requests_total`:                  usage.Requests,
		`lacuna_model_cache_hits_total`:                usage.CacheHits,
		`lacuna_model_tokens_total{kind="prompt"}`:     usage.PromptTokens,
		`lacuna_model_tokens_total{kind="cached"}`:     usage.CachedTokens,
		`lacuna_model_tokens_total{kind="completion"}`: usage.CompletionTokens,
	} {
		l.Metrics.GetOrCreateCounter(name).Add(count)
	}
	l.Metrics.GetOrCreateFloatCounter("lacuna_model_seconds_total").Add(float64(usage.LatencyMS) / 1000)
}

func (l *Loop) countSettled(run *store.Run) {
	l.Metrics.GetOrCreateCounter(`lacuna_runs_settled_total{status="` + string(run.Status) + `"}`).Inc()
	if run.Status != critic.StatusComplete {
		l.config.Logger.Info("run is "+string(run.Status), "project", run.Project, "run", run.ID, "reason", run.Reason)
	}
}

func (l *Loop) countDelivery(delivery *store.Delivery, outcome string) {
	l.Metrics.GetOrCreateCounter(`lacuna_deliveries_total{outcome="` + outcome + `"}`).Inc()
	if delivery.State == store.DeliveryFailed {
		l.config.Logger.Warn("gave up on a webhook", "project", delivery.Project, "endpoint", delivery.EndpointID, "delivery", delivery.ID)
	}
}
