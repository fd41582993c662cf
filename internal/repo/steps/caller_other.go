//go:build !linux

package steps

// readProcess needs Linux's /proc. On other systems a caller is identified only by its pid.
func readProcess(int) (process, bool) { return process{}, false }
