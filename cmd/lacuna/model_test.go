package main

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/lacuna-critic/lacuna/critic"
	"github.com/lacuna-critic/lacuna/critic/model"
	"github.com/lacuna-critic/lacuna/critic/model/modeltest"
	"github.com/lacuna-critic/lacuna/internal/testenv"
)

// announcement is complete by the rules. Only its goal says that support must be briefed.
const announcement = `{"id": "announce", "goal": "Publish the notes and brief the support desk",
 "stages": [{"name": "publish", "read": ["docs/style.md"], "summary": "Published, in the voice of docs/style.md."}]}`

var briefSupport = model.Proposal{
	Quote: "brief the support desk", Category: critic.CapabilityNeverRan, Action: "Brief the support desk", Evidence: "L2 is the only stage",
	Expects: model.Expects{Kind: critic.KindStage, Targets: []string{"brief-support"}},
}

// runWithModelSettings runs the binary on announcement, with a data folder unless env names one.
func runWithModelSettings(t *testing.T, env []string, args ...string) (output string, code int) {
	t.Helper()
	command := testenv.Command(t, append([]string{"LACUNA_DATA=" + t.TempDir()}, env...), args...)
	if err := os.WriteFile(filepath.Join(command.Dir, "run.json"), []byte(announcement), 0o600); err != nil {
		t.Fatal(err)
	}
	printed, _ := command.CombinedOutput()
	return string(printed), command.ProcessState.ExitCode()
}

func TestOnlyTheGroundedModelGapIsDispatched(t *testing.T) {
	worry, hunch, invention := briefSupport, briefSupport, briefSupport
	worry.Action, hunch.Evidence, invention.Quote = "The rollback story deserves a look", "It seems thin.", "brief the support desk in person"
	done := model.Proposal{
		Quote: "the voice of docs/style.md", Category: critic.SourceListedNotRead, Action: "Read docs/style.md", Evidence: "docs/style.md is not read",
		Expects: model.Expects{Kind: critic.KindRead, Targets: []string{"docs/style.md"}},
	}
	testenv.EachDatabase(t, func(t *testing.T, db testenv.Database) {
		endpoint := modeltest.New(t, modeltest.Propose(briefSupport, worry, hunch, invention, done), modeltest.Propose())
		webhooks := make(chan gjson.Result, 8)
		receiver := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
			body, _ := io.ReadAll(r.Body)
			webhooks <- gjson.ParseBytes(body)
		}))
		defer receiver.Close()
		server := testenv.Serve(t, db, endpoint.Env()...)
		server.Want(201, "POST /v1/endpoints", `{"url": "`+receiver.URL+`"}`)

		verdict := server.Want(200, "POST /v1/runs?wait=30s", announcement)
		if verdict.Text("gaps.#") != "1" || verdict.Text("dropped.#.reason") != `["no-action","no-evidence","quote-not-found","refuted"]` {
			t.Fatal(verdict.Raw)
		}
		gap := <-webhooks
		if gap.Get("data.action").String() != briefSupport.Action || gap.Get("data.found_by").String() != "model" {
			t.Fatal(gap.Raw)
		}
		if _, err := server.Try("POST /v1/gaps/"+gap.Get("data.id").String()+"/result", `{"stages": [{"name": "brief-support"}]}`); err != nil {
			t.Fatal(err)
		}
		if next := <-webhooks; next.Get("type").String() != "run.completed" {
			t.Fatal(next.Raw)
		}
		if metrics := server.Want(200, "GET /metrics", "").Raw; !strings.Contains(metrics, "lacuna_model_tokens_total") {
			t.Errorf("no tokens in\n%s", metrics)
		}

		server.Kill()
		again := testenv.Serve(t, db, endpoint.Env()...).Want(200, "POST /v1/runs?wait=30s", strings.Replace(announcement, "announce", "again", 1))
		if again.Text("usage.cache_hits") != "1" || again.Text("gaps.#") != "1" || len(endpoint.Requests()) != 2 {
			t.Errorf("after a restart and %d requests: %s", len(endpoint.Requests()), again.Raw)
		}
	})
}

func TestAFailingModelGivesError(t *testing.T) {
	env := modeltest.New(t, modeltest.Fail(401, "expired")).Env()
	if output, code := runWithModelSettings(t, env, "check", "run.json"); code != 2 || !strings.Contains(output, "LACUNA_MODEL_KEY") {
		t.Errorf("exit %d: %s", code, output)
	}
	testenv.EachDatabase(t, func(t *testing.T, db testenv.Database) {
		if verdict := testenv.Serve(t, db, env...).Want(200, "POST /v1/runs?wait=30s", announcement); verdict.Text("status") != "error" {
			t.Error(verdict.Raw)
		}
	})
}

func TestAModelThatInventsForEverEndsUnresolved(t *testing.T) {
	var invented atomic.Int32
	endpoint := modeltest.New(t, func(w http.ResponseWriter, request modeltest.Request) {
		name := fmt.Sprintf("step%d", invented.Add(1))
		modeltest.Propose(model.Proposal{
			Quote: "then " + name, Category: critic.CapabilityNeverRan, Action: "Run " + name, Evidence: "L1",
			Expects: model.Expects{Kind: critic.KindStage, Targets: []string{name}},
		})(w, request)
	})
	server := testenv.Serve(t, testenv.SQLite(t), endpoint.Env()...)
	verdict := server.Want(200, "POST /v1/runs?wait=30s", `{"id": "endless", "stages": [{"name": "step0", "summary": "then step1"}]}`)
	for step := 1; verdict.Text("status") == "incomplete" && step < 20; step++ {
		result := fmt.Sprintf(`{"stages": [{"name": "step%d", "summary": "then step%d"}]}`, step, step+1)
		if _, err := server.Try("POST /v1/gaps/"+verdict.Text("gaps.0.id")+"/result", result); err != nil {
			t.Fatal(err)
		}
		verdict = server.Want(200, "GET /v1/runs/endless?wait=30s", "")
	}
	if verdict.Text("status") != "unresolved" || invented.Load() < 3 {
		t.Error(verdict.Raw)
	}
}

func TestDryRunPrintsWhatCheckSends(t *testing.T) {
	endpoint := modeltest.New(t, modeltest.Propose(briefSupport))
	env := append(endpoint.Env(), "LACUNA_DATA="+t.TempDir())
	planned, code := runWithModelSettings(t, env, "check", "--dry-run", "run.json")
	if code != 0 || len(endpoint.Requests()) != 0 || strings.Contains(planned, "scripted-key") {
		t.Fatalf("exit %d after %d requests: %s", code, len(endpoint.Requests()), planned)
	}
	for range 2 {
		if output, code := runWithModelSettings(t, env, "check", "run.json"); code != 1 || !strings.Contains(output, briefSupport.Action) {
			t.Fatalf("exit %d: %s", code, output)
		}
	}
	if requests := endpoint.Requests(); len(requests) != 1 || !slices.Contains(strings.Split(planned, "\n"), string(requests[0].Body)) {
		t.Errorf("%d requests, the first\n%s\nis not in\n%s", len(requests), requests[0].Body, planned)
	}
}

func TestAKeyGoesOnlyWhereItBelongs(t *testing.T) {
	for name, test := range map[string]struct {
		env  []string
		want []string
	}{
		"no model":             {nil, nil},
		"OpenAI's variables":   {[]string{"LACUNA_MODEL=m"}, []string{"Bearer openai-key"}},
		"our key wins":         {[]string{"LACUNA_MODEL=m", "LACUNA_MODEL_KEY=our-key"}, []string{"Bearer our-key"}},
		"our URL, without key": {[]string{"LACUNA_MODEL=m", "LACUNA_MODEL_URL=OURS/chat/completions"}, []string{""}},
	} {
		endpoint := modeltest.New(t)
		env := []string{"OPENAI_BASE_URL=" + endpoint.URL, "OPENAI_API_KEY=openai-key"}
		for _, variable := range test.env {
			env = append(env, strings.Replace(variable, "OURS", endpoint.URL, 1))
		}
		output, code := runWithModelSettings(t, env, "check", "run.json")
		var got []string
		for _, request := range endpoint.Requests() {
			got = append(got, request.Header.Get("Authorization"))
		}
		if code != 0 || !slices.Equal(got, test.want) {
			t.Errorf("%s: sent %q, exit %d: %s", name, got, code, output)
		}
	}
}

func TestBadModelSettingsAreNamed(t *testing.T) {
	endpoint := modeltest.New(t)
	for _, variable := range []string{
		"LACUNA_MODEL_URL=localhost", "LACUNA_MODEL_URL=" + strings.Replace(endpoint.URL, "//", "//me:hunter2@", 1), "LACUNA_MODEL_CONTEXT=32k",
		"LACUNA_MODEL_CONTEXT=100", "LACUNA_MODEL_OUTPUT=32000", "LACUNA_MODEL_BUDGET=0", "LACUNA_MODEL_CONCURRENCY=-1", "LACUNA_MODEL_TIMEOUT=30",
	} {
		name, _, _ := strings.Cut(variable, "=")
		output, code := runWithModelSettings(t, append(endpoint.Env(), variable), "check", "run.json")
		if code != 2 || !strings.Contains(output, name) || strings.Contains(output, "hunter2") {
			t.Errorf("%s: exit %d: %s", variable, code, output)
		}
	}
}
