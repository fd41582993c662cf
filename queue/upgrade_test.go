package queue_test

import (
	"database/sql"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/lacuna-critic/lacuna/internal/testenv"
)

// loadReleased fills a database with what the first release wrote. testdata/released/write.sh
// made the dumps, by posting and waiving against that binary; it shows what each run and pipeline holds.
func loadReleased(t *testing.T, db testenv.Database) {
	driver, source, dump := "sqlite", filepath.Join(db.Dir, "lacuna.db"), "sqlite.sql"
	if db.URL != "" {
		driver, source, dump = "pgx", db.URL, "postgres.sql"
	}
	statements, err := os.ReadFile(filepath.Join("testdata", "released", dump))
	if err != nil {
		t.Fatal(err)
	}
	raw, err := sql.Open(driver, source)
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = raw.Close() }()
	// The open run's deadline has passed by now, or will. Without its due time it waits to be asked.
	if _, err := raw.ExecContext(t.Context(), string(statements)+"UPDATE runs SET due_at = NULL"); err != nil {
		t.Fatal(err)
	}
}

func TestTheReleasedDatabasesOpenWhole(t *testing.T) {
	t.Parallel()
	testenv.EachDatabase(t, func(t *testing.T, db testenv.Database) {
		loadReleased(t, db)
		server := testenv.Serve(t, db)
		lacks := func(query, record, want string) {
			t.Helper()
			verdict := server.Want(200, "POST /v1/runs?wait=1m&"+query, "---\n"+record)
			if got := verdict.Get("gaps.#.action").Raw; got != want {
				t.Errorf("%s with %s lacks %s, want %s", query, record, got, want)
			}
		}

		gaps := server.Want(200, "GET /v1/runs/open", "").Get("gaps").Array()
		ids := server.Want(200, "POST /v1/runs/open/stages?wait=1m", `{"stages":[{"name":"docs"}]}`).Get("gaps.#.id").Array()
		if len(gaps) != 4 || len(ids) != 4 {
			t.Fatalf("the open run had %d gaps, and now has %d", len(gaps), len(ids))
		}
		for _, gap := range gaps {
			work := map[string]string{
				"Run device":                       `{"name":"device"}`,
				"Run e2e for mac":                  `{"name":"e2e","key":"mac"}`,
				"Cover locale de, fr":              `{"name":"render","covered":{"locale":["de","fr"]}}`,
				"Run the tests in tests/test_a.py": `{"name":"unit","ran":[{"command":"pytest","output":"1 passed"}]}`,
			}[gap.Get("action").Str]
			if !slices.ContainsFunc(ids, func(id gjson.Result) bool { return id.Str == gap.Get("id").Str }) {
				t.Errorf("%s has another id", gap.Get("action"))
			}
			server.Want(202, "POST /v1/gaps/"+gap.Get("id").Str+"/result?attempt=1", `{"stages":[`+work+`]}`)
		}
		testenv.Eventually(t, "the open run completes", func() bool { return server.Want(200, "GET /v1/runs/open", "").Text("status") == "complete" })

		locales := func(covered string) string {
			return "{goal: again, declared: {targets: {locale: [en, de, fr, ja]}}, stages: [{name: t, covered: {locale: [" + covered + "]}}]}"
		}
		lacks("id=one-run", locales("en, de, fr"), `[]`)
		lacks("id=one-run", locales("en, de"), `["Cover locale fr"]`)
		lacks("pipeline=once", locales("en, de, fr"), `["Cover locale ja"]`)
		lacks("pipeline=locales", locales("en, de, ja"), `[]`)
		lacks("pipeline=locales", locales("en"), `["Cover locale de"]`)
		lacks("pipeline=orphans", locales("en, de"), `["Cover locale fr"]`)
		lacks("pipeline=counts", "{declared: {targets: {asset: 10}}, stages: [{name: t, covered: {asset: 9}}]}", `[]`)
		lacks("pipeline=counts", "{declared: {targets: {asset: 10}}, stages: [{name: t, covered: {asset: 1}}]}", `["Cover all 10 assets"]`)
		lacks("pipeline=files", "{stages: [{wrote: [tests/gpu/test_cuda.py, tests/test_b.py]}]}", `["Run the tests in tests/test_b.py"]`)
		const claim, claimed = "{stages: [{wrote: [a.py], summary: All tests pass.", `["Run the tests and report the result"]`
		lacks("pipeline=files", claim+"}]}", claimed)
		lacks("pipeline=claims", claim+"}]}", `[]`)
		lacks("pipeline=claims", claim+", ran: [{command: pytest, exit_code: 1, output: 1 failed}]}]}", claimed)
		lacks("pipeline=shards", "{stages: [{name: test, key: mac, status: not-run}, {name: test, key: win, status: not-run}]}", `["Run test for win"]`)
		lacks("pipeline=shards", "{declared: {capabilities: [test]}}", `["Run test"]`)
		lacks("pipeline=stages", "{declared: {capabilities: [device, soak]}}", `["Run soak"]`)
		const fewer = "{stages: [{name: e2e}, {name: unit, covered: {region: [eu]}, ran: [{command: pytest, exit_code: 0, output: 50 passed}]}]"
		lacks("id=fewer", fewer+", goal: again}", `[]`)
		lacks("pipeline=habits", "{stages: [{name: unit, covered: {region: [eu]}, ran: [{command: pytest, output: 50 passed}]}]}", `["Run e2e"]`)
	})
}
