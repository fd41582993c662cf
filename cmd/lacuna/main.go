// Command lacuna finds what a finished run should have done and did not.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"runtime"
	"strings"

	"github.com/spf13/cobra"

	"github.com/lacuna-critic/lacuna/critic/formats"
	"github.com/lacuna-critic/lacuna/internal/report"
)

// The exit codes of every command but hook.
const (
	exitComplete    = 0
	exitNotComplete = 1
	exitCannotJudge = 2
)

// errNotComplete ends a command that has printed its verdict with exit code 1.
var errNotComplete = errors.New("not complete")

func main() {
	// A dependency links the profiler in, which turns on sampling that nothing reads.
	runtime.MemProfileRate = 0
	formats.SetRedactionKey(localRedactionKey)
	os.Exit(run())
}

func run() int {
	root := &cobra.Command{
		Use:           "lacuna",
		Short:         "Find what a finished run should have done and did not",
		SilenceUsage:  true,
		SilenceErrors: true,
	}
	root.AddCommand(
		newCheckCommand(), newGateCommand(), newRunCommand(), newInitCommand(), newExplainCommand(), newSchemaCommand(), newEvalCommand(),
		newInstallCommand(), newUninstallCommand(), newHookCommand(), newScanCommand(), newStatsCommand(), newDismissCommand(), newMCPCommand(),
		newServeCommand(), newTokenCommand(), newEndpointCommand(), newPipelineCommand(), newDoctorCommand(), newVersionCommand(),
	)
	err := root.ExecuteContext(context.Background())
	switch {
	case err == nil:
		return exitComplete
	case errors.Is(err, errNotComplete):
		return exitNotComplete
	default:
		for line := range strings.Lines(formats.Redact(err.Error())) {
			// An error may quote a record, whose text must not drive the terminal.
			fmt.Fprintln(os.Stderr, "lacuna:", report.Line(strings.TrimSuffix(line, "\n")))
		}
		return exitCannotJudge
	}
}
