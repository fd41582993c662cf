#!/bin/bash
# Has a released binary fill a SQLite and a Postgres database, and dumps each beside this script.
# Usage: write.sh BINARY POSTGRES_URL. It needs curl, jq, sqlite3, psql and pg_dump.
set -euo pipefail
binary=$1 postgres=$2 here=$(dirname "$0") data=$(mktemp -d)
trap 'rm -r "$data"' EXIT

call() { curl -fsS -X "$1" -H 'Authorization: Bearer the-first-admin-token' "$url/v1/$2" --data-binary "${3:-}"; }
# post ID PIPELINE RECORD prints the first gap's id.
post() { call POST "runs?id=$1&pipeline=$2&wait=1m&deadline=720h" "$3" | jq -r '.gaps[0].id'; }
waive() { call POST "gaps/$1/waive" "{\"reason\": \"agreed\", \"scope\": \"$2\"}"; }
locales() { echo "{declared: {targets: {locale: [de, fr, ja]}}, stages: [{name: t, covered: {locale: [$1]}}]}"; }
tests() { echo "{name: unit, covered: {region: [$2]}, ran: [{command: pytest, exit_code: 0, output: $1 passed}]}"; }
# The released binary reads YAML only in block style, or under a document marker.
yaml() { printf -- '---\n%s' "$1"; }

fill() {
	LACUNA_DATA=$data LACUNA_ADDR=127.0.0.1:0 LACUNA_TOKEN=the-first-admin-token DATABASE_URL=$1 "$binary" serve >"$data/log" 2>&1 &
	until url=$(grep -o -m1 'http://127[0-9.:]*' "$data/log" | head -1) && [ -n "$url" ]; do sleep 0.2; done

	post open open "$(yaml '{declared: {capabilities: [device], targets: {locale: [de, fr]}},
		stages: [{name: pr, wrote: [tests/test_a.py]}, {name: e2e, key: mac, status: not-run}]}')"
	waive "$(post one-run once "$(yaml "$(locales 'de, fr')")")" run
	waive "$(post locale locales "$(yaml "$(locales de)")")" pipeline
	waive "$(post count counts "$(yaml '{declared: {targets: {asset: 10}}, stages: [{name: t, covered: {asset: 9}}]}')")" pipeline
	waive "$(post file files "$(yaml '{stages: [{name: pr, wrote: [tests/gpu/test_cuda.py]}]}')")" pipeline
	waive "$(post shard shards "$(yaml '{stages: [{name: test, key: linux}, {name: test, key: mac, status: not-run}]}')")" pipeline
	waive "$(post stage stages "$(yaml '{declared: {capabilities: [device]}}')")" pipeline
	waive "$(post claim claims "$(yaml '{stages: [{name: pr, wrote: [a.py], summary: All tests pass.}]}')")" pipeline
	# This excuse outlives its gap, as retention leaves one.
	waive "$(post gone orphans "$(yaml "$(locales 'de, fr')")")" pipeline
	call DELETE runs/gone
	for i in 1 2 3 4 5; do post "usual-$i" habits "$(yaml "{stages: [$(tests 100 'eu, us, ap'), {name: e2e}]}")"; done
	post fewer habits "$(yaml "{stages: [$(tests 50 eu), {name: e2e}]}")"
	for gap in $(call GET runs/fewer | jq -r '.gaps[].id'); do waive "$gap" pipeline; done
	for run in one-run locale count file shard stage claim fewer; do call GET "runs/$run?wait=1m&until=settled"; done
	kill $! && wait $!
} >/dev/null

fill ""
sqlite3 "$data/lacuna.db" 'DELETE FROM river_job' .dump >"$here/sqlite.sql"

psql -q "$postgres" -c 'CREATE SCHEMA released'
fill "$postgres&search_path=released"
psql -q "$postgres" -c 'DELETE FROM released.river_job'
# Without its name, the schema loads into whichever one a test has.
pg_dump "$postgres" --schema released --inserts --no-owner | grep -Ev '^(--|\\|$|SET |SELECT pg_catalog.set_config|CREATE SCHEMA)' |
	sed 's/released\.//g' >"$here/postgres.sql"
psql -q "$postgres" -c 'DROP SCHEMA released CASCADE' 2>/dev/null
