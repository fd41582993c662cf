package formats

import (
	"bytes"
	"maps"
	"path/filepath"
	"slices"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/lacuna-critic/lacuna/critic/internal/jsontree"
)

func TestSchemaHasTheReadersKeys(t *testing.T) {
	root, err := jsontree.Parse(Schema())
	if err != nil {
		t.Fatal(err)
	}
	for name, want := range map[string][]string{
		"": recordKeys, "declared": declaredKeys, "capability": capabilityKeys, "coverage": coverageKeys,
		"stage": stageKeys, "command": commandKeys, "claim": claimKeys,
	} {
		object := root
		if name != "" {
			object = root.Path("$defs", name)
		}
		if got := slices.Sorted(maps.Keys(maps.Collect(object.Get("properties").Members()))); !slices.Equal(got, slices.Sorted(slices.Values(want))) {
			t.Errorf("%q has %v in the schema and %v in the reader", name, got, want)
		}
	}
}

func TestSchemaAndReaderAgree(t *testing.T) {
	document, _ := jsonschema.UnmarshalJSON(bytes.NewReader(Schema()))
	compiler := jsonschema.NewCompiler()
	if err := compiler.AddResource("record.json", document); err != nil {
		t.Fatal(err)
	}
	compiled := compiler.MustCompile("record.json")
	var records [][]byte
	paths, _ := filepath.Glob("../../testdata/records/*.json")
	for _, path := range paths {
		if filepath.Base(path) != "misspelt-key.json" { // a schema cannot say "near miss"
			records = append(records, contentOf(t, path))
		}
	}
	for _, v := range []string{`null`, `"a"`, `" "`, `"12"`, `3`, `-1`, `1.5`, `[]`, `["a"]`, `[null]`, `[["a"]]`, `{}`, `{"count": 2}`} {
		for _, template := range []string{
			`{"id": V}`, `{"declared": V}`, `{"stages": V}`, `{"declared": {"capabilities": V}}`, `{"declared": {"sources": V}}`,
			`{"declared": {"targets": {"asset": V}}}`, `{"stages": [{"summary": V}]}`, `{"stages": [{"claims": V}]}`,
			`{"stages": [{"ran": V}]}`, `{"stages": [{"ran": [{"command": "a", "exit_code": V}]}]}`, `{"stages": [{"messages": V}]}`,
		} {
			records = append(records, bytes.Replace([]byte(template), []byte("V"), []byte(v), 1))
		}
	}
	for _, record := range records {
		instance, _ := jsonschema.UnmarshalJSON(bytes.NewReader(record))
		_, readErr := Read(Input{Data: record})
		if schemaErr := compiled.Validate(instance); (schemaErr == nil) != (readErr == nil) {
			t.Errorf("%.200s\nschema: %v\nreader: %v", record, schemaErr, readErr)
		}
	}
}
