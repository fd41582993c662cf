package main

import (
	"os"
	"runtime"
	"runtime/debug"
)

// makeHeapRoom lets the heap grow by 48 MB and a quarter between collections, until release is called. By default it
// doubles. The server and a scan keep only a few MB, so they would collect many times a second and be too slow for the
// benchmark's floors, while a large record would take twice its memory. The ballast is never touched.
func makeHeapRoom() (release func()) {
	if os.Getenv("GOGC") != "" {
		return func() {}
	}
	before, ballast := debug.SetGCPercent(25), make([]byte, 4*48<<20)
	return func() {
		debug.SetGCPercent(before)
		runtime.KeepAlive(ballast)
	}
}
