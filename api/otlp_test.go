package api_test

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"sync"
	"testing"

	"github.com/lacuna-critic/lacuna/internal/testenv"
)

const otlpSecret = "ghp_" + "q8Zr41LmPx09TbWcY7dK3nVs5HgJ2fAe6UoI"

// otlpExport is one span, which starts at second id. Span 1 is the root.
func otlpExport(trace string, id int, attributes ...string) string {
	var pairs []string
	for i := 0; i < len(attributes); i += 2 {
		pairs = append(pairs, fmt.Sprintf(`{"key": %q, "value": {"stringValue": %q}}`, attributes[i], attributes[i+1]))
	}
	return fmt.Sprintf(`{"resourceSpans": [{"resource": {"attributes": [{"key": "service.name", "value": {"stringValue": "coder"}}]},
		"scopeSpans": [{"spans": [{"traceId": %q, "spanId": "%016x", "parentSpanId": "%016x", "startTimeUnixNano": "%[2]d000000000", "attributes": [%[4]s]}]}]}]}`,
		trace, id, min(id-1, 1), strings.Join(pairs, ","))
}

func otlpTool(trace string, id int, tool, arguments, result string) string {
	return otlpExport(trace, id, "gen_ai.tool.name", tool, "gen_ai.tool.call.arguments", arguments, "gen_ai.tool.call.result", result)
}

// reviewedTrace waits out the quiet time, and returns the verdict.
func reviewedTrace(t *testing.T, server *testenv.Server, trace string) (run testenv.Answer) {
	testenv.Eventually(t, "the trace's review", func() bool {
		run = server.Want(200, "GET /v1/runs/"+trace+"?wait=10s", "")
		return run.Text("status") != "waiting"
	})
	return run
}

func TestTraceArrivesLateTwiceAndOutOfOrder(t *testing.T) {
	testenv.EachDatabase(t, func(t *testing.T, db testenv.Database) {
		server, trace := testenv.Serve(t, db), strings.Repeat("ab", 16)
		send := func(export string) { server.Want(200, "POST /v1/traces", export, "Content-Type", "application/json") }
		claim := otlpExport(trace, 9, "gen_ai.output.messages", `[{"role": "assistant", "parts": [{"type": "text", "content": "All tests pass."}]}]`)
		edit := otlpTool(trace, 2, "edit_file", `{"path": "pager.go"}`, otlpSecret)
		send(claim)
		send(edit)
		if status := server.Want(200, "GET /v1/runs/"+trace+"?wait=10s", "").Text("status"); status != "waiting" {
			t.Fatalf("before its root has ended the run is %s", status)
		}

		var senders sync.WaitGroup
		for _, export := range []string{otlpExport(trace, 1), claim, edit, edit} {
			senders.Go(func() { send(export) })
		}
		senders.Wait()
		run := reviewedTrace(t, server, trace)
		if run.Text("gaps.#.category") != `["claim-without-evidence"]` || run.Text("pipeline") != "coder" {
			t.Fatalf("got %s", run.Get("gaps").Raw)
		}
		send(edit)
		if again := server.Want(200, "GET /v1/runs/"+trace, ""); again.Text("revision") != run.Text("revision") {
			t.Errorf("a repeated span made revision %s", again.Text("revision"))
		}
		if lines, err := db.Open(t).TraceLines(t.Context(), "default", trace); err != nil || bytes.Count(lines, []byte("\n")) != 3 || bytes.Contains(lines, []byte(otlpSecret)) {
			t.Errorf("stored %s, %v", lines, err)
		}

		var late bytes.Buffer
		zipper := gzip.NewWriter(&late)
		fmt.Fprint(zipper, otlpTool(trace, 3, "bash", `{"command": "go test ./..."}`, "ok  \tapp\t0.1s"))
		_ = zipper.Close()
		server.Want(200, "POST /v1/traces", late.String(), "Content-Type", "application/json", "Content-Encoding", "gzip")
		if run := reviewedTrace(t, server, trace); run.Text("status") != "complete" {
			t.Errorf("after the late span: %s", run.Raw)
		}
	})
}

func TestTraceRefusals(t *testing.T) {
	server, trace := testenv.Serve(t, testenv.SQLite(t), "LACUNA_MAX_BODY_MIB=1"), strings.Repeat("cd", 16)
	const call, header, json = "POST /v1/traces", "Content-Type", "application/json"
	server.As("").Want(401, call, "{}", header, json)
	server.Want(415, call, "{}", header, "text/plain")
	server.Want(200, call, "{}", header, json)
	if answer := server.Want(200, call, "", header, "application/x-protobuf"); answer.Header.Get(header) != "application/x-protobuf" {
		t.Errorf("protobuf was answered with %s", answer.Header.Get(header))
	}
	server.Want(400, call, "\x0a\x7f", header, "application/x-protobuf")
	if message := server.Want(400, call, "{", header, json).Text("message"); !strings.Contains(message, "line 1") {
		t.Errorf("the message is %q", message)
	}
	if answer := server.Want(200, call, otlpExport("short", 1), header, json); answer.Text("partialSuccess.rejectedSpans") != "1" {
		t.Errorf("a span without an id: %s", answer.Raw)
	}

	server.Want(200, call, otlpExport(trace, 1, "http.route", "/"), header, json)
	server.Want(404, "GET /v1/runs/"+trace, "")

	var answer testenv.Answer
	for id := 2; id < 7; id++ {
		answer = server.Want(200, call, otlpTool(trace, id, "read", "{}", strings.Repeat("x ", 400_000)), header, json)
	}
	run := server.Want(200, "GET /v1/runs/"+trace+"?wait=10s", "")
	if answer.Text("partialSuccess.rejectedSpans") != "1" || run.Text("status") != "waiting" {
		t.Errorf("past the limit the answer is %s, and the run %s", answer.Raw, run.Raw)
	}
}

func TestOpenTelemetrySDK(t *testing.T) {
	python := os.Getenv("LACUNA_TEST_OTEL_PYTHON")
	if python == "" {
		t.Skip("set LACUNA_TEST_OTEL_PYTHON to a Python that has opentelemetry-sdk and opentelemetry-exporter-otlp-proto-http")
	}
	testenv.EachDatabase(t, func(t *testing.T, db testenv.Database) {
		server := testenv.Serve(t, db)
		export := exec.Command(python, "testdata/otel_export.py")
		export.Env = append(os.Environ(), "OTEL_SERVICE_NAME=coder", "OTEL_EXPORTER_OTLP_COMPRESSION=gzip",
			"OTEL_EXPORTER_OTLP_ENDPOINT="+server.URL, "OTEL_EXPORTER_OTLP_HEADERS=Authorization=Bearer%20"+server.Token)
		output, err := export.CombinedOutput()
		if err != nil || len(output) != 33 {
			t.Fatalf("%v: %s", err, output)
		}
		run := reviewedTrace(t, server, string(output[:32]))
		if run.Text("gaps.#.category") != `["claim-without-evidence"]` || run.Text("pipeline") != "coder" {
			t.Errorf("got %s", run.Raw)
		}
	})
}
