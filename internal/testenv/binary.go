package testenv

import (
	"crypto/sha256"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/gofrs/flock"
)

// Root returns the checkout's folder.
func Root() string {
	_, file, _, _ := runtime.Caller(0)
	return filepath.Join(filepath.Dir(file), "..", "..")
}

// build keeps one binary for each checkout, so that every package's tests share
// it and go build links again only when the code has changed.
var build = sync.OnceValues(func() (string, error) {
	cache, err := os.UserCacheDir()
	if err != nil {
		cache = os.TempDir()
	}
	dir := filepath.Join(cache, "lacuna-test", fmt.Sprintf("%.8x", sha256.Sum256([]byte(Root()))))
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return "", err
	}
	lock := flock.New(filepath.Join(dir, "lock"))
	if err := lock.Lock(); err != nil {
		return "", err
	}
	defer func() { _ = lock.Close() }()
	command := exec.Command("go", "build", "-buildvcs=false", "-o", dir, "./cmd/lacuna")
	command.Dir = Root()
	if output, err := command.CombinedOutput(); err != nil {
		return "", fmt.Errorf("go build: %w\n%s", err, output)
	}
	return exec.LookPath(filepath.Join(dir, "lacuna"))
})

// Binary returns the path of the built lacuna.
func Binary(t testing.TB) string {
	t.Helper()
	path, err := build()
	if err != nil {
		t.Fatal(err)
	}
	// go test reuses a passing result until a file that the test opened changes.
	_, _ = os.Stat(path)
	return path
}

// Command returns a run of the binary that sees env and none of the developer's own settings.
func Command(t testing.TB, env []string, args ...string) *exec.Cmd {
	t.Helper()
	command := exec.Command(Binary(t), args...)
	for _, variable := range os.Environ() {
		if !strings.HasPrefix(variable, "LACUNA_") && !strings.HasPrefix(variable, "DATABASE_URL") && !strings.HasPrefix(variable, "OPENAI_") {
			command.Env = append(command.Env, variable)
		}
	}
	command.Env, command.Dir = append(command.Env, env...), t.TempDir()
	return command
}

// FreeAddr returns a loopback address that nothing was listening on a moment ago.
func FreeAddr(t testing.TB) string {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = listener.Close() }()
	return listener.Addr().String()
}

// Eventually fails the test unless done comes true within a minute, which only a hang takes.
func Eventually(t testing.TB, what string, done func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !done(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting until %s", what)
		}
	}
}
