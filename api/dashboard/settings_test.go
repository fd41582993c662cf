package dashboard_test

import (
	"net/http"
	"testing"

	"github.com/lacuna-critic/lacuna/internal/testenv"
)

const shownSecret = `id="secret">(.*?)<`

func TestTokens(t *testing.T) {
	s := serve(t, testenv.SQLite(t))
	v := s.signIn(s.Token)
	v.submit(422, "/settings/tokens", "name", "ci", "role", "root").shows("role must be").find(`name="name" value="(ci)"`)
	made := s.As(v.submit(200, "/settings/tokens", "name", "ci", "role", "reviewer").find(shownSecret))
	id := made.Want(200, "GET /v1/whoami", "").Text("id")
	v.get(200, "/settings/tokens").shows("ci reviewer").lacks(made.Token)
	v.do("/settings/tokens/" + id + "/revoke").shows("Revoked just now")
	made.Want(401, "GET /v1/whoami", "")
}

func TestEndpoints(t *testing.T) {
	s := serve(t, testenv.SQLite(t))
	v := s.signIn(s.Token)
	receiver := testenv.NewReceiver(t, func(w http.ResponseWriter, _ testenv.Webhook, _ <-chan struct{}) { w.WriteHeader(http.StatusTeapot) })
	v.submit(422, "/settings/endpoints", "url", "not a URL").find(`name="url" value="(not a URL)"`)
	secret := v.submit(200, "/settings/endpoints", "url", receiver.URL, "pipelines", "a, b,",
		"events", "run.completed", "events", "run.errored").find(shownSecret)
	v.get(200, "/settings/endpoints").shows(receiver.URL + " a, b run.completed, run.errored").lacks("whsec_")
	path := "/settings/endpoints/" + s.Want(200, "GET /v1/endpoints", "").Text("endpoints.0.id")

	v.do(path + "/test")
	v.do(v.await("/settings/endpoints", "endpoint.test Failed", "HTTP 418").find(`action="(/settings/deliveries/.*?)"`))
	receiver.Await("endpoint.test", 2)
	if rotated := v.submit(200, path+"/rotate").find(shownSecret); rotated == secret {
		t.Error("the secret did not change")
	}
	v.do(path + "/disable").shows("Disabled by admin")
	v.do(path + "/enable").shows("Switch off")
	v.do(path+"/delete").shows("With no endpoint", "A deleted endpoint")
}

func TestPipelineSettings(t *testing.T) {
	s := serve(t, testenv.SQLite(t))
	v := s.signIn(s.Token)
	const path = "/settings/pipeline?name=team%2Fnightly"
	refused := map[string]string{"declared": `{"capabilitys": ["a"]}`, "max_rounds": "many", "max_dispatch": "-1", "deadline": "soon"}
	for field, value := range refused {
		if kept := v.submit(422, path, field, value).find(`name="` + field + `"[^>]*?(?:value="|>)([^"<]+)`); kept != value {
			t.Errorf("%s came back as %q", field, kept)
		}
	}
	v.submit(422, path, "declared", "{").shows("not JSON")
	saved := v.do(path, "declared", "{\r\n\"capabilities\": [\"audit\"]}", "max_rounds", "3", "deadline", "2h").shows(`"audit"`)
	// Another form's failure must not blank this one.
	v.submit(404, "/settings/pipeline/withdraw?name=team%2Fnightly").shows(`"audit"`)
	saved.find(`name="deadline" value="(2h)"`)
	const want = `{"declared":{"capabilities":["audit"]},"limits":{"max_rounds":3,"deadline":"2h0m0s"},` +
		`"require_model":false,"fail_on_failed":false,"history":false}`
	if got := s.Want(200, "GET /v1/pipelines/team%2Fnightly", "").Get("settings").Raw; got != want {
		t.Errorf("saved %s", got)
	}

	gap := s.post(`{"id":"r","pipeline":"team/nightly","stages":[{"name":"build"}]}`).Text("gaps.0.id")
	v.get(200, "/gaps/"+gap).shows("pipeline settings must run audit")
	v.do("/gaps/"+gap+"/waive", "reason", "audited by hand", "scope", "pipeline")
	v.get(200, "/settings/pipelines").shows("team/nightly Has settings")
	v.do(v.get(200, path).shows("Run audit audited by hand").find(`action="(/settings/pipeline/withdraw.*?)"`)).lacks("audited by hand")
}
