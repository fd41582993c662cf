package formats

import (
	"fmt"
	"strings"
	"testing"
)

const dbtManifest = `{"metadata": {"dbt_schema_version": "manifest"}, "nodes": {
	"model.shop.orders": {"fqn": ["shop", "staging", "orders"], "tags": ["nightly"], "original_file_path": "models/staging/orders.sql"},
	"model.shop.people.v1": {"fqn": ["shop", "people", "v1"], "original_file_path": "models/people_v1.sql"},
	"model.other.orders": {"fqn": ["other", "orders"]},
	"test.shop.unique_orders_id.1360ecc70e": {"fqn": ["shop", "unique_orders_id"], "depends_on": {"nodes": ["model.shop.orders"]}}}}`

func dbtResults(command, selectors, ids string) Input {
	var results []string
	for id := range strings.FieldsSeq(ids) {
		results = append(results, fmt.Sprintf(`{"unique_id": %q, "status": "success"}`, id))
	}
	const text = `{"metadata": {"dbt_schema_version": "run-results"}, "args": {"which": %q, "select": [%q]}, "results": [%s]}`
	return Input{Data: fmt.Appendf(nil, text, command, selectors, strings.Join(results, ","))}
}

func TestDbtSelectorsThatSelectedNothing(t *testing.T) {
	const orders, people, unique = " model.shop.orders", " model.shop.people.v1", " test.shop.unique_orders_id.1360ecc70e"
	for _, test := range []struct{ command, selectors, results, alone, withManifest string }{
		{"run", "orders refunds", orders, "refunds", "refunds"},
		{"build", "orders refunds+", orders + unique, "refunds+", "refunds+"},
		{"run", "tag:nightly", "", "tag:nightly", "tag:nightly"},
		{"run", "state:modified+", "", "", ""},
		{"run", "staging people", orders + people, "", ""},
		{"run", "shop.staging.* people_v1 people.v1", orders + people, "", ""},
		{"run", "models/staging people_v1.sql", orders + people, "", ""},
		{"run", "tag:night* tag:weekly models/marts", orders, "", "tag:weekly models/marts"},
		{"run", "staging,tag:nightly people,tag:nightly", orders, "", "people,tag:nightly"},
		{"test", "orders people", unique, "people", "people"},
	} {
		results := dbtResults(test.command, test.selectors, test.results)
		for i, inputs := range [][]Input{{results}, {results, {Data: []byte(dbtManifest)}}} {
			got := strings.Join(mustRead(t, inputs...).Declared.Targets[selectorDimension].Items, " ")
			if want := []string{test.alone, test.withManifest}[i]; got != want {
				t.Errorf("dbt %s -s %s, from %d files: %q selected nothing, want %q", test.command, test.selectors, i+1, got, want)
			}
		}
	}
}

func TestDbtNameIsCoveredOnceEveryPackageHasRunIt(t *testing.T) {
	first, second := dbtResults("run", "", "model.shop.orders"), dbtResults("run", "", "model.other.orders")
	stages := mustRead(t, Input{Data: []byte(dbtManifest)}, first, second).Stages
	if got := fmt.Sprint(stages[0].Covered["model"].Items, stages[1].Covered["model"].Items); got != "[] [orders]" {
		t.Errorf("the two commands cover %s", got)
	}
}
