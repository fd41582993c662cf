package repo

import (
	"bytes"
	"encoding/binary"
	"sync"
	"unsafe"

	"golang.org/x/sys/unix"
)

// eachEntry visits the entries of a folder. A name is valid only during its visit.
// With os.ReadDir, which copies and sorts them, the check of a large checkout misses the benchmark's floor.
func eachEntry(folder string, visit func(name string, isFolder bool)) error {
	opened, err := unix.Open(folder, unix.O_RDONLY|unix.O_DIRECTORY|unix.O_CLOEXEC, 0)
	if err != nil {
		return err
	}
	defer unix.Close(opened) //nolint:errcheck // only read
	buffer := entryBuffers.Get().(*[8 << 10]byte)
	defer entryBuffers.Put(buffer)
	for {
		size, err := unix.ReadDirent(opened, buffer[:])
		if size <= 0 {
			return err
		}
		// getdents64(2) gives the layout of an entry.
		const lengthAt, typeAt, nameAt = 16, 18, 19
		for rest := buffer[:size]; len(rest) > 0; rest = rest[binary.NativeEndian.Uint16(rest[lengthAt:]):] {
			name, kind := unsafe.String(&rest[nameAt], bytes.IndexByte(rest[nameAt:], 0)), rest[typeAt]
			if name != "." && name != ".." {
				visit(name, kind == unix.DT_DIR || kind == unix.DT_UNKNOWN && isFolder(folder+name))
			}
		}
	}
}

var entryBuffers = sync.Pool{New: func() any { return new([8 << 10]byte) }}
