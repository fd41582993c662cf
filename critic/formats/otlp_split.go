package formats

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/lacuna-critic/lacuna/critic/internal/jsontree"
)

// Span is one span of an OTLP export, in a form to keep until its trace has ended.
type Span struct {
	// The ids are in hex, and empty where the export's are not valid.
	TraceID, ID, ParentID string
	// IsRoot is set on a span with no parent in its own process. It ends last.
	IsRoot bool
	// IsAgent is set on a span with GenAI, OpenInference or lacuna.* attributes.
	IsAgent bool
	// Line is an export of this span alone, with only what Read uses and with
	// secrets redacted. A trace's lines, joined, are input for Read.
	Line []byte
}

// SplitOTLP returns the spans of an export request, in JSON or protobuf.
func SplitOTLP(body []byte, isProtobuf bool) ([]Span, error) {
	parse := jsontree.Parse
	if isProtobuf {
		parse = parseOTLPProtobuf
	}
	export, err := parse(body)
	if err != nil {
		return nil, err
	}
	if list := export.Get("resourceSpans"); !export.IsObject() || list.Exists() && !list.IsArray() || export.Has("resource_spans") {
		return nil, errors.New(`not an OTLP export: expected {"resourceSpans": [...]}`)
	}
	var spans []Span
	for s := range spansIn(&source{}, export) {
		if len(spans) == maxStages {
			return nil, tooMany(export, maxStages, "spans in an export")
		}
		s.service = safeName(s.service)
		spans = append(spans, Span{
			TraceID: s.trace, ID: s.id, ParentID: s.parent,
			IsRoot: s.isRoot(), IsAgent: s.kind() != "", Line: s.line(),
		})
	}
	return spans, nil
}

func (s *span) line() []byte {
	status := 0
	if s.failed {
		status = errorCode
	}
	out := appendAttribute([]byte(`{"resourceSpans":[{"resource":{"attributes":[`), "service.name", s.service)
	out = fmt.Appendf(out, `]},"scopeSpans":[{"spans":[{"kept":true,"traceId":%q,"spanId":%q,"parentSpanId":%q,`, s.trace, s.id, s.parent)
	out = fmt.Appendf(out, `"startTimeUnixNano":"%d","endTimeUnixNano":"%d","status":{"code":%d},"name":`, s.start, s.end, status)
	out = append(jsontree.AppendQuoted(out, safe(s.name)), `,"attributes":[`...)
	for _, key := range slices.Sorted(maps.Keys(s.attributes)) {
		out = append(appendAttribute(out, safe(key), safeAttribute(key, s.attributes[key])), ',')
	}
	return append(closeWith(out, ']'), "}]}]}]}\n"...)
}

func appendAttribute(out []byte, key, text string) []byte {
	out = jsontree.AppendQuoted(append(out, `{"key":`...), key)
	return append(jsontree.AppendQuoted(append(out, `,"value":{"stringValue":`...), text), "}}"...)
}

// safeAttribute redacts JSON string by string, which keeps it valid and sees through its escapes.
func safeAttribute(key, text string) string {
	if v := jsonIn(text); isStructured(v) {
		return string(appendJSON(nil, key, v, func(key string, v value) string { return safeMember(key, v.Text()) }))
	}
	return safeMember(key, text)
}
