package dashboard_test

import (
	"bytes"
	"fmt"
	"mime/multipart"
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/lacuna-critic/lacuna/critic"
	"github.com/lacuna-critic/lacuna/critic/model"
	"github.com/lacuna-critic/lacuna/critic/model/modeltest"
	"github.com/lacuna-critic/lacuna/internal/testenv"
)

func TestARunFromGapsToComplete(t *testing.T) {
	eachSite(t, func(t *testing.T, s *site) {
		receiver := testenv.NewReceiver(t, nil)
		s.Want(201, "POST /v1/endpoints", `{"url":"`+receiver.URL+`"}`)
		device, v := s.release(), s.signIn(s.Token)
		gaps := s.Want(200, "GET /v1/runs/wf_7c21a4", "").Get("gaps.#.id").Array()
		v.get(200, "/").shows("Ship the onboarding flow mobile-release wf_7c21a4 Incomplete 5 open gaps just now")
		v.get(200, "/runs/wf_7c21a4").shows("Targets asset 34 of 210 176 missing", "Stage research ran at line 22",
			"Pass 1", "opened Run device-test", "Model Did not run")
		sent := v.await("/gaps/"+device, "Attempt 1", "Delivered by webhook", "Delivered HTTP 200", "66 stage device-test not-run")
		if quote := sent.find(`<mark>(.*?)</mark>`); quote != "device-test" {
			t.Errorf("marked %q", quote)
		}

		v.do("/gaps/" + device + "/dispatch").shows("Attempt 2")
		s.Want(202, "POST /v1/gaps/"+device+"/result?attempt=1", `{"error":"no device is attached"}`)
		v.submit(422, "/gaps/"+gaps[0].Str+"/waive", "reason", " ").shows("give a reason")
		for _, gap := range gaps {
			if gap.Str != device {
				v.do("/gaps/"+gap.Str+"/waive", "reason", "not in this release").shows("Waived by admin", "not in this release")
			}
		}
		s.Want(202, "POST /v1/gaps/"+device+"/result", `{"stages":[{"name":"device-test","summary":"Tried on a phone."}]}`)
		v.await("/runs/wf_7c21a4", "Complete No open gap", "closed Run device-test", "waived: not in this release", "Replaced by a retry")
		// A closed gap still shows the record as it was.
		v.get(200, "/gaps/"+device).shows("Closed in pass", "66 stage device-test not-run", "admin reported an error", "no device is attached")
		v.submit(409, "/gaps/"+device+"/dispatch").shows("the gap is closed")
		v.get(200, "/gaps?state=waived").shows("CORE_TESTING").lacks("device-test")
		v.get(200, "/runs/wf_7c21a4/record").shows("./gradlew assembleDebug exit 0 BUILD SUCCESSFUL", "revision")

		v.do("/runs/wf_7c21a4/delete").shows("Post your first run")
		v.get(404, "/gaps/"+device)
	})
}

func TestAWaiverSaysWhatItCovers(t *testing.T) {
	s := serve(t, testenv.SQLite(t))
	run := func(locales string) string {
		return s.post(`{"pipeline":"web","stages":[{"name":"t","covered":{"locale":[` + locales + `]}}]}`).Text("gaps.0.id")
	}
	for range 5 {
		run(`"de","fr","ja"`)
	}
	run(`"de","fr"`)
	gap, v := "/gaps/"+run(`"de"`), s.signIn(s.Token)
	form := v.get(200, gap).shows("covers only: Cover locale fr; Cover locale ja.", "Retire this habit")
	v.await("/trends", "Cover locale ja web Last seen just now 2 runs")
	v.submit(409, gap+"/waive", "reason", "dropped", "fingerprint", "an earlier one").shows("no longer lacks")
	v.do(gap+"/waive", "reason", "dropped", "scope", "pipeline", "fingerprint", form.find(`name="fingerprint" value="([^"]+)"`)).
		shows("dropped The waiver covers only: Cover locale fr; Cover locale ja.")
	v.get(200, "/settings/pipeline?name=web").shows("Cover locale fr dropped", "Cover locale ja dropped")
	if again := run(`"de"`); again != "" {
		t.Errorf("the retired habit is the gap %s", again)
	}
}

func TestRetry(t *testing.T) {
	s := serve(t, testenv.SQLite(t))
	gap := s.Want(200, "POST /v1/runs?wait=60s&id=r&max_rounds=1", `{"declared":{"capabilities":["a"]}}`).Text("gaps.0.id")
	s.Want(202, "POST /v1/gaps/"+gap+"/result", `{"error":"no"}`)
	v := s.signIn(s.Token)
	v.await("/runs/r", "Unresolved it reached its limit of 1 round", "Retry")
	v.do("/runs/r/retry")
	v.await("/runs/r", "attempt 2")
}

func TestWhatTheModelCostAndHadDropped(t *testing.T) {
	provider := modeltest.New(t, modeltest.Propose(model.Proposal{
		Quote: "words that are nowhere", Category: critic.ClaimWithoutEvidence, Action: "Read docs/ROLLBACK.md",
		Evidence: "no read of docs/ROLLBACK.md", Severity: critic.Low,
		Expects: model.Expects{Kind: critic.KindRead, Targets: []string{"docs/ROLLBACK.md"}},
	}))
	s := serve(t, testenv.SQLite(t), provider.Env()...)
	verdict := s.post(testenv.Record(t, "mobile-release.json"))
	s.signIn(s.Token).get(200, "/runs/wf_7c21a4").shows("Dropped 1", "Read docs/ROLLBACK.md", verdict.Text("dropped.0.detail"),
		"Model "+verdict.Text("usage.model"), "Requests 1", "Tokens out "+verdict.Text("usage.completion_tokens"))
}

func session(id, user, status, gaps string) string {
	return fmt.Sprintf(`{"session":%q,"user":%q,"host":"claude-code","repository":"example/app","branch":"main",
		"verdict":{"status":%q,"checked":3,"critics":["rules"],"gaps":[%s],
		"excused":[{"action":"Push the commits","reason":"the human said not to"}],
		"unverifiable":[{"action":"Run the linter","reason":"a script hides it"}]}}`, id, user, status, gaps)
}

const sessionGap = `{"id":"g","category":"claim-without-evidence","severity":"high","classification":"auto-fixable","fingerprint":"f",
	"action":"Run the tests","quote":"All tests pass.","evidence":"no test run",
	"by":"model-a","rule":"pass-claimed","at":{"line":9,"time":"2020-01-02T03:04:05Z"}}`

func TestSessionsAreShownAndCounted(t *testing.T) {
	eachSite(t, func(_ *testing.T, s *site) {
		s.release()
		s.Want(200, "POST /v1/sessions", session("one", "first-user", "incomplete", sessionGap))
		s.Want(200, "POST /v1/sessions", session("two", "second-user", "incomplete", sessionGap))
		s.Want(200, "POST /v1/sessions", session("two", "second-user", "complete", ""))
		v := s.signIn(s.Token)
		v.get(200, "/?kind=sessions").shows("Session one claude-code example/app first-user main", "Session two").lacks("onboarding")
		v.get(200, "/?kind=pipelines").shows("onboarding").lacks("first-user")
		v.get(200, "/?user=first-user").shows("Session one").lacks("Session two")
		run := v.get(200, "/runs/session:one").shows("Excused 1", "the human said not to", "Unverifiable 1", "a script hides it").lacks("/record")
		gap := run.find(`href="(/gaps/gap_\w+)"`)
		v.get(200, gap).shows("All tests pass.", "By model-a Since", "In other runs session:two").lacks("/waive", "/dispatch")
		v.submit(409, gap+"/waive", "reason", "no")
		v.get(404, "/runs/session:one/record")
		v.await("/trends", "Runs 1 0 complete", "Agent sessions 2 1 left with a gap", "Gaps found 7 6 still open", "model-a 2", "example/app 2",
			"Run the tests example/app Last seen just now 2 runs")
	})
}

func TestTrends(t *testing.T) {
	eachSite(t, func(_ *testing.T, s *site) {
		v := s.signIn(s.Token)
		v.await("/trends", "Gaps found 0", "Nothing in this period")
		s.post(`{"pipeline":"other","stages":[{"name":"a"}]}`)
		for i := range 4 {
			id := fmt.Sprint("r", i)
			gap := s.post(`{"id":"` + id + `","pipeline":"nightly","declared":{"capabilities":["load"]}}`).Text("gaps.0.id")
			if i == 0 {
				s.Want(202, "POST /v1/gaps/"+gap+"/result", `{"stages":[{"name":"load"}]}`)
			} else {
				s.Want(200, "POST /v1/gaps/"+gap+"/waive", `{"reason":"not tonight"}`)
			}
		}
		v.await("/trends?days=7", "Runs 5 5 complete", "Closed by a later pass 25% 75% waived", "Capability never ran 4", "nightly 4",
			"None needed 1 1 round 4", "stage-declared Noisy 75% 3 of 4", "Run load nightly Last seen just now 4 runs")
		v.get(200, "/trends?pipeline=other").shows("Runs 1 1 complete", "Gaps found 0", "No gap has recurred")
	})
}

func TestSearchAndPaging(t *testing.T) {
	eachSite(t, func(_ *testing.T, s *site) {
		s.post(`{"id":"a/b c?#%","pipeline":"Docs","goal":"Reach 100% of the_site","declared":{"capabilities":["a"]}}`)
		for i := range 51 {
			s.Want(202, "POST /v1/runs?draft=true", fmt.Sprintf(`{"id":"filler-%d.","goal":"Reach 1000 of the-site","stages":[{"name":"a"}]}`, i))
		}
		v := s.signIn(s.Token)
		first := v.get(200, "/").shows("Incomplete 1", "Waiting 51", "filler-50.", "filler-1.").lacks("filler-0.")
		v.get(200, first.find(`rel="next" href="(.*?)"`)).shows("filler-0.", "100%").lacks("filler-1.", "Older")
		v.get(200, "/runs/filler-0.").shows("it is a draft", "No pass has reviewed")
		queries := []string{"q=100%25", "q=THE_SITE+docs", "status=incomplete", "pipeline=Docs", "pipeline=Docs&status=incomplete&q=reach"}
		for _, query := range queries {
			found := v.await("/?"+query, "Reach 100%").lacks("filler")
			v.get(200, found.find(`class="title clamp" href="(.*?)"`)).shows("a/b c?#%")
		}
		v.get(200, "/?q=absent").shows("No run matches")

		for _, odd := range []string{"\x00", "\xff", `\`, "-1", "99999999999999999999", strings.Repeat("é ", 900)} {
			odd := url.QueryEscape(odd)
			for _, path := range []string{"/", "/gaps", "/trends", "/runs/filler-0./record"} {
				for _, name := range []string{"q", "status", "pipeline", "user", "before", "run", "rule", "category", "days", "at", "done"} {
					v.get(200, path+"?"+name+"="+odd)
				}
			}
			v.get(404, "/runs/"+odd)
			v.get(404, "/gaps/"+odd)
		}
	})
}

func TestALongRunsPagesStaySmall(t *testing.T) {
	s := serve(t, testenv.SQLite(t))
	var declared, stages []string
	for i := range 1500 {
		declared = append(declared, fmt.Sprintf(`"stage-%d"`, i), fmt.Sprintf(`"absent-%d"`, i))
		stages = append(stages, fmt.Sprintf(`{"name":"stage-%d","summary":%q}`, i, strings.Repeat("word ", 100)))
	}
	gap := s.post(`{"id":"long","declared":{"capabilities":[` + strings.Join(declared, ",") + `]},
		"stages":[` + strings.Join(stages, ",") + `]}`).Text("gaps.1499.id")
	v := s.signIn(s.Token)
	for path, text := range map[string]string{
		"/runs/long": "1,500 open gaps", "/gaps/" + gap: "absent-1499",
		"/runs/long/record?at=9999": "5,801 to 6,000 of 6,000", "/gaps?run=long": "Older",
	} {
		if p := v.get(200, path).shows(text); len(p.html) > 500<<10 {
			t.Errorf("%s is %d bytes", path, len(p.html))
		}
	}
	// The oldest gap is the one left open.
	s.Want(200, "POST /v1/runs/long/stages?wait=60s", `{"stages":[`+strings.ReplaceAll(strings.Join(stages[1:], ","), "stage-", "absent-")+`]}`)
	v.get(200, "/runs/long").shows("Gaps 1 open Run absent-0")
}

func (v *visitor) upload(status int, name, content string) page {
	v.t.Helper()
	var body bytes.Buffer
	form := multipart.NewWriter(&body)
	_ = form.WriteField("csrf", v.csrf)
	file, _ := form.CreateFormFile("file", name)
	fmt.Fprint(file, content)
	_ = form.Close()
	return v.send(status, http.MethodPost, "/start", body.String(), "Content-Type", form.FormDataContentType())
}

func TestUpload(t *testing.T) {
	s := serve(t, testenv.SQLite(t), "LACUNA_MAX_BODY_MIB=1")
	v := s.signIn(s.Token)
	v.upload(422, "run.json", testenv.Record(t, "misspelt-key.json")).shows("From a file", "run.json")
	v.upload(422, "empty.json", "")
	v.upload(413, "large.json", strings.Repeat(" ", 1<<20)).shows("over the limit of 1.0 MiB")
	v.await(v.upload(303, "run.json", "\ufeff"+testenv.Record(t, "mobile-release.json")).header.Get("Location"), "5 open gaps")
}
