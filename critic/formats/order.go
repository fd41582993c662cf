package formats

import (
	"cmp"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/lacuna-critic/lacuna/critic"
)

// The phases of a run, by which its files are put in order.
const (
	phaseChanges = iota
	phaseChecks
	phaseReports
	// A file without stages goes last, so that the run has the format of one with some.
	phaseNone
)

// file is one file of a run, with what decides its place among the others.
type file struct {
	record *critic.Record
	phase  int
	// started is its first timestamp, if it has one.
	started time.Time
	// sortName is its name without the extension and with numbers padded, so that run-2 precedes run-10.
	sortName string
}

var digits = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`[0-9]+`) })

func newFile(src *source, record *critic.Record) file {
	f := file{record: record, phase: phaseChecks}
	if len(record.Stages) == 0 {
		f.phase = phaseNone
	}
	for s := range record.Stages {
		stage := &record.Stages[s]
		started := stage.At.Time
		switch {
		case len(stage.Events) > 0:
			f.phase, started = phaseChanges, cmp.Or(started, stage.Events[0].At.Time)
		case len(stage.Wrote) > 0:
			f.phase = phaseChanges
		case stage.Report != nil && len(record.Stages) == 1:
			f.phase, started = phaseReports, stage.Report.Time
		}
		if f.started.IsZero() {
			f.started, _ = time.Parse(time.RFC3339, started) // a file need not have a time
		}
	}
	if src.label != "" {
		stem := strings.TrimSuffix(src.label, filepath.Ext(src.label))
		f.sortName = digits().ReplaceAllStringFunc(stem, func(number string) string { return fmt.Sprintf("%020s", number) }) + "\x00" + src.label
	}
	f.sortName += src.variant
	return f
}

// inFixedOrder orders the files of a run by what they hold, so that the order in which they were given decides nothing.
func inFixedOrder(records []*critic.Record, sources []*source) []*critic.Record {
	files := make([]file, len(records))
	for i := range files {
		files[i] = newFile(sources[i], records[i])
	}
	slices.SortStableFunc(files, func(a, b file) int {
		return cmp.Or(cmp.Compare(a.phase, b.phase), a.started.Compare(b.started), strings.Compare(a.sortName, b.sortName))
	})
	for i, f := range files {
		records[i] = f.record
	}
	if len(records) > 1 {
		dropOutdated(records)
	}
	return records
}

// dropOutdated drops a stage that had not run, or not ended, where another file shows that it has.
func dropOutdated(records []*critic.Record) {
	endedIn := map[critic.StageID]*critic.Record{}
	for _, record := range records {
		for _, stage := range record.Stages {
			if stage.Ended() && stage.Name != "" && endedIn[stage.ID()] == nil {
				endedIn[stage.ID()] = record
			}
		}
	}
	for _, record := range records {
		record.Stages = slices.DeleteFunc(record.Stages, func(stage critic.Stage) bool {
			other := endedIn[stage.ID()]
			return !stage.Ended() && other != nil && other != record
		})
	}
}

// tellNamesakesApart keeps two reports of one name from being taken for a retry.
func tellNamesakesApart(sources []*source) {
	named := map[string]int{}
	for _, src := range sources {
		named[src.name]++
	}
	for _, src := range sources {
		if named[src.name] > 1 {
			src.variant = digest(string(src.data))
		}
	}
}
