package main

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/lacuna-critic/lacuna/critic"
	"github.com/lacuna-critic/lacuna/critic/formats"
	"github.com/lacuna-critic/lacuna/critic/model/modeltest"
	"github.com/lacuna-critic/lacuna/critic/rules"
	"github.com/lacuna-critic/lacuna/internal/testenv"
)

const (
	madeUpSecret = "Zq7mK00vX9pLw4Rt8"
	leakyCommand = "mysql -uroot -p" + madeUpSecret + " app"
)

func TestNoSecretIsStoredShownOrSent(t *testing.T) {
	db := testenv.SQLite(t)
	model := modeltest.New(t, modeltest.Propose(), modeltest.Propose(), modeltest.Fail(401, "refused: "+leakyCommand))
	server := testenv.Serve(t, db, append(model.Env(), "LACUNA_LOG_LEVEL=debug")...)
	receiver := testenv.NewReceiver(t, nil)
	server.Want(201, "POST /v1/endpoints", fmt.Sprintf(`{"url":%q}`, receiver.URL))
	var seen []string
	call := func(request, body string) testenv.Answer {
		t.Helper()
		answer, err := server.Try(request, strings.ReplaceAll(body, "LEAK", leakyCommand))
		if err != nil || answer.Status >= 300 {
			t.Fatalf("%s: %v %s", request, err, answer.Raw)
		}
		seen = append(seen, answer.Raw)
		return answer
	}

	call("PUT /v1/pipelines/p", `{"declared":{"checks":["LEAK"]}}`)
	verdict := call("POST /v1/runs?id=r&pipeline=p&wait=1m", `{"goal":"LEAK","declared":{"capabilities":["deploy"]},"stages":[
		{"name":"a","status":"failed","reason":"LEAK","summary":"LEAK","ran":[{"command":"make","exit_code":1,"output":"+ LEAK"}]}]}`)
	for _, webhook := range receiver.Await("gap.dispatched", 2) {
		seen = append(seen, webhook.Raw)
	}
	call("POST /v1/gaps/"+verdict.Text("gaps.0.id")+"/result", `{"error":"LEAK"}`)
	call("POST /v1/gaps/"+verdict.Text("gaps.1.id")+"/waive", `{"reason":"LEAK"}`)
	call("GET /v1/gaps/"+verdict.Text("gaps.0.id"), "")
	call("GET /v1/gaps/"+verdict.Text("gaps.1.id"), "")
	for i := 0; len(model.Requests()) < 3; i++ {
		call("POST /v1/runs?wait=1m", saying(fmt.Sprint("Until the model fails, ", i)))
	}
	call("POST /v1/sessions", `{"session":"s","host":"codex","branch":"LEAK","verdict":{"status":"complete",
		"warnings":[{"message":"LEAK"}],"failed":[{"name":"LEAK","reason":"LEAK"}]}}`)
	call("GET /v1/runs/session:s", "")

	for _, request := range model.Requests() {
		seen = append(seen, string(request.Body))
	}
	server.Stop()
	file, err := os.ReadFile(filepath.Join(db.Dir, "lacuna.db"))
	if err != nil {
		t.Fatal(err)
	}
	for _, text := range append(seen, server.Log(), string(file)) {
		if at := strings.Index(text, madeUpSecret); at >= 0 {
			t.Errorf("the secret is in %q", text[max(0, at-200):at])
		}
	}
}

func smokeTest(password string) string { return "DB_PASSWORD=" + password + " make smoke" }

func TestChecksThatDifferOnlyInASecretStayApart(t *testing.T) {
	testenv.EachDatabase(t, func(t *testing.T, db testenv.Database) {
		server := testenv.Serve(t, db)
		server.Want(200, "POST /v1/runs?id=r&wait=1m", fmt.Sprintf(`{"declared":{"checks":[%q,%q]}}`, smokeTest("alpha"), smokeTest("omega")))
		server.Stop()
		// The key outlasts the process.
		server = testenv.Serve(t, db)
		for i, step := range []struct{ password, status string }{{"alpha", "incomplete"}, {"wrong", "incomplete"}, {"omega", "complete"}} {
			stage := fmt.Sprintf(`{"stages":[{"name":"smoke-%d","ran":[%q]}]}`, i, smokeTest(step.password))
			if verdict := server.Want(200, "POST /v1/runs/r/stages?wait=1m", stage); verdict.Text("status") != step.status {
				t.Fatalf("after %s: %s", step.password, verdict.Raw)
			}
		}
	})
}

func TestACheckStoredUnredactedIsStillMet(t *testing.T) {
	ran := critic.Stage{Status: critic.StageSuccess, Ran: []critic.Command{{Command: formats.Redact(leakyCommand)}}}
	record := &critic.Record{Declared: critic.Declared{Checks: []critic.Text{{Value: leakyCommand}}}, Stages: []critic.Stage{ran}}
	if result, err := rules.New(rules.Config{}).Pass(t.Context(), record, critic.Prior{}); err != nil || len(result.Verdict.Gaps) > 0 {
		t.Errorf("%+v, %v", result.Verdict, err)
	}
}

func TestPlaceholdersOfAnotherKey(t *testing.T) {
	check := func(code int, data string, record map[string]any) gjson.Result {
		t.Helper()
		path := filepath.Join(t.TempDir(), "run.json")
		content, _ := json.Marshal(record)
		if err := os.WriteFile(path, content, 0o600); err != nil {
			t.Fatal(err)
		}
		stdout, _ := operator(t, "LACUNA_DATA="+data)(code, "check", path, "--json")
		return gjson.Get(stdout, "gaps.0")
	}
	for _, command := range []string{smokeTest("alpha"), leakyCommand} {
		record, here := map[string]any{"declared": map[string]any{"checks": []string{command}}}, t.TempDir()
		first, again, elsewhere := check(1, here, record), check(1, here, record), check(1, t.TempDir(), record)
		if first.Raw != again.Raw || first.Raw == elsewhere.Raw || first.Get("fingerprint").Str != elsewhere.Get("fingerprint").Str {
			t.Errorf("twice here and once elsewhere:\n%s\n%s\n%s", first, again, elsewhere)
		}
		// A run that another machine redacted, or a version without tags, still counts.
		theirs := elsewhere.Get("expects.targets.0").Str
		for _, ran := range []string{theirs, critic.Untagged(theirs)} {
			record["stages"] = []any{map[string]any{"name": "smoke", "ran": []string{ran}}}
			check(0, here, record)
		}
	}
}
