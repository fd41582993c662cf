-- +goose Up

-- The working behind a pass's verdict. It is kept for a run's last pass, and
-- for each pass that was the last to see some gap open.
ALTER TABLE passes ADD COLUMN account BYTEA;
ALTER TABLE passes ALTER account SET STORAGE EXTERNAL; -- Postgres only

-- A browser that has signed in. It names its token by hash, so a new secret signs it out.
CREATE TABLE sign_ins (
    hash       TEXT PRIMARY KEY,
    token_hash TEXT NOT NULL,
    expires_at BIGINT NOT NULL
);
