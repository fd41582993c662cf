package formats

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
	"golang.org/x/text/encoding/unicode"

	"github.com/lacuna-critic/lacuna/critic"
	"github.com/lacuna-critic/lacuna/critic/internal/jsontree"
)

func zstdOf(data []byte) []byte {
	encoder, _ := zstd.NewWriter(nil, zstd.WithEncoderConcurrency(1), zstd.WithEncoderLevel(zstd.SpeedFastest))
	return encoder.EncodeAll(data, nil)
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	forms := map[string]func([]byte) []byte{
		"BOM":             func(data []byte) []byte { return append([]byte("\ufeff"), data...) },
		"CRLF":            func(data []byte) []byte { return bytes.ReplaceAll(data, []byte("\n"), []byte("\r\n")) },
		"no last newline": func(data []byte) []byte { return bytes.TrimSuffix(data, []byte("\n")) },
		"blank lines":     func(data []byte) []byte { return fmt.Appendf(nil, "\n \n%s\n\n", data) },
		"zstd":            zstdOf,
		"UTF-16": func(data []byte) []byte {
			encoded, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().Bytes(data)
			return encoded
		},
		"gzip": func(data []byte) []byte {
			var out bytes.Buffer
			w := gzip.NewWriter(&out)
			_, _ = w.Write(data)
			_ = w.Close()
			return out.Bytes()
		},
	}
	incidental := regexp.MustCompile(`:\d+|\\n" @`)
	essence := func(record *critic.Record) string {
		return incidental.ReplaceAllString(strings.ReplaceAll(outline(record), `\n" @`, `" @`), "")
	}
	for _, f := range fixtures(t) {
		want := essence(mustRead(t, f.inputs...))
		for name, save := range forms {
			var saved []Input
			for _, input := range f.inputs {
				saved = append(saved, Input{Name: input.Name, Data: save(input.Data)})
			}
			if record, err := Read(saved...); err != nil {
				t.Errorf("%s, %s: %v", f.path, name, err)
			} else if got := essence(record); got != want {
				t.Errorf("%s, %s: got\n%s\nwant\n%s", f.path, name, got, want)
			}
		}
	}
}

func TestRefusals(t *testing.T) {
	bomb := "a0: &a0 [x, x]\n"
	for i := 1; i < 40; i++ {
		bomb += fmt.Sprintf("a%d: &a%[1]d [*a%d, *a%[2]d]\n", i, i-1)
	}
	mergeBomb := "a0: &a0 {x: 1}\n"
	for i := 1; i < 40; i++ {
		mergeBomb += fmt.Sprintf("a%d: &a%[1]d {<<: [*a%d, *a%[2]d]}\n", i, i-1)
	}
	for _, test := range []struct{ input, want string }{
		{"", "in.json: the input is empty"},
		{"[]", "empty list"},
		{`{"name": "build", "status": "success"}`, "looks like one stage"},
		{"just some words", "not a run record"},
		{`{"name": "left-pad", "version": "1.0.0"}`, "not a run record"},
		{"{\"stages\": [\n {\"name\": \"a\"},\n]}", `line 3, column 1: expected a value, found ']'`},
		{`{"stages": [{"name": "a"}`, "ends in the middle"},
		{"[\n{\"role\":\"user\",\"content\":\"Hi\"}\n,\n{\"role\":", "ends in the middle"},
		{"stages:\n  - name: a\n status: b", "line 2"},
		{`{"stage": []}`, `unknown key "stage"; did you mean "stages"?`},
		{`{"Stages": [{}]}`, `did you mean "stages"?`},
		{`{"stages": [{"stauts": "failed"}]}`, `at /stages/0/stauts: unknown key "stauts"; did you mean "status"?`},
		{"stages: [{name: a, skipped: yes}]", `"skipped" says that this stage did not succeed`},
		{"stages: [{name: a, Enabled: Off}]", `"Enabled" says that this stage did not succeed`},
		{"stages: [{name: a, is_enabled: 0}]", `"is_enabled" says`},
		{"stages: [{name: a, when: never}]", `"when" says`},
		{"stages: [{name: a, skip_reason: no device}]", `"skip_reason" says`},
		{"stages: [{name: a, exit_code: 2}]", `"exit_code" says`},
		{"stages: [{name: a, status: completed, conclusion: skipped}]", `"conclusion" says that this stage did not succeed, and "status"`},
		{"{stages: [{name: a, status:skipped}]}", `put a space after "status:"`},
		{"declared:\n  targets:\n    row: 1,000", "1,000 could be a count or a name"},
		{"declared: {targets: {row: 1,000}}", "the comma before 000 splits a count"},
		{"declared: {targets: {row: {count: 1.000}}}", "1.000 could be a count or a name"},
		{"declared: {targets: {row: 1_000}}", "1_000 could be a count or a name"},
		{"declared: {targets: {row: 10k}}", "10k could be a count or a name"},
		{`[{"name": "a", "stage": "s", "status": "odd", "pipeline": {}}]`, `unknown job status "odd"`},
		{`{"stages": [{"name": "a", "ran": false}]}`, `this stage did not succeed, and it has no "status"`},
		{`{"stages": [{"name": "a", "disabled": true}]}`, `this stage did not succeed, and it has no "status"`},
		{`{"stages": [{"declared": {"checks": ["make"]}}]}`, `at /stages/0/declared: this would not be checked here`},
		{`{"stages": [{"stages": [{"status": "skipped"}]}]}`, `at /stages/0/stages: this would not be checked here`},
		{`{"run": {"declared": {"sources": ["a"]}}, "stages": [{}]}`, `at /run/declared: this would not be checked here`},
		{`{"declared": {"capabilities": [{"name": "a", "checks": ["make"]}]}}`, `at /declared/capabilities/0/checks: this would not be checked here`},
		{`{"stages": [{"state": "failed"}]}`, `did you mean "status"?`},
		{`{"stages": [{"success": false}]}`, `has no "status"`},
		{`{"stages": [{"ran": [{"command": "x", "exitCode": 1}]}]}`, `did you mean "exit_code"?`},
		{`{"stages": [{"ran": [{"command": "x", "returncode": 1}]}]}`, `did you mean "exit_code"?`},
		{`{"stages": [{"ran": [{"exit_code": 1}]}]}`, `"command" is missing`},
		{`{"capabilities": ["a"], "stages": [{}]}`, `inside "declared"`},
		{`{"declared": {"stages": ["a"]}}`, `did you mean "capabilities"?`},
		{`{"declared": {"sources": ["a"], "source": ["b"]}}`, `did you mean "sources"?`},
		{`{"declared": {"checks": ["a"]}, "declared": {}}`, "given twice"},
		{`{"declared": {"capabilities": [" "]}}`, "empty"},
		{`{"declared": ["build"]}`, "expected an object, found a list"},
		{`{"declared": {"targets": ["en"]}}`, "expected an object such as"},
		{`{"declared": {"targets": {"asset": -1}}}`, "whole number"},
		{`{"declared": {"targets": {"asset": "210"}}}`, "could be a count or a name"},
		{`{"stages": [{"status": "fine"}]}`, `unknown status "fine"`},
		{`{"stages": [{"message": [{"role": "user"}]}]}`, `did you mean "messages"?`},
		{"```json\n{}\n```", "code fence"},
		{`{"stages": ["build"]}`, "expected a stage"},
		{`{"messages": [{"role": "user", "content": "a"}, {"role": "asistant"}]}`, `unknown role "asistant"`},
		{"{\"id\": \"a\"}\n{\"id\": \"b\"}", "line 2: a second run"},
		{`[{"dag_id": "d", "run_id": "1", "task_id": "t", "state": null}, {"dag_id": "d", "run_id": "2", "task_id": "t", "state": null}]`, "a second DAG run"},
		{`{"resourceSpans": [{"scopeSpans": [{"spans": [{"name": "GET /"}]}]}]}`, "no span has GenAI"},
		{"<html></html>", "<html> is not a JUnit report"},
		{"<testsuite>\n<testcase>", "line 2: unexpected EOF"},
		{`<!DOCTYPE t [<!ENTITY x SYSTEM "secret.txt">]><testsuite name="&x;"/>`, "declares an entity"},
		{"<testsuite>" + strings.Repeat("<a>", 1000), "levels deep"},
		{`{"context": ` + strings.Repeat("[", 100_000), "levels deep"},
		{"context: " + strings.Repeat("[", 500) + strings.Repeat("]", 500), "levels deep"},
		{"context: &a [*a]", "levels deep"},
		{"context:\n" + strings.Repeat("- a\n", maxYAMLEntries), "use JSON"},
		{bomb, "YAML aliases"},
		{mergeBomb, "YAML aliases"},
		{`{"stages": [` + strings.Repeat("{},", maxStages) + "{}]}", "more than 100000 stages"},
		{"\x1f\x8bbroken", "cannot decompress"},
		{`{"stages": [{"status": "ghp_` + strings.Repeat("a1B2", 9) + `"}]}`, `unknown status "[REDACTED-`},
	} {
		if _, err := Read(Input{Name: "in.json", Data: []byte(test.input)}); err == nil || !strings.Contains(err.Error(), test.want) {
			t.Errorf("%.80q: got %v, want %q", test.input, err, test.want)
		}
	}
}

func TestInnocentKeysAreContext(t *testing.T) {
	record := mustRead(t, Input{Data: []byte(`{"stage": "prod", "attempt": 2, "status": "done", "stages": [{"id": 1, "state": "ok", "ready": true, "started": "now", "message": "hi"}]}`)})
	if lines := strings.Count(record.Context, "\n") + 1; lines != 8 {
		t.Errorf("context has %d lines, want 8:\n%s", lines, record.Context)
	}
}

func TestExtraKeysDoNotChangeTheFormat(t *testing.T) {
	for input, want := range map[string]string{
		`{"dag_id": "d", "task_id": "t", "state": "success", "declared": {"capabilities": ["load"]}}`: "run-record",
		`{"source": "web", "steps": 3, "messages": [{"role": "user", "content": "Hi"}]}`:              "openai",
	} {
		if got := mustRead(t, Input{Data: []byte(input)}).Format; got != want {
			t.Errorf("%s is read as %s", input, got)
		}
	}
}

func TestSizeIsLimitedAfterDecompression(t *testing.T) {
	frame := zstdOf(bytes.Repeat([]byte(`{"type":"permission-mode","x":"`+strings.Repeat("x", 1<<16)+"\"}\n"), 16))
	if _, err := Read(Input{Data: bytes.Repeat(frame, maxExpandedSize>>20+1)}); !errors.Is(err, ErrTooLarge) {
		t.Errorf("got %v, want ErrTooLarge", err)
	}
}

func TestTruncatedArchiveIsNoShorterSession(t *testing.T) {
	data := zstdOf(bytes.Repeat([]byte(`{"type":"user","message":{"content":"Hi"}}`+"\n"), 20_000))
	if _, err := Read(Input{Data: data[:len(data)-8]}); err == nil {
		t.Error("a truncated archive was read")
	}
}

func TestRawControlBytesAreOrdinary(t *testing.T) {
	record := mustRead(t, Input{Data: []byte("{\"stages\": [{\"covered\": {\"a\xff\": 1}, \"ran\": [{\"command\": \"cat\", \"output\": \"a\x00b\xffc\\ud800\"}]}]}")})
	if got := record.Stages[0].Ran[0].Output; got != "a�b�c�" {
		t.Errorf("output is %q", got)
	}
	checkStorable(t, record)
}

// checkStorable holds a record to the package's promises about its strings.
func checkStorable(t *testing.T, record *critic.Record) {
	t.Helper()
	var stored critic.Record
	encoded, err := json.Marshal(record)
	if err != nil || json.Unmarshal(encoded, &stored) != nil {
		t.Fatalf("the record cannot be stored: %v", err)
	}
	text := outline(record)
	if !utf8.ValidString(text) || text != outline(&stored) || bytes.Contains(bytes.ReplaceAll(encoded, []byte(`\\`), nil), []byte(`\u0000`)) {
		t.Errorf("the record holds NUL or broken UTF-8: %.500q", text)
	}
}

// Fuzzing bytes seldom keeps JSON valid, so this gives each value of each fixture a wrong type in turn.
func TestAnyValueMayBeWrong(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 4))
	wrong := []string{`null`, `""`, `"\u0000 <"`, `-1`, `[]`, `[null]`, `{}`, `true`}
	for _, f := range fixtures(t) {
		for i, input := range f.inputs {
			values, _ := jsontree.ParseAll(input.Data)
			for ; len(values) > 0; values = values[1:] {
				v := values[0]
				values = slices.AppendSeq(values, v.Items())
				for _, member := range v.Members() {
					values = append(values, member)
				}
				start := cap(input.Data) - cap(v.Raw())
				for range 2 {
					inputs := slices.Clone(f.inputs)
					inputs[i].Data = slices.Concat(input.Data[:start], []byte(wrong[rng.IntN(len(wrong))]), input.Data[start+len(v.Raw()):])
					if record, err := Read(inputs...); err == nil {
						checkStorable(t, record)
					}
				}
			}
		}
	}
}

func FuzzRead(f *testing.F) {
	for _, fixture := range fixtures(f) {
		for _, input := range fixture.inputs {
			f.Add(input.Data, fixture.inputs[0].Data)
		}
	}
	f.Add(protobufExport(), []byte(nil))
	f.Fuzz(func(t *testing.T, first, second []byte) {
		for _, inputs := range [][]Input{{{Data: first}}, {{Data: first}, {Data: second}}} {
			if record, err := Read(inputs...); err == nil {
				checkStorable(t, record)
			}
		}
	})
}

func TestDamagedLastLineIsMarkedInEveryFormat(t *testing.T) {
	const (
		span = `{"resourceSpans":[{"scopeSpans":[{"spans":[{"name":"build","attributes":[{"key":"lacuna.stage","value":{"stringValue":"build"}}]}]}]}]}`
		job  = `{"id":1,"name":"build","stage":"test","status":"success","allow_failure":false}`
		task = `{"dag_id":"etl","dag_run_id":"1","task_id":"load","state":"success"}`
		step = `{"lacuna":"step","stage":{"name":"build"}}`
	)
	cut := func(line string) Input { return Input{Name: "cut", Data: []byte(line + "\n" + line[:len(line)/2])} }
	whole := Input{Name: "whole", Data: []byte(`{"stages":[{"name":"docs"}]}`)}
	for name, inputs := range map[string][]Input{
		"a trace":            {cut(span)},
		"GitLab's jobs":      {cut(job)},
		"Airflow's tasks":    {cut(task)},
		"recorded steps":     {cut(step)},
		"one file of two":    {whole, cut(job)},
		"a file of no stage": {whole, cut(`{"type":"summary","leafUuid":"1"}`)},
	} {
		record, err := Read(inputs...)
		if err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		marked := false
		for _, stage := range record.Stages {
			marked = marked || stage.CutAt == 2
			if stage.Name == "docs" && stage.CutAt != 0 {
				t.Errorf("%s: a stage of the whole file is marked", name)
			}
		}
		if !marked {
			t.Errorf("%s: no stage is marked as cut at line 2", name)
		}
	}
}
