package main

import (
	"os"
	"runtime"
	"runtime/debug"
)

const (
	// largeInput is the size from which huge pages save more than they cost to clear.
	largeInput = 8 << 20
	// checkHeap is about what judging a long session needs.
	checkHeap = 26 << 20

	// A scan's heap may grow to three times the sum of scanBallast and what is in use.
	scanBallast = 32 << 20
	scanGrowth  = 200
)

// warmHeapFor prepares the heap for judging the files, if they are large.
func warmHeapFor(paths []string) {
	var size int64
	for _, path := range paths {
		if info, err := os.Stat(path); err == nil {
			size += info.Size()
		}
	}
	if size >= largeInput {
		askForHugePages(checkHeap)
	}
}

// withRoomyHeap runs a scan. Little outlives its session, so by default the
// collector would run after almost every file. The ballast is never touched.
func withRoomyHeap(scan func()) {
	debug.SetGCPercent(scanGrowth)
	ballast := make([]byte, scanBallast)
	askForHugePages(3 * scanBallast)
	scan()
	runtime.KeepAlive(ballast)
}
