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
-- models/staging/orders.sql --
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
	// gapsAfter runs dbt, and returns the targets of each gap in its results.
	gapsAfter := func(command string, alsoGiven ...string) gjson.Result {
		run := exec.Command(dbt, strings.Fields(command)...)
		run.Dir = dir
		if output, err := run.CombinedOutput(); err != nil {
			t.Fatalf("dbt %s: %v\n%s", command, err, output)
		}
		check := testenv.Command(t, nil, append([]string{"check", "--json", "run_results.json"}, alsoGiven...)...)
		check.Dir = filepath.Join(dir, "target")
		verdict, _ := check.Output() // gaps make it exit 1
		return gjson.GetBytes(verdict, "gaps")
	}
	gaps := gapsAfter("build --select revenue_typo", "manifest.json")
	gapOf := func(dimension string) gjson.Result { return gaps.Get(`#(expects.dimension=="` + dimension + `")`) }
	if gapOf("selector").Get("expects.targets.0").Str != "revenue_typo" || gapOf("test").Get("needs.0").Str != gapOf("model").Get("id").Str {
		t.Fatalf("after a selector that matches nothing, the gaps are %s", gaps.Raw)
	}
	command := "build --indirect-selection empty --select"
	for _, target := range append(gapOf("model").Get("expects.targets").Array(), gapOf("test").Get("expects.targets").Array()...) {
		command += " " + target.Str
	}
	if gaps := gapsAfter(command, "manifest.json"); gaps.Raw != "[]" {
		t.Errorf("dbt %s left %s", command, gaps.Raw)
	}
	if gaps := gapsAfter("test --select revenue"); len(gaps.Array()) != 1 {
		t.Errorf("a dbt test that selected nothing has the gaps %s", gaps.Raw)
	}
}
