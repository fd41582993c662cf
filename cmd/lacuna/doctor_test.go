package main

import (
	"net/http"
	"net/http/httptest"
	"regexp"
	"slices"
	"testing"

	"github.com/lacuna-critic/lacuna/critic"
	"github.com/lacuna-critic/lacuna/critic/model"
	"github.com/lacuna-critic/lacuna/critic/model/modeltest"
	"github.com/lacuna-critic/lacuna/internal/testenv"
)

func wantDiagnosis(t *testing.T, env []string, args []string, wantCode int, patterns ...string) {
	t.Helper()
	output, code := runWithModelSettings(t, env, append([]string{"doctor"}, args...)...)
	for _, pattern := range patterns {
		if code != wantCode || !regexp.MustCompile(pattern).MatchString(output) {
			t.Errorf("exit %d, want %d and %q in\n%s", code, wantCode, pattern, output)
		}
	}
	if regexp.MustCompile(`hunter2`).MatchString(output) {
		t.Errorf("a secret is in\n%s", output)
	}
}

func TestDoctorOnSettings(t *testing.T) {
	wantDiagnosis(t, nil, nil, 0, `ok +settings`, `skip +database +none yet`, `skip +model +off`)
	wantDiagnosis(t, []string{"LACUNA_WORKERS=many"}, nil, 1, `FAIL +settings +LACUNA_WORKERS`)
	nobody := testenv.FreeAddr(t)
	wantDiagnosis(t, []string{"DATABASE_URL=postgres://me:hunter2@" + nobody + "/db"}, nil, 1, `FAIL +database .*check DATABASE_URL`)
}

func TestDoctorOnTheModel(t *testing.T) {
	able := modeltest.New(t, modeltest.Propose(model.Proposal{
		Quote: "run the backup stage", Category: critic.CapabilityNeverRan, Action: "Run the backup stage", Evidence: "L2 is the only stage",
		Expects: model.Expects{Kind: critic.KindStage, Targets: []string{"backup"}},
	}))
	wantDiagnosis(t, able.Env(), nil, 0, `ok +model +scripted found the gap`)
	wantDiagnosis(t, modeltest.New(t).Env(), nil, 0, `warn +model .*missed`)
	wantDiagnosis(t, modeltest.New(t, modeltest.Fail(401, "no")).Env(), nil, 1, `FAIL +model .*check LACUNA_MODEL_KEY`)
	truncating := modeltest.New(t, modeltest.Raw(200, `{"choices":[{"message":{"content":"{\"gaps\":[]}"}}],"usage":{"prompt_tokens":2048}}`))
	wantDiagnosis(t, truncating.Env(), []string{"--full-context"}, 1, `FAIL +model .*OLLAMA_CONTEXT_LENGTH`)
}

func TestDoctorOnEndpoints(t *testing.T) {
	testenv.EachDatabase(t, func(t *testing.T, db testenv.Database) {
		server := testenv.Serve(t, db)
		env := slices.Concat(db.Env(), server.Env())
		add := func(url string) string {
			return server.Want(201, "POST /v1/endpoints", `{"url": "`+url+`/hunter2"}`).Text("id")
		}
		rejecting := httptest.NewServer(http.NotFoundHandler())
		defer rejecting.Close()
		id := add(rejecting.URL)
		wantDiagnosis(t, env, nil, 0, `ok +database .*migrated`, `ok +endpoint +`+id, `ok +server`)

		server.Want(202, "POST /v1/endpoints/"+id+"/test", "")
		testenv.Eventually(t, "the webhook is tried", func() bool {
			deliveries, err := server.Try("GET /v1/deliveries", "")
			return err == nil && regexp.MustCompile(`"status": ?404`).MatchString(deliveries.Raw)
		})
		down := add("http://" + testenv.FreeAddr(t))
		wantDiagnosis(t, append(env, "LACUNA_TOKEN=wrong"), nil, 1,
			`FAIL +endpoint +`+id+`.*latest delivery`, `FAIL +endpoint +`+down+`.*start the receiver`, `FAIL +server .*LACUNA_TOKEN`)
	})
}
