package model

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
)

// Cache keeps the model's answers by a hexadecimal hash of the request.
type Cache interface {
	Get(ctx context.Context, key string) ([]byte, bool, error)
	Put(ctx context.Context, key string, value []byte) error
}

// DirCache is a Cache in a folder, a file an answer. A file that a crash left
// half-written is not a valid answer, so it is asked again and replaced.
type DirCache string

// Get implements Cache.
func (d DirCache) Get(_ context.Context, key string) ([]byte, bool, error) {
	value, err := os.ReadFile(d.path(key))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, false, nil
	}
	return value, err == nil, err
}

// Put implements Cache.
func (d DirCache) Put(_ context.Context, key string, value []byte) error {
	if err := os.MkdirAll(string(d), 0o700); err != nil {
		return err
	}
	return os.WriteFile(d.path(key), value, 0o600)
}

func (d DirCache) path(key string) string { return filepath.Join(string(d), key+".json") }
