package formats

import _ "embed" // for the schema

//go:embed record.schema.json
var schema string

// Schema returns the JSON Schema of the run record.
func Schema() []byte { return []byte(schema) }
