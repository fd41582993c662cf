package formats

import (
	"bytes"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"google.golang.org/protobuf/encoding/protowire"
)

func protoBytes(number protowire.Number, parts ...[]byte) []byte {
	return protowire.AppendBytes(protowire.AppendTag(nil, number, protowire.BytesType), bytes.Join(parts, nil))
}

// protobufExport is one failed tool span, with a secret and broken UTF-8 in its result.
func protobufExport() []byte {
	attribute := func(key, text string) []byte {
		return protoBytes(9, protoBytes(1, []byte(key)), protoBytes(2, protoBytes(1, []byte(text))))
	}
	return protoBytes(1, protoBytes(2, protoBytes(2,
		protoBytes(1, bytes.Repeat([]byte{0xab}, 16)), protoBytes(2, bytes.Repeat([]byte{1}, 8)),
		attribute("gen_ai.tool.name", "deploy"),
		protowire.AppendFixed64(protowire.AppendTag(nil, 7, protowire.Fixed64Type), 1e9),
		attribute("gen_ai.tool.call.result", "bad \xff ghp_"+random),
		attribute("http.request.header.cookie", "not read"),
		protoBytes(15, []byte{3 << 3, 2}),
	)))
}

func TestOTLPProtobuf(t *testing.T) {
	record := mustRead(t, Input{Data: protobufExport()})
	want := "deploy error output=`bad � [REDACTED]` @:0/resourceSpans/0/scopeSpans/0/spans/0 1970-01-01T00:00:01Z"
	if got := outline(record); !strings.Contains(got, want) || record.ID != strings.Repeat("ab", 16) {
		t.Errorf("got\n%s", got)
	}
	spans, err := SplitOTLP(protobufExport(), true)
	if err != nil || len(spans) != 1 || !spans[0].IsRoot || !spans[0].IsAgent {
		t.Fatalf("got %+v, %v", spans, err)
	}
	if line := string(spans[0].Line); strings.Contains(line, random) || strings.Contains(line, "not read") {
		t.Errorf("the stored span holds too much: %s", line)
	}
	if _, err := SplitOTLP(protobufExport()[:20], true); err == nil {
		t.Error("a truncated export was read")
	}
}

func TestSplitSpansReadAsTheirExport(t *testing.T) {
	places := regexp.MustCompile(` @\S+`)
	for _, f := range fixtures(t) {
		if !strings.HasPrefix(filepath.Base(f.path), "otlp") {
			continue
		}
		var stored []byte
		for _, input := range f.inputs {
			for export := range bytes.Lines(input.Data) {
				if export = bytes.Trim(export, "[], \n"); len(export) == 0 {
					continue
				}
				spans, err := SplitOTLP(export, false)
				if err != nil {
					t.Fatal(err)
				}
				stored = append(stored, spans[0].Line...)
			}
		}
		got, want := outline(mustRead(t, Input{Data: stored})), string(f.want.Data)
		if places.ReplaceAllString(got, "") != places.ReplaceAllString(want, "") {
			t.Errorf("%s: got\n%s\nwant\n%s", f.path, got, want)
		}
	}
}

func FuzzSplitOTLP(f *testing.F) {
	f.Add(protobufExport(), true)
	f.Add([]byte(`{"resourceSpans":[{"scopeSpans":[{"spans":[{"attributes":[{"key":"input.value","value":{"arrayValue":{}}}]}]}]}]}`), false)
	f.Fuzz(func(t *testing.T, body []byte, isProtobuf bool) {
		spans, _ := SplitOTLP(body, isProtobuf)
		for _, span := range spans {
			if again, err := SplitOTLP(span.Line, false); err != nil || len(again) != 1 || again[0].ID != span.ID {
				t.Errorf("%s cannot be read again: %v", span.Line, err)
			}
		}
	})
}
