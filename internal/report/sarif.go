package report

import (
	"cmp"
	"io"
	"net/url"
	"path/filepath"
	"strings"

	"github.com/lacuna-critic/lacuna/critic"
)

type object = map[string]any

// SARIF writes a verdict as SARIF 2.1.0, with one rule for each category.
func SARIF(w io.Writer, v critic.Verdict, o Options) error {
	var rules []object
	for _, category := range critic.Categories {
		description := object{"text": Absence(category) + "."}
		rules = append(rules, object{
			"id": category, "shortDescription": description, "fullDescription": description,
			"help": object{"text": "Do the action that the result names and record it, then check the run again."},
		})
	}
	results := []object{}
	for _, gap := range v.Gaps {
		results = append(results, o.sarifResult(gap))
	}
	notifications := []object{}
	for _, caution := range cautions(v) {
		notifications = append(notifications, object{"level": caution.level("note"), "message": sarifMessage(caution.placed(o))})
	}
	// A consumer closes its alerts on a successful run without results, so an unfinished pass must not look like one.
	judged := v.Status == critic.StatusComplete || v.Status == critic.StatusIncomplete || v.Status == critic.StatusUnresolved
	if !judged {
		notifications = append(notifications, object{"level": "error", "message": sarifMessage(Summary(v))})
	}
	return writeJSON(w, object{
		"$schema": "https://json.schemastore.org/sarif-2.1.0.json",
		"version": "2.1.0",
		"runs": []object{{
			"tool": object{"driver": object{
				"name": "Lacuna", "version": o.Version, "informationUri": "https://github.com/lacuna-critic/lacuna", "rules": rules,
			}},
			"invocations": []object{{"executionSuccessful": judged, "toolExecutionNotifications": notifications}},
			"results":     results,
			"properties":  object{"run": v.ID, "status": v.Status, "checked": v.Checked},
		}},
	})
}

func (o Options) sarifResult(gap critic.Gap) object {
	level := "note"
	switch gap.Severity {
	case critic.High:
		level = "error"
	case critic.Medium:
		level = "warning"
	}
	related := []object{}
	for i, at := range gap.Related {
		location := o.sarifLocation(at)
		location["id"] = i + 1
		related = append(related, location)
	}
	return object{
		"ruleId": gap.Category, "level": level, "message": sarifMessage(explanation(gap)),
		"locations": []object{o.sarifLocation(gap.At)}, "relatedLocations": related,
		// GitHub tells alerts apart by primaryLocationLineHash alone. Its own hash of the line would merge a matrix's legs.
		"partialFingerprints": object{"lacunaFingerprint/v1": gap.Fingerprint, "primaryLocationLineHash": gap.Fingerprint},
		"properties":          object{"id": gap.ID, "rule": gap.Rule, "classification": gap.Classification, "expects": gap.Expects},
	}
}

// sarifLocation always gives a file and a line, as GitHub refuses a result without them.
func (o Options) sarifLocation(at critic.Place) object {
	file := filepath.Clean(cmp.Or(o.fileOf(at), "stdin"))
	uri := url.URL{Path: filepath.ToSlash(file)}
	if filepath.IsAbs(file) {
		uri.Scheme, uri.Path = "file", "/"+strings.TrimPrefix(uri.Path, "/")
	}
	return object{"physicalLocation": object{
		"artifactLocation": object{"uri": uri.String()},
		"region":           object{"startLine": max(at.Line, 1)},
	}}
}

// sarifMessage escapes SARIF's embedded links, [text](target), and its placeholders, {0}.
func sarifMessage(text string) object {
	return object{"text": strings.NewReplacer(`\`, `\\`, "[", `\[`, "]", `\]`, "{", "{{", "}", "}}").Replace(text)}
}
