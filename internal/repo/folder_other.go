//go:build !linux

package repo

import "os"

func appendNames(names []string, folder string) ([]string, error) {
	entries, err := os.ReadDir(folder)
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	return names, err
}
