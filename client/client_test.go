package client_test

import (
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os/exec"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"

	"github.com/lacuna-critic/lacuna/client"
	"github.com/lacuna-critic/lacuna/critic"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func TestNewRefusesWhatCannotWork(t *testing.T) {
	for _, c := range [][2]string{{"localhost:8080", "t"}, {"ftp://host", "t"}, {"", "t"}, {"http://127.0.0.1", " \n"}} {
		if _, err := client.New(c[0], c[1]); err == nil {
			t.Errorf("accepted %q", c)
		}
	}
}

func TestOnlyTemporaryRefusalsAreRetried(t *testing.T) {
	for _, c := range []struct {
		status     int
		retryAfter string
		requests   int32
	}{{503, "0", 2}, {502, "", 2}, {429, "0", 2}, {409, "0", 2}, {409, "", 1}, {401, "", 1}, {307, "", 1}} {
		t.Run(fmt.Sprint(c), func(t *testing.T) {
			t.Parallel()
			var requests atomic.Int32
			server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
				requests.Add(1)
				w.Header().Set("Location", "/elsewhere")
				w.Header().Set("Retry-After", c.retryAfter)
				http.Error(w, "<html>a proxy's page</html>", c.status)
			}))
			defer server.Close()
			_, err := must(client.New(server.URL, "token", client.WithRetries(1))).Review(t.Context(), "run")
			if problem, ok := errors.AsType[*client.Problem](err); !ok || problem.Status != c.status || requests.Load() != c.requests {
				t.Errorf("%v after %d requests", err, requests.Load())
			}
		})
	}
}

func TestAnotherServersAnswerDoesNotOpenTheGate(t *testing.T) {
	for _, body := range []string{"{}", "<html>", ""} {
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, body) }))
		if _, err := must(client.New(server.URL, "token")).Gate(t.Context(), client.Record{}, nil, client.GateOptions{}); err == nil {
			t.Errorf("%q opened the gate", body)
		}
		server.Close()
	}
}

func TestVerifier(t *testing.T) {
	const secret, other = "whsec_dGhlIGVuZHBvaW50J3Mgb3duIHRlc3Qga2V5", "whsec_YW5vdGhlciBlbmRwb2ludCdzIHRlc3Qga2V5"
	const body = `{"type":"gap.dispatched","timestamp":"2027-01-01T00:00:00Z","data":{"id":"gap_1","run_id":"r","attempt":2}}`
	deliver := func(signedWith string, age time.Duration, sent string) (*client.Event, error) {
		at := time.Now().Add(-age)
		request := httptest.NewRequest(http.MethodPost, "/", strings.NewReader(sent))
		request.Header.Set("Webhook-Id", "msg_1")
		request.Header.Set("Webhook-Timestamp", strconv.FormatInt(at.Unix(), 10))
		request.Header.Set("Webhook-Signature", must(must(standardwebhooks.NewWebhook(signedWith)).Sign("msg_1", at, []byte(body))))
		return must(client.NewVerifier(secret + "\n")).Verify(request)
	}
	if event, err := deliver(secret, 0, body); err != nil || event.ID != "msg_1" || event.Gap.ID != "gap_1" || event.Gap.Attempt != 2 {
		t.Errorf("a good delivery: %+v, %v", event, err)
	}
	if _, err := deliver(other, 0, body); err == nil {
		t.Error("accepted another secret")
	}
	if _, err := deliver(secret, time.Hour, body); err == nil {
		t.Error("accepted an old delivery")
	}
	if _, err := deliver(secret, 0, body+" "); err == nil {
		t.Error("accepted a changed body")
	}
	if _, err := client.NewVerifier("whsec_"); err == nil {
		t.Error("accepted an empty secret")
	}
}

func TestStageRecordsACommandAsItRan(t *testing.T) {
	var stage client.Stage
	err := stage.Run(exec.Command("sh", "-c", "echo two words; exit 3"))
	if err == nil || stage.Status != critic.StageFailed || len(stage.Ran) != 1 {
		t.Fatalf("%+v, %v", stage, err)
	}
	if ran := stage.Ran[0]; ran.Command != "sh -c 'echo two words; exit 3'" || *ran.ExitCode != 3 || ran.Output != "two words\n" {
		t.Errorf("%+v", ran)
	}
	if err := stage.Run(exec.Command("no-such-program")); err == nil || len(stage.Ran) != 1 {
		t.Errorf("a command that never started is recorded as run: %+v, %v", stage.Ran, err)
	}
}
