package formats

import (
	"bytes"
	"cmp"
	"flag"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/lacuna-critic/lacuna/critic"
)

var rewrite = flag.Bool("update", false, "rewrite the want section of each file in testdata")

// fixture is a file of testdata: some inputs, then the outline of their record.
type fixture struct {
	path    string
	archive *txtar.Archive
	inputs  []Input
	want    *txtar.File
}

func fixtures(t testing.TB) []fixture {
	paths, _ := filepath.Glob("testdata/*.txtar")
	var all []fixture
	for _, path := range paths {
		archive := txtar.Parse(contentOf(t, path))
		last := len(archive.Files) - 1
		f := fixture{path: path, archive: archive, want: &archive.Files[last]}
		for _, file := range archive.Files[:last] {
			f.inputs = append(f.inputs, Input{Name: file.Name, Data: file.Data})
		}
		all = append(all, f)
	}
	return all
}

func TestFormats(t *testing.T) {
	for _, f := range fixtures(t) {
		t.Run(filepath.Base(f.path), func(t *testing.T) {
			got := outline(mustRead(t, f.inputs...))
			if *rewrite {
				f.want.Data = []byte(got)
				mustWrite(t, f.path, txtar.Format(f.archive))
			}
			if got != string(f.want.Data) {
				t.Errorf("got:\n%s\nwant:\n%s", got, f.want.Data)
			}
		})
	}
}

func TestReadFilesFindsSubagents(t *testing.T) {
	for _, f := range fixtures(t) {
		if name := filepath.Base(f.path); !strings.HasSuffix(name, "-subagents.txtar") && name != "codex.txtar" {
			continue
		}
		dir := t.TempDir()
		for _, input := range f.inputs {
			mustWrite(t, filepath.Join(dir, input.Name), input.Data)
		}
		session := Input{Name: filepath.Join(dir, f.inputs[0].Name), Data: f.inputs[0].Data}
		child := filepath.Join(dir, f.inputs[1].Name)
		fromDisk, err := ReadFiles(session.Name)
		if err != nil || !strings.Contains(outline(fromDisk), child) {
			t.Errorf("ReadFiles did not follow %s: %v", child, err)
		}
		if strings.Contains(outline(mustRead(t, session)), child) {
			t.Errorf("Read opened %s", child)
		}
	}
}

func TestEveryRealFileIsRead(t *testing.T) {
	for _, path := range corpusFiles(t, "[a-z]*/*.*") {
		folder := filepath.Base(filepath.Dir(path))
		if folder == "otel-other" {
			continue
		}
		record, err := ReadFiles(path)
		if err != nil {
			t.Error(err)
			continue
		}
		if want := strings.Replace(folder, "chat", "openai", 1); record.Format != want || len(record.Stages) == 0 || len(record.Warnings) > 0 {
			t.Errorf("%s: format %s, %d stages, warnings %v", path, record.Format, len(record.Stages), record.Warnings)
		}
		checkStorable(t, record)
	}
}

// A transcript of many chunks, with lines longer than a chunk, is read from disk as from memory.
func TestLongTranscript(t *testing.T) {
	var text bytes.Buffer
	const calls = 600
	for i := range calls {
		fmt.Fprintf(&text, `{"type":"assistant","message":{"content":[{"type":"tool_use","id":"%d","name":"Bash","input":{"command":"make %[1]d"}}]}}`+"\n", i)
		output := strings.Repeat(`line\n`, i*i%997+i/299*100_000+i%100/99*50_000)
		fmt.Fprintf(&text, `{"type":"user","message":{"content":[{"type":"tool_result","tool_use_id":"%d","content":"%sdone %[1]d"}]}}`+"\n", i, output)
	}
	text.WriteString(`{"type":"assis`)
	if text.Len() < (chunksAlone+2)*chunkSize {
		t.Fatal("the transcript ends before other cores help")
	}
	path := filepath.Join(t.TempDir(), "long.jsonl")
	mustWrite(t, path, text.Bytes())
	fromDisk, err := ReadFiles(path)
	if err != nil {
		t.Fatal(err)
	}
	for _, record := range []*critic.Record{fromDisk, mustRead(t, Input{Data: text.Bytes()})} {
		events := record.Stages[0].Events
		if len(events) != calls {
			t.Fatalf("%d events, want %d", len(events), calls)
		}
		if warnings := record.Warnings; len(warnings) != 1 || warnings[0].At.Line != 2*calls+1 {
			t.Errorf("the half-written last line gives %+v", warnings)
		}
		for i, event := range events {
			if output := event.Call.Output; event.At.Line != 2*i+1 || !strings.HasSuffix(output, fmt.Sprint("done ", i)) || len(output) > 17<<10 {
				t.Fatalf("call %d is on line %d, with %d bytes of output", i, event.At.Line, len(output))
			}
		}
	}
}

func mustRead(t testing.TB, inputs ...Input) *critic.Record {
	t.Helper()
	record, err := Read(inputs...)
	if err != nil {
		t.Fatal(err)
	}
	return record
}

func mustWrite(t testing.TB, path string, data []byte) {
	t.Helper()
	if err := cmp.Or(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, data, 0o600)); err != nil {
		t.Fatal(err)
	}
}

// outline prints a record with one line for each thing that has a place.
func outline(record *critic.Record) string {
	o := &outliner{}
	o.line(0, critic.Place{}, record.Format, "id", record.ID, "pipeline", record.Pipeline, "goal", record.Goal,
		"dir", record.Session.Dir, "branch", record.Session.Branch, "planning", record.Session.Planning, "context", record.Context)
	for _, capability := range record.Declared.Capabilities {
		o.line(0, capability.At, "declares", "stage", capability.Name)
		o.coverage(1, "over", capability.Targets)
	}
	o.texts(0, "declares source", record.Declared.Sources)
	o.texts(0, "declares check", record.Declared.Checks)
	o.coverage(0, "declares", record.Declared.Targets)
	for _, stage := range record.Stages {
		o.stage(stage)
	}
	for _, warning := range record.Warnings {
		o.line(0, warning.At, "warning", "", warning.Message)
	}
	return critic.Untagged(o.String())
}

type outliner struct{ strings.Builder }

// line prints the pairs of a name and a value that are set.
func (o *outliner) line(indent int, at critic.Place, head string, pairs ...any) {
	o.WriteString(strings.Repeat("  ", indent) + head)
	for pair := range slices.Chunk(pairs, 2) {
		switch v := pair[1].(type) {
		case string:
			if v != "" {
				fmt.Fprintf(o, " %s%#q", strings.TrimPrefix(pair[0].(string)+"=", "="), v)
			}
		case bool:
			if v {
				fmt.Fprintf(o, " %s", pair[0])
			}
		case *int:
			if v != nil {
				fmt.Fprintf(o, " %s=%d", pair[0], *v)
			}
		}
	}
	if at != (critic.Place{}) {
		o.WriteString(strings.TrimRight(fmt.Sprintf(" @%s:%d%s %s", at.File, at.Line, at.Pointer, at.Time), " "))
	}
	o.WriteString("\n")
}

func (o *outliner) texts(indent int, head string, texts []critic.Text) {
	for _, text := range texts {
		o.line(indent, text.At, head, "", text.Value)
	}
}

func (o *outliner) coverage(indent int, head string, targets map[string]critic.Coverage) {
	for _, dimension := range slices.Sorted(maps.Keys(targets)) {
		c := targets[dimension]
		o.line(indent, c.At, fmt.Sprintf("%s %s %v %d", head, dimension, c.Items, c.Count))
	}
}

func (o *outliner) stage(stage critic.Stage) {
	o.line(0, stage.At, "stage "+string(stage.Status), "", stage.Name, "key", stage.Key, "reason", stage.Reason, "by", stage.By,
		"needs", strings.Join(stage.Needs, ", "), "summary", stage.Summary.Value)
	o.texts(1, "read", stage.Read)
	o.texts(1, "wrote", stage.Wrote)
	o.texts(1, "artifact", stage.Artifacts)
	o.coverage(1, "covered", stage.Covered)
	if stage.Report != nil {
		o.report(stage.Report)
	}
	for _, command := range stage.Ran {
		o.line(1, command.At, "ran", "", command.Command, "exit", command.ExitCode, "output", command.Output)
	}
	for _, claim := range stage.Claims {
		o.line(1, claim.At, "claim", "", claim.Text, "evidence", strings.Join(claim.Evidence, " "))
	}
	for _, event := range stage.Events {
		head, pairs := string(event.Role), []any{"", event.Text}
		if call := event.Call; call != nil {
			head = call.Tool + " " + cmp.Or(string(call.Status), "unknown")
			pairs = []any{"", call.Input, "exit", call.ExitCode, "output", call.Output, "dir", call.Dir,
				"background", call.Background, "by-human", call.ByHuman, "followed", call.Followed, "cut-off", call.CutOff, "partial", call.Partial}
		}
		o.line(1, event.At, head, append(pairs, "model", event.Model, "subagent", event.Subagent, "mid-turn", event.MidTurn, "abandoned", event.Abandoned)...)
	}
}

func (o *outliner) report(report *critic.TestReport) {
	o.line(1, critic.Place{}, fmt.Sprintf("tests %+v in %v", report.Tally, report.Suites), "file", report.File, "time", report.Time)
	for _, group := range report.Groups {
		o.line(2, critic.Place{}, "group", "file", group.File, "class", group.Class, "suite", group.Suite, "error", group.Error, "empty", group.Empty,
			"passed", strings.Join(group.Passed, ", "), "failed", strings.Join(group.Failed, ", "))
		for _, skip := range group.Skipped {
			o.line(3, critic.Place{}, "skipped", "", strings.Join(skip.Cases, ", "), "reason", skip.Reason)
		}
	}
}
