package api_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/lacuna-critic/lacuna/internal/store"
	"github.com/lacuna-critic/lacuna/internal/testenv"
)

// project is an admin's client of a project that only one test uses. Every
// answer that it gets is held to the OpenAPI document.
type project struct {
	testenv.Client
	t     *testing.T
	store *store.Store
}

type scenarios map[string]func(*testing.T, *project)

// run plays each scenario in its own project, on one server for each database.
func (s scenarios) run(t *testing.T, env ...string) {
	t.Parallel()
	testenv.EachDatabase(t, func(t *testing.T, db testenv.Database) {
		server, kept := testenv.Serve(t, db, env...), db.Open(t)
		for name, scenario := range s {
			t.Run(name, func(t *testing.T) {
				t.Parallel()
				scenario(t, newProject(t, server.URL, kept))
			})
		}
	})
}

func newProject(t *testing.T, url string, kept *store.Store) *project {
	token, err := kept.CreateToken(t.Context(), store.NewID("p"), "ada", store.RoleAdmin)
	if err != nil {
		t.Fatal(err)
	}
	return &project{testenv.Client{T: t, URL: url, Token: token.Secret}, t, kept}
}

func (p *project) neighbour() *project { return newProject(p.t, p.URL, p.store) }

func (p *project) withRole(role store.Role) *project {
	token := p.Want(201, "POST /v1/tokens", fmt.Sprintf(`{"name":%q,"role":%q}`, role, role))
	return &project{p.As(token.Text("secret")), p.t, p.store}
}

func (p *project) Want(status int, call, body string, headers ...string) testenv.Answer {
	p.t.Helper()
	answer := p.Client.Want(status, call, body, headers...)
	conforms(p.t, call, answer)
	return answer
}

// post posts a record as the run "r" and returns its verdict.
func (p *project) post(query, record string) testenv.Answer {
	p.t.Helper()
	return p.Want(200, "POST /v1/runs?id=r&wait=1m&"+query, record)
}

func (p *project) verdict() testenv.Answer {
	p.t.Helper()
	return p.Want(200, "GET /v1/runs/r?wait=1m", "")
}

// reviewed waits until a pass has seen the run's present revision.
func (p *project) reviewed() (verdict testenv.Answer) {
	p.t.Helper()
	testenv.Eventually(p.t, "the run is reviewed", func() bool {
		verdict = p.verdict()
		return p.Want(200, "GET /v1/runs/r/passes", "").Text("passes.@reverse.0.revision") == verdict.Text("revision")
	})
	return p.verdict()
}

func (p *project) claim() []gjson.Result {
	p.t.Helper()
	return p.Want(200, "POST /v1/gaps/claim", `{"limit":100}`).Get("gaps").Array()
}

func (p *project) report(gapID, result string) testenv.Answer {
	p.t.Helper()
	return p.Want(202, "POST /v1/gaps/"+gapID+"/result", result)
}

// owing is a record that declares stages and has run none of them.
func owing(stages ...string) string {
	return `{"declared":{"capabilities":["` + strings.Join(stages, `","`) + `"]},"stages":[{"name":"plan"}]}`
}

func ran(stage string) string { return `{"stages":[{"name":"` + stage + `"}]}` }

// gapFor returns the id of the open gap that a stage did not run.
func gapFor(t *testing.T, verdict testenv.Answer, stage string) string {
	t.Helper()
	id := verdict.Text(`gaps.#(expects.targets.0=="` + stage + `").id`)
	if id == "" {
		t.Fatalf("no gap for %s in %s", stage, verdict.Raw)
	}
	return id
}

// has checks values, each given as "gjson path=value".
func has(t *testing.T, answer interface{ Get(string) gjson.Result }, wants ...string) {
	t.Helper()
	for _, want := range wants {
		at := strings.LastIndex(want, "=")
		if got := answer.Get(want[:at]).String(); got != want[at+1:] {
			t.Fatalf("%s is %q, want %q in %.3000s", want[:at], got, want[at+1:], answer.Get("@this").Raw)
		}
	}
}

func mentions(t *testing.T, text string, words ...string) {
	t.Helper()
	if slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(text, word) }) {
		t.Fatalf("want %q in %q", words, text)
	}
}
