//go:build !linux

package steps

// readProcess knows nothing here, so a caller is told only by its pid.
func readProcess(int) (process, bool) { return process{}, false }
