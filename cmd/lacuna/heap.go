package main

import (
	"os"
	"runtime"
	"runtime/debug"
)

// The room for garbage, in bytes.
const (
	smallRoom = 32 << 20
	largeRoom = 48 << 20
)

// makeHeapRoom lets the heap grow by room plus 25% between collections, until release is called.
//
// By default Go collects each time that the heap doubles. The server and a scan keep only a few MB alive, so they would
// collect many times a second, while a large record would take twice its memory. The ballast only counts towards the
// size of the heap: it is never written to, so it uses no real memory.
func makeHeapRoom(room int) (release func()) {
	if os.Getenv("GOGC") != "" {
		return func() {}
	}
	before, ballast := debug.SetGCPercent(25), make([]byte, 4*room)
	return func() {
		debug.SetGCPercent(before)
		runtime.KeepAlive(ballast)
	}
}

const largeFile = 4 << 20

// makeHeapRoomFor makes room only if a file is large, since that starts with a collection which a small one never needs.
func makeHeapRoomFor(paths []string) (release func()) {
	for _, path := range paths {
		if info, err := os.Stat(path); err == nil && info.Size() > largeFile {
			return makeHeapRoom(smallRoom)
		}
	}
	return func() {}
}
