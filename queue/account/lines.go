package account

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/lacuna-critic/lacuna/critic"
)

const labelStage = "stage"

// Line is one thing that a record says: a declaration, a stage, a command, a message.
type Line struct {
	// Index is its position in Lines.
	Index int          `json:"index"`
	At    critic.Place `json:"at,omitzero"`
	// Label says what kind of thing it is. An event's is its role.
	Label string `json:"label"`
	Tool  string `json:"tool,omitempty"`
	Text  string `json:"text,omitempty"`
	// Status is how a stage, command or call ended.
	Status string `json:"status,omitempty"`
	Output string `json:"output,omitempty"`
	// Owes is set, in an excerpt, on a place of the gap.
	Owes bool `json:"owes,omitempty"`

	call *critic.Call
}

// Lines lays a record out in reading order. The texts are the record's own, whole.
func Lines(record *critic.Record) (lines []Line) {
	eachLine(record, func(line Line) { lines = append(lines, line) })
	return lines
}

func eachLine(record *critic.Record, visit func(Line)) {
	l := listing{visit: visit}
	if record.Goal != "" {
		l.add(Line{Label: "goal", Text: record.Goal})
	}
	for _, capability := range record.Declared.Capabilities {
		l.add(Line{At: capability.At, Label: "must run", Text: capability.Name})
		l.addCoverage("must cover", capability.Targets)
	}
	l.addTexts("must read", record.Declared.Sources)
	l.addCoverage("must cover", record.Declared.Targets)
	l.addTexts("must check", record.Declared.Checks)
	for i := range record.Stages {
		l.addStage(&record.Stages[i])
	}
	if record.Context != "" {
		l.add(Line{Label: "context", Text: record.Context})
	}
}

// listing numbers the lines on their way to visit.
type listing struct {
	visit func(Line)
	count int
}

func (l *listing) add(line Line) {
	line.Index = l.count
	l.count++
	l.visit(line)
}

func (l *listing) addTexts(label string, texts []critic.Text) {
	for _, text := range texts {
		l.add(Line{At: text.At, Label: label, Text: text.Value})
	}
}

func (l *listing) addCoverage(label string, dimensions map[string]critic.Coverage) {
	if len(dimensions) == 0 {
		return
	}
	for _, name := range slices.Sorted(maps.Keys(dimensions)) {
		coverage := dimensions[name]
		targets := cmp.Or(strings.Join(coverage.Items, ", "), strconv.Itoa(coverage.Count))
		if len(coverage.Items) > 0 && coverage.Count > len(coverage.Items) {
			targets += fmt.Sprintf(" (%d in all)", coverage.Count)
		}
		l.add(Line{At: coverage.At, Label: label, Text: name + ": " + targets})
	}
}

func (l *listing) addStage(stage *critic.Stage) {
	name := strings.TrimSpace(stage.Name + " " + stage.Key)
	l.add(Line{At: stage.At, Label: labelStage, Text: name, Status: string(stage.Status), Output: stage.Reason})
	l.addTexts("read", stage.Read)
	l.addTexts("wrote", stage.Wrote)
	l.addTexts("artifact", stage.Artifacts)
	for i := range stage.Events {
		event := &stage.Events[i]
		line := Line{At: event.At, Label: string(event.Role), Text: event.Text}
		if call := event.Call; call != nil {
			line.Tool, line.Text, line.Output, line.call = call.Tool, call.Input, call.Output, call
			line.Status = cmp.Or(exit(call.ExitCode), string(call.Status))
		}
		l.add(line)
	}
	for _, ran := range stage.Ran {
		l.add(Line{At: ran.At, Label: "ran", Text: ran.Command, Output: ran.Output, Status: exit(ran.ExitCode)})
	}
	if report := stage.Report; report != nil {
		l.add(Line{Label: "tests", Text: fmt.Sprintf("%d passed, %d failed, %d skipped", report.Passed, report.Failed, report.Skipped)})
	}
	l.addCoverage("covered", stage.Covered)
	for _, claim := range stage.Claims {
		l.add(Line{At: claim.At, Label: "claim", Text: claim.Text, Output: strings.Join(claim.Evidence, "\n")})
	}
	if stage.Summary.Value != "" {
		l.add(Line{At: stage.Summary.At, Label: "summary", Text: stage.Summary.Value})
	}
}

func exit(code *int) string {
	if code == nil {
		return ""
	}
	return "exit " + strconv.Itoa(*code)
}
