package api_test

import (
	"bytes"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/tidwall/gjson"

	"github.com/lacuna-critic/lacuna/api"
	"github.com/lacuna-critic/lacuna/critic"
	"github.com/lacuna-critic/lacuna/internal/store"
	"github.com/lacuna-critic/lacuna/internal/testenv"
	"github.com/lacuna-critic/lacuna/queue"
)

type operation struct {
	gjson.Result
	method, path string
	matches      *regexp.Regexp
}

var (
	parameter  = regexp.MustCompile(`\{\w+\}`)
	document   = sync.OnceValue(func() []byte { data, _ := os.ReadFile("openapi.json"); return data })
	operations = sync.OnceValue(func() (all []operation) {
		for path, item := range gjson.GetBytes(document(), "paths").Map() {
			for method, described := range item.Map() {
				method = strings.ToUpper(method)
				all = append(all, operation{described, method, path, regexp.MustCompile(`^` + method + ` ` + parameter.ReplaceAllString(path, `[^/?]+`) + `(\?|$)`)})
			}
		}
		return all
	})
	compiling sync.Mutex
	compiler  = sync.OnceValue(func() *jsonschema.Compiler {
		c := jsonschema.NewCompiler()
		c.AssertFormat()
		parsed, _ := jsonschema.UnmarshalJSON(bytes.NewReader(document()))
		_ = c.AddResource("openapi.json", parsed) // A broken document fails every Compile.
		return c
	})
)

// conforms fails the test if the document does not allow this answer to this call.
func conforms(t *testing.T, call string, answer testenv.Answer) {
	t.Helper()
	i := slices.IndexFunc(operations(), func(o operation) bool { return o.matches.MatchString(call) })
	switch {
	case answer.Status >= 400:
		has(t, answer, "status="+strconv.Itoa(answer.Status))
		mentions(t, answer.Header.Get("Content-Type"), "application/problem+json")
		fits(t, "/components/schemas/Problem", answer.Raw)
	case i < 0 || !operations()[i].Get("responses."+strconv.Itoa(answer.Status)).Exists():
		t.Fatalf("the document does not have %d for %s", answer.Status, call)
	case answer.Header.Get("Content-Type") == "application/json":
		o := operations()[i]
		fits(t, fmt.Sprintf("/paths/%s/%s/responses/%d/content/application~1json/schema", strings.ReplaceAll(o.path, "/", "~1"), strings.ToLower(o.method), answer.Status), answer.Raw)
	}
}

func fits(t *testing.T, pointer, text string) {
	t.Helper()
	compiling.Lock()
	schema, err := compiler().Compile("openapi.json#" + pointer)
	compiling.Unlock()
	if err != nil {
		t.Fatal(err)
	}
	value, err := jsonschema.UnmarshalJSON(strings.NewReader(text))
	if err == nil {
		err = schema.Validate(value)
	}
	if err != nil {
		t.Fatalf("%v\nin %.2000s", err, text)
	}
}

func TestDocumentHasEveryRoute(t *testing.T) {
	kept := testenv.SQLite(t).Open(t)
	loop, err := queue.New(queue.Config{Store: kept, Critic: &critic.Critic{}})
	if err != nil {
		t.Fatal(err)
	}
	var described []string
	for _, o := range operations() {
		// The trace receiver is mounted by the binary, where the next test calls it.
		if o.path != "/v1/traces" {
			described = append(described, o.method+" "+o.path)
		}
	}
	slices.Sort(described)
	if served := api.New(api.Config{Store: kept, Loop: loop}).Routes(); !slices.Equal(served, described) {
		t.Errorf("served:\n%q\ndescribed:\n%q", served, described)
	}
}

// Each operation is called with the ids of real things, so that a refusal is for the token alone.
func TestEveryRouteGuardsItsProject(t *testing.T) {
	scenarios{"every route": func(t *testing.T, p *project) {
		receiver := testenv.NewReceiver(t, nil)
		ids := map[string]string{"runs": "r", "pipelines": "nightly", "tokens": p.Want(200, "GET /v1/whoami", "").Text("id")}
		ids["endpoints"] = p.Want(201, "POST /v1/endpoints", `{"url":"`+receiver.URL+`"}`).Text("id")
		p.Want(200, "PUT /v1/pipelines/nightly", `{"declared":{"capabilities":["private-stage"]}}`)
		p.Want(200, "PUT /v1/pipelines/nightly/excuses/f", `{"reason":"private-reason"}`)
		ids["gaps"] = gapFor(t, p.post("pipeline=nightly", ran("plan")), "private-stage")
		ids["deliveries"] = receiver.Await("gap.dispatched", 1)[0].ID
		p.Want(200, "POST /v1/runs?id=private-run&route=claim&wait=1m", owing("private-stage"))
		owned := func() string {
			return p.Want(200, "GET /v1/runs", "").Raw + p.Want(200, "GET /v1/gaps", "").Raw + p.Want(200, "GET /v1/pipelines", "").Raw + p.Want(200, "GET /v1/endpoints", "").Raw
		}
		before := owned()
		bodies := map[string]string{
			"addStages": ran("x"), "reportResult": ran("x"), "renewLease": `{"lease_id":"x"}`, "waiveGap": `{"reason":"x"}`,
			"updateEndpoint": `{"disabled":true}`, "putPipeline": `{}`, "putExcuse": `{"reason":"x"}`,
		}
		revoked := p.withRole(store.RoleAdmin)
		p.Want(204, "DELETE /v1/tokens/"+revoked.Want(200, "GET /v1/whoami", "").Text("id"), "")
		holders := map[store.Role]*project{store.RolePipeline: p.withRole(store.RolePipeline), store.RoleReviewer: p.withRole(store.RoleReviewer)}

		for _, o := range operations() {
			least := store.Role(o.Get("security.0.token.0").String())
			if least == "" {
				if strings.HasPrefix(o.path, "/v1/") {
					t.Errorf("%s needs no token", o.path)
				}
				p.As("").Want(200, o.method+" "+o.path, "")
				continue
			}
			path := parameter.ReplaceAllString(strings.Replace(o.path, "{fingerprint}", "f", 1), ids[strings.Split(o.path, "/")[2]])
			call, body := o.method+" "+path, bodies[o.Get("operationId").String()]
			for _, token := range []string{"", "wrong", revoked.Token} {
				mentions(t, p.As(token).Want(401, call, body).Header.Get("WWW-Authenticate"), "Bearer")
			}
			for role, holder := range holders {
				if !role.Allows(least) {
					holder.Want(403, call, body)
				}
			}
			answer, err := p.neighbour().Try(call, body)
			if err != nil {
				t.Fatal(err)
			}
			if strings.Contains(o.path, "{id}") && answer.Status != http.StatusNotFound {
				t.Errorf("%s gave another project %d", call, answer.Status)
			}
			for _, secret := range []string{"private", ids["gaps"], ids["endpoints"], ids["deliveries"], ids["tokens"]} {
				if strings.Contains(answer.Raw, secret) {
					t.Errorf("%s showed another project %s", call, answer.Raw)
				}
			}
		}
		for _, query := range []string{"gaps?run_id=r", "deliveries?run_id=r", "deliveries?gap_id=" + ids["gaps"], "deliveries?endpoint_id=" + ids["endpoints"]} {
			has(t, p.neighbour().Want(200, "GET /v1/"+query, ""), "*.#=0")
		}
		p.neighbour().Want(404, "POST /v1/gaps/claim", `{"run_id":"private-run"}`)
		if after := owned(); after != before {
			t.Errorf("refused calls changed the project from\n%s\nto\n%s", before, after)
		}
	}}.run(t)
}

// Endpoints are not created here, since the server would then call whatever URL was generated.
func TestSchemathesis(t *testing.T) {
	program := os.Getenv("LACUNA_TEST_SCHEMATHESIS")
	if program == "" {
		t.Skip("set LACUNA_TEST_SCHEMATHESIS to the schemathesis program")
	}
	testenv.EachDatabase(t, func(t *testing.T, db testenv.Database) {
		server := testenv.Serve(t, db)
		server.Want(201, "POST /v1/endpoints", `{"url":"`+testenv.NewReceiver(t, nil).URL+`","pipelines":["mobile-release"]}`)
		server.Want(200, "POST /v1/runs?wait=1m", testenv.Record(t, "mobile-release.json"))
		server.Want(200, "POST /v1/runs?wait=1m", owing("a", "b", "c"))
		command := exec.Command(program, "run", server.URL+"/openapi.json", "--header", "Authorization: Bearer "+server.Token,
			"--checks", "not_a_server_error,status_code_conformance,content_type_conformance,response_schema_conformance,response_headers_conformance,unsupported_method,ignored_auth",
			"--exclude-operation-id", "createEndpoint", "--exclude-operation-id", "revokeToken", "--max-examples", "40", "--seed", "1", "--no-color")
		command.Dir = t.TempDir()
		// Generated waits would hold each call for minutes.
		config := "[parameters]\n\"query.wait\" = \"10ms\"\n\"body.wait\" = \"10ms\"\n"
		if err := os.WriteFile(command.Dir+"/schemathesis.toml", []byte(config), 0o600); err != nil {
			t.Fatal(err)
		}
		output, err := command.CombinedOutput()
		if t.Logf("%s", output); err != nil {
			t.Fatal(err)
		}
	})
}
