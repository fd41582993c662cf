package main

import (
	"os"
	"runtime"
	"syscall"
)

const (
	// largeInput is the size from which huge pages save more than they cost to clear.
	largeInput = 8 << 20
	// warmHeapSize is about what judging a long session needs.
	warmHeapSize = 26 << 20
)

// warmHeapFor asks for huge pages under the heap's next megabytes. A short
// process otherwise spends a sixth of its time on first touches of small pages.
// It is only advice, so a kernel that declines changes nothing.
func warmHeapFor(paths []string) {
	var size int64
	for _, path := range paths {
		if info, err := os.Stat(path); err == nil {
			size += info.Size()
		}
	}
	if size >= largeInput {
		_ = syscall.Madvise(make([]byte, warmHeapSize), syscall.MADV_HUGEPAGE)
		runtime.GC()
	}
}
