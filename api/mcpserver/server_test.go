package mcpserver_test

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/lacuna-critic/lacuna/api/mcpserver"
	"github.com/lacuna-critic/lacuna/internal/store"
	"github.com/lacuna-critic/lacuna/internal/testenv"
)

func rpc(c testenv.Client, status int, method, params string) testenv.Answer {
	c.T.Helper()
	return c.Want(status, "POST "+mcpserver.Path, fmt.Sprintf(`{"jsonrpc":"2.0","id":1,"method":%q,"params":%s}`, method, params),
		"Content-Type", "application/json", "Accept", "application/json, text/event-stream")
}

func call(c testenv.Client, status int, tool, arguments string) testenv.Answer {
	c.T.Helper()
	return rpc(c, status, "tools/call", fmt.Sprintf(`{"name":%q,"arguments":%s}`, tool, arguments))
}

func TestEveryToolServesOnlyItsCallersProject(t *testing.T) {
	db := testenv.SQLite(t)
	server, tokens := testenv.Serve(t, db), db.Open(t)
	clientOf := func(project string) testenv.Client {
		token, err := tokens.CreateToken(t.Context(), project, "agent", store.RolePipeline)
		if err != nil {
			t.Fatal(err)
		}
		return server.As(token.Secret)
	}
	owner, stranger := clientOf("shop"), clientOf("blog")
	posted := call(owner, http.StatusOK, "check_run", `{"run_id":"a/b c","record":"declared: {capabilities: [build, notarise]}\nstages: [{name: build}]"}`)
	gap := posted.Text("result.structuredContent.gaps.0.id")
	if gap == "" {
		t.Fatal(posted.Raw)
	}

	steps := []struct{ tool, arguments, want string }{
		{"list_runs", `{"status":"incomplete"}`, "a/b c"},
		{"list_gaps", `{}`, gap},
		{"carry_forward", `{}`, gap},
		{"handoff_prompt", `{"run_id":"a/b c"}`, gap},
		{"claim_gaps", `{"lease":"1m"}`, gap},
		{"report_result", `{"gap_id":"` + gap + `","attempt":1,"stages":[{"name":"notarise"}]}`, "a/b c"},
		{"check_run", `{"run_id":"a/b c"}`, `"status":"complete"`},
	}
	for _, step := range steps {
		call(server.As(""), http.StatusUnauthorized, step.tool, step.arguments)
		call(server.As("not-a-token"), http.StatusUnauthorized, step.tool, step.arguments)
		if answer := call(stranger, http.StatusOK, step.tool, step.arguments); strings.Contains(answer.Text("result.content.0.text"), step.want) || strings.Contains(answer.Raw, "notarise") {
			t.Errorf("%s gave another project %s", step.tool, answer.Raw)
		}
		if answer := call(owner, http.StatusOK, step.tool, step.arguments); answer.Get("result.isError").Bool() || !strings.Contains(answer.Text("result.content.0.text"), step.want) {
			t.Errorf("%s lacks %q: %s", step.tool, step.want, answer.Raw)
		}
	}
	for _, name := range rpc(owner, http.StatusOK, "tools/list", "{}").Get("result.tools.#.name").Array() {
		if !slices.ContainsFunc(steps, func(step struct{ tool, arguments, want string }) bool { return step.tool == name.Str }) {
			t.Errorf("%s is not tested", name)
		}
	}

	for _, bad := range [][3]string{
		{"check_run", `{}`, "give a run_id or a record"},
		{"check_run", `{"run_id":"../tokens"}`, "404"},
		{"check_run", `{"record":"{\"stage\":[]}"}`, "stages"},
		{"list_gaps", `{"category":"typo"}`, "category"},
		{"report_result", `{"gap_id":"` + gap + `/waive?","error":"x"}`, "404"},
	} {
		if answer := call(owner, http.StatusOK, bad[0], bad[1]); !answer.Get("result.isError").Bool() || !strings.Contains(answer.Raw, bad[2]) {
			t.Errorf("%s %s: %s", bad[0], bad[1], answer.Raw)
		}
	}
}
