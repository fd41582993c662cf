package api_test

import (
	"fmt"
	"testing"
)

func TestPipelines(t *testing.T) {
	scenarios{
		"standing declarations and limits": func(t *testing.T, p *project) {
			const declared = `{"capabilities":["scan",{"name":"load","targets":{"day":["mon"]}}],"checks":["make e2e"],"sources":["spec.md"],"targets":{"asset":2}}`
			has(t, p.Want(200, "PUT /v1/pipelines/ci", `{"declared":`+declared+`,"limits":{"max_rounds":1}}`), "settings.declared="+declared, "settings.history=true")
			mentions(t, p.Want(422, "PUT /v1/pipelines/ci", `{"declared":{"capabilitis":["x"]}}`).Text("detail"), "capabilitis")
			p.Want(422, "PUT /v1/pipelines/ci", `{"limits":{"max_rounds":-1}}`)

			p.Want(200, "PUT /v1/pipelines/ci", `{"declared":{"capabilities":["scan"]},"limits":{"max_rounds":1}}`)
			verdict := p.post("pipeline=ci", ran("build"))
			has(t, verdict, "gaps.0.at.file=pipeline settings")
			p.report(gapFor(t, verdict, "scan"), cannot)
			has(t, p.verdict(), "status=unresolved", "reason=it reached its limit of 1 round")
			p.Want(204, "DELETE /v1/pipelines/ci", "")
			has(t, p.Want(200, "POST /v1/runs/r/retry?wait=1m", ""), "status=complete")
		},
		"a required model": func(t *testing.T, p *project) {
			mentions(t, p.Want(422, "POST /v1/runs?require=model", ran("a")).Text("detail"), "LACUNA_MODEL")
			p.post("pipeline=ci&draft", ran("a"))
			p.Want(200, "PUT /v1/pipelines/ci", `{"require_model":true}`)
			p.Want(422, "POST /v1/runs?pipeline=ci", ran("a"))
			has(t, p.Want(200, "POST /v1/runs/r/review?wait=1m", ""), "status=error")
		},
		"a standing excuse": func(t *testing.T, p *project) {
			gap := p.post("pipeline=ci", owing("a")).Get("gaps.0")
			excuse := "/v1/pipelines/ci/excuses/" + gap.Get("fingerprint").String()
			p.Want(200, "PUT "+excuse, `{"reason":"retired"}`)
			has(t, p.Want(200, "PUT /v1/pipelines/ci", `{}`), "excuses.0.reason=retired")
			has(t, p.Want(200, "POST /v1/runs?pipeline=ci&wait=1m", owing("a")), "status=complete", "excused.#=1")
			has(t, p.Want(200, "POST /v1/runs?pipeline=other&wait=1m", owing("a")), "status=incomplete")
			has(t, p.Want(200, "POST /v1/runs/r/stages?wait=1m", ran("b")), "status=complete")
			has(t, p.Want(200, "GET /v1/gaps/"+gap.Get("id").String(), ""), "state=waived", "waiver.reason=retired")
			p.Want(204, "DELETE "+excuse, "")
			has(t, p.Want(200, "POST /v1/runs?pipeline=ci&wait=1m", owing("a")), "status=incomplete")
		},
		"history misses a leg of the matrix": func(t *testing.T, p *project) {
			const leg = `{"name":"test","key":%[1]q,"covered":{"os":[%[1]q]}}`
			three := fmt.Sprintf(leg, "linux") + "," + fmt.Sprintf(leg, "macos") + "," + fmt.Sprintf(leg, "freebsd")
			four := `{"stages":[` + three + "," + fmt.Sprintf(leg, "windows") + `]}`
			three = `{"stages":[` + three + `]}`
			for range 20 {
				has(t, p.Want(200, "POST /v1/runs?pipeline=ci&wait=1m", four), "status=complete")
			}
			has(t, p.neighbour().post("pipeline=ci", three), "status=complete")
			verdict := p.post("pipeline=ci", three)
			has(t, verdict, "gaps.#=1", "gaps.0.rule=history")
			mentions(t, verdict.Text("gaps.0.action")+verdict.Text("gaps.0.evidence"), "windows", "20")

			p.Want(200, "PUT /v1/pipelines/ci", `{"history":false}`)
			has(t, p.Want(200, "POST /v1/runs?id=blind&pipeline=ci&wait=1m", three), "status=complete")
			p.Want(204, "DELETE /v1/runs/blind", "")
			p.Want(200, "PUT /v1/pipelines/ci", `{}`)
			p.Want(200, "POST /v1/gaps/"+verdict.Text("gaps.0.id")+"/waive", `{"reason":"we dropped Windows","scope":"pipeline"}`)
			has(t, p.Want(200, "POST /v1/runs?pipeline=ci&wait=1m", three), "status=complete", "excused.#=1")
			has(t, p.Want(200, "GET /v1/pipelines", ""), "pipelines.0.excuses.0.action="+verdict.Text("gaps.0.action"))
		},
		"a hook's verdict is shown and never dispatched": func(t *testing.T, p *project) {
			verdict := p.post("", owing("a"))
			p.claim()
			session := func(verdict string) string {
				return `{"session":"s1","host":"codex","user":"grace","repository":"acme/app","branch":"main","verdict":` + verdict + `}`
			}
			has(t, p.Want(200, "POST /v1/sessions", session(verdict.Raw)), "id=session:s1", "status=incomplete", "open_gaps=1")
			has(t, p.Want(200, "GET /v1/runs?user=grace&repository=acme/app&branch=main", ""), `runs.#.id=["session:s1"]`)
			noted := p.Want(200, "GET /v1/gaps?pipeline=acme/app", "")
			has(t, noted, "gaps.#=1", "gaps.0.state=noted")
			has(t, p.Want(200, "POST /v1/gaps/claim", ""), "gaps.#=0")
			p.Want(409, "POST /v1/gaps/"+noted.Text("gaps.0.id")+"/result", ran("a"))
			p.Want(409, "POST /v1/runs/session:s1/stages", ran("a"))
			p.Want(422, "POST /v1/runs?id=session:s1", ran("a"))

			p.Want(200, "POST /v1/sessions", session(`{"status":"complete"}`))
			has(t, p.Want(200, "GET /v1/runs/session:s1", ""), "status=complete", "resolved.#=1", "origin.user=grace")
			has(t, p.verdict(), "status=incomplete", "gaps.#=1")
		},
	}.run(t)
}
