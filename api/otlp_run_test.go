package api_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/lacuna-critic/lacuna/internal/testenv"
)

const owesFour = "capabilities: [a, b, c, d]"

// tracer sends spans to a server as a pipeline and its workers would.
type tracer struct{ *testenv.Server }

func traceID(n int) string { return fmt.Sprintf("%032x", n) }

func (tr tracer) send(export string) testenv.Answer {
	tr.T.Helper()
	return tr.Want(200, "POST /v1/traces", export, "Content-Type", "application/json")
}

// sendRun sends a span for each stage, and then their root with its attributes.
func (tr tracer) sendRun(trace, stages string, root ...string) {
	tr.T.Helper()
	for i, stage := range strings.Fields(stages) {
		tr.send(otlpExport(trace, i+2, "lacuna.stage", stage))
	}
	tr.send(otlpExport(trace, 1, root...))
}

// work sends one stage as a child of a gap's trace context, as an SDK that sets no flags would.
func (tr tracer) work(traceparent, stage, status string) {
	tr.T.Helper()
	context := strings.Split(traceparent, "-")
	export := otlpExport(context[1], 2, "lacuna.stage", stage)
	fields := fmt.Sprintf(`"parentSpanId": %q, "status": {"code": %q}`, context[2], status)
	tr.send(strings.Replace(export, `"parentSpanId": "0000000000000001"`, fields, 1))
}

func (tr tracer) claim(run string) testenv.Answer {
	tr.T.Helper()
	tr.Want(202, "POST /v1/runs/"+run+"/review", "") // without waiting for late spans
	return tr.Want(200, "POST /v1/gaps/claim", fmt.Sprintf(`{"run_id": %q, "wait": "30s"}`, run))
}

func (tr tracer) settled(run string) testenv.Answer {
	tr.T.Helper()
	return tr.Want(200, "GET /v1/runs/"+run+"?wait=30s&until=settled", "")
}

func TestAWorkersTraceIsItsResult(t *testing.T) {
	testenv.EachDatabase(t, func(t *testing.T, db testenv.Database) {
		tr := tracer{testenv.Serve(t, db)}
		tr.sendRun(traceID(1), "a b c", "lacuna.declared", owesFour)
		tr.work(tr.claim(traceID(1)).Text("gaps.0.traceparent"), "d", "STATUS_CODE_ERROR")
		again := tr.claim(traceID(1))
		if again.Text("gaps.0.attempt") != "2" {
			t.Fatalf("after work that failed: %s", again.Raw)
		}
		traceparent := again.Text("gaps.0.traceparent")
		tr.work(traceparent, "d", "STATUS_CODE_OK")
		run := tr.settled(traceID(1))
		receipt := tr.Want(202, "POST /v1/gaps/"+again.Text("gaps.0.id")+"/result", `{"attempt": 2, "stages": []}`)
		runs := tr.Want(200, "GET /v1/runs", "")
		if run.Text("status") != "complete" || runs.Text("runs.#") != "1" || receipt.Text("duplicate") != "true" {
			t.Errorf("the run is %s, the runs %s, and an empty result got %s", run.Raw, runs.Raw, receipt.Raw)
		}

		tr.Want(204, "DELETE /v1/runs/"+traceID(1), "")
		if lines, err := db.Open(t).TraceLines(t.Context(), "default", strings.Split(traceparent, "-")[1]); err != nil || len(lines) > 0 {
			t.Errorf("the deleted run left its worker's spans: %s %v", lines, err)
		}
	})
}

func TestTracesThatNameARunAddUp(t *testing.T) {
	testenv.EachDatabase(t, func(t *testing.T, db testenv.Database) {
		tr := tracer{testenv.Serve(t, db)}
		tr.sendRun(traceID(1), "a b", "lacuna.run_id", "nightly", "lacuna.declared", "{"+owesFour+", targets: {day: [1]}}")
		tr.sendRun(traceID(2), "c", "lacuna.run_id", "nightly")
		tr.send(otlpExport(traceID(2), 7, "lacuna.stage", "late", "lacuna.covered", "day: [1]"))
		if got := tr.claim("nightly").Text("gaps.#.action"); got != `["Run d"]` {
			t.Errorf("the gaps are %s", got)
		}
		tr.sendRun(traceID(3), "d", "lacuna.run_id", "nightly")
		revision := tr.settled("nightly").Text("revision")
		if tr.sendRun(traceID(2), "c"); tr.settled("nightly").Text("revision") != revision {
			t.Error("a repeat made a new revision")
		}
		if runs := tr.Want(200, "GET /v1/runs", ""); runs.Text("runs.#.[id,pipeline,status]") != `[["nightly","coder","complete"]]` {
			t.Errorf("the runs are %s", runs.Raw)
		}
	})
}

func TestAMisspeltDeclarationInASpanIsRejected(t *testing.T) {
	tr := tracer{testenv.Serve(t, testenv.SQLite(t))}
	answer := tr.send(otlpExport(traceID(1), 1, "lacuna.stage", "a", "lacuna.declared", "capability: [b]"))
	run := tr.Want(200, "GET /v1/runs/"+traceID(1)+"?wait=10s", "")
	if !strings.Contains(answer.Text("partialSuccess.errorMessage"), `did you mean "capabilities"`) || run.Text("status") != "waiting" {
		t.Errorf("the answer is %s, and the run %s", answer.Raw, run.Raw)
	}
}

// Each worker here ignores its gap's trace context, and exports a trace of its own.
func TestRepairsDoNotMultiplyRuns(t *testing.T) {
	for name, test := range map[string]struct {
		workerRuns, reason string
		runs               int
	}{
		"it runs the missing stage": {"d", "looks like a worker's trace", 2},
		"it repeats the mistake":    {"a b c", "10 runs in a row", 11},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			testenv.EachDatabase(t, func(t *testing.T, db testenv.Database) {
				tr, runs := tracer{testenv.Serve(t, db)}, 1
				tr.sendRun(traceID(1), "a b c", "lacuna.declared", owesFour)
				for ; runs < 20 && tr.claim(traceID(runs)).Text("gaps.#") != "0"; runs++ {
					tr.sendRun(traceID(runs+1), test.workerRuns, "lacuna.declared", owesFour)
				}
				if last := tr.settled(traceID(runs)); runs != test.runs || !strings.Contains(last.Text("reason"), test.reason) {
					t.Fatalf("run %d is the last: %s", runs, last.Raw)
				}
				tr.Want(202, "POST /v1/runs/"+traceID(runs)+"/retry", "")
				if tr.claim(traceID(runs)).Text("gaps.#") == "0" {
					t.Error("a retry dispatched nothing")
				}
			})
		})
	}
}
