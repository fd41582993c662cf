package main

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/lacuna-critic/lacuna/internal/testenv"
)

func TestBehindPgBouncer(t *testing.T) {
	program := os.Getenv("LACUNA_TEST_PGBOUNCER")
	if program == "" {
		t.Skip("set LACUNA_TEST_PGBOUNCER to the pgbouncer program")
	}
	cluster, addr, dir := testenv.NewCluster(t), testenv.FreeAddr(t), testenv.SharedDir(t)
	_, behind, _ := net.SplitHostPort(cluster.Addr)
	_, port, _ := net.SplitHostPort(addr)
	// With so few connections, nearly every transaction gets another than the one before.
	config := fmt.Sprintf("[databases]\npostgres = host=127.0.0.1 port=%s user=postgres\n[pgbouncer]\nlisten_addr = 127.0.0.1\nlisten_port = %s\n"+
		"unix_socket_dir =\nauth_type = any\npool_mode = transaction\ndefault_pool_size = 4\nserver_round_robin = 1\n", behind, port)
	if os.Geteuid() == 0 {
		config += "user = postgres\n"
	}
	if err := os.WriteFile(filepath.Join(dir, "pgbouncer.ini"), []byte(config), 0o644); err != nil {
		t.Fatal(err)
	}
	pooler := exec.CommandContext(t.Context(), program, filepath.Join(dir, "pgbouncer.ini"))
	if err := pooler.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = pooler.Wait() })
	testenv.Eventually(t, "PgBouncer listens", func() bool {
		conn, err := net.Dial("tcp", addr)
		return err == nil && conn.Close() == nil
	})

	db := testenv.Database{Dir: t.TempDir(), URL: "postgres://postgres@" + addr + "/postgres?sslmode=disable"}
	api := testenv.Serve(t, db, "LACUNA_PGBOUNCER=true", "LACUNA_SERVE=api")
	worker := testenv.Serve(t, db, "LACUNA_PGBOUNCER=true", "LACUNA_SERVE=worker")
	receiver := testenv.NewReceiver(t, nil)
	api.Want(201, "POST /v1/endpoints", `{"url":"`+receiver.URL+`"}`)
	for i := range 10 {
		api.Want(200, fmt.Sprint("POST /v1/runs?route=claim&wait=1m&id=", i), owesDeploy, "Idempotency-Key", fmt.Sprint(i))
		gap := api.Want(200, "POST /v1/gaps/claim", "").Text("gaps.0.id")
		api.Want(202, "POST /v1/gaps/"+gap+"/result", `{"stages":[{"name":"deploy"}]}`)
	}
	receiver.Await("run.completed", 10)
	if log := api.Log() + worker.Log(); strings.Contains(log, "level=ERROR") || strings.Contains(log, "level=WARN") {
		t.Error(log)
	}
}
