package steps

import (
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"os/signal"
	"sync/atomic"
	"time"
)

// The exit codes that a shell gives for a command that it cannot start.
const (
	exitCannotRun = 126
	exitNotFound  = 127
)

// Result is how a command ended.
type Result struct {
	// ExitCode is what a shell would report: 128 and the number of a signal that ended it.
	ExitCode int
	Signal   os.Signal
	// Output is the start and the end of what it printed.
	Output string
}

// Exec runs a command with this process's input, output and signals. With an error, it could not be started.
func Exec(args []string) (Result, error) {
	var kept keptOutput
	stdout, err := newRelay(os.Stdout, &kept)
	stderr := stdout
	// Two pipes to one file would change the order of its lines.
	if err == nil && !sameFile(os.Stdout, os.Stderr) {
		stderr, err = newRelay(os.Stderr, &kept)
	}
	if err != nil {
		return Result{ExitCode: exitCannotRun}, err
	}
	cmd := exec.Command(args[0], args[1:]...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = os.Stdin, stdout.in, stderr.in

	signals := make(chan os.Signal, 8)
	for _, s := range caughtSignals {
		// One that is ignored, as under nohup, must stay so for the command.
		if !signal.Ignored(s) {
			signal.Notify(signals, s)
		}
	}
	defer signal.Stop(signals)
	if err = cmd.Start(); err == nil {
		go func() {
			for s := range signals {
				forward(s, cmd.Process)
			}
		}()
		_ = cmd.Wait() // ProcessState says how it ended.
	}
	stdout.finish()
	if stderr != stdout {
		stderr.finish()
	}
	switch {
	case errors.Is(err, exec.ErrNotFound) || errors.Is(err, fs.ErrNotExist):
		return Result{ExitCode: exitNotFound, Output: args[0] + ": command not found"}, err
	case err != nil:
		return Result{ExitCode: exitCannotRun, Output: err.Error()}, err
	}
	result := resultOf(cmd.ProcessState)
	result.Output = kept.String()
	return result, nil
}

func sameFile(a, b *os.File) bool {
	infoA, errA := a.Stat()
	infoB, errB := b.Stat()
	return errA == nil && errB == nil && os.SameFile(infoA, infoB)
}

// relay copies what a command writes to a pipe on to a file.
type relay struct {
	in, out, to *os.File
	kept        *keptOutput
	// exited is set once the command has exited.
	exited atomic.Bool
	done   chan struct{}
}

const (
	// quiet is how long to wait for the end of a pipe after the command has exited.
	quiet = 100 * time.Millisecond
	// lateReads is enough reads to empty the largest pipe.
	lateReads, readSize = 34, 32 << 10
)

func newRelay(to *os.File, kept *keptOutput) (*relay, error) {
	out, in, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	r := &relay{in: in, out: out, to: to, kept: kept, done: make(chan struct{})}
	go r.copy()
	return r, nil
}

func (r *relay) copy() {
	defer close(r.done)
	// If nobody reads our output, closing the pipe tells the command so.
	defer r.out.Close() //nolint:errcheck // only read
	buffer := make([]byte, readSize)
	for late := 0; late < lateReads; {
		if r.exited.Load() {
			late++
			_ = r.out.SetReadDeadline(time.Now().Add(quiet))
		}
		n, err := r.out.Read(buffer)
		if errors.Is(err, os.ErrDeadlineExceeded) {
			break
		}
		r.kept.add(buffer[:n])
		if _, writeErr := r.to.Write(buffer[:n]); err != nil || writeErr != nil {
			return
		}
	}
	// The command left a process running, such as a server. It must neither hold the step up nor lose its output.
	cat := exec.Command("cat")
	cat.Stdin, cat.Stdout = r.out, r.to
	_ = cat.Start()
}

func (r *relay) finish() {
	_ = r.in.Close()
	r.exited.Store(true)
	// Windows has no deadlines on pipes, so there the step lasts until its output is closed.
	_ = r.out.SetReadDeadline(time.Now().Add(quiet))
	<-r.done
}
