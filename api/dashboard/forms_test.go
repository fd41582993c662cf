package dashboard_test

import (
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"sync"
	"testing"

	"github.com/lacuna-critic/lacuna/internal/testenv"
)

var hiddenField = regexp.MustCompile(`<input type="hidden" name="(\w+)" value="([^"]*)">`)

// form returns the hidden fields of the page's form for a path, and after them more, as submit takes them.
func (p page) form(path string, more ...string) (fields []string) {
	p.t.Helper()
	for _, field := range hiddenField.FindAllStringSubmatch(p.find(`(?s)action="`+regexp.QuoteMeta(path)+`"(.*?)</form>`), -1) {
		fields = append(fields, field[1], field[2])
	}
	return append(fields, more...)
}

func TestAFormSentTwiceActsOnce(t *testing.T) {
	eachSite(t, func(t *testing.T, s *site) {
		v, receiver := s.signIn(s.Token), testenv.NewReceiver(t, nil)
		twice := func(from, path string, fields ...string) (secret string) {
			form := v.get(200, from).form(path, fields...)
			var answers [2]page
			var clicks sync.WaitGroup
			for i := range answers {
				clicks.Go(func() { answers[i] = v.submit(200, path, form...) })
			}
			clicks.Wait()
			if secret = answers[0].find(shownSecret); answers[1].find(shownSecret) != secret {
				t.Errorf("%s showed two secrets", path)
			}
			return secret
		}
		s.As(twice("/settings/tokens", "/settings/tokens", "name", "ci", "role", "pipeline")).Want(200, "GET /v1/whoami", "")
		twice("/settings/endpoints", "/settings/endpoints", "url", receiver.URL)
		endpoints := s.Want(200, "GET /v1/endpoints", "")
		if endpoints.Text("endpoints.#") != "1" {
			t.Errorf("got %s", endpoints.Raw)
		}

		rotate := "/settings/endpoints/" + endpoints.Text("endpoints.0.id") + "/rotate"
		otherTab := v.get(200, "/settings/endpoints").form(rotate)
		twice("/settings/endpoints", rotate)
		v.submit(409, rotate, otherTab...).shows("changed since you opened the page")

		gap := "/gaps/" + s.release()
		first, second := v.get(200, gap).form(gap+"/dispatch"), v.get(200, gap).form(gap+"/dispatch")
		v.do(gap+"/dispatch", first...)
		v.do(gap+"/dispatch", first...)
		v.submit(409, gap+"/dispatch", second...).shows("Attempt 2").lacks("Attempt 3")
	})
}

func TestANewerSaveIsNoticed(t *testing.T) {
	eachSite(t, func(t *testing.T, s *site) {
		const path = "/settings/pipeline?name=web"
		ada, bob := s.signIn(s.Token), s.signIn(s.token("admin").Text("secret"))
		opened := ada.get(200, path)
		bob.do(path, bob.get(200, path).form(path, "declared", `{"capabilities":["bobs"]}`)...)
		refused := ada.submit(409, path, opened.form(path, "declared", `{"capabilities":["adas"]}`)...)
		refused.shows("What is saved now", `"bobs"`, `"adas"`)
		if saved := s.Want(200, "GET /v1/pipelines/web", "").Text("settings.declared.capabilities.0"); saved != "bobs" {
			t.Errorf("the refused form saved %s", saved)
		}
		ada.do(path, refused.form(path, "declared", `{"capabilities":["adas"]}`)...).shows("Saved.", `"adas"`).lacks("bobs")
	})
}

func TestSettingsKeepOrRefuseAllThatIsTyped(t *testing.T) {
	s := serve(t, testenv.SQLite(t))
	v := s.signIn(s.Token)
	const path = "/settings/pipeline?name=web"
	const declared = `{"capabilities":["a",{"name":"b","needs":["a"]}],"checks":["make && make test"],` +
		`"targets":{"locale":{"count":30,"items":["de"]}}}`
	v.do(path, "declared", declared).shows(`"make && make test"`, `"count": 30`, `"needs"`)
	if got := s.Want(200, "GET /v1/pipelines/web", "").Get("settings.declared").Raw; got != declared {
		t.Errorf("saved %s", got)
	}
	v.submit(422, path, "deadline", "2").shows("deadline needs a unit")
	for unknown, key := range map[string]string{`{"owner":"ada"}`: "/declared/owner", `{"capabilities":[{"name":"a","sla":1}]}`: "/0/sla"} {
		v.submit(422, path, "declared", unknown).shows(key + " is an unknown key")
		s.Want(422, "PUT /v1/pipelines/web", `{"declared":`+unknown+`}`)
	}
}

func TestAFormOutlastsItsSignIn(t *testing.T) {
	s := serve(t, testenv.SQLite(t))
	gap := "/gaps/" + s.release()
	v := s.signIn(s.Token)
	typed := v.get(200, gap).form(gap+"/waive", "reason", "long thought")
	v.submit(303, "/sign-out")
	signIn := v.submit(401, gap+"/waive", typed...).shows("what you typed will still be there")
	signIn = v.submit(401, gap+"/waive", signIn.form(gap+"/waive", "token", "wrong")...).shows("not a token")
	back := v.submit(403, gap+"/waive", signIn.form(gap+"/waive", "token", s.Token)...).shows("send it again", "long thought")
	back.lacks(s.Token, "Waived by")
	v.csrf = back.find(`name="csrf" value="(\w+)"`)
	v.do(gap+"/waive", back.form(gap+"/waive", "reason", "long thought")...).shows("Waived by admin")
}

func TestASecondReviewersWaiverIsKept(t *testing.T) {
	s := serve(t, testenv.SQLite(t))
	const record = `{"pipeline":"web","declared":{"capabilities":["audit"]}}`
	gap := "/gaps/" + s.post(record).Text("gaps.0.id")
	s.signIn(s.Token).do(gap+"/waive", "reason", "not today")
	second := s.signIn(s.token("reviewer").Text("secret"))
	second.do(gap+"/waive", "reason", "never needed", "scope", "pipeline").
		shows("Waived by admin just now not today", "Waived by a reviewer just now never needed", "Standing excuses", "Given by a reviewer")

	later := s.post(record)
	const reason = "waived: never needed (a standing excuse by a reviewer)"
	if got := later.Text("excused.0.reason"); got != reason {
		t.Errorf("the verdict says %q", got)
	}
	second.get(200, "/runs/"+later.Text("id")).shows("Stage audit " + reason).lacks(`class="is-gap"`)
}

func TestDeliveriesCanBeFoundAndSentAgain(t *testing.T) {
	s := serve(t, testenv.SQLite(t))
	receiver := testenv.NewReceiver(t, func(w http.ResponseWriter, webhook testenv.Webhook, _ <-chan struct{}) {
		if webhook.Text("type") == "gap.dispatched" {
			w.Header().Set("Retry-After", "3600")
			w.WriteHeader(http.StatusInternalServerError)
		}
	})
	endpoint := s.Want(201, "POST /v1/endpoints", `{"url":"`+receiver.URL+`"}`).Text("id")
	gap := s.post(`{"id":"r","declared":{"capabilities":["a","b"]}}`).Get("gaps.#.id").Array()[0].Str
	v := s.signIn(s.Token)
	v.await("/gaps/"+gap, "The webhook fails with HTTP 500")
	v.get(200, "/runs/r").shows("The webhook fails with HTTP 500")
	for range 50 {
		s.Want(202, "POST /v1/endpoints/"+endpoint+"/test", "")
	}
	receiver.Await("endpoint.test", 50)
	first := v.get(200, "/settings/endpoints").lacks("gap.dispatched</b>")
	v.get(200, first.find(`rel="next" href="(.*?)"`)).shows("gap.dispatched Pending")

	id := s.Want(200, "GET /v1/deliveries?gap_id="+gap, "").Text("deliveries.0.id")
	replay := "/settings/deliveries/" + id + "/replay"
	v.do(replay, v.get(200, "/settings/endpoints?state=pending&endpoint="+endpoint).form(replay)...)
	receiver.Await("gap.dispatched", 3)

	v.do("/settings/endpoints/" + endpoint + "/disable")
	v.submit(409, replay).shows("its endpoint is off")
	v.await("/runs/r", "The webhook did not get through; waiting for a worker")
	v.do("/settings/endpoints/" + endpoint + "/enable")
	s.Want(200, "POST /v1/gaps/"+gap+"/waive", `{"reason":"no"}`)
	v.submit(409, replay).shows("would hand out old work")
	s.Want(409, "POST /v1/deliveries/"+id+"/replay", "")
}

func TestTokensHaveTheirOwnNamesAndTheLastAdminIsWarned(t *testing.T) {
	s := serve(t, testenv.SQLite(t))
	v := s.signIn(s.Token)
	v.submit(409, "/settings/tokens", "name", "Admin", "role", "pipeline").shows("already has a token of that name", "last admin token")
	second := s.token("admin").Text("id")
	v.get(200, "/settings/tokens").lacks("last admin token")
	s.Want(204, "DELETE /v1/tokens/"+second, "")
	s.Want(204, "DELETE /v1/tokens/"+s.token("admin").Text("id"), "")

	output, err := testenv.Command(t, s.db.Env(), "token", "revoke", "tok_first").CombinedOutput()
	if err != nil || !strings.Contains(string(output), "last admin token") {
		t.Errorf("%v: %s", err, output)
	}
	s.Kill()
	if s = serve(t, s.db); linkOf(s) != "" || !strings.Contains(s.Log(), "lacuna token create NAME --role admin") {
		t.Errorf("the next start logs %s", s.Log())
	}
}

func TestTwoServersOnOneHostKeepTheirSignIns(t *testing.T) {
	first, second := serve(t, testenv.SQLite(t)), serve(t, testenv.SQLite(t))
	v := first.signIn(first.Token)
	v.url = second.URL
	v.send(303, "POST", "/sign-in", url.Values{"token": {second.Token}}.Encode())
	v.url = first.URL
	v.get(200, "/")
}

func TestARefusalSaysWhenToTryAgain(t *testing.T) {
	testenv.EachDatabase(t, func(t *testing.T, db testenv.Database) {
		s := serve(t, db, "LACUNA_RATE=1")
		v := s.signIn(s.Token)
		for range 200 {
			response, err := v.http.Get(v.url + "/settings/tokens")
			if err != nil {
				t.Fatal(err)
			}
			response.Body.Close()
			if response.StatusCode == http.StatusTooManyRequests && response.Header.Get("Retry-After") == "1" {
				return
			}
		}
		t.Error("no page was refused with Retry-After")
	})
}
