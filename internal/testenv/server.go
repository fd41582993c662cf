package testenv

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"syscall"
	"testing"
)

// Server is a running `lacuna serve`, with a client that holds its admin token.
type Server struct {
	Client
	process *exec.Cmd
	exited  chan struct{}
	logFile string
}

// Serve starts the binary on db and a free loopback port, with env added to its
// settings, and kills it when the test ends.
func Serve(t testing.TB, db Database, env ...string) *Server {
	t.Helper()
	const token = "the-first-admin-token"
	s := &Server{Client: Client{T: t, Token: token}, exited: make(chan struct{}), logFile: filepath.Join(t.TempDir(), "serve.log")}
	log, err := os.Create(s.logFile)
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = log.Close() }()
	s.process = Command(t, slices.Concat(db.Env(), []string{"LACUNA_ADDR=127.0.0.1:0", "LACUNA_TOKEN=" + token}, env), "serve")
	s.process.Stdout, s.process.Stderr = log, log
	if err := s.process.Start(); err != nil {
		t.Fatal(err)
	}
	go func() {
		_ = s.process.Wait() // Stop reports how it ended.
		close(s.exited)
	}()
	t.Cleanup(func() {
		if s.Kill(); t.Failed() {
			text := s.Log()
			t.Logf("the end of the server's log:\n%s", text[max(0, len(text)-4000):])
		}
	})
	listening := regexp.MustCompile(`listening.*?(http://[^\s"]+)[\s"]`)
	Eventually(t, "the server listens", func() bool {
		select {
		case <-s.exited:
			t.Fatal("the server exited")
		default:
		}
		if match := listening.FindStringSubmatch(s.Log()); match != nil {
			s.URL = match[1]
		}
		return s.URL != ""
	})
	return s
}

// Env returns the variables that point a command at the server.
func (s *Server) Env() []string { return []string{"LACUNA_URL=" + s.URL, "LACUNA_TOKEN=" + s.Token} }

// Log returns all that the server has printed.
func (s *Server) Log() string {
	data, _ := os.ReadFile(s.logFile)
	return string(data)
}

// Kill ends the server with no warning.
func (s *Server) Kill() {
	_ = s.process.Process.Kill() // It may have ended already.
	<-s.exited
}

// Stop asks the server to shut down, and returns its exit code.
func (s *Server) Stop() int {
	_ = s.process.Process.Signal(syscall.SIGTERM)
	<-s.exited
	return s.process.ProcessState.ExitCode()
}
