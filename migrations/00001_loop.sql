-- +goose Up
-- Times are microseconds since 1970. BYTEA holds JSON, which text cannot when it has a NUL.

CREATE TABLE tokens (
    id         TEXT PRIMARY KEY,
    project    TEXT NOT NULL,
    name       TEXT NOT NULL,
    role       TEXT NOT NULL,
    hash       TEXT NOT NULL UNIQUE,
    created_at BIGINT NOT NULL,
    revoked_at BIGINT
);

CREATE TABLE runs (
    seq         BIGSERIAL PRIMARY KEY,
    project     TEXT NOT NULL,
    id          TEXT NOT NULL,
    pipeline    TEXT NOT NULL,
    goal        TEXT NOT NULL,
    status      TEXT NOT NULL,
    reason      TEXT NOT NULL,
    revision    BIGINT NOT NULL,
    pass        BIGINT NOT NULL,
    round       BIGINT NOT NULL,
    open_gaps   BIGINT NOT NULL,
    checked     BIGINT NOT NULL,
    -- Where a hook's verdict came from; empty for any other run.
    host        TEXT NOT NULL,
    user_name   TEXT NOT NULL,
    repository  TEXT NOT NULL,
    branch      TEXT NOT NULL,
    model       TEXT NOT NULL,
    loop        BYTEA NOT NULL,
    created_at  BIGINT NOT NULL,
    updated_at  BIGINT NOT NULL,
    -- When the loop must next look at the run unasked.
    due_at      BIGINT,
    UNIQUE (id, project)
);
CREATE INDEX runs_by_project ON runs (project, seq);
CREATE INDEX runs_by_status ON runs (project, status, seq);
CREATE INDEX runs_by_pipeline ON runs (project, pipeline, seq);
CREATE INDEX runs_by_user ON runs (project, user_name, seq) WHERE user_name <> '';
CREATE INDEX runs_by_repository ON runs (project, repository, seq) WHERE repository <> '';
CREATE INDEX runs_by_branch ON runs (project, branch, seq) WHERE branch <> '';
CREATE INDEX runs_due ON runs (due_at) WHERE due_at IS NOT NULL;

-- A run's record in pieces: the latest post, then a log of added stages and results.
CREATE TABLE parts (
    run_seq    BIGINT NOT NULL,
    revision   BIGINT NOT NULL,
    kind       TEXT NOT NULL,
    hash       TEXT NOT NULL,
    gap_id     TEXT NOT NULL,
    attempt    BIGINT NOT NULL,
    error      TEXT NOT NULL,
    sent_by    TEXT NOT NULL,
    created_at BIGINT NOT NULL,
    content    BYTEA NOT NULL,
    PRIMARY KEY (run_seq, revision)
);
CREATE INDEX parts_by_gap ON parts (gap_id) WHERE gap_id <> '';

CREATE TABLE passes (
    run_seq BIGINT NOT NULL,
    pass    BIGINT NOT NULL,
    summary BYTEA NOT NULL,
    -- Only a run's last pass keeps its verdict.
    verdict BYTEA,
    PRIMARY KEY (run_seq, pass)
);

CREATE TABLE gaps (
    seq           BIGSERIAL PRIMARY KEY,
    id            TEXT NOT NULL UNIQUE,
    run_seq       BIGINT NOT NULL,
    project       TEXT NOT NULL,
    run_id        TEXT NOT NULL,
    pipeline      TEXT NOT NULL,
    category      TEXT NOT NULL,
    rule          TEXT NOT NULL,
    fingerprint   TEXT NOT NULL,
    owed_by       TEXT NOT NULL,
    state         TEXT NOT NULL,
    route         TEXT NOT NULL,
    revision      BIGINT NOT NULL,
    attempt       BIGINT NOT NULL,
    round         BIGINT NOT NULL,
    opened_pass   BIGINT NOT NULL,
    closed_pass   BIGINT NOT NULL,
    opened_at     BIGINT NOT NULL,
    dispatched_at BIGINT,
    closed_at     BIGINT,
    -- Set while the gap is out for claims: when it went out, or when its lease ends.
    claimable_at  BIGINT,
    lease         BIGINT NOT NULL,
    lease_id      TEXT NOT NULL,
    worker        TEXT NOT NULL,
    waiver        BYTEA NOT NULL,
    body          BYTEA NOT NULL
);
CREATE INDEX gaps_by_run ON gaps (run_seq, seq);
CREATE INDEX gaps_by_project ON gaps (project, seq);
CREATE INDEX gaps_by_state ON gaps (project, state, seq);
CREATE INDEX gaps_by_pipeline ON gaps (project, pipeline, seq);
CREATE INDEX gaps_by_category ON gaps (project, category, seq);
CREATE INDEX gaps_by_fingerprint ON gaps (project, fingerprint, seq);
CREATE INDEX gaps_open ON gaps (project, seq) WHERE closed_at IS NULL;
CREATE INDEX gaps_claimable ON gaps (project, claimable_at) WHERE claimable_at IS NOT NULL;
CREATE INDEX gaps_claimable_by_pipeline ON gaps (project, pipeline, claimable_at) WHERE claimable_at IS NOT NULL;
CREATE INDEX gaps_claimable_by_category ON gaps (project, category, claimable_at) WHERE claimable_at IS NOT NULL;

CREATE TABLE pipelines (
    project  TEXT NOT NULL,
    name     TEXT NOT NULL,
    settings BYTEA NOT NULL,
    PRIMARY KEY (project, name)
);

CREATE TABLE excuses (
    project     TEXT NOT NULL,
    pipeline    TEXT NOT NULL,
    fingerprint TEXT NOT NULL,
    body        BYTEA NOT NULL,
    PRIMARY KEY (project, pipeline, fingerprint)
);

-- What each complete run did, for the history rule.
CREATE TABLE profiles (
    project  TEXT NOT NULL,
    pipeline TEXT NOT NULL,
    run_seq  BIGINT NOT NULL,
    profile  BYTEA NOT NULL,
    PRIMARY KEY (project, pipeline, run_seq)
);

CREATE TABLE endpoints (
    seq              BIGSERIAL PRIMARY KEY,
    id               TEXT NOT NULL UNIQUE,
    project          TEXT NOT NULL,
    url              TEXT NOT NULL,
    pipelines        BYTEA NOT NULL,
    events           BYTEA NOT NULL,
    secret           TEXT NOT NULL,
    old_secret       TEXT NOT NULL,
    old_secret_until BIGINT,
    disabled         BOOLEAN NOT NULL,
    disabled_reason  TEXT NOT NULL,
    created_at       BIGINT NOT NULL
);
CREATE INDEX endpoints_by_project ON endpoints (project, seq);

CREATE TABLE deliveries (
    seq         BIGSERIAL PRIMARY KEY,
    id          TEXT NOT NULL UNIQUE,
    project     TEXT NOT NULL,
    endpoint_id TEXT NOT NULL,
    type        TEXT NOT NULL,
    run_seq     BIGINT NOT NULL,
    run_id      TEXT NOT NULL,
    gap_id      TEXT NOT NULL,
    attempt     BIGINT NOT NULL,
    state       TEXT NOT NULL,
    replays     BIGINT NOT NULL,
    failures    BIGINT NOT NULL,
    tries       BYTEA NOT NULL,
    next_try_at BIGINT,
    created_at  BIGINT NOT NULL,
    payload     BYTEA NOT NULL
);
CREATE INDEX deliveries_by_project ON deliveries (project, seq);
CREATE INDEX deliveries_by_state ON deliveries (project, state, seq);
CREATE INDEX deliveries_by_endpoint ON deliveries (endpoint_id, seq);
CREATE INDEX deliveries_by_run ON deliveries (run_seq, seq);

CREATE TABLE idempotency_keys (
    id         TEXT PRIMARY KEY,
    request    TEXT NOT NULL,
    -- Null while the first request is being answered.
    answer     BYTEA,
    expires_at BIGINT NOT NULL
);

CREATE TABLE model_cache (
    id         TEXT PRIMARY KEY,
    answer     BYTEA NOT NULL,
    expires_at BIGINT NOT NULL
);

-- These arrive compressed, so Postgres need not try.
ALTER TABLE parts ALTER content SET STORAGE EXTERNAL; -- Postgres only
ALTER TABLE passes ALTER verdict SET STORAGE EXTERNAL; -- Postgres only
