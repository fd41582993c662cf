package main

import "runtime"

// makeHeapRoom has Go collect garbage less often, until release is called. The server and a scan keep only
// a few MB, so by default they would collect many times a second, and be too slow for the benchmark's floors.
// A higher GOGC would multiply the memory that a large record takes. This adds a fixed amount, and is never touched.
func makeHeapRoom() (release func()) {
	ballast := make([]byte, 48<<20)
	return func() { runtime.KeepAlive(ballast) }
}
