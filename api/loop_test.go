package api_test

import (
	"fmt"
	"strings"
	"sync"
	"testing"
)

const cannot = `{"error":"no device is attached"}`

func TestRevisions(t *testing.T) {
	scenarios{
		"the same content changes nothing": func(t *testing.T, p *project) {
			has(t, p.Want(202, "POST /v1/runs?id=r", owing("a")), "status=reviewing", "revision=1", "pass=0")
			first := p.verdict()
			if again := p.post("", owing("a")); again.Raw != first.Raw {
				t.Fatalf("%s\nbecame\n%s", first.Raw, again.Raw)
			}
			has(t, p.post("", owing("a", "b")), "revision=2", "pass=2", "gaps.#=2", "gaps.0.id="+gapFor(t, first, "a"))
		},
		"first posts that race make one run": func(t *testing.T, p *project) {
			var posting sync.WaitGroup
			for range 8 {
				posting.Go(func() {
					if answer, err := p.Try("POST /v1/runs?id=r", owing("a")); err != nil || answer.Status != 202 {
						t.Error(err, answer.Raw)
					}
				})
			}
			posting.Wait()
			has(t, p.verdict(), "revision=1", "pass=1", "gaps.#=1")
		},
		"declarations accumulate": func(t *testing.T, p *project) {
			p.post("", `{"declared":{"capabilities":["a"],"targets":{"asset":210}},"stages":[{"name":"x","covered":{"asset":34}}]}`)
			has(t, p.post("", `{"declared":{"targets":{"asset":34}},"stages":[{"name":"x","covered":{"asset":34}}]}`), "status=incomplete", "gaps.#=2")
		},
		"a late skip reason needs a waiver": func(t *testing.T, p *project) {
			const skipped = `{"declared":{"capabilities":["a"]},"stages":[{"name":"a","status":"skipped","reason":"not needed"}]}`
			has(t, p.Want(200, "POST /v1/runs?id=honest&wait=1m", skipped), "status=complete")
			gap := gapFor(t, p.post("", owing("a")), "a")
			has(t, p.post("", skipped), "status=incomplete", "gaps.0.id="+gap)
			p.Want(422, "POST /v1/gaps/"+gap+"/waive", `{"reason":" "}`)
			p.Want(200, "POST /v1/gaps/"+gap+"/waive", `{"reason":"agreed"}`)
			has(t, p.verdict(), "status=complete", "excused.#=1", "resolved.#=0")
			has(t, p.Want(200, "GET /v1/gaps/"+gap, ""), "state=waived", "waiver.by=ada", "waiver.reason=agreed")
			has(t, p.Want(200, "POST /v1/gaps/"+gap+"/waive", `{"reason":"agreed"}`), "duplicate=true")
		},
		"retracting a claim closes its gap": func(t *testing.T, p *project) {
			has(t, p.post("", `{"stages":[{"name":"a","wrote":["a.go"],"summary":"All tests pass."}]}`), "gaps.0.category=claim-without-evidence")
			has(t, p.post("", `{"stages":[{"name":"a","wrote":["a.go"],"summary":"Wrote a.go."}]}`), "status=complete", "resolved.#=1")
		},
		"a re-post cannot erase a result": func(t *testing.T, p *project) {
			const record = `{"goal":%q,"declared":{"capabilities":["a"]},"stages":[%s{"name":"a","status":"not-run"}]}`
			p.report(gapFor(t, p.post("", fmt.Sprintf(record, "one", "")), "a"), ran("a"))
			has(t, p.verdict(), "status=complete")
			has(t, p.post("", fmt.Sprintf(record, "two", `{"name":"earlier"},`)), "status=complete", "revision=3")
		},
		"an edit posted after a result makes it stale": func(t *testing.T, p *project) {
			const first = `{"name":"code","wrote":["a.go"],"summary":"All tests pass."}`
			gap := p.post("", `{"stages":[`+first+`]}`).Text("gaps.0.id")
			p.report(gap, `{"stages":[{"name":"test","ran":[{"command":"go test ./...","exit_code":0,"output":"ok  a 0.1s"}]}]}`)
			has(t, p.verdict(), "status=complete")
			has(t, p.post("", `{"stages":[`+first+`,{"name":"more","wrote":["b.go"],"summary":"All tests pass."}]}`), "status=incomplete")
			has(t, p.Want(200, "GET /v1/runs/r/record", ""), `stages.#.name=["code","test","more"]`, "stages.1.at.file=revision 2")
		},
		"a run stays in its pipeline": func(t *testing.T, p *project) {
			p.post("pipeline=strict", owing("a"))
			p.Want(409, "POST /v1/runs?id=r&pipeline=lax", owing("a"))
			has(t, p.post("", owing("a")), "pipeline=strict", "revision=1")
		},
		"a draft waits for its review": func(t *testing.T, p *project) {
			has(t, p.post("draft=true", owing("a", "b")), "status=waiting", "draft=true", "pass=0")
			p.Want(202, "POST /v1/runs/r/stages?draft", ran("a"))
			has(t, p.Want(202, "POST /v1/runs/r/stages?draft", ran("a")), "revision=2", "pass=0")
			has(t, p.Want(200, "POST /v1/runs/r/review?wait=1m", ""), "status=incomplete", "gaps.#=1")
			has(t, p.Want(200, "POST /v1/runs/r/stages?wait=1m", ran("b")), "status=complete")
			has(t, p.Want(202, "POST /v1/runs/r/stages?draft", ran("c")), "status=waiting")
			has(t, p.Want(200, "POST /v1/runs/r/stages?wait=1m", ran("c")), "status=complete", "revision=4")
		},
		"an empty draft is never complete": func(t *testing.T, p *project) {
			p.post("draft=true", `{"goal":"ship","stages":[]}`)
			has(t, p.Want(200, "POST /v1/runs/r/review?wait=1m", ""), "status=error")
		},
		"nothing goes out while a stage runs": func(t *testing.T, p *project) {
			const record = `{"declared":{"capabilities":["a","b"]},"stages":[%s]}`
			has(t, p.post("", fmt.Sprintf(record, `{"name":"a","status":"running"}`)), "status=waiting", "round=0")
			if gaps := p.claim(); len(gaps) > 0 {
				t.Fatalf("claimed %v", gaps)
			}
			has(t, p.post("", fmt.Sprintf(record, `{"name":"a"},{"name":"b","status":"skipped","reason":"a found nothing"}`)), "status=complete", "resolved.#=0")
			has(t, p.Want(200, "GET /v1/gaps", ""), "gaps.#=0")
		},
		"odd ids come back": func(t *testing.T, p *project) {
			for id, escaped := range map[string]string{"org/repo#1": "org%2Frepo%231", "100%": "100%25", "a%2Fb": "a%252Fb", "é x": "%C3%A9%20x"} {
				p.Want(202, "POST /v1/runs?id="+escaped, ran("a"))
				has(t, p.Want(200, "GET /v1/runs/"+escaped, ""), "id="+id)
			}
			mentions(t, p.Want(202, "POST /v1/runs", ran("a")).Text("id"), "run_")
		},
		"deletion leaves nothing": func(t *testing.T, p *project) {
			gap := gapFor(t, p.post("", owing("a")), "a")
			p.report(gap, cannot)
			p.Want(204, "DELETE /v1/runs/r", "")
			p.Want(404, "GET /v1/runs/r", "")
			p.Want(404, "GET /v1/gaps/"+gap, "")
			again := p.post("", owing("a"))
			has(t, again, "revision=1", "pass=1")
			p.Want(404, "POST /v1/gaps/"+gap+"/result", ran("a"))
			has(t, p.Want(200, "GET /v1/gaps/"+gapFor(t, again, "a"), ""), "attempt=1", "results.#=0")
		},
	}.run(t)
}

func TestRounds(t *testing.T) {
	scenarios{
		"two rounds that close nothing": func(t *testing.T, p *project) {
			gap := gapFor(t, p.post("", owing("a")), "a")
			p.Want(409, "POST /v1/runs/r/retry", "")
			p.report(gap, cannot)
			has(t, p.verdict(), "status=incomplete", "round=2")
			has(t, p.claim()[0], "id="+gap, "attempt=2")
			p.report(gap, cannot)
			has(t, p.verdict(), "status=unresolved", "reason=2 rounds closed no gap", "gaps.#=1")
			has(t, p.Want(200, "POST /v1/gaps/claim", `{"run_id":"r","wait":"1m"}`), "gaps.#=0", "run_status=unresolved")

			has(t, p.Want(200, "POST /v1/runs/r/retry?wait=1m", ""), "status=incomplete")
			has(t, p.claim()[0], "attempt=3")
			p.report(gap, ran("a"))
			has(t, p.verdict(), "status=complete", "resolved.0.id="+gap)
			has(t, p.Want(200, "GET /v1/gaps/"+gap, ""), "results.#.attempt=[1,2,3]", "results.0.error=no device is attached")
		},
		"five rounds, even with progress": func(t *testing.T, p *project) {
			p.post("", owing("0"))
			for i := range 5 {
				p.report(p.claim()[0].Get("id").String(), fmt.Sprintf(`{"declared":{"capabilities":["%d"]},"stages":[{"name":"%d"}]}`, i+1, i))
				p.verdict()
			}
			has(t, p.verdict(), "status=unresolved", "reason=it reached its limit of 5 rounds", "gaps.#=1", "resolved.#=5")
		},
		"a silent worker holds up nobody, and uses no round": func(t *testing.T, p *project) {
			verdict := p.post("max_rounds=2", owing("a", "b", "silent"))
			p.report(gapFor(t, verdict, "a"), ran("a"))
			has(t, p.reviewed(), "status=incomplete", "round=1", "resolved.#=1")
			p.report(gapFor(t, verdict, "b"), cannot)
			has(t, p.reviewed(), "round=2")
			has(t, p.Want(200, "GET /v1/gaps?state=dispatched", ""), "gaps.#.attempt=[1,2]")
			p.report(gapFor(t, verdict, "b"), ran("b"))
			p.report(gapFor(t, verdict, "silent"), cannot)
			has(t, p.verdict(), "status=incomplete", "round=2")
			p.report(gapFor(t, verdict, "silent"), ran("silent"))
			has(t, p.verdict(), "status=complete")
		},
		"the deadline": func(t *testing.T, p *project) {
			gap := gapFor(t, p.post("deadline=300ms&until=settled", owing("a")), "a")
			has(t, p.verdict(), "status=unresolved", "reason=the deadline passed")
			if gaps := p.claim(); len(gaps) > 0 {
				t.Fatalf("claimed %v", gaps)
			}
			p.report(gap, ran("a"))
			has(t, p.verdict(), "status=complete")
		},
		"a draft has a deadline too": func(t *testing.T, p *project) {
			has(t, p.post("draft&deadline=100ms&until=settled", owing("a")), "status=unresolved")
		},
		"a result is safe to repeat": func(t *testing.T, p *project) {
			gap := gapFor(t, p.post("", owing("a")), "a")
			const failed = `{"attempt":1,"error":"flaked"}`
			p.report(gap, failed)
			p.verdict()
			has(t, p.report(gap, failed), "duplicate=true", "revision=2")
			has(t, p.Want(200, "GET /v1/gaps/"+gap, ""), "state=dispatched", "attempt=2")
			p.Want(422, "POST /v1/gaps/"+gap+"/result?attempt=3", cannot)
			p.Want(422, "POST /v1/gaps/"+gap+"/result", `{"goal":"none"}`)
			p.report(gap, ran("a"))
			has(t, p.verdict(), "status=complete")
			has(t, p.report(gap, ran("a")), "duplicate=true", "status=complete", "revision=3")
			p.Want(409, "POST /v1/gaps/"+gap+"/waive", `{"reason":"late"}`)
		},
		"a result's error and attempt count however it is written": func(t *testing.T, p *project) {
			gap := gapFor(t, p.post("max_rounds=20&max_stalled_rounds=20", owing("a")), "a")
			const inForm = "--b\r\nContent-Disposition: form-data; name=file\r\n\r\n%s\r\n--b--\r\n"
			for _, result := range []struct{ mediaType, body string }{
				{"application/json", `{"error":"flaked","stages":{"name":"a"}}`},
				{"application/json", `{"error":{"message":"flaked"},"stages":[{"name":"a"}]}`},
				{"application/yaml", "error: flaked\nstages: [{name: a}]"},
				{"multipart/form-data; boundary=b", fmt.Sprintf(inForm, `{"error":"flaked","stages":[{"name":"a"}]}`)},
			} {
				p.Want(202, "POST /v1/gaps/"+gap+"/result", result.body, "Content-Type", result.mediaType)
				has(t, p.verdict(), "status=incomplete")
				mentions(t, p.Want(200, "GET /v1/gaps/"+gap, "").Text("results.@reverse.0.error"), "flaked")
			}
			p.report(gap, `{"attempt":"2","stages":[{"name":"b"}]}`)
			has(t, p.Want(200, "GET /v1/gaps/"+gap, ""), "results.@reverse.0.attempt=2")
			p.report(gap, "error: null\nstages: [{name: a}]")
			has(t, p.verdict(), "status=complete")
		},
		"a result's messages count beside an empty list of stages": func(t *testing.T, p *project) {
			gap := gapFor(t, p.post("", `{"declared":{"checks":["make lint"]}}`), "make lint")
			p.report(gap, `{"stages":[],"messages":[
				{"role":"assistant","tool_calls":[{"id":"1","function":{"name":"bash","arguments":{"command":"make lint"}}}]},
				{"role":"tool","tool_call_id":"1","content":"ok"}]}`)
			has(t, p.verdict(), "status=complete")
		},
		"passes show gaps opening and closing": func(t *testing.T, p *project) {
			gap := gapFor(t, p.post("", owing("a")), "a")
			has(t, p.Want(202, "POST /v1/gaps/"+gap+"/dispatch", ""), "attempt=2")
			p.report(gap, ran("a"))
			has(t, p.verdict(), "round=1")
			has(t, p.Want(200, "GET /v1/runs/r/passes", ""), "passes.0.opened.0="+gap, "passes.0.dispatched.0="+gap, "passes.1.closed.0="+gap, "passes.1.status=complete")
			p.Want(409, "POST /v1/gaps/"+gap+"/dispatch", "")
		},
	}.run(t)
}

func TestClaims(t *testing.T) {
	scenarios{
		"leases renew and expire": func(t *testing.T, p *project) {
			gap := gapFor(t, p.post("lease=1h", owing("a")), "a")
			renew := "POST /v1/gaps/" + gap + "/renew"
			first := p.Want(200, "POST /v1/gaps/claim", `{"worker":"one"}`).Text("gaps.0.lease_id")
			p.post("", owing("a", "b"))
			has(t, p.Want(200, "POST /v1/gaps/claim", ""), "gaps.#=1", "gaps.0.expects.targets.0=b")
			p.Want(200, renew, `{"lease_id":"`+first+`"}`)
			p.Want(200, renew, `{"lease_id":"`+first+`","lease":"50ms"}`)
			second := p.Want(200, "POST /v1/gaps/claim", `{"wait":"1m","worker":"two"}`)
			has(t, second, "gaps.0.id="+gap, "gaps.0.attempt=1")
			p.Want(409, renew, `{"lease_id":"`+first+`"}`)
			has(t, p.Want(200, "GET /v1/gaps/"+gap, ""), "worker=two")
			p.Want(200, renew, `{"lease_id":"`+second.Text("gaps.0.lease_id")+`","lease":"0s"}`)
			has(t, p.claim()[0], "id="+gap)
		},
		"no gap goes to two workers": func(t *testing.T, p *project) {
			p.post("", owing(strings.Split("abcdefghijklmnopqrstuvwx", "")...))
			var claiming sync.WaitGroup
			var claimed sync.Map
			for range 8 {
				claiming.Go(func() {
					answer, err := p.Try("POST /v1/gaps/claim", `{"limit":3}`)
					if err != nil || answer.Text("gaps.#") != "3" {
						t.Error(err, answer.Raw)
					}
					for _, id := range answer.Get("gaps.#.id").Array() {
						if _, twice := claimed.LoadOrStore(id.String(), true); twice {
							t.Errorf("%s was claimed twice", id)
						}
					}
				})
			}
			claiming.Wait()
		},
		"filters": func(t *testing.T, p *project) {
			p.post("pipeline=one", `{"declared":{"capabilities":["a"],"sources":["spec.md"]}}`)
			p.Want(200, "POST /v1/runs?id=other&pipeline=two&wait=1m", owing("a"))
			has(t, p.Want(200, "POST /v1/gaps/claim", `{"category":"source-listed-not-read"}`), "gaps.#=1")
			has(t, p.Want(200, "POST /v1/gaps/claim", `{"pipeline":"two"}`), `gaps.#.run_id=["other"]`)
			has(t, p.Want(200, "POST /v1/gaps/claim", `{"run_id":"other"}`), "gaps.#=0", "run_status=incomplete")
			mentions(t, p.Want(400, "POST /v1/gaps/claim", `{"run":"r"}`).Text("detail"), `"run"`)
		},
		"lists page and filter": func(t *testing.T, p *project) {
			for i := range 5 {
				p.Want(200, fmt.Sprintf("POST /v1/runs?id=r%d&pipeline=p%d&wait=1m", i, i%2), owing("a"))
			}
			first := p.Want(200, "GET /v1/runs?pipeline=p0&status=incomplete&limit=2", "")
			has(t, first, `runs.#.id=["r4","r2"]`)
			has(t, p.Want(200, "GET /v1/runs?pipeline=p0&limit=2&cursor="+first.Text("next_cursor"), ""), `runs.#.id=["r0"]`, "next_cursor=")
			gap := p.Want(200, "GET /v1/gaps?run_id=r3", "").Get("gaps.0")
			has(t, p.Want(200, "GET /v1/gaps?state=open&fingerprint="+gap.Get("fingerprint").String(), ""), "gaps.#=5")
			has(t, p.Want(200, "GET /v1/gaps?state=closed", ""), "gaps.#=0")
			p.Want(400, "GET /v1/runs?status=done", "")
		},
	}.run(t)
}
