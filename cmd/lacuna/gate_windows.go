package main

import (
	"context"
	"os/exec"
	"syscall"
)

// shellCommand passes line as typed, because cmd.exe does not read Go's quoting of arguments.
func shellCommand(ctx context.Context, line string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, "cmd")
	cmd.SysProcAttr = &syscall.SysProcAttr{CmdLine: `cmd /S /C "` + line + `"`}
	return cmd
}
