package main

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
)

// bench is what every row is given.
type bench struct {
	// lacuna is the path of the binary under test.
	lacuna string
	// root is the checkout, scratch is removed at the end, and cache is kept.
	root, scratch, cache string
	corpus               string
	runs                 int
}

func (b *bench) prepare(ctx context.Context) error {
	module, err := exec.CommandContext(ctx, "go", "env", "GOMOD").Output()
	if err != nil {
		return fmt.Errorf("find the checkout: %w", err)
	}
	b.root = filepath.Dir(strings.TrimSpace(string(module)))
	b.corpus = cmp.Or(b.corpus, filepath.Join(b.root, "..", "shared", "corpus"))
	if b.cache == "" {
		userCache, err := os.UserCacheDir()
		if err != nil {
			return err
		}
		b.cache = filepath.Join(userCache, "lacuna-bench")
	}
	if b.scratch, err = os.MkdirTemp("", "lacuna-bench-"); err != nil {
		return err
	}
	fmt.Printf("%s/%s, %d cores, %s\n", runtime.GOOS, runtime.GOARCH, runtime.NumCPU(), runtime.Version())
	if b.lacuna != "" {
		b.lacuna, err = filepath.Abs(b.lacuna)
		return err
	}
	b.lacuna = filepath.Join(b.scratch, "lacuna")
	return setUp(ctx, []string{"CGO_ENABLED=0"}, "go", "build", "-C", b.root, "-trimpath", "-ldflags=-s -w", "-o", b.lacuna, "./cmd/lacuna")
}

func (b *bench) cleanUp() { _ = os.RemoveAll(b.scratch) }

// setUp runs a command that is not measured.
func setUp(ctx context.Context, env []string, args ...string) error {
	cmd := exec.CommandContext(ctx, args[0], args[1:]...)
	cmd.Env = append(os.Environ(), env...)
	if output, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("%s: %w\n%s", strings.Join(args, " "), err, output)
	}
	return nil
}

// corpusFiles returns the files of the corpus that match any of the patterns.
func (b *bench) corpusFiles(patterns ...string) ([]string, error) {
	var files []string
	for _, pattern := range patterns {
		matches, err := filepath.Glob(filepath.Join(b.corpus, pattern))
		if err != nil {
			return nil, err
		}
		files = append(files, matches...)
	}
	if len(files) == 0 {
		return nil, fmt.Errorf("%w: no transcripts in %s; name a folder with -corpus", errSkipped, b.corpus)
	}
	return files, nil
}

// join writes the files one after another to path, and returns its size.
func join(path string, files []string) (size int64, err error) {
	err = writeFile(path, func(out io.Writer) error {
		for _, file := range files {
			in, err := os.Open(file)
			if err != nil {
				return err
			}
			n, err := io.Copy(out, in)
			size += n
			_ = in.Close()
			if err != nil {
				return err
			}
		}
		return nil
	})
	return size, err
}

// writeFile creates a file, and its folders, from what write produces.
func writeFile(path string, write func(io.Writer) error) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	return cmp.Or(write(file), file.Close())
}
