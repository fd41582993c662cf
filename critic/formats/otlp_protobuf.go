package formats

import (
	"encoding/hex"
	"fmt"
	"math"
	"strconv"

	"google.golang.org/protobuf/encoding/protowire"

	"github.com/lacuna-critic/lacuna/critic/internal/jsontree"
)

// protoField is a field of opentelemetry/proto/trace/v1, with its name in OTLP's JSON.
type protoField struct {
	name string
	// kind is a message's name, or one of text, id, int, bool and double.
	kind     string
	repeated bool
}

// protoFields lists the fields that are read, by number.
func protoFields(message string) []protoField {
	switch message {
	case "Export":
		return []protoField{1: {"resourceSpans", "ResourceSpans", true}}
	case "ResourceSpans":
		return []protoField{1: {"resource", "Resource", false}, 2: {"scopeSpans", "ScopeSpans", true}}
	case "Resource":
		return []protoField{1: {"attributes", "KeyValue", true}}
	case "ScopeSpans":
		return []protoField{2: {"spans", "Span", true}}
	case "Span":
		return []protoField{
			1: {"traceId", "id", false}, 2: {"spanId", "id", false}, 4: {"parentSpanId", "id", false}, 5: {"name", "text", false},
			7: {"startTimeUnixNano", "int", false}, 8: {"endTimeUnixNano", "int", false}, 9: {"attributes", "KeyValue", true},
			11: {"events", "Event", true}, 15: {"status", "Status", false}, 16: {"flags", "int", false},
		}
	case "Event":
		return []protoField{2: {"name", "text", false}, 3: {"attributes", "KeyValue", true}}
	case "Status":
		return []protoField{3: {"code", "int", false}}
	case "KeyValue":
		return []protoField{1: {"key", "text", false}, 2: {"value", "AnyValue", false}}
	case "AnyValue":
		return []protoField{
			1: {"stringValue", "text", false}, 2: {"boolValue", "bool", false}, 3: {"intValue", "int", false},
			4: {"doubleValue", "double", false}, 5: {"arrayValue", "ArrayValue", false}, 6: {"kvlistValue", "KeyValueList", false},
		}
	case "ArrayValue":
		return []protoField{1: {"values", "AnyValue", true}}
	}
	return []protoField{1: {"values", "KeyValue", true}}
}

// parseOTLPProtobuf rewrites an export as OTLP's JSON, so that one reader serves
// both. Generated code would refuse a whole batch for one byte of broken UTF-8.
func parseOTLPProtobuf(data []byte) (value, error) {
	json, err := appendProtoMessage(make([]byte, 0, 2*len(data)), data, "Export", 1)
	if err != nil {
		return value{}, fmt.Errorf("not OTLP protobuf: %w", err)
	}
	return jsontree.Parse(json)
}

// appendProtoMessage goes over the message once for each field, since the items of a list need not be adjacent.
func appendProtoMessage(out, message []byte, kind string, depth int) ([]byte, error) {
	if depth > jsontree.MaxDepth/2 {
		return nil, jsontree.ErrTooDeep
	}
	out = append(out, '{')
	for number, field := range protoFields(kind) {
		found := false
		for rest := message; field.name != "" && len(rest) > 0; {
			n, wire, size := protowire.ConsumeField(rest)
			if size < 0 {
				return nil, protowire.ParseError(size)
			}
			_, _, tagSize := protowire.ConsumeTag(rest)
			encoded := rest[tagSize:size]
			rest = rest[size:]
			if int(n) != number || found && !field.repeated {
				continue
			}
			if !found {
				out = append(jsontree.AppendQuoted(out, field.name), ':')
				if field.repeated {
					out = append(out, '[')
				}
			}
			var err error
			if out, err = appendProtoValue(out, encoded, wire, field.kind, depth); err != nil {
				return nil, err
			}
			out, found = append(out, ','), true
		}
		if found && field.repeated {
			out = append(closeWith(out, ']'), ',')
		}
	}
	return closeWith(out, '}'), nil
}

func appendProtoValue(out, encoded []byte, wire protowire.Type, kind string, depth int) ([]byte, error) {
	var number uint64
	var content []byte
	switch wire {
	case protowire.VarintType:
		number, _ = protowire.ConsumeVarint(encoded)
	case protowire.Fixed64Type:
		number, _ = protowire.ConsumeFixed64(encoded)
	case protowire.Fixed32Type:
		small, _ := protowire.ConsumeFixed32(encoded)
		number = uint64(small)
	case protowire.BytesType:
		content, _ = protowire.ConsumeBytes(encoded)
	}
	switch kind {
	case "int":
		return strconv.AppendInt(out, int64(number), 10), nil
	case "bool":
		return strconv.AppendBool(out, number != 0), nil
	case "double":
		return jsontree.AppendQuoted(out, strconv.FormatFloat(math.Float64frombits(number), 'g', -1, 64)), nil
	case "text":
		return jsontree.AppendQuoted(out, string(content)), nil
	case "id":
		return jsontree.AppendQuoted(out, hex.EncodeToString(content)), nil
	}
	return appendProtoMessage(out, content, kind, depth+1)
}
