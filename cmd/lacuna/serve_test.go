package main

import (
	"bytes"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/lacuna-critic/lacuna/critic/model/modeltest"
	"github.com/lacuna-critic/lacuna/internal/testenv"
)

const owesDeploy = `{"declared":{"capabilities":["deploy"]}}`

// operator returns a function that runs the binary, checks its exit code, and returns stdout and then stderr.
func operator(t *testing.T, env ...string) func(code int, args ...string) (string, string) {
	return func(code int, args ...string) (string, string) {
		t.Helper()
		var stdout, stderr bytes.Buffer
		command := testenv.Command(t, env, args...)
		command.Stdout, command.Stderr = &stdout, &stderr
		if err := command.Run(); command.ProcessState.ExitCode() != code {
			t.Fatalf("lacuna %q: %v, want exit code %d\n%s%s", args, err, code, &stdout, &stderr)
		}
		return strings.TrimSpace(stdout.String()), stderr.String()
	}
}

func TestOperatingAServer(t *testing.T) {
	testenv.EachDatabase(t, func(t *testing.T, db testenv.Database) {
		server := testenv.Serve(t, db, "LACUNA_TOKEN=")
		// As on the server's own machine, the commands are given no token.
		lacuna := operator(t, append(db.Env(), "LACUNA_ADDR="+strings.TrimPrefix(server.URL, "http://"))...)
		prints := func(code int, want string, args ...string) {
			t.Helper()
			if stdout, stderr := lacuna(code, args...); !strings.Contains(stdout+stderr, want) {
				t.Fatalf("lacuna %q printed %q and %q, without %q", args, stdout, stderr, want)
			}
		}
		if file, err := os.Stat(filepath.Join(db.Dir, tokenFile)); err != nil || file.Mode().Perm() != 0o600 {
			t.Fatal(file, err)
		}
		lacuna(0, "serve", "--check")

		secret, _ := lacuna(0, "token", "create", "ci")
		ci := server.As(secret)
		other, _ := lacuna(0, "token", "create", "boss", "--project", "other", "--role", "admin")
		id := server.As(other).Want(200, "GET /v1/whoami", "").Text("id")
		prints(0, id+"  other", "token", "list")
		prints(2, "role must be", "token", "create", "x", "--role", "root")
		prints(2, "unknown command", "token", "make")
		lacuna(0, "token", "revoke", id)

		receiver := testenv.NewReceiver(t, func(w http.ResponseWriter, webhook testenv.Webhook, _ <-chan struct{}) {
			if webhook.Text("type") == "endpoint.test" {
				w.WriteHeader(http.StatusTeapot)
			}
		})
		prints(0, "whsec_", "endpoint", "add", receiver.URL, "--pipeline", "ci/nightly")
		list, _ := lacuna(0, "endpoint", "list")
		endpoint := strings.Fields(strings.Split(list, "\n")[1])[0]
		prints(1, "failed: HTTP 418", "endpoint", "test", endpoint)
		prints(0, "418", "endpoint", "deliveries", endpoint, "--state", "failed")
		prints(0, "whsec_", "endpoint", "rotate", endpoint)

		settings := filepath.Join(t.TempDir(), "settings.yaml")
		if err := os.WriteFile(settings, []byte("\ufeffdeclared:\r\n  targets: {python: [3.10]}\r\nlimits: {lease: 1m}\r\n"), 0o600); err != nil {
			t.Fatal(err)
		}
		lacuna(0, "pipeline", "set", "ci/nightly", settings)
		prints(0, `"python": ["3.10"]`, "pipeline", "show", "ci/nightly")
		ci.Want(202, "POST /v1/runs?pipeline=ci/nightly", `{"stages":[{"name":"build"}]}`)
		webhook := receiver.Await("gap.dispatched", 1)[0]
		lacuna(0, "endpoint", "replay", webhook.ID)
		receiver.Await("gap.dispatched", 2)
		lacuna(0, "pipeline", "excuse", "ci/nightly", webhook.Text("data.fingerprint"), "gone \x1b[2J")
		if excuses, _ := lacuna(0, "pipeline", "excuses", "ci/nightly"); !strings.Contains(excuses, "gone") || strings.Contains(excuses, "\x1b") {
			t.Errorf("printed %q", excuses)
		}
		prints(0, `"disabled": true`, "endpoint", "disable", endpoint, "--json")
		lacuna(0, "endpoint", "remove", endpoint)
		prints(2, "HTTP 404", "endpoint", "remove", endpoint)
		testenv.Eventually(t, "the revoked token is refused", func() bool {
			answer, _ := server.As(other).Try("GET /v1/whoami", "")
			return answer.Status == http.StatusUnauthorized
		})

		server.Stop()
		prints(1, "not ready", "serve", "--check")
		prints(2, "run `lacuna serve`", "endpoint", "list")
	})
}

func TestServeNamesABadSetting(t *testing.T) {
	for _, setting := range []string{"LACUNA_SERVE=both", "LACUNA_SERVE=api", "LACUNA_RETENTION=30", "LACUNA_RATE=-1", "LACUNA_LOG_FORMAT=xml", "LACUNA_TOKEN_FILE=absent"} {
		name, _, _ := strings.Cut(setting, "=")
		if _, stderr := operator(t, "LACUNA_DATA="+t.TempDir(), "LACUNA_ADDR=127.0.0.1:0", setting)(2, "serve"); !strings.Contains(stderr, name) {
			t.Errorf("%s gave %q", setting, stderr)
		}
	}
}

func TestAPIAndWorkerReplicas(t *testing.T) {
	db := testenv.Postgres(t)
	api := testenv.Serve(t, db, "LACUNA_SERVE=api")
	api.Want(202, "POST /v1/runs?id=r&wait=1s", owesDeploy)
	worker := testenv.Serve(t, db, "LACUNA_SERVE=worker", "LACUNA_LOG_FORMAT=json")
	worker.Want(200, "GET /readyz", "")
	worker.Want(404, "GET /v1/runs/r", "")
	if verdict := api.Want(200, "GET /v1/runs/r?wait=1m", ""); verdict.Text("status") != "incomplete" {
		t.Fatal(verdict.Raw)
	}
}

func TestShutdownAnswersWaitersAndLosesNothing(t *testing.T) {
	t.Parallel()
	testenv.EachDatabase(t, func(t *testing.T, db testenv.Database) {
		asked, answer := make(chan struct{}), make(chan struct{})
		model := modeltest.New(t, func(w http.ResponseWriter, r modeltest.Request) {
			close(asked)
			<-answer
			modeltest.Propose()(w, r)
		})
		server := testenv.Serve(t, db, model.Env()...)
		go func() {
			defer close(answer)
			if held, err := server.Try("POST /v1/runs?id=r&wait=5m", owesDeploy); err != nil || held.Status != http.StatusAccepted {
				t.Error(held.Status, err)
			}
		}()
		<-asked
		if code := server.Stop(); code != 0 {
			t.Errorf("exit code %d", code)
		}
		if verdict := testenv.Serve(t, db).Want(200, "GET /v1/runs/r", ""); verdict.Text("critics.1") != "model" {
			t.Errorf("the pass in hand was not finished: %s", verdict.Raw)
		}
	})
}

// Only the choice of token is tested: nothing is sent.
func TestTheLocalTokenStaysOnThisMachine(t *testing.T) {
	t.Setenv("LACUNA_DATA", t.TempDir())
	t.Setenv("LACUNA_TOKEN", "")
	kept, err := keptSecret(filepath.Join(os.Getenv("LACUNA_DATA"), tokenFile))
	if err != nil {
		t.Fatal(err)
	}
	for url, local := range map[string]bool{"": true, "http://localhost:8080": true, "http://[::1]:8080/": true, "https://lacuna.example": false} {
		t.Setenv("LACUNA_URL", url)
		if token, err := serverToken(); (token == kept) != local {
			t.Errorf("%q: %v", url, err)
		}
	}
}
