package api_test

import (
	"fmt"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/lacuna-critic/lacuna/client"
)

func covering(locales string) string {
	return `{"declared":{"targets":{"locale":["de","fr","ja"]}},"stages":[{"name":"t","covered":{"locale":[` + locales + `]}}]}`
}

func TestAbsences(t *testing.T) {
	scenarios{
		"a waiver names what its reviewer saw": func(t *testing.T, p *project) {
			seen := p.post("", covering(`"de","fr"`)).Get("gaps.0")
			p.post("", covering(`"ja"`))
			waive := "POST /v1/gaps/" + seen.Get("id").Str + "/waive"
			mentions(t, p.Want(409, waive, `{"reason":"agreed","fingerprint":"`+seen.Get("fingerprint").Str+`"}`).Text("detail"), "de, fr")
			p.Want(200, waive, `{"reason":"agreed"}`)
			has(t, p.verdict(), "status=complete")
			has(t, p.post("", covering(`"de"`)), "gaps.0.action=Cover locale ja", "excused.0.action=Cover locale fr")
			has(t, p.Want(200, "GET /v1/gaps/"+seen.Get("id").Str, ""), "state=dispatched", "waiver=", "waivers.0.covers.#=2")
		},
		"a gap is listed under each absence, and excused by each": func(t *testing.T, p *project) {
			gap := p.post("pipeline=web", covering(`"de"`)).Get("gaps.0")
			p.Want(200, "POST /v1/runs?id=other&wait=1m", covering(`"de","fr"`))
			has(t, p.Want(200, "GET /v1/gaps?fingerprint="+gap.Get("absences.1.fingerprint").Str, ""), "gaps.#=2")
			has(t, p.Want(200, "GET /v1/gaps?fingerprint="+gap.Get("fingerprint").Str, ""), "gaps.#=1")
			p.Want(200, "POST /v1/gaps/"+gap.Get("id").Str+"/waive", `{"reason":"agreed","scope":"pipeline"}`)
			has(t, p.Want(200, "GET /v1/pipelines/web", ""), "excuses.#=2")
			p.Want(204, "DELETE /v1/pipelines/web/excuses/"+gap.Get("fingerprint").Str, "")
			has(t, p.Want(200, "PUT /v1/pipelines/web/excuses/"+gap.Get("fingerprint").Str, `{"reason":"agreed"}`), "excuses.#=1")
			has(t, p.Want(200, "POST /v1/runs?pipeline=web&wait=1m", covering(`"fr"`)), "gaps.0.action=Cover locale de")
		},
		"a waived shard is not the whole stage": func(t *testing.T, p *project) {
			gap := p.post("pipeline=web", `{"stages":[{"name":"test","key":"linux"},{"name":"test","key":"mac","status":"not-run"}]}`)
			p.Want(200, "POST /v1/gaps/"+gap.Text("gaps.0.id")+"/waive", `{"reason":"agreed","scope":"pipeline"}`)
			has(t, p.Want(200, "POST /v1/runs?pipeline=web&wait=1m", owing("test")), "gaps.0.action=Run test")
		},
		"a late reason for one shard needs a waiver": func(t *testing.T, p *project) {
			p.post("", `{"stages":[{"name":"e2e","key":"mac","status":"not-run"},{"name":"e2e","key":"win","status":"not-run"},
				{"name":"e2e","key":"bsd","status":"skipped","reason":"not supported"}]}`)
			late := `{"stages":[{"name":"e2e","key":"mac"},{"name":"e2e","key":"win","status":"skipped","reason":"later"}]}`
			has(t, p.Want(200, "POST /v1/runs/r/stages?wait=1m", late), `gaps.#.action=["Run e2e for win"]`)
		},
		"a stage that ran cannot become a skip": func(t *testing.T, p *project) {
			const declared = `{"declared":{"capabilities":[{"name":"t","targets":{"locale":["de","fr"]}}]},"stages":[`
			const skipped = `{"name":"t","status":"skipped","reason":"not needed"}]}`
			p.post("", declared+`{"name":"t","covered":{"locale":["de"]}}]}`)
			has(t, p.post("", declared+skipped), "status=incomplete")
			p.Want(200, "POST /v1/runs?id=added&wait=1m", declared+`{"name":"t","covered":{"locale":["de"]}}]}`)
			has(t, p.Want(200, "POST /v1/runs/added/stages?wait=1m", `{"stages":[`+skipped), "status=incomplete")
		},
		"an empty report stays owed": func(t *testing.T, p *project) {
			has(t, p.post("", `<testsuite name="e2e" tests="0"/>`), "gaps.#=1")
			has(t, p.post("", ran("a")), "gaps.#=1")
			p.report(p.verdict().Text("gaps.0.id"), `<testsuite name="e2e" tests="1"><testcase name="a" classname="e2e"/></testsuite>`)
			has(t, p.verdict(), "status=complete")
		},
		"leaving out an edit does not make a claim true": func(t *testing.T, p *project) {
			const test, claim = `{"name":"test","ran":[{"command":"pytest","output":"3 passed"}]},`, `{"name":"sum","summary":"All tests pass."}]}`
			has(t, p.post("", `{"stages":[`+test+`{"name":"fix","wrote":["a.py"]},`+claim), "gaps.#=1")
			has(t, p.post("", `{"stages":[`+test+claim), "gaps.#=1")
			has(t, p.post("", `{"stages":[`+test+test+claim), "status=complete")
		},
		"declarations alone only add": func(t *testing.T, p *project) {
			p.post("", ran("a"))
			has(t, p.post("", `{"declared":{"capabilities":["a","b"]}}`), `gaps.#.action=["Run b"]`)
		},
		"a result with an error and stages closes nothing": func(t *testing.T, p *project) {
			p.report(gapFor(t, p.post("", owing("a")), "a"), `{"error":"it hung","stages":[{"name":"a"}]}`)
			has(t, p.verdict(), "status=incomplete", "failed.0.reason=it hung")
			mentions(t, p.verdict().Text("gaps.0.evidence"), "failed: it hung")
		},
		"work counts from its first claim": func(t *testing.T, p *project) {
			const code = `{"stages":[{"name":"code","wrote":["tests/test_a.py"]}`
			p.post("", code+`]}`)
			p.post("", code+`,{"name":"fix","wrote":["a.py"]}]}`)
			gap := p.claim()[0]
			has(t, gap, "revision=2", "attempt=1")
			p.report(gap.Get("id").Str, `{"stages":[{"ran":[{"command":"pytest","output":"3 passed"}]}]}`)
			has(t, p.verdict(), "status=complete")
		},
		"a result may be UTF-16, or several files": func(t *testing.T, p *project) {
			gap := gapFor(t, p.post("", owing("a", "b")), "a")
			encoded, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(cannot)
			p.report(gap, encoded)
			has(t, p.Want(200, "GET /v1/gaps/"+gap, ""), "results.0.error=no device is attached")
			lacuna, err := client.New(p.URL, p.Token)
			if err != nil {
				t.Fatal(err)
			}
			var dispatch client.Dispatch
			dispatch.ID = gap
			files := client.Files{{Name: "a", Data: []byte(ran("a"))}, {Name: "b", Data: []byte(ran("b"))}}
			if err := lacuna.Report(t.Context(), dispatch, files); err != nil {
				t.Fatal(err)
			}
			has(t, p.reviewed(), "status=complete")
		},
	}.run(t)
}

func TestFailures(t *testing.T) {
	const failed = `{"stages":[{"name":"plan"},{"name":"test","status":"failed","reason":"3 tests"}]}`
	scenarios{
		"a complete run lists them": func(t *testing.T, p *project) {
			receiver, _ := p.endpoint("")
			has(t, p.post("", failed), "status=complete")
			has(t, receiver.Await("run.completed", 1)[0], "data.failed.0.name=test", "data.failed.0.reason=3 tests")
		},
		"they keep the gate shut until a retry succeeds": func(t *testing.T, p *project) {
			receiver, _ := p.endpoint("")
			has(t, p.post("fail_on_failed", failed), "status=unresolved", "reason=the stage test failed", "gaps.#=0")
			has(t, receiver.Await("run.unresolved", 1)[0], "data.failed.0.name=test")
			has(t, p.post("", ran("plan")), "status=unresolved")
			has(t, p.Want(200, "POST /v1/runs/r/stages?wait=1m", ran("test")), "status=complete")
		},
		"a pipeline can ask for that": func(t *testing.T, p *project) {
			has(t, p.Want(200, "PUT /v1/pipelines/web", `{"fail_on_failed":true}`), "settings.fail_on_failed=true")
			has(t, p.post("pipeline=web&fail_on_failed=false", failed), "status=unresolved")
		},
	}.run(t)
}

func TestWaitingUsesNoRound(t *testing.T) {
	work := func(t *testing.T, p *project, limit int) (order []string) {
		for p.verdict().Text("status") == "incomplete" {
			gaps := p.claim()
			if len(gaps) == 0 || len(gaps) > limit {
				t.Fatalf("%d gaps are out", len(gaps))
			}
			for _, gap := range gaps {
				order = append(order, gap.Get("expects.targets.0").Str)
				p.report(gap.Get("id").Str, ran(order[len(order)-1]))
			}
		}
		has(t, p.verdict(), "status=complete", "round=1")
		return order
	}
	scenarios{
		"for its turn": func(t *testing.T, p *project) {
			p.post("max_dispatch=2&max_rounds=1", owing(strings.Split("abcdefghijkl", "")...))
			work(t, p, 2)
		},
		"for the gap that it needs": func(t *testing.T, p *project) {
			p.post("max_rounds=1", `{"declared":{"capabilities":[{"name":"c","needs":["b"]},{"name":"b","needs":["a"]},"a"]}}`)
			if order := fmt.Sprint(work(t, p, 1)); order != "[a b c]" {
				t.Errorf("they went out as %s", order)
			}
		},
	}.run(t)
}
