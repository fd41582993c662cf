package repo

import (
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/lacuna-critic/lacuna/critic"
	"github.com/lacuna-critic/lacuna/critic/formats"
	"github.com/lacuna-critic/lacuna/internal/repo/testfiles"
)

// Work is what a worker does in the checkout for one gap.
type Work struct {
	// Record is where its steps are to be recorded.
	Record string

	expansion *Expansion
	started   time.Time
}

// BeginWork prepares for a worker that is about to start. The caller must Close it.
func (e *Expansion) BeginWork() (*Work, error) {
	folder, err := os.MkdirTemp("", "lacuna-work-")
	if err != nil {
		return nil, err
	}
	// The folder was stamped by the clock that will stamp the worker's files.
	return &Work{Record: filepath.Join(folder, "worker.jsonl"), expansion: e, started: modified(folder)}, nil
}

// Close removes the worker's record.
func (w *Work) Close() { _ = os.RemoveAll(filepath.Dir(w.Record)) }

// Evidence returns all that shows what the worker did: the steps that it recorded, a record that it
// printed, the reports that it wrote, and what these and the checkout now show. It is empty if nothing does.
func (w *Work) Evidence(printed []byte) ([]formats.Input, error) {
	e := w.expansion
	c, err := Open(e.checkout.dir, e.checkout.options)
	if err != nil {
		return nil, err
	}
	reports, err := c.FindReports()
	if err != nil {
		return nil, err
	}
	for _, input := range e.given {
		reports = append(reports, filepath.Clean(input))
	}
	candidates := []formats.Input{{Name: "output", Data: printed}}
	for _, name := range append([]string{w.Record}, slices.Compact(slices.Sorted(slices.Values(reports)))...) {
		if w.wrote(modified(name)) {
			data, _ := os.ReadFile(name)
			candidates = append(candidates, formats.Input{Name: name, Data: data})
		}
	}
	// A worker may print anything, and another may be half way through a report.
	inputs := slices.DeleteFunc(candidates, func(input formats.Input) bool {
		record, err := formats.Read(input)
		return err != nil || len(record.Stages) == 0
	})
	record, err := read(inputs)
	if err != nil {
		return nil, err
	}
	found := &findings{}
	w.findTests(c, record, found)
	for _, artifact := range e.artifacts {
		if written, fault := c.artifactTime(artifact.Value); fault == "" && w.wrote(written) {
			found.add(critic.KindWrite, artifact.Value)
		}
	}
	for _, when := range c.options.When {
		for _, glob := range when.Change {
			if written, fault := c.artifactTime(glob); fault == "" && w.wrote(written) {
				found.add(critic.KindWrite, glob)
			}
		}
	}
	if len(found.Found) == 0 {
		return inputs, nil
	}
	input, err := found.input()
	return append(inputs, input), err
}

func (w *Work) wrote(at time.Time) bool { return !at.Before(w.started) }

// findTests finds the files whose tests the worker ran and saw pass. To give a file
// the name that its runner wants is a repair, so a file that is gone counts if a new one with its tests does.
func (w *Work) findTests(c *Checkout, record *critic.Record, found *findings) {
	known := map[string]bool{}
	for _, before := range w.expansion.tests {
		known[before.Path] = true
	}
	results, _ := c.matchTests(record)
	for _, result := range results {
		if result.State != testfiles.Passed {
			continue
		}
		if found.add(critic.KindTest, result.Path); known[result.Path] {
			continue
		}
		for _, before := range w.expansion.tests {
			if len(before.Tests) > 0 && modified(c.onDisk(before.Path)).IsZero() && slices.Equal(before.Tests, c.tests().TestsOf(result.Path)) {
				found.add(critic.KindTest, before.Path)
			}
		}
	}
}
