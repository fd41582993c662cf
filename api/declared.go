package api

import (
	"bytes"
	"encoding/json"
	"net/http"
	"slices"
	"strings"

	"github.com/lacuna-critic/lacuna/critic"
)

// readDeclared reads standing declarations as a run record's are read.
func (s *Server) readDeclared(written json.RawMessage) (critic.Declared, error) {
	record, err := s.read(File{Data: slices.Concat([]byte(`{"declared":`), written, []byte(`}`))})
	if err != nil {
		return critic.Declared{}, err
	}
	// A run keeps unknown keys for the model to read. Settings have nowhere to keep them.
	if pointer, _, found := strings.Cut(record.Context, ": "); found {
		return critic.Declared{}, problemf(http.StatusUnprocessableEntity, "%s is an unknown key, which would not be kept", pointer)
	}
	// A line number would seem to point into each run's own record.
	record.Declared.EachPlace(func(at *critic.Place) { *at = critic.Place{File: "pipeline settings"} })
	return record.Declared, nil
}

// writeDeclared writes declarations back as a run record has them.
func writeDeclared(declared critic.Declared) (json.RawMessage, error) {
	if declared.IsZero() {
		return nil, nil
	}
	lists := map[string][]any{}
	for _, capability := range declared.Capabilities {
		var written any = capability.Name
		if len(capability.Targets)+len(capability.Needs) > 0 {
			written = struct {
				Name    string         `json:"name"`
				Targets map[string]any `json:"targets,omitempty"`
				Needs   []string       `json:"needs,omitempty"`
			}{capability.Name, writeTargets(capability.Targets), capability.Needs}
		}
		lists["capabilities"] = append(lists["capabilities"], written)
	}
	for key, texts := range map[string][]critic.Text{"sources": declared.Sources, "checks": declared.Checks} {
		for _, text := range texts {
			lists[key] = append(lists[key], text.Value)
		}
	}
	written := map[string]any{}
	for key, list := range lists {
		written[key] = list
	}
	if len(declared.Targets) > 0 {
		written["targets"] = writeTargets(declared.Targets)
	}
	var encoded bytes.Buffer
	err := encodeJSON(&encoded, written)
	return bytes.TrimSpace(encoded.Bytes()), err
}

func writeTargets(targets map[string]critic.Coverage) map[string]any {
	written := map[string]any{}
	for dimension, coverage := range targets {
		switch {
		case len(coverage.Items) == 0:
			written[dimension] = coverage.Count
		case coverage.Count == 0:
			written[dimension] = coverage.Items
		default:
			written[dimension] = map[string]any{"items": coverage.Items, "count": coverage.Count}
		}
	}
	return written
}
