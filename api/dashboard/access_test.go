package dashboard_test

import (
	"net/http"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/lacuna-critic/lacuna/internal/store"
	"github.com/lacuna-critic/lacuna/internal/testenv"
)

// guarded is every route that needs a sign-in, with the least role that may use it.
var guarded = map[string]store.Role{
	"GET /{$}": "pipeline", "GET /runs": "pipeline", "GET /start": "pipeline", "POST /start": "pipeline", "GET /live": "pipeline",
	"GET /runs/{id}": "pipeline", "GET /runs/{id}/record": "pipeline", "POST /runs/{id}/retry": "pipeline", "POST /runs/{id}/delete": "admin",
	"GET /gaps": "pipeline", "GET /gaps/{id}": "pipeline", "POST /gaps/{id}/waive": "reviewer", "POST /gaps/{id}/dispatch": "reviewer",
	"GET /trends": "pipeline", "POST /sign-out": "pipeline",
	"GET /settings": "admin", "GET /settings/tokens": "admin", "POST /settings/tokens": "admin", "POST /settings/tokens/{id}/revoke": "admin",
	"GET /settings/endpoints": "admin", "POST /settings/endpoints": "admin", "POST /settings/endpoints/{id}/test": "admin",
	"POST /settings/endpoints/{id}/enable": "admin", "POST /settings/endpoints/{id}/disable": "admin",
	"POST /settings/endpoints/{id}/rotate": "admin", "POST /settings/endpoints/{id}/delete": "admin",
	"POST /settings/deliveries/{id}/replay": "admin",
	"GET /settings/pipelines":               "admin", "GET /settings/pipeline": "admin", "POST /settings/pipeline": "admin",
	"POST /settings/pipeline/withdraw": "admin",
}

func TestEveryRouteIsInTheAccessTable(t *testing.T) {
	source, err := os.ReadFile("dashboard.go")
	if err != nil {
		t.Fatal(err)
	}
	routes := regexp.MustCompile(`d\.(?:page|form|replacingForm|signedIn)\("(.*?)"`).FindAllSubmatch(source, -1)
	for _, route := range routes {
		if guarded[string(route[1])] == "" {
			t.Errorf("%s has no access test", route[1])
		}
	}
	if len(routes) != len(guarded) {
		t.Errorf("there are %d routes, and %d in the table", len(routes), len(guarded))
	}
}

// furnished is a project with one of everything.
type furnished struct {
	*site
	ids      *strings.Replacer
	receiver *testenv.Receiver
}

func furnish(t *testing.T, s *site) *furnished {
	f := &furnished{site: s, receiver: testenv.NewReceiver(t, nil)}
	endpoint := s.Want(201, "POST /v1/endpoints", `{"url":"`+f.receiver.URL+`"}`).Text("id")
	gap := s.release()
	delivery := f.receiver.Await("gap.dispatched", 5)[0].ID
	testenv.Eventually(t, "all are delivered", func() bool {
		return s.Want(200, "GET /v1/deliveries?state=delivered", "").Get("deliveries.#").Int() == 5
	})
	s.Want(200, "PUT /v1/pipelines/mobile-release/excuses/abc", `{"reason":"a private reason"}`)
	spare := s.Want(201, "POST /v1/tokens", `{"name":"spare","role":"reviewer"}`).Text("id")
	f.ids = strings.NewReplacer("{$}", "", "/runs/{id}", "/runs/wf_7c21a4", "/gaps/{id}", "/gaps/"+gap, "/tokens/{id}", "/tokens/"+spare,
		"/endpoints/{id}", "/endpoints/"+endpoint, "/deliveries/{id}", "/deliveries/"+delivery)
	return f
}

// each calls visit for every route, with a form that would succeed for the project's admin.
func (f *furnished) each(visit func(route, method, path, form string)) {
	for route := range guarded {
		method, path, _ := strings.Cut(f.ids.Replace(route), " ")
		if strings.HasPrefix(path, "/settings/pipeline") {
			path += "?name=mobile-release&fingerprint=abc"
		}
		visit(route, method, path, "reason=because&name=new&role=admin&max_rounds=9&url="+f.receiver.URL)
	}
}

// unchanged fails the test if the project is not as it was, once the returned function is called.
func (f *furnished) unchanged() func() {
	state := func() (all string) {
		for _, list := range []string{"runs", "gaps", "tokens", "endpoints", "deliveries", "pipelines"} {
			all += f.Want(200, "GET /v1/"+list, "").Raw
		}
		return all
	}
	before := state()
	return func() {
		if after := state(); after != before {
			f.t.Errorf("the project changed from\n%s\nto\n%s", before, after)
		}
	}
}

func TestAccess(t *testing.T) {
	eachSite(t, func(t *testing.T, s *site) {
		f := furnish(t, s)
		roles := map[store.Role]*visitor{}
		for _, role := range store.Roles {
			roles[role] = s.signIn(s.token(role).Text("secret"))
		}
		other, err := s.db.Open(t).CreateToken(t.Context(), "other", "outsider", store.RoleAdmin)
		if err != nil {
			t.Fatal(err)
		}
		defer f.unchanged()()

		f.each(func(route, method, path, form string) {
			// A bearer token is no sign-in, nor is a token in the cookie's place.
			notSignedIn := []string{"Authorization", "Bearer " + s.Token, "Cookie", s.cookieName() + "=" + s.Token}
			if method == http.MethodPost {
				s.stranger().send(401, method, path, form, notSignedIn...).shows("Sign in again")
			}
			p := s.stranger().send(303, method, path, "", notSignedIn...)
			if location := p.header.Get("Location"); !strings.HasPrefix(location, "/sign-in") {
				t.Errorf("%s without a sign-in leads to %q", route, location)
			}
			for role, v := range roles {
				if !role.Allows(guarded[route]) {
					v.send(403, method, path, form+"&csrf="+v.csrf).
						shows("needs the "+string(guarded[route])+" role").lacks("a private reason", f.receiver.URL)
				} else if method == http.MethodGet {
					p := v.get(200, path)
					policy := p.header.Get("Content-Security-Policy")
					if !strings.Contains(policy, "default-src 'none'") || strings.Contains(policy, "unsafe") {
						t.Errorf("%s has the policy %q", route, policy)
					}
					if role != store.RoleAdmin {
						p.lacks(f.receiver.URL, "/delete", "/settings")
					}
					if role == store.RolePipeline {
						p.lacks("/waive", "/dispatch")
					}
				}
			}
			if admin := roles[store.RoleAdmin]; method == http.MethodPost {
				admin.send(403, method, path, form)
				admin.send(403, method, path, form+"&csrf="+roles[store.RoleReviewer].csrf)
				admin.send(403, method, path, form+"&csrf="+admin.csrf, "Sec-Fetch-Site", "same-site")
				admin.send(403, method, path, form+"&csrf="+admin.csrf, "Origin", "https://example.com")
			}

			// Another project's admin finds nothing, and changes only that project.
			outsider, status := s.signIn(other.Secret), 200
			switch {
			case strings.Contains(route, "{id}"), route == "POST /settings/pipeline/withdraw":
				status = 404
			case route == "POST /start":
				status = 400
			case route == "POST /sign-out", route == "POST /settings/pipeline":
				status = 303
			}
			outsider.send(status, method, path, form+"&csrf="+outsider.csrf).
				lacks("onboarding", "device-test", "a private reason", "a reviewer", "gap.dispatched</b>")
		})
		outsider := s.signIn(other.Secret)
		outsider.get(200, "/gaps?run=wf_7c21a4&state=all").lacks("device-test")
		outsider.get(200, "/?q=wf_7c21a4").lacks("onboarding")
		outsider.await("/trends", "Gaps found 0")
	})
}

func TestSignInEnds(t *testing.T) {
	eachSite(t, func(t *testing.T, s *site) {
		s.stranger().submit(401, "/sign-in", "token", "wrong").shows("not a token of this server")
		s.stranger().submit(401, "/sign-in", "token", strings.Repeat("x", 1<<17))

		v := s.stranger()
		cookie := v.submit(303, "/sign-in", "token", " "+s.Token+"\n").header.Get("Set-Cookie")
		if !strings.Contains(cookie, "HttpOnly") || !strings.Contains(cookie, "SameSite=Lax") || strings.Contains(cookie, s.Token) {
			t.Errorf("the cookie is %s", cookie)
		}
		v.csrf = v.get(200, "/").find(`name="csrf" value="(\w+)"`)
		v.submit(303, "/sign-out")
		kept, _, _ := strings.Cut(cookie, ";")
		s.stranger().send(303, "GET", "/", "", "Cookie", kept)

		cookie = s.stranger().send(303, "POST", "/sign-in", "token="+s.Token, "X-Forwarded-Proto", "https").header.Get("Set-Cookie")
		if !strings.Contains(cookie, "Secure") {
			t.Errorf("behind TLS, the cookie is %s", cookie)
		}

		token := s.token("reviewer")
		v = s.signIn(token.Text("secret"))
		s.Want(204, "DELETE /v1/tokens/"+token.Text("id"), "")
		v.get(303, "/")
		v.send(401, "GET", "/live", "", "Accept", "text/event-stream")

		expired, err := s.db.Open(t).SignIn(t.Context(), store.FirstTokenID, store.Now())
		if err != nil {
			t.Fatal(err)
		}
		s.stranger().send(303, "GET", "/", "", "Cookie", s.cookieName()+"="+expired)

		// It outlasts a restart, but not a new LACUNA_TOKEN.
		v = s.signIn(s.Token)
		s.Kill()
		s = serve(t, s.db)
		v.url = s.URL
		v.get(200, "/")
		s.Kill()
		v.url = serve(t, s.db, "LACUNA_TOKEN=another-first-admin-token").URL
		v.get(303, "/")
	})
}

func TestSignInLeadsOnlyToThisServer(t *testing.T) {
	s := serve(t, testenv.SQLite(t))
	v := s.stranger()
	form := v.get(200, v.get(303, "/gaps?state=waived").header.Get("Location")).find(`action="(.*?)"`)
	for path, want := range map[string]string{
		form: "/gaps?state=waived", "/sign-in?next=//example.com": "/", "/sign-in?next=https://example.com": "/",
		"/sign-in?next=/%5Cexample.com": "/", "/sign-in?next=/%09/example.com": "/",
	} {
		if got := v.submit(303, path, "token", s.Token).header.Get("Location"); got != want {
			t.Errorf("%s leads to %q, want %q", path, got, want)
		}
	}
}

func linkOf(s *site) string { return regexp.MustCompile(`/sign-in/\w+`).FindString(s.Log()) }

func TestTheLinkSignsInOnce(t *testing.T) {
	s := serve(t, testenv.SQLite(t))
	link, v := linkOf(s), s.stranger()
	v.get(401, link+"x")
	v.send(401, "GET", link, "", "X-Forwarded-For", "192.0.2.1")
	v.send(401, "HEAD", link, "")
	v.get(303, link)
	v.get(200, "/settings")
	v.get(303, link)
	s.stranger().get(401, link).shows("works once")
}
