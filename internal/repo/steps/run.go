package steps

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/bmatcuk/doublestar/v4"
)

// Run is what the records show of the run that is now being judged.
type Run struct {
	// Path is the record that its steps append to.
	Path string
	// Records hold its steps. Other lines are blank, so that line numbers stay true.
	Records []File
	// Steps counts its steps, and Earlier those that earlier runs left.
	Steps, Earlier int
	// Start is when it began, and no artifact from before then is its own. It is zero where nothing tells.
	Start time.Time
	// EarliestReport is no later than Start, since tests that no step recorded may have run before the first step.
	EarliestReport time.Time
	// CallerStart is when the script or terminal that asks for the verdict was started, or zero.
	CallerStart time.Time

	check               entry
	paths               []string
	firstStep, lastStep time.Time
}

// File is the name and content of a record.
type File struct {
	Name string
	Data []byte
}

// recorded is an entry with its place.
type recorded struct {
	entry
	file, line int
}

// Current reads the records of dir's repository. outdated says whether the code has changed since a time.
func Current(dir string, outdated func(time.Time) bool) (*Run, error) {
	now := time.Now()
	run := &Run{Path: Path(dir), check: entry{Kind: kindCheck, Started: now, Ended: now, RunID: runID(), Caller: findCaller()}}
	run.CallerStart = run.check.Caller.Started
	paths := []string{run.Path}
	if os.Getenv("LACUNA_RECORD") == "" {
		folder := filepath.Dir(run.Path)
		paths, _ = doublestar.Glob(os.DirFS(folder), "**/*.jsonl")
		for i := range paths {
			paths[i] = filepath.Join(folder, paths[i])
		}
	}
	run.paths = paths
	var entries []recorded
	lines := make([][][]byte, len(paths))
	for i, path := range paths {
		data, err := os.ReadFile(path)
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
		lines[i] = bytes.Split(bytes.TrimPrefix(data, []byte("\ufeff")), []byte("\n"))
		for n := range lines[i] {
			if e, ok := parseLine(&lines[i][n]); ok {
				entries = append(entries, recorded{e, i, n})
			}
		}
	}
	slices.SortStableFunc(entries, func(a, b recorded) int { return a.Started.Compare(b.Started) })

	kept := make([][][]byte, len(paths))
	for _, step := range run.choose(entries, outdated) {
		if kept[step.file] == nil {
			kept[step.file] = make([][]byte, len(lines[step.file]))
		}
		kept[step.file][step.line] = lines[step.file][step.line]
	}
	for i, path := range paths {
		if kept[i] != nil {
			run.Records = append(run.Records, File{path, bytes.Join(kept[i], []byte("\n"))})
		}
	}
	return run, nil
}

// parseLine cuts a line down to its entry, which follows half of another if a writer was killed.
func parseLine(line *[]byte) (e entry, ok bool) {
	start := bytes.LastIndex(*line, []byte(`{"lacuna":`))
	if start < 0 {
		return e, false
	}
	*line = (*line)[start:]
	return e, json.Unmarshal(*line, &e) == nil
}

// choose returns the steps of the present run, and sets the run's counts and times.
func (r *Run) choose(entries []recorded, outdated func(time.Time) bool) (chosen []recorded) {
	belongs := func(e *entry) bool { return e.RunID == r.check.RunID }
	if r.check.RunID == "" {
		restart, scriptStart := lastRestart(entries, &r.check), r.check.scriptStart()
		for i := range entries {
			// A process's start is known only to a tick, which the script's last run may reach into.
			if by := entries[i].Caller; by.Script == r.check.Caller.Script && by.Process != r.check.Caller.Process {
				scriptStart = later(scriptStart, entries[i].Started.Add(1))
			}
		}
		// Whatever ran while the script that calls the check was running is of its run.
		belongs = func(e *entry) bool {
			return e.RunID == "" && (!e.Started.Before(scriptStart) || !e.Started.Before(restart) && !outdated(e.Ended))
		}
	}
	var earlierEnd time.Time
	start, earliestReport := r.check.scriptStart(), r.CallerStart
	for i := range entries {
		switch e := &entries[i]; {
		case !belongs(&e.entry):
			if e.Kind == kindStep {
				r.Earlier++
			}
			if len(chosen) == 0 {
				earlierEnd = later(earlierEnd, e.Ended)
			}
		case e.Kind == kindStep:
			chosen = append(chosen, *e)
			start, earliestReport = earlier(start, e.scriptStart()), earlier(earliestReport, e.Caller.Started)
		}
	}
	if r.Steps = len(chosen); r.Steps > 0 {
		r.firstStep, r.lastStep = chosen[0].Started, chosen[r.Steps-1].Started
	}
	if r.Steps == 0 || r.check.RunID != "" {
		// A run with an id may have begun on another machine. Only GitLab says when.
		start, _ = time.Parse(time.RFC3339, os.Getenv("CI_PIPELINE_CREATED_AT"))
		earliestReport = start
	} else {
		// A step that an earlier run left running must not outdate this run's files.
		earlierEnd = earlier(earlierEnd, r.firstStep)
	}
	r.Start, r.EarliestReport = later(start, earlierEnd), later(earliestReport, earlierEnd)
	return chosen
}

// lastRestart returns when the work last started over, or zero. It does so when
//   - a step that has succeeded is run again, by another caller or after a check, or
//   - a script that calls the check, or whose steps have been checked, is started again.
func lastRestart(entries []recorded, check *entry) (start time.Time) {
	succeeded, scripts, checked := map[string]*entry{}, map[string]*entry{}, time.Time{}
	inRun := func(e *entry) bool { return e != nil && !e.Started.Before(start) }
	visit := func(e *entry) {
		work := fmt.Sprintf("%q %q %q %q", e.Stage.Name, e.Stage.Key, e.Stage.Ran.Command, e.Stage.Covered)
		same, sameScript := succeeded[work], scripts[e.Caller.Script]
		switch {
		case inRun(sameScript) && sameScript.Caller.Process != e.Caller.Process && (e.Kind == kindCheck || checked.After(sameScript.Started)):
			start = later(e.scriptStart(), sameScript.Started.Add(1))
		case inRun(same) && same.Caller.Process != e.Caller.Process:
			start = later(e.scriptStart(), same.Started.Add(1))
		case inRun(same) && e.Caller.Script == "" && checked.After(same.Started):
			start = e.Started
		}
		if e.Caller.Script != "" {
			scripts[e.Caller.Script] = e
		}
		if e.Kind == kindCheck {
			checked = e.Ended
		} else if e.Stage.Status == "success" {
			succeeded[work] = e
		}
	}
	for i := range entries {
		if entries[i].RunID == "" {
			visit(&entries[i].entry)
		}
	}
	visit(check)
	return start
}

// scriptStart is when the entry's script began or, if it has none, the entry itself.
func (e *entry) scriptStart() time.Time {
	if e.Caller.Script != "" {
		return e.Caller.Started
	}
	return e.Started
}

// Includes reports whether the run was surely under way at a time.
func (r *Run) Includes(t time.Time) bool {
	return r.Steps > 0 && !t.Before(r.firstStep) || !t.Before(r.check.scriptStart())
}

// HasRead reports whether a file is one of the records.
func (r *Run) HasRead(path string) bool {
	return slices.ContainsFunc(r.paths, func(record string) bool {
		a, _ := filepath.Abs(record)
		b, _ := filepath.Abs(path)
		return a == b
	})
}

// Judged notes in the record that the run has had a verdict, so that the next run can tell its own
// work from this one's. newest is when the last report or artifact was written.
func (r *Run) Judged(newest time.Time) error {
	ranHere := r.check.Caller.Script != "" && newest.After(r.CallerStart)
	if r.Steps == 0 && r.check.RunID == "" && !ranHere {
		return nil
	}
	record, err := Begin(r.Path)
	if err != nil {
		return err
	}
	if !ranHere && r.lastStep.Before(r.CallerStart) {
		// A script that only judges other work is no run of its own.
		record.entry.Caller.Script = ""
	}
	return record.end(kindCheck)
}

func earlier(a, b time.Time) time.Time {
	if a.Before(b) {
		return a
	}
	return b
}

func later(a, b time.Time) time.Time {
	if a.After(b) {
		return a
	}
	return b
}
