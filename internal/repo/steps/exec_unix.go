//go:build unix

package steps

import (
	"os"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// SIGPIPE is caught so that a closed output ends the command, and the step is still recorded.
var caughtSignals = []os.Signal{
	syscall.SIGINT, syscall.SIGQUIT, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGUSR1, syscall.SIGUSR2, syscall.SIGPIPE,
}

func forward(s os.Signal, to *os.Process) {
	// A terminal sends its keys' signals to the command too, and many programs take a second one as "stop without cleaning up".
	if s == syscall.SIGPIPE || (s == syscall.SIGINT || s == syscall.SIGQUIT) && inForeground() {
		return
	}
	_ = to.Signal(s) // It may have exited.
}

func inForeground() bool {
	terminal, err := os.Open("/dev/tty")
	if err != nil {
		return false
	}
	defer terminal.Close() //nolint:errcheck // only read
	group, err := unix.IoctlGetInt(int(terminal.Fd()), unix.TIOCGPGRP)
	return err == nil && group == unix.Getpgrp()
}

func resultOf(state *os.ProcessState) Result {
	if status, ok := state.Sys().(syscall.WaitStatus); ok && status.Signaled() {
		return Result{ExitCode: 128 + int(status.Signal()), Signal: status.Signal()}
	}
	return Result{ExitCode: state.ExitCode()}
}

// Exit ends this process as the command ended. A shell stops its script only for a command that an interrupt killed.
func (r Result) Exit() {
	switch r.Signal {
	case syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGKILL:
		_ = syscall.Kill(os.Getpid(), r.Signal.(syscall.Signal))
		time.Sleep(quiet) // The signal may arrive on another thread.
	}
	os.Exit(r.ExitCode)
}
