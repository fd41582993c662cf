//go:build linux

package e2e

import (
	"bytes"
	"context"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"
)

// binVariable hands the built binary's folder to the tests inside the namespace.
const binVariable = "LACUNA_TEST_BIN"

func TestMain(m *testing.M) {
	if os.Getenv("LACUNA_TEST_HOSTS") == "" || os.Getenv(binVariable) != "" {
		os.Exit(m.Run())
	}
	if err := runIsolated(); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

// runIsolated builds lacuna, then runs these tests again with no network.
func runIsolated() error {
	bin, err := os.MkdirTemp("", "lacuna-bin")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(bin) }()
	if out, err := exec.Command("go", "build", "-o", bin, "../../../cmd/lacuna").CombinedOutput(); err != nil {
		return fmt.Errorf("%w: %s", err, out)
	}
	tests := exec.Command("sh", append([]string{"-c", `ip link set lo up && exec "$0" "$@"`}, os.Args...)...)
	tests.Env = append(os.Environ(), binVariable+"="+bin)
	tests.Stdout, tests.Stderr = os.Stdout, os.Stderr
	tests.SysProcAttr = &syscall.SysProcAttr{Cloneflags: syscall.CLONE_NEWNET}
	return tests.Run()
}

// machine is a user's home, with a small project in it.
type machine struct {
	*testing.T
	home, project, modules, temporary string
	env                               []string
}

func newMachine(t *testing.T) *machine {
	hosts := os.Getenv("LACUNA_TEST_HOSTS")
	if hosts == "" {
		t.Skip("LACUNA_TEST_HOSTS is not set")
	}
	interfaces, err := net.Interfaces()
	if err != nil {
		t.Fatal(err)
	}
	for _, i := range interfaces {
		if i.Flags&net.FlagUp != 0 && i.Flags&net.FlagLoopback == 0 {
			t.Fatalf("the interface %s could reach other machines", i.Name)
		}
	}
	node, err := exec.LookPath("node")
	if err != nil {
		t.Fatal(err)
	}
	home := t.ArtifactDir()
	m := &machine{T: t, home: home, project: filepath.Join(home, "project"), modules: filepath.Join(hosts, "node_modules")}
	path := strings.Join([]string{os.Getenv(binVariable), filepath.Join(m.modules, ".bin"), filepath.Dir(node), "/usr/bin", "/bin"}, ":")
	temporary := t.TempDir()
	m.env = []string{"HOME=" + home, "PATH=" + path, "TMPDIR=" + temporary, "CLAUDE_CODE_TMPDIR=" + temporary, "XDG_RUNTIME_DIR=" + temporary}
	m.temporary = temporary
	m.write("project/package.json", `{"scripts": {"test": "node --test"}}`)
	m.write("project/sum.test.js", `require("node:test")("adds", () => require("node:assert").equal(require("./sum.js")(1, 2), 3));`)
	m.run("git", "init", "--quiet", "--initial-branch=main")
	return m
}

func (m *machine) write(name, content string) {
	m.Helper()
	path := filepath.Join(m.home, name)
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		m.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		m.Fatal(err)
	}
}

func (m *machine) command(ctx context.Context, args ...string) *exec.Cmd {
	// env finds the program on the machine's own PATH.
	cmd := exec.CommandContext(ctx, "env", args...)
	cmd.Dir, cmd.Env, cmd.WaitDelay = m.project, m.env, time.Second
	return cmd
}

// run returns the standard output of a command that must succeed.
func (m *machine) run(args ...string) string {
	m.Helper()
	ctx, cancel := context.WithTimeout(m.Context(), 3*time.Minute)
	defer cancel()
	cmd := m.command(ctx, args...)
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		m.Fatalf("%v: %v\n%s\n%s", args, err, out, &stderr)
	}
	return string(out)
}
