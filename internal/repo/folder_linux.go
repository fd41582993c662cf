package repo

import "golang.org/x/sys/unix"

// appendNames appends the names of a folder's entries. It does without os.File, whose
// set-up for each folder would take the check of a large checkout past the benchmark's floor.
func appendNames(names []string, folder string) ([]string, error) {
	opened, err := unix.Open(folder, unix.O_RDONLY|unix.O_DIRECTORY|unix.O_CLOEXEC, 0)
	if err != nil {
		return names, err
	}
	defer unix.Close(opened) //nolint:errcheck // only read
	var entries [4096]byte
	for {
		size, err := unix.ReadDirent(opened, entries[:])
		if size <= 0 {
			return names, err
		}
		_, _, names = unix.ParseDirent(entries[:size], -1, names)
	}
}
