package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"mvdan.cc/sh/v3/syntax"

	"github.com/lacuna-critic/lacuna/critic"
	"github.com/lacuna-critic/lacuna/critic/formats"
	"github.com/lacuna-critic/lacuna/internal/repo/steps"
	"github.com/lacuna-critic/lacuna/internal/report"
)

type runFlags struct {
	stage, key, skip string
	cover            []string
}

func newRunCommand() *cobra.Command {
	var f runFlags
	cmd := &cobra.Command{
		Use:   "run [flags] -- COMMAND [ARG...]",
		Short: "Run a step of a pipeline, and record that it ran",
		Long: `Run starts COMMAND and passes its input, output, exit code and signals through. It appends
what it saw to $LACUNA_RECORD, by default a file in the repository's ignored .lacuna folder,
which "lacuna check --repo" reads. Parallel steps may share the record.`,
		Example: `  lacuna run -- make test
  lacuna run --stage docs --cover locale=de -- mkdocs build -f de.yml
  lacuna run --stage deploy --skip "not a tagged commit"`,
		RunE: f.run,
	}
	flags := cmd.Flags()
	flags.SetInterspersed(false)
	flags.StringVar(&f.stage, "stage", "", "the stage's `NAME` (default: the command)")
	flags.StringVar(&f.key, "key", "", "the `KEY` that tells this step from others of its stage (default: what it covers, or its subfolder)")
	flags.StringArrayVar(&f.cover, "cover", nil, "what the step covers if it succeeds, as `DIMENSION=ITEM,...` (repeatable)")
	flags.StringVar(&f.skip, "skip", "", "run nothing, and record that the stage was skipped for this `REASON`")
	return cmd
}

func (f *runFlags) run(cmd *cobra.Command, args []string) error {
	stage, err := f.describe(args)
	if err != nil {
		return err
	}
	record, recordErr := steps.Begin(steps.Path("."))
	var result steps.Result
	if f.skip == "" {
		if result, err = steps.Exec(args); err != nil {
			fmt.Fprintln(cmd.ErrOrStderr(), "lacuna:", report.Line(err.Error()))
		}
		stage.Ran.ExitCode, stage.Ran.Output = result.ExitCode, formats.Redact(result.Output)
		if result.ExitCode != 0 {
			stage.Status, stage.Reason = string(critic.StageFailed), fmt.Sprintf("exit code %d", result.ExitCode)
		}
	}
	if recordErr == nil {
		recordErr = record.End(stage)
	}
	// The step's own result stands. If it was owed, the check will miss it and say so.
	if recordErr != nil {
		fmt.Fprintln(os.Stderr, "lacuna: the step was not recorded:", report.Line(recordErr.Error()))
	}
	result.Exit()
	return nil
}

// describe returns the stage as it will be if the command succeeds.
func (f *runFlags) describe(args []string) (steps.Stage, error) {
	stage := steps.Stage{Status: string(critic.StageSuccess), Covered: map[string][]string{}}
	command := formats.Redact(shellLine(args))
	switch {
	case f.skip != "" && cmp.Or(f.stage, command) == "":
		return stage, errors.New("--skip needs --stage, to say what was skipped")
	case f.skip != "":
		stage.Status, stage.Reason = string(critic.StageSkipped), formats.Redact(f.skip)
	case len(args) == 0 || args[0] == "":
		return stage, errors.New("name the command, as in: lacuna run --stage test -- make test")
	default:
		stage.Ran.Command = command
	}
	var covered []string
	for _, flag := range f.cover {
		dimension, list, _ := strings.Cut(flag, "=")
		items := strings.Split(list, ",")
		if slices.ContainsFunc(append(items, dimension), func(word string) bool { return strings.TrimSpace(word) == "" }) {
			return stage, fmt.Errorf("--cover %s: write it as DIMENSION=ITEM, such as locale=de", flag)
		}
		stage.Covered[dimension], covered = append(stage.Covered[dimension], items...), append(covered, items...)
	}
	// Without a key of its own, the step for one locale or project would count as a retry of the last.
	stage.Name, stage.Key = cmp.Or(f.stage, command), cmp.Or(f.key, strings.Join(covered, ","), steps.Subfolder("."))
	return stage, nil
}

// shellLine writes arguments as they would be typed.
func shellLine(args []string) string {
	words := slices.Clone(args)
	for i, arg := range args {
		// Quote would also wrap --flag=value, which needs it only as a command's first word.
		if plain := strings.ReplaceAll(arg, "=", "-"); i == 0 || quote(plain) != plain {
			words[i] = quote(arg)
		}
	}
	return strings.Join(words, " ")
}

func quote(word string) string {
	quoted, _ := syntax.Quote(word, syntax.LangBash) // It refuses only NUL, which no argument can hold.
	return quoted
}
