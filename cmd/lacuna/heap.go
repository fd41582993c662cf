package main

import (
	"os"
	"runtime"
	"runtime/debug"
)

// makeHeapRoom lets the heap grow by 48 MB plus 25% between collections, until release is called.
//
// By default Go collects each time that the heap doubles. The server and a scan keep only a few MB alive, so they would
// collect many times a second, while a large record would take twice its memory. The ballast only counts towards the
// size of the heap: it is never written to, so it uses no real memory.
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
