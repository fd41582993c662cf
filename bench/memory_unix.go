//go:build unix

package main

import (
	"os"
	"runtime"
	"syscall"
)

// peakMemory is in MB. Linux starts a child's peak at its parent's, so a row
// that reports memory must run before any that makes this process large.
func peakMemory(state *os.ProcessState) float64 {
	peak := float64(state.SysUsage().(*syscall.Rusage).Maxrss)
	if runtime.GOOS == "darwin" {
		return peak / 1e6
	}
	return peak * 1024 / 1e6
}
