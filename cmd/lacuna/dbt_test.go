package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
	"github.com/tidwall/gjson"

	"github.com/lacuna-critic/lacuna/internal/testenv"
)

const dbtProject = `
-- dbt_project.yml --
name: shop
profile: shop
flags: {send_anonymous_usage_stats: false}
-- profiles.yml --
shop: {target: dev, outputs: {dev: {type: duckdb, path: shop.duckdb}}}
-- models/source_rows.sql --
{{ config(materialized='ephemeral') }} select 1 as id
-- models/orders.sql --
select * from {{ ref('source_rows') }}
-- models/revenue.sql --
select count(*) as total from {{ ref('orders') }}
-- models/schema.yml --
version: 2
models: [{name: orders, columns: [{name: id, data_tests: [unique]}]}]
`

func TestRealDbtRun(t *testing.T) {
	dbt := os.Getenv("LACUNA_TEST_DBT")
	if dbt == "" {
		t.Skip("set LACUNA_TEST_DBT to a dbt that has dbt-duckdb")
	}
	dir := t.TempDir()
	if err := txtar.Write(txtar.Parse([]byte(dbtProject)), dir); err != nil {
		t.Fatal(err)
	}
	for command, missing := range map[string]string{"build --exclude revenue": `[["shop.revenue"]]`, "run": `[]`} {
		run := exec.Command(dbt, strings.Fields(command)...)
		run.Dir = dir
		if output, err := run.CombinedOutput(); err != nil {
			t.Fatalf("dbt %s: %v\n%s", command, err, output)
		}
		verdict, _ := testenv.Command(t, nil, "check", "--json", filepath.Join(dir, "target/manifest.json"), filepath.Join(dir, "target/run_results.json")).Output()
		if got := gjson.GetBytes(verdict, "gaps.#.expects.targets|@ugly").Raw; got != missing {
			t.Errorf("after dbt %s, %s is missing, want %s\n%s", command, got, missing, verdict)
		}
	}
	run := exec.Command(dbt, "test", "--select", "revenue")
	run.Dir = dir
	if output, err := run.CombinedOutput(); err != nil {
		t.Fatalf("dbt test: %v\n%s", err, output)
	}
	verdict, _ := testenv.Command(t, nil, "check", "--json", filepath.Join(dir, "target/run_results.json")).Output()
	if gjson.GetBytes(verdict, "status").Str != "incomplete" {
		t.Errorf("a dbt test that selected nothing has no gap:\n%s", verdict)
	}
}
