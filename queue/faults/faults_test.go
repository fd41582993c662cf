// Package faults_test drives runs through the built binary while things break around it.
//
// LACUNA_TEST_FAULTS=short or full switches it on; CI runs the short version.
// Every server is on loopback and belongs to the test.
package faults_test

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/lacuna-critic/lacuna/internal/testenv"
)

// size returns how many runs to drive and how many faults to deal.
func size(t *testing.T) (runs, faults int) {
	t.Parallel()
	switch mode := os.Getenv("LACUNA_TEST_FAULTS"); {
	case mode == "full":
		return 2000, 12
	case mode == "short" || os.Getenv("CI") == "true":
		return 120, 3
	}
	t.Skip("set LACUNA_TEST_FAULTS to short or full; each takes minutes")
	return 0, 0
}

// fleet is replicas that come back on the same addresses.
type fleet struct {
	t        *testing.T
	db       testenv.Database
	env      []string
	addrs    []string
	replicas []*testenv.Server
}

func newFleet(t *testing.T, db testenv.Database, replicas int, env []string) *fleet {
	f := &fleet{t: t, db: db, env: env}
	for i := range replicas {
		f.addrs = append(f.addrs, testenv.FreeAddr(t))
		f.replicas = append(f.replicas, f.start(i))
	}
	return f
}

func (f *fleet) start(i int) *testenv.Server {
	return testenv.Serve(f.t, f.db, append([]string{"LACUNA_ADDR=" + f.addrs[i]}, f.env...)...)
}

func (f *fleet) kill(i int) {
	f.replicas[i].Kill()
	f.replicas[i] = f.start(i)
}

func TestThreeReplicasOnPostgres(t *testing.T) {
	runs, faults := size(t)
	cluster, random := testenv.NewCluster(t), rand.New(rand.NewPCG(1, 1))
	fleet := newFleet(t, cluster.Database, 3, flakyModel(t))
	newTraffic(t, fleet).drive(runs, faults, func(n int) {
		if n%3 == 1 {
			cluster.Crash()
		} else {
			fleet.kill(random.IntN(3))
		}
	})
}

func TestOneProcessOnSQLite(t *testing.T) {
	runs, faults := size(t)
	fleet := newFleet(t, testenv.SQLite(t), 1, flakyModel(t))
	newTraffic(t, fleet).drive(runs, faults, func(int) { fleet.kill(0) })
}

func TestFullDisk(t *testing.T) {
	runs, faults := size(t)
	db := testenv.SQLite(t)
	if output, err := exec.Command("mount", "-t", "tmpfs", "-o", "size=200m", "tmpfs", db.Dir).CombinedOutput(); err != nil {
		t.Skipf("a small disk could not be mounted: %v: %s", err, output)
	}
	t.Cleanup(func() {
		if output, err := exec.Command("umount", db.Dir).CombinedOutput(); err != nil {
			t.Errorf("umount: %v: %s", err, output)
		}
	})
	fleet := newFleet(t, db, 1, flakyModel(t))
	server := fleet.replicas[0]
	newTraffic(t, fleet).drive(runs, faults, func(n int) {
		filler := filepath.Join(db.Dir, "filler")
		if os.WriteFile(filler, make([]byte, 200<<20), 0o600) == nil {
			t.Fatal("the disk did not fill")
		}
		// SQLite goes on until it has used the room that its files already have.
		var answer testenv.Answer
		for i := 0; i < 1000 && answer.Status != http.StatusServiceUnavailable; i++ {
			answer, _ = server.Try(fmt.Sprintf("POST /v1/runs?draft&id=padding-%d-%d", n, i), `{"goal":"`+noise(20_000)+`","stages":[{"name":"a"}]}`)
		}
		if answer.Status != http.StatusServiceUnavailable {
			t.Fatalf("a post to a full disk got %d", answer.Status)
		}
		server.Want(200, "GET /v1/runs", "")
		time.Sleep(2 * time.Second)
		if err := os.Remove(filler); err != nil {
			t.Fatal(err)
		}
	})
}

// noise is text that does not compress.
func noise(size int) string {
	text := make([]byte, size)
	for i := range text {
		text[i] = "abcdefghijklmnopqrstuvwxyz    "[rand.IntN(30)]
	}
	return string(text)
}
