package testenv

import (
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
)

// Cluster is a Postgres server that one test has to itself, and so may crash.
type Cluster struct {
	Database
	Addr     string
	t        testing.TB
	bin, dir string
}

// NewCluster starts one on a free loopback port. It needs Postgres's server
// programs, and skips the test without them, or in CI fails it.
func NewCluster(t testing.TB) *Cluster {
	t.Helper()
	found, _ := filepath.Glob("/usr/lib/postgresql/*/bin/pg_ctl")
	if onPath, err := exec.LookPath("pg_ctl"); err == nil {
		found = append(found, onPath)
	}
	if len(found) == 0 && os.Getenv("CI") == "true" {
		t.Fatal("CI must install Postgres's server")
	} else if len(found) == 0 {
		t.Skip("pg_ctl is not installed")
	}
	c := &Cluster{t: t, Addr: FreeAddr(t), bin: filepath.Dir(found[len(found)-1]), dir: SharedDir(t)}
	c.Database = Database{Dir: t.TempDir(), URL: "postgres://postgres@" + c.Addr + "/postgres?sslmode=disable"}
	c.run("initdb", "-D", "data", "-U", "postgres", "--auth=trust", "--encoding=UTF8", "--locale=C", "--no-sync")
	t.Cleanup(func() { c.run("pg_ctl", "stop", "-D", "data", "-m", "immediate") })
	_, port, _ := net.SplitHostPort(c.Addr)
	c.run("pg_ctl", "start", "-D", "data", "-l", "log", "-o", "-c listen_addresses=127.0.0.1 -c unix_socket_directories= -c port="+port)
	return c
}

// Crash stops the server with no checkpoint and starts it again, so that it recovers from its log.
func (c *Cluster) Crash() { c.run("pg_ctl", "restart", "-D", "data", "-l", "log", "-m", "immediate") }

// Freeze stops the server's processes where they are, so that connections stay open and get no answer.
func (c *Cluster) Freeze() (thaw func()) {
	c.t.Helper()
	lockFile, err := os.ReadFile(filepath.Join(c.dir, "data", "postmaster.pid"))
	if err != nil {
		c.t.Fatal(err)
	}
	postmaster, _, _ := strings.Cut(string(lockFile), "\n")
	signal := func(name string) {
		script := `kill -s "$1" "$2" && kill -s "$1" $(pgrep -P "$2")`
		if output, err := exec.Command("sh", "-c", script, "sh", name, postmaster).CombinedOutput(); err != nil {
			c.t.Logf("a process missed SIG%s, as one that has just ended does: %s", name, output)
		}
	}
	signal("STOP")
	thaw = sync.OnceFunc(func() { signal("CONT") })
	c.t.Cleanup(thaw)
	return thaw
}

func (c *Cluster) run(program string, args ...string) {
	c.t.Helper()
	args = append([]string{filepath.Join(c.bin, program)}, args...)
	if os.Geteuid() == 0 {
		// Postgres refuses to run as root.
		args = append([]string{"runuser", "-u", "postgres", "--"}, args...)
	}
	command := exec.Command(args[0], args[1:]...)
	command.Dir = c.dir
	if output, err := command.CombinedOutput(); err != nil {
		c.t.Fatalf("%s: %v\n%s", program, err, output)
	}
}

// SharedDir returns a temporary folder that the postgres user owns when the test runs as root.
func SharedDir(t testing.TB) string {
	t.Helper()
	dir, err := os.MkdirTemp("", "lacuna-test-")
	if err == nil && os.Geteuid() == 0 {
		err = exec.Command("chown", "postgres", dir).Run()
	}
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	if err != nil {
		t.Fatal(err)
	}
	return dir
}
