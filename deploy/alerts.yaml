# Prometheus rules. They expect the scrape job to be named lacuna.
groups:
  - name: lacuna
    rules:
      - alert: LacunaDown
        expr: absent(up{job="lacuna"} == 1)
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: No Lacuna process answers, so no gated pipeline can finish.
      - alert: LacunaReviewsStuck
        expr: max(lacuna_oldest_review_seconds) > 600
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: A run has waited over 10 minutes for its pass. Look at the workers and the model's endpoint.
      - alert: LacunaRequestsFailing
        expr: sum(rate(lacuna_http_requests_total{code=~"5.."}[5m])) / sum(rate(lacuna_http_requests_total[5m])) > 0.05
        for: 10m
        labels: {severity: critical}
        annotations:
          summary: Over 5% of requests fail. Look at the database.
      - alert: LacunaRunsInError
        # The second half catches a counter that first appears above zero.
        expr: |
          increase(lacuna_runs_settled_total{status="error"}[15m]) > 0
          or (lacuna_runs_settled_total{status="error"} > 0 unless lacuna_runs_settled_total{status="error"} offset 15m)
        labels: {severity: warning}
        annotations:
          summary: A critic failed for good. The run's reason says why; retry it once that is fixed.
      - alert: LacunaWebhooksFailing
        expr: sum(increase(lacuna_deliveries_total{outcome=~"retried|failed"}[30m])) / sum(increase(lacuna_deliveries_total[30m])) > 0.5
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: Most webhook deliveries fail. GET /v1/deliveries shows each try.
