package main

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/mattn/go-isatty"
	"github.com/spf13/cobra"

	"github.com/lacuna-critic/lacuna/critic"
	"github.com/lacuna-critic/lacuna/internal/report"
)

// verdictOutput is the flags that say how and where a command writes its verdict.
type verdictOutput struct {
	json    bool
	format  string
	verbose bool
	reports []string

	stdout report.Format
	files  []reportFile
}

type reportFile struct {
	format report.Format
	path   string
}

func (o *verdictOutput) addFlags(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.BoolVar(&o.json, "json", false, "short for --format json")
	flags.StringVar(&o.format, "format", "text", "print the verdict as "+report.Names())
	flags.StringArrayVar(&o.reports, "report", nil, "also write the verdict to a file, as `FORMAT=PATH` (repeatable)")
	flags.BoolVarP(&o.verbose, "verbose", "v", false, "list what was excused, unverifiable or dropped, and each gap's ids")
}

// parse checks the flags before any work is done, so that a typo does not cost a verdict.
func (o *verdictOutput) parse(cmd *cobra.Command, inputs []string) (err error) {
	if o.json {
		if cmd.Flags().Changed("format") && !strings.EqualFold(o.format, "json") {
			return fmt.Errorf("--json contradicts --format %s", o.format)
		}
		o.format = "json"
	}
	if o.stdout, err = report.Lookup(o.format); err != nil {
		return err
	}
	for _, flag := range o.reports {
		name, path, _ := strings.Cut(flag, "=")
		if path == "" {
			return fmt.Errorf("--report %s: write it as FORMAT=PATH, such as sarif=lacuna.sarif", flag)
		}
		if isOneOf(path, inputs...) {
			return fmt.Errorf("--report %s would overwrite an input", flag)
		}
		format, err := report.Lookup(name)
		if err != nil {
			return fmt.Errorf("--report %s: %w", flag, err)
		}
		o.files = append(o.files, reportFile{format, path})
	}
	return nil
}

// write reports a verdict on the record read from inputs, and returns
// errNotComplete unless it opens the gate.
func (o *verdictOutput) write(stdout io.Writer, verdict critic.Verdict, inputs []string) error {
	options := report.Options{Verbose: o.verbose, Version: version()}
	if len(inputs) > 0 && inputs[0] != stdinPath {
		options.File = inputs[0]
	}
	onScreen := options
	onScreen.Color = wantsColor(stdout)
	if err := o.stdout.Write(stdout, verdict, onScreen); err != nil {
		return err
	}
	for _, file := range o.files {
		var content bytes.Buffer
		if err := file.format.Write(&content, verdict, options); err != nil {
			return err
		}
		if err := os.WriteFile(file.path, content.Bytes(), 0o666); err != nil {
			return fmt.Errorf("--report %s: %w", file.format.Name, err)
		}
	}
	if verdict.Status != critic.StatusComplete {
		return errNotComplete
	}
	return nil
}

// wantsColor reports whether w is a terminal that takes colour. NO_COLOR and FORCE_COLOR overrule it.
func wantsColor(w io.Writer) bool {
	if os.Getenv("NO_COLOR") != "" {
		return false
	}
	return os.Getenv("FORCE_COLOR") != "" || isTerminalStream(w) && os.Getenv("TERM") != "dumb"
}

func isTerminalStream(stream any) bool {
	file, ok := stream.(*os.File)
	return ok && isatty.IsTerminal(file.Fd())
}

// isOneOf reports whether path is one of the files, however either is spelled.
func isOneOf(path string, files ...string) bool {
	info, err := os.Stat(path)
	if err != nil {
		return false
	}
	return slices.ContainsFunc(files, func(file string) bool {
		other, err := os.Stat(file)
		return err == nil && os.SameFile(info, other)
	})
}
