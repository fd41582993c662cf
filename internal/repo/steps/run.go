package steps

import (
	"bytes"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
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
	// Start is when the run began. An artifact from before then is left over. It is zero if the start is not known.
	Start time.Time
	// EarliestReport is no later than Start, since tests that no step recorded may have run before the first step.
	EarliestReport time.Time
	// CallerStart is when the script or terminal that asks for the verdict was started, or zero.
	CallerStart time.Time

	check               entry
	paths               []string
	firstStep, lastStep time.Time
	// beforeCaller is the latest time known to lie before the caller began.
	beforeCaller time.Time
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

// Current reads the records of dir's repository, less the steps that ran in a folder beside dir.
// outdated says whether the code has changed since a time.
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
	judged := Subfolder(dir)
	lines := make([][][]byte, len(paths))
	for i, path := range paths {
		data, err := os.ReadFile(path)
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
		lines[i] = bytes.Split(bytes.TrimPrefix(data, []byte("\ufeff")), []byte("\n"))
		for n := range lines[i] {
			if e, ok := parseLine(&lines[i][n]); ok && (isWithin(e.Dir, judged) || isWithin(judged, e.Dir)) {
				entries = append(entries, recorded{e, i, n})
			}
		}
	}
	slices.SortStableFunc(entries, func(a, b recorded) int { return a.Started.Compare(b.Started) })

	run.beforeCaller = run.CallerStart
	for i := range entries {
		if e := &entries[i]; e.Caller.Process != run.check.Caller.Process && e.Ended.Before(run.CallerStart.Add(startTolerance)) {
			run.beforeCaller = later(run.beforeCaller, e.Ended)
		}
	}

	kept := make([][][]byte, len(paths))
	for _, step := range run.presentSteps(entries, outdated) {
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

// isWithin compares two results of Subfolder.
func isWithin(inner, outer string) bool {
	return outer == "" || strings.HasPrefix(inner+"/", outer+"/")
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
	didWork := r.check.Caller.Script != "" && later(newest, r.lastStep).After(r.beforeCaller)
	if r.Steps == 0 && r.check.RunID == "" && !didWork {
		return nil
	}
	record, err := Begin(r.Path)
	if err != nil {
		return err
	}
	if !didWork {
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
