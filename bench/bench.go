package main

import (
	"bufio"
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
	// scratch is removed at the end, and cache is kept.
	scratch, cache string
	sessions       string
	runs           int
	// lastServer is how the server that ran last ended.
	lastServer *os.ProcessState
}

func (b *bench) prepare(ctx context.Context) (err error) {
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
	const program = "github.com/lacuna-critic/lacuna/cmd/lacuna"
	return setUp(ctx, []string{"CGO_ENABLED=0"}, "go", "build", "-trimpath", "-ldflags=-s -w", "-o", b.lacuna, program)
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

// writeFile creates a file, and its folders, from what write produces.
func writeFile(path string, write func(io.Writer) error) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	out := bufio.NewWriter(file)
	return cmp.Or(write(out), out.Flush(), file.Close())
}
