// Package formats reads run records, agent transcripts, traces and CI reports
// into a critic.Record. The format is detected from content.
//
// Every string of a Record is valid UTF-8 without NUL, and has its secrets
// redacted. Long tool output keeps only its start and end.
package formats

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/lacuna-critic/lacuna/critic"
	"github.com/lacuna-critic/lacuna/critic/actions"
)

// Input is the content of one file. Its name appears in errors and places.
type Input struct {
	Name string
	Data []byte
}

// Read reads the inputs as one run. It opens no file, and keeps no reference to Data.
func Read(inputs ...Input) (*critic.Record, error) {
	sources := make([]*source, len(inputs))
	for i, input := range inputs {
		sources[i] = &source{name: input.Name, data: input.Data}
	}
	tellNamesakesApart(sources)
	return readRun(sources)
}

// ReadFiles reads the files as one run, with the transcripts of the subagents
// that they launched. A transcript is streamed, never held whole.
func ReadFiles(paths ...string) (*critic.Record, error) {
	sources := make([]*source, len(paths))
	for i, path := range paths {
		sources[i] = &source{name: path, onDisk: true}
	}
	return readRun(sources)
}

func readRun(sources []*source) (*critic.Record, error) {
	if len(sources) == 0 {
		return nil, errors.New("no input to read")
	}
	// A subagent's file goes last, so that the session which launched it can claim it.
	slices.SortStableFunc(sources, func(a, b *source) int { return cmp.Compare(a.subagentRank(), b.subagentRank()) })
	run := &run{sources: sources, listings: map[string][]string{}}
	var parts []*critic.Record
	var read []*source
	for _, src := range sources {
		if src.claimed {
			continue
		}
		src.run, src.claimed = run, true
		if len(sources) > 1 {
			src.label = src.name
		}
		part, err := src.read()
		if err == nil {
			err = checkScripts(part)
		}
		if err != nil {
			return nil, src.named(err)
		}
		parts, read, run.filesRead = append(parts, part), append(read, src), run.filesRead+1
	}
	run.addSystems(parts)
	record := merge(inFixedOrder(parts, read))
	// One trace may be spread over several files, so its stages are built after the last.
	if run.spans != nil {
		if err := run.addTraces(record); err != nil {
			return nil, sources[0].named(err)
		}
	}
	markCutShort(record, read)
	record.Warnings = append(record.Warnings, run.warnings...)
	sanitize(record)
	return record, nil
}

// markCutShort marks the stages of each file whose last line is damaged. That line may have owed
// something: a session's closing claim, a trace's root span with its declarations, or a job that did not run.
func markCutShort(record *critic.Record, sources []*source) {
	for _, src := range sources {
		if src.cutAt == 0 || len(record.Stages) == 0 {
			continue
		}
		hasStage := false
		for s := range record.Stages {
			if stage := &record.Stages[s]; stage.At.File == src.label {
				stage.CutAt, hasStage = src.cutAt, true
			}
		}
		if !hasStage {
			record.Stages = append(record.Stages, critic.Stage{Status: critic.StageSuccess, CutAt: src.cutAt, At: critic.Place{File: src.label}})
		}
	}
}

// checkScripts refuses a pipeline's script that is too long or too deep to tell which of its steps ran.
func checkScripts(record *critic.Record) error {
	for s := range record.Stages {
		for _, ran := range record.Stages[s].Ran {
			if !actions.CanParse(ran.Command) {
				return fmt.Errorf("%s: %w: a command has more than 20,000 lines and operators; list its steps apart", ran.At, ErrTooLarge)
			}
			if actions.NestsTooDeep(ran.Command) {
				return fmt.Errorf("%s: %w: a command has shells more than 16 deep; list its steps apart", ran.At, ErrTooLarge)
			}
		}
	}
	return nil
}

// run is what the files of one run share.
type run struct {
	sources  []*source
	listings map[string][]string
	warnings []critic.Warning
	// spans holds the spans of all its traces, by trace and span id.
	spans map[[2]string]*span
	// systems gathers the files of each orchestrator, and filesRead tells where their stages belong.
	systems   []system
	filesRead int
}

// maxWarnings keeps a file of garbage from filling the verdict.
const maxWarnings = 20

func (r *run) warn(at critic.Place, format string, args ...any) {
	switch {
	case len(r.warnings) < maxWarnings:
		r.warnings = append(r.warnings, critic.Warning{Message: fmt.Sprintf(format, args...), At: at})
	case len(r.warnings) == maxWarnings:
		r.warnings = append(r.warnings, critic.Warning{Message: "further warnings are left out", At: at})
	}
}

func (s *source) subagentRank() int {
	if strings.HasPrefix(filepath.Base(s.name), "agent-") && strings.HasSuffix(s.name, ".jsonl") {
		return 1
	}
	return 0
}

// merge joins the files of a run: stages in order, declarations added up.
func merge(parts []*critic.Record) *critic.Record {
	record := parts[0]
	if len(parts) == 1 {
		return record
	}
	declarations, context := []critic.Declared{record.Declared}, []string{record.Context}
	for _, part := range parts[1:] {
		if part.Format == runRecordFormat {
			// An id that somebody chose outranks a session's or a job's.
			record.Format = runRecordFormat
			record.ID, record.Pipeline = cmp.Or(part.ID, record.ID), cmp.Or(part.Pipeline, record.Pipeline)
		}
		record.ID, record.Pipeline = cmp.Or(record.ID, part.ID), cmp.Or(record.Pipeline, part.Pipeline)
		record.Goal, record.Session = cmp.Or(record.Goal, part.Goal), cmp.Or(record.Session, part.Session)
		declarations, context = append(declarations, part.Declared), append(context, part.Context)
		record.Stages = append(record.Stages, part.Stages...)
	}
	record.Declared = mergeDeclared(declarations)
	record.Context = strings.Join(slices.DeleteFunc(context, func(text string) bool { return text == "" }), "\n")
	return record
}

// mergeDeclared merges by halves, since each merge copies both sides.
func mergeDeclared(all []critic.Declared) critic.Declared {
	if len(all) == 1 {
		return all[0]
	}
	return mergeDeclared(all[:len(all)/2]).Merge(mergeDeclared(all[len(all)/2:]))
}
