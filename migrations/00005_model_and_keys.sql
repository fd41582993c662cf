-- +goose Up

-- An answer belongs to one project, and is deleted with the run that asked for it.
DELETE FROM model_cache;
ALTER TABLE model_cache ADD COLUMN project TEXT NOT NULL DEFAULT '';
ALTER TABLE model_cache ADD COLUMN run_id TEXT NOT NULL DEFAULT '';
CREATE INDEX model_cache_by_run ON model_cache (run_id, project);

-- The tokens that a project spent on the last day (UTC) that it used the model.
CREATE TABLE model_spending (
    project TEXT PRIMARY KEY,
    day     TEXT NOT NULL,
    tokens  BIGINT NOT NULL
);

-- Random keys that all replicas share, each made on its first use.
CREATE TABLE shared_keys (
    name  TEXT PRIMARY KEY,
    value TEXT NOT NULL
);
