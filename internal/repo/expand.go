package repo

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"slices"
	"time"

	"github.com/lacuna-critic/lacuna/critic"
	"github.com/lacuna-critic/lacuna/critic/formats"
	"github.com/lacuna-critic/lacuna/internal/repo/steps"
	"github.com/lacuna-critic/lacuna/internal/repo/testfiles"
)

// Expansion is a run with what its checkout adds.
type Expansion struct {
	Record *critic.Record

	// inputs and found are what Record was read from.
	inputs   []formats.Input
	found    *findings
	checkout *Checkout
	run      *steps.Run
	// given names the files that the user gave.
	given []string
	// newest is when the last report or artifact was written.
	newest    time.Time
	tests     []testfiles.Result
	artifacts []critic.Text
}

// findings is what a look at the checkout adds to a record.
type findings struct{ formats.Checkout }

func (f *findings) add(kind critic.Kind, path string) {
	if f.Found == nil {
		f.Found = map[critic.Kind][]string{}
	}
	f.Found[kind] = append(f.Found[kind], path)
}

func (f *findings) warn(at critic.Place, format string, args ...any) {
	f.Warnings = append(f.Warnings, critic.Warning{Message: fmt.Sprintf(format, args...), At: at})
}

func (f *findings) input() (formats.Input, error) {
	data, err := json.Marshal(map[string]formats.Checkout{formats.CheckoutKey: f.Checkout})
	return formats.Input{Name: "--repo", Data: data}, err
}

// Expand adds the recorded steps and all that the checkout owes to a run's files, and leaves out what earlier runs left.
func (c *Checkout) Expand(given []formats.Input) (*Expansion, error) {
	run, err := steps.Current(c.dir, c.movedAfter)
	if err != nil {
		return nil, err
	}
	found := &findings{}
	e := &Expansion{checkout: c, run: run, found: found}
	for _, record := range run.Records {
		e.inputs = append(e.inputs, formats.Input(record))
	}
	for _, input := range given {
		if !run.HasRead(input.Name) {
			e.inputs, e.given = append(e.inputs, input), append(e.given, input.Name)
		}
	}
	if e.Record, err = read(e.inputs); err != nil {
		return nil, err
	}
	if err := e.dropLeftovers(); err != nil {
		return nil, err
	}
	results, advice := c.matchTests(e.Record)
	files, err := c.files()
	if err != nil {
		return nil, err
	}
	if len(files.unreadable) > 0 {
		found.warn(critic.Place{}, "cannot look for untracked files in %s; make that readable, or have git ignore it",
			critic.List(files.unreadable, ""))
	}
	if found.Declared, e.artifacts, err = c.readDeclared(e.Record); err != nil {
		return nil, err
	}
	e.addTests(results, advice)
	e.addArtifacts()
	if err := c.addWhen(found); err != nil {
		return nil, err
	}
	if found.Declared.IsZero() && len(given)+run.Steps == 0 {
		return nil, errors.New("--repo " + c.dir + ": found no test file, report, recorded step or declaration to judge")
	}
	added := found.Record()
	e.Record.Declared = e.Record.Declared.Merge(added.Declared)
	e.Record.Stages, e.Record.Warnings = append(e.Record.Stages, added.Stages...), append(e.Record.Warnings, added.Warnings...)
	// This fails only in a checkout that cannot be written to, where no later run will find this one's steps.
	_ = run.Judged(e.newest)
	return e, nil
}

// Inputs returns the run as files, for a server to read as the same Record.
func (e *Expansion) Inputs() ([]formats.Input, error) {
	input, err := e.found.input()
	return append(slices.Clone(e.inputs), input), err
}

func read(inputs []formats.Input) (*critic.Record, error) {
	if len(inputs) == 0 {
		return &critic.Record{}, nil
	}
	return formats.Read(inputs...)
}

// writtenAt is when an input was written. One that came through a pipe is new.
func writtenAt(name string) time.Time {
	if info, err := os.Stat(name); err == nil && info.Mode().IsRegular() {
		return info.ModTime()
	}
	return time.Now()
}

// dropLeftovers reads the run again without the reports of earlier runs, if it has any.
func (e *Expansion) dropLeftovers() (err error) {
	if e.run.Steps == 0 && e.run.Earlier > 0 {
		e.found.warn(critic.Place{File: e.run.Path}, "this record has only steps of earlier runs, which are no evidence")
	}
	leftOver, first, why := map[string]bool{}, "", ""
	for i := range e.Record.Stages {
		report := e.Record.Stages[i].Report
		if report == nil {
			continue
		}
		written := writtenAt(report.File)
		if reason := e.checkout.leftOver(written, e.run.EarliestReport, e.run); reason != "" {
			leftOver[report.File], first, why = true, cmp.Or(first, report.File), cmp.Or(why, reason)
		} else if written.After(e.newest) {
			e.newest = written
		}
	}
	if len(leftOver) == 0 {
		return nil
	}
	if len(leftOver) > 1 {
		why += fmt.Sprintf(". So are %d more", len(leftOver)-1)
	}
	e.found.warn(critic.Place{File: first}, "this report is left over from an earlier run, and is no evidence: %s", why)
	e.inputs = slices.DeleteFunc(e.inputs, func(input formats.Input) bool { return leftOver[input.Name] })
	e.Record, err = read(e.inputs)
	return err
}

// matchTests holds the checkout's test files to a record's reports.
func (c *Checkout) matchTests(record *critic.Record) (results []testfiles.Result, advice []string) {
	var reports []testfiles.Report
	for i := range record.Stages {
		if report := record.Stages[i].Report; report != nil {
			written := writtenAt(report.File)
			reports = append(reports, testfiles.Report{
				TestReport: report, Path: c.relative(report.File),
				Predates: func(name string, modified time.Time) bool { return c.changedAfter(name, modified, written) },
			})
		}
	}
	// The folders are still being read, and seldom hold an untracked test.
	if results, advice = c.trackedTests().Match(reports); c.tests() != c.trackedTests() {
		return c.tests().Match(reports)
	}
	return results, advice
}

func (e *Expansion) addTests(results []testfiles.Result, advice []string) {
	for _, text := range advice {
		e.found.warn(critic.Place{}, "%s", text)
	}
	e.tests, e.found.Declared.Files = results, slices.Grow(e.found.Declared.Files, len(results))
	for _, result := range results {
		owed := critic.OwedFile{Kind: critic.KindTest, Path: result.Path, Why: result.Why}
		switch result.State {
		case testfiles.Passed, testfiles.Failed:
			e.found.add(critic.KindTest, result.Path)
			// Most files ran, and the record is far smaller without their places.
			e.found.Declared.Files = append(e.found.Declared.Files, owed)
			continue
		case testfiles.Broken:
			continue // Its report's own error is a gap already.
		case testfiles.Unreported:
			owed.Language = result.Language
		case testfiles.Excused:
			owed.State = critic.Excused
		case testfiles.Unknown:
			owed.State = critic.Unverifiable
		case testfiles.NotRun:
		}
		owed.At = e.checkout.placeOf(result.Path)
		e.found.Declared.Files = append(e.found.Declared.Files, owed)
	}
}

func (e *Expansion) addArtifacts() {
	for _, artifact := range e.artifacts {
		written, fault := e.checkout.artifactTime(artifact.Value)
		if fault == "" {
			if why := e.checkout.artifactLeftOver(written, e.run); why != "" {
				fault = "it is left over from an earlier run: " + why
			}
		}
		if fault == "" {
			e.found.add(critic.KindWrite, artifact.Value)
			if written.After(e.newest) {
				e.newest = written
			}
		}
		owed := critic.OwedFile{Kind: critic.KindWrite, Path: artifact.Value, Why: fault, At: artifact.At}
		e.found.Declared.Files = append(e.found.Declared.Files, owed)
	}
}
