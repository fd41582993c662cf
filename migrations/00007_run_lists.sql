-- +goose Up

-- The names of the files that a run was posted as, so that a search finds it by them.
ALTER TABLE runs ADD COLUMN files TEXT NOT NULL DEFAULT '';
-- The rule of each gap that a standing excuse kept from opening, with commas between, so that trends can count them.
ALTER TABLE runs ADD COLUMN excused_rules TEXT NOT NULL DEFAULT '';
