package formats

import (
	"cmp"
	"encoding/base64"
	"encoding/hex"
	"errors"
	"iter"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/lacuna-critic/lacuna/critic"
	"github.com/lacuna-critic/lacuna/critic/internal/jsontree"
)

const otlpFormat = "otlp"

// errorCode is the status of a span that failed.
const errorCode = 2

// errNoAgentSpans refuses traces in which there is nothing to judge.
var errNoAgentSpans = errors.New("no span has GenAI, OpenInference or lacuna.* attributes")

// isOTLP also matches Tempo's export, which has its own name for the same list.
func isOTLP(document value) bool {
	return document.Get("resourceSpans").IsArray() || document.Get("batches").First().Has("resource")
}

// span is a span with only the attributes that Lacuna reads. A structured one is held as JSON.
type span struct {
	trace, id, parent string
	name, service     string
	start, end        int
	failed            bool
	// remoteParent is set where the parent belongs to another process.
	remoteParent bool
	attributes
	at critic.Place
}

type attributes map[string]string

// get returns the first of the attributes that is set.
func (a attributes) get(keys ...string) string {
	for _, key := range keys {
		if text := a[key]; text != "" {
			return text
		}
	}
	return ""
}

// isRoot reports whether the span has no parent in its own process. It ends last.
func (s *span) isRoot() bool { return s.parent == "" || s.remoteParent }

// spansIn yields the spans of one export.
func spansIn(src *source, document value) iter.Seq[*span] {
	return func(yield func(*span) bool) {
		for resource := range document.Any("resourceSpans", "batches").Items() {
			process := &span{attributes: attributes{}}
			process.readAttributes(resource.Get("resource"))
			for scope := range resource.Any("scopeSpans", "instrumentationLibrarySpans").Items() {
				for v := range scope.Get("spans").Items() {
					if !yield(readSpan(src, v, process)) {
						return
					}
				}
			}
		}
	}
}

// readSpan takes the attributes of the span's resource in process.
func readSpan(src *source, v value, process *span) *span {
	const isRemoteFlag = 0x200
	flags, _ := v.Get("flags").Int()
	code := v.Path("status", "code")
	codeNumber, _ := code.Int()
	s := &span{
		trace: spanID(v.Get("traceId"), 16), id: spanID(v.Get("spanId"), 8), parent: spanID(v.Get("parentSpanId"), 8),
		name: v.Get("name").Text(), service: process.get("service.name"), failed: codeNumber == errorCode || code.Is("STATUS_CODE_ERROR"),
		remoteParent: flags&isRemoteFlag != 0, attributes: attributes{}, at: src.at(v),
	}
	if v.Get("kept").True() {
		s.at = critic.Place{Pointer: "/spans/" + s.id} // it is no longer in any file
	}
	s.start, _ = v.Get("startTimeUnixNano").Int()
	s.end, _ = v.Get("endTimeUnixNano").Int()
	s.end = max(s.start, s.end)
	if s.start > 0 {
		s.at.Time = time.Unix(0, int64(s.start)).UTC().Format(time.RFC3339Nano)
	}
	s.readAttributes(v)
	for event := range v.Get("events").Items() {
		if event.Get("name").Is("gen_ai.client.inference.operation.details") {
			s.readAttributes(event)
		} else if s.get(stageAttribute) != "" && isInterruption(event) {
			s.attributes[interruptedAttribute] = "true"
		}
	}
	if s.isRoot() {
		for _, key := range runAttributes {
			s.setDefault(key, process.get(key))
		}
	}
	return s
}

// spanID returns an id in hex. Exports made with a generic protobuf printer have base64.
func spanID(v value, size int) string {
	id, err := hex.DecodeString(v.Text())
	if err != nil || len(id) != size {
		id, _ = base64.StdEncoding.DecodeString(v.Text())
	}
	if len(id) != size || slices.Max(id) == 0 {
		return ""
	}
	return hex.EncodeToString(id)
}

func (s *span) readAttributes(holder value) {
	for attribute := range holder.Get("attributes").Items() {
		key, v := attribute.Get("key"), attribute.Get("value")
		if key.Is("metadata") {
			s.readMetadata(v.Get("stringValue").Text())
		}
		if !startsWith(key.Word(), "gen_ai.", "openinference.", "llm.input_messages", "llm.output_messages", "llm.model_name", "input.value",
			"output.value", "tool.name", "tool.id", "agent.name", "session.id", "retrieval.documents", "gcp.vertex.agent.", "error.type",
			"process.exit.code", "traceloop.", "lacuna.", "service.name") {
			continue
		}
		if scalar := v.Any("stringValue", "intValue", "boolValue", "doubleValue"); scalar.Exists() {
			s.attributes[key.Text()] = scalar.Text()
		} else {
			s.attributes[key.Text()] = string(appendAnyValue(nil, v))
		}
	}
}

// appendAnyValue rewrites OTLP's tagged values as plain JSON.
func appendAnyValue(out []byte, v value) []byte {
	if list := v.Get("arrayValue"); list.Exists() {
		out = append(out, '[')
		for item := range list.Get("values").Items() {
			out = append(appendAnyValue(out, item), ',')
		}
		return closeWith(out, ']')
	}
	if members := v.Get("kvlistValue"); members.Exists() {
		out = append(out, '{')
		for member := range members.Get("values").Items() {
			out = append(jsontree.AppendQuoted(out, member.Get("key").Text()), ':')
			out = append(appendAnyValue(out, member.Get("value")), ',')
		}
		return closeWith(out, '}')
	}
	if n, ok := v.Get("intValue").Int(); ok {
		return strconv.AppendInt(out, int64(n), 10)
	}
	if scalar := v.Any("stringValue", "boolValue", "doubleValue"); scalar.Exists() {
		return append(out, scalar.Raw()...)
	}
	return append(out, "null"...)
}

// readOTLP gathers spans for addTraces. They may come in any order, and more than once.
func readOTLP(src *source, exports iter.Seq[value]) (*critic.Record, error) {
	if src.run.spans == nil {
		src.run.spans = map[[2]string]*span{}
	}
	for export := range exports {
		for s := range spansIn(src, export) {
			id := cmp.Or(s.id, s.name+strconv.Itoa(s.start))
			src.run.spans[[2]string{s.trace, id}] = s
		}
	}
	return &critic.Record{Format: otlpFormat}, nil
}

// addTraces makes a stage of each agent, LangGraph node and span that asks to be one, then one of each conversation.
func (r *run) addTraces(record *critic.Record) error {
	sessions := map[string]string{}
	spans := slices.SortedFunc(maps.Values(r.spans), func(a, b *span) int {
		return cmp.Or(cmp.Compare(a.start, b.start), cmp.Compare(b.end, a.end),
			cmp.Compare(a.id, b.id), cmp.Compare(a.trace, b.trace), cmp.Compare(a.name, b.name))
	})
	for _, s := range spans {
		sessions[s.trace] = cmp.Or(sessions[s.trace], s.get("gen_ai.conversation.id", "session.id"))
	}
	if err := addRunAttributes(record, spans); err != nil {
		return err
	}
	spans = slices.DeleteFunc(spans, func(s *span) bool { return s.kind() == "" })
	for _, s := range spans {
		record.ID = cmp.Or(record.ID, s.trace)
		if !strings.HasPrefix(s.service, "unknown_service") {
			record.Pipeline = cmp.Or(record.Pipeline, s.service)
		}
	}
	if len(spans) == 0 && len(record.Stages) == 0 {
		return errNoAgentSpans
	}
	conversations, grouped := critic.GroupBy(spans, func(s *span) string { return cmp.Or(sessions[s.trace], s.trace) })
	for _, key := range conversations {
		for _, s := range grouped[key] {
			if s.isStage() {
				stage, err := s.stage()
				if err != nil {
					return err
				}
				record.Stages = append(record.Stages, stage)
			}
		}
		record.Stages = append(record.Stages, conversationStages(key, grouped[key], r.spans)...)
	}
	return nil
}
