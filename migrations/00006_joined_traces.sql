-- +goose Up

-- The run that a span's trace has joined, so that deleting the run deletes the span. It is empty for a trace that is its own run.
ALTER TABLE spans ADD COLUMN run_id TEXT NOT NULL DEFAULT '';
CREATE INDEX spans_by_run ON spans (project, run_id);
