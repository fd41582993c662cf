//go:build unix

package main

import (
	"context"
	"os/exec"
	"syscall"
)

// shellCommand runs line in a session of its own, so that stopping it stops
// what it started, and a prompt for the terminal fails rather than hangs.
func shellCommand(ctx context.Context, line string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, "sh", "-c", line)
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGTERM) }
	return cmd
}
