package casetest

import (
	"cmp"
	"encoding/json"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/lacuna-critic/lacuna/critic"
)

// decode reads the inside of a YAML mapping into each value, by the names of its JSON form.
func (c *testCase) decode(fields string, into ...any) {
	var mapping map[string]any
	c.must(yaml.Unmarshal([]byte("{"+fields+"}"), &mapping))
	text, err := json.Marshal(mapping)
	c.must(err)
	for _, value := range into {
		c.must(json.Unmarshal(text, value))
	}
}

func (c *testCase) addStage(fields, answers string) {
	stage := critic.Stage{Status: critic.StageSuccess, Answers: answers, At: critic.Place{Line: c.line}}
	extra := struct{ Revision int }{c.revision}
	c.decode(fields, &stage, &extra, &stage.At)
	stage.Revision = extra.Revision
	c.record.Stages = append(c.record.Stages, stage)
}

// addToStage reads a line that adds to the last stage, or starts one if there is none.
func (c *testCase) addToStage(word, rest string) {
	if len(c.record.Stages) == 0 {
		c.addStage("", "")
	}
	stage := &c.record.Stages[len(c.record.Stages)-1]
	at := critic.Place{File: stage.At.File, Line: c.line, Time: stage.At.Time}
	switch text := (critic.Text{Value: rest, At: at}); word {
	case "read":
		stage.Read = append(stage.Read, text)
	case "wrote":
		stage.Wrote = append(stage.Wrote, text)
	case "artifact":
		stage.Artifacts = append(stage.Artifacts, text)
	case "summary":
		stage.Summary = text
	case "claim":
		claim := strings.Split(rest, " @ ")
		stage.Claims = append(stage.Claims, critic.Claim{Text: claim[0], Evidence: claim[1:], At: at})
	case "ran":
		stage.Ran = append(stage.Ran, critic.Command{Command: rest, At: at})
	case "report":
		stage.Report = &critic.TestReport{File: rest}
	case "passed", "failed", "skipped", "broken":
		addTests(stage.Report, word, rest)
	case ">":
		addResult(stage, rest)
	default:
		stage.Events = append(stage.Events, c.event(word, rest, at))
	}
}

func addTests(report *critic.TestReport, how, line string) {
	name, rest, _ := strings.Cut(line, " ")
	group := critic.TestGroup{Class: name}
	if strings.Contains(name, "/") {
		group = critic.TestGroup{File: name}
	}
	count, _ := strconv.Atoi(rest)
	cases := slices.Repeat([]string{"case"}, cmp.Or(count, 1))
	switch how {
	case "passed":
		group.Passed, report.Passed = cases, report.Passed+len(cases)
	case "failed":
		group.Failed, report.Failed = cases, report.Failed+len(cases)
	case "skipped":
		group.Skipped, report.Skipped = []critic.SkippedTests{{Reason: rest, Cases: cases}}, report.Skipped+len(cases)
	default:
		group.Error = "could not be collected"
	}
	if report.Groups = append(report.Groups, group); group.Executed() > 0 {
		report.Suites = append(report.Suites, name)
	}
}

var callEnds = map[string]critic.CallStatus{
	"denied": critic.CallDenied, "rejected": critic.CallRejected, "running": critic.CallRunning,
	"unknown": critic.CallUnknown, "error": critic.CallError,
}

// addResult gives the last command or call a line of output, an exit code or a status.
func addResult(stage *critic.Stage, result string) {
	var call *critic.Call
	if n := len(stage.Ran); n > 0 {
		ran := &stage.Ran[n-1]
		call = &critic.Call{Output: ran.Output, ExitCode: ran.ExitCode}
		defer func() { ran.Output, ran.ExitCode = call.Output, call.ExitCode }()
	} else {
		call = stage.Events[len(stage.Events)-1].Call
	}
	if status, isStatus := callEnds[result]; isStatus {
		call.Status = status
	} else if code, err := strconv.Atoi(strings.TrimPrefix(result, "exit ")); err != nil {
		call.Output += result + "\n"
	} else if call.ExitCode = &code; code != 0 {
		call.Status = critic.CallError
	}
}

func (c *testCase) event(word, rest string, at critic.Place) critic.Event {
	rest, fields, _ := strings.Cut(rest, "  # ")
	event := critic.Event{Role: critic.RoleCall, At: at, Call: &critic.Call{Status: critic.CallOK}}
	switch word {
	case "human:", "agent:", "notice:", "brief:", "interrupt:":
		event.Role, event.Text, event.Call = critic.Role(strings.TrimSuffix(word, ":")), rest, nil
	case "$":
		event.Call.Tool, event.Call.Input = critic.ShellTool, rest
	case "edit", "write":
		event.Call.Tool, event.Call.Input = word+"_file", `{"path":`+strconv.Quote(rest)+`}`
	case "tool":
		event.Call.Tool, event.Call.Input, _ = strings.Cut(rest, " ")
	default:
		c.t.Fatalf("line %d starts with the unknown word %q", c.line, word)
	}
	if c.decode(fields, &event, &event.At); event.Call != nil {
		c.decode(fields, event.Call)
	}
	return event
}
