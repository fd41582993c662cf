//go:build !linux

package repo

import "os"

func eachEntry(folder string, visit func(name string, isFolder bool)) error {
	entries, err := os.ReadDir(folder)
	for _, entry := range entries {
		visit(entry.Name(), entry.IsDir())
	}
	return err
}
