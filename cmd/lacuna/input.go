package main

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"

	"github.com/lacuna-critic/lacuna/critic"
	"github.com/lacuna-critic/lacuna/critic/formats"
)

// stdinPath stands for standard input among a command's files.
const stdinPath = "-"

// readRun reads a command's files, or standard input, as one record.
func readRun(stdin io.Reader, paths []string) (*critic.Record, error) {
	if len(paths) > 0 && !slices.Contains(paths, stdinPath) {
		return formats.ReadFiles(paths...)
	}
	if len(paths) <= 1 && !isTerminalStream(stdin) {
		return formats.ReadStream("stdin", stdin)
	}
	inputs, err := loadInputs(stdin, paths)
	if err != nil {
		return nil, err
	}
	return formats.Read(inputs...)
}

// loadInputs returns the bytes of a command's files, or of standard input.
func loadInputs(stdin io.Reader, paths []string) ([]formats.Input, error) {
	if len(paths) == 0 {
		if isTerminalStream(stdin) {
			return nil, errors.New("name a file, or pipe a record in; see --help")
		}
		paths = []string{stdinPath}
	}
	inputs := make([]formats.Input, len(paths))
	for i, path := range paths {
		var err error
		if inputs[i], err = loadInput(stdin, path); err != nil {
			return nil, err
		}
	}
	return inputs, nil
}

func loadInput(stdin io.Reader, path string) (formats.Input, error) {
	input, source := formats.Input{Name: "stdin"}, stdin
	var data bytes.Buffer
	if path != stdinPath {
		file, err := os.Open(path)
		if err != nil {
			return input, err
		}
		defer file.Close() //nolint:errcheck // only read
		input.Name, source = path, file
		if info, err := file.Stat(); err == nil {
			data.Grow(int(min(info.Size(), formats.MaxDocumentSize)) + bytes.MinRead)
		}
	}
	_, err := data.ReadFrom(io.LimitReader(source, formats.MaxDocumentSize+1))
	if input.Data = data.Bytes(); len(input.Data) > formats.MaxDocumentSize {
		err = fmt.Errorf("%s: %w: the limit is %d MiB", input.Name, formats.ErrTooLarge, formats.MaxDocumentSize>>20)
	}
	return input, err
}

// withSubagentFiles adds the files that check would find beside a transcript,
// which a server cannot look for.
func withSubagentFiles(paths []string) []string {
	all := slices.Clone(paths)
	for _, path := range paths {
		if filepath.Ext(path) != ".jsonl" {
			continue
		}
		record, err := formats.ReadFiles(path)
		if err != nil {
			continue // The server names the fault.
		}
		seen := map[string]bool{"": true}
		for _, stage := range record.Stages {
			for _, event := range stage.Events {
				if file := event.At.File; !seen[file] {
					if seen[file] = true; !isOneOf(file, all...) {
						all = append(all, file)
					}
				}
			}
		}
	}
	return all
}
