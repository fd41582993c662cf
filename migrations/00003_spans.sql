-- +goose Up

-- Spans wait here for the rest of their trace. A line is redacted OTLP JSON.
CREATE TABLE spans (
    project    TEXT NOT NULL,
    trace_id   TEXT NOT NULL,
    id         TEXT NOT NULL,
    is_root    BOOLEAN NOT NULL,
    is_agent   BOOLEAN NOT NULL,
    size       BIGINT NOT NULL,
    expires_at BIGINT NOT NULL,
    line       BYTEA NOT NULL,
    PRIMARY KEY (project, trace_id, id)
);
CREATE INDEX spans_by_expiry ON spans (expires_at);
