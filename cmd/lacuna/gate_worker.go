package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/lacuna-critic/lacuna/client"
	"github.com/lacuna-critic/lacuna/critic/formats"
	"github.com/lacuna-critic/lacuna/internal/report"
)

// workerGrace is how long a stopped command has to exit, and a finished one's children to close its output.
const workerGrace = 5 * time.Second

// execWorker gives each gap to a shell command.
type execWorker struct {
	command string
	timeout time.Duration
	// log takes the progress lines and the command's standard error.
	log io.Writer
}

func (w *execWorker) handle(ctx context.Context, gap client.Dispatch) (client.Input, error) {
	printed, err := w.run(ctx, gap)
	if err == nil && len(bytes.TrimSpace(printed)) == 0 {
		err = errors.New(`the command printed nothing; it must print its work, such as {"stages": [...]}`)
	}
	return client.File{Data: printed}, err
}

// run returns what the command printed for a gap. env is added to its environment.
func (w *execWorker) run(ctx context.Context, gap client.Dispatch, env ...string) ([]byte, error) {
	again := ""
	if gap.Attempt > 1 {
		again = fmt.Sprintf(" (attempt %d)", gap.Attempt)
	}
	fmt.Fprintf(w.log, "%s: %s%s\n", report.Line(string(gap.Category)), report.Line(gap.Action), again)

	input, err := json.Marshal(gap)
	if err != nil {
		return nil, err
	}
	if w.timeout > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeoutCause(ctx, w.timeout, fmt.Errorf("the command took over %s", w.timeout))
		defer cancel()
	}
	var output resultBuffer
	cmd := shellCommand(ctx, w.command)
	cmd.Stdin, cmd.Stdout, cmd.Stderr, cmd.WaitDelay = bytes.NewReader(append(input, '\n')), &output, w.log, workerGrace
	// With the gate's token, a worker could waive the gap that it was given.
	cmd.Env = slices.DeleteFunc(append(os.Environ(), env...), func(v string) bool { return strings.HasPrefix(v, "LACUNA_TOKEN") })
	cmd.Env = append(cmd.Env, "TRACEPARENT="+gap.Traceparent)

	switch err := cmd.Run(); {
	case ctx.Err() != nil:
		return nil, context.Cause(ctx)
	case output.overflow != nil:
		return nil, output.overflow
	case err != nil && !errors.Is(err, exec.ErrWaitDelay):
		return nil, fmt.Errorf("the command failed: %w", err)
	}
	// PowerShell writes UTF-16. Broken text is replaced, never refused.
	text, _, _ := transform.Bytes(unicode.BOMOverride(transform.Nop), output.data)
	if stated := gjson.GetManyBytes(text, "error", "stages"); stated[0].Str != "" && !stated[1].Exists() && json.Valid(text) {
		return nil, errors.New(stated[0].Str)
	}
	return output.data, nil
}

func (w *execWorker) logFailure(gap client.Dispatch, err error) {
	fmt.Fprintf(w.log, "failed: %s: %s\n", report.Line(gap.Action), report.Line(err.Error()))
}

// resultBuffer holds a command's output, up to the size that can be read as a record.
type resultBuffer struct {
	data     []byte
	overflow error
}

func (b *resultBuffer) Write(p []byte) (int, error) {
	if len(b.data)+len(p) > formats.MaxDocumentSize {
		b.overflow = fmt.Errorf("the command printed over %d MiB", formats.MaxDocumentSize>>20)
		return 0, b.overflow
	}
	b.data = append(b.data, p...)
	return len(p), nil
}
