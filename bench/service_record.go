package main

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"strings"
)

// pipelineRecord returns a run record of about 20 KB with no id: twelve stages
// that read, write, test and cover. It declares gaps more stages than it ran.
func pipelineRecord(gaps int) []byte {
	random := rand.New(rand.NewPCG(1, 1))
	var capabilities, sources, locales []string
	var stages []map[string]any
	for i := range 12 {
		name, source, locale := fmt.Sprint("service-", i), fmt.Sprintf("docs/service-%d.md", i), fmt.Sprint("locale-", i)
		capabilities, sources, locales = append(capabilities, name), append(sources, source), append(locales, locale)
		var output strings.Builder
		for range 26 {
			fmt.Fprintf(&output, "ok  \texample.com/shop/%s/p%06x\t%.3fs\n", name, random.Uint32()>>8, random.Float64())
		}
		stages = append(stages, map[string]any{
			"name": name, "status": "success", "by": "worker-7",
			"read": []string{source}, "wrote": []string{name + "/handler.go", name + "/store.go"},
			"ran":     []map[string]any{{"command": "go test ./" + name + "/...", "exit_code": 0, "output": output.String()}},
			"covered": map[string]any{"locale": []string{locale}}, "summary": "Moved the handlers of " + name + " to the new store.",
		})
	}
	for i := range gaps {
		capabilities = append(capabilities, fmt.Sprint("smoke-", i))
	}
	record, _ := json.Marshal(map[string]any{ // Plain maps always encode.
		"pipeline": fmt.Sprint("nightly-", gaps), "goal": "Move every service to the new store", "stages": stages,
		"declared": map[string]any{"capabilities": capabilities, "sources": sources, "targets": map[string]any{"locale": locales}},
	})
	return record
}
