package dashboard_test

import (
	"context"
	"fmt"
	"html"
	"io"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"regexp"
	"strings"
	"testing"

	"github.com/lacuna-critic/lacuna/internal/store"
	"github.com/lacuna-critic/lacuna/internal/testenv"
)

// site is the built binary, serving.
type site struct {
	*testenv.Server
	t  *testing.T
	db testenv.Database
}

func serve(t *testing.T, db testenv.Database, env ...string) *site {
	return &site{testenv.Serve(t, db, env...), t, db}
}

func eachSite(t *testing.T, test func(*testing.T, *site)) {
	testenv.EachDatabase(t, func(t *testing.T, db testenv.Database) { test(t, serve(t, db)) })
}

// post returns a record's first verdict.
func (s *site) post(record string) testenv.Answer {
	s.t.Helper()
	return s.Want(200, "POST /v1/runs?wait=60s", record)
}

// release posts a run with five gaps, and returns the one for its device test.
func (s *site) release() (gap string) {
	s.t.Helper()
	return s.post(testenv.Record(s.t, "mobile-release.json")).Text(`gaps.#(category=="capability-never-ran").id`)
}

func (s *site) token(role store.Role) testenv.Answer {
	return s.Want(201, "POST /v1/tokens", fmt.Sprintf(`{"name":"a %s","role":%q}`, role, role))
}

// exec changes the database behind the server's back.
func (s *site) exec(statement string) {
	s.t.Helper()
	err := s.db.Open(s.t).Update(s.t.Context(), func(ctx context.Context, tx *store.Tx) error {
		_, err := tx.SQL.ExecContext(ctx, statement)
		return err
	})
	if err != nil {
		s.t.Fatal(err)
	}
}

// visitor is a browser without scripts, which follows no redirect.
type visitor struct {
	t    *testing.T
	url  string
	http *http.Client
	csrf string
}

func (s *site) stranger() *visitor {
	jar, _ := cookiejar.New(nil)
	stay := func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	return &visitor{t: s.t, url: s.URL, http: &http.Client{Jar: jar, CheckRedirect: stay}}
}

func (s *site) signIn(token string) *visitor {
	s.t.Helper()
	v := s.stranger()
	v.submit(303, "/sign-in", "token", token)
	v.csrf = v.get(200, "/start").find(`name="csrf" value="(\w+)"`)
	return v
}

type page struct {
	t      *testing.T
	html   string
	header http.Header
}

func (v *visitor) send(status int, method, path, body string, headers ...string) page {
	v.t.Helper()
	request, err := http.NewRequest(method, v.url+path, strings.NewReader(body))
	if err != nil {
		v.t.Fatal(err)
	}
	request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	response, err := v.http.Do(request)
	if err != nil {
		v.t.Fatal(err)
	}
	defer response.Body.Close()
	p := page{t: v.t, header: response.Header}
	if response.Header.Get("Content-Type") != "text/event-stream" {
		data, _ := io.ReadAll(response.Body)
		p.html = string(data)
	}
	if response.StatusCode != status {
		v.t.Fatalf("%s %s: got %d, want %d: %.1500s", method, path, response.StatusCode, status, p.text())
	}
	return p
}

func (v *visitor) get(status int, path string) page {
	v.t.Helper()
	return v.send(status, http.MethodGet, path, "")
}

// submit sends a form whose fields are given as name, value, name, value.
func (v *visitor) submit(status int, path string, fields ...string) page {
	v.t.Helper()
	form := url.Values{"csrf": {v.csrf}}
	for i := 0; i < len(fields); i += 2 {
		form.Add(fields[i], fields[i+1])
	}
	return v.send(status, http.MethodPost, path, form.Encode())
}

// do submits a form that must succeed, and returns the page that it leads to.
func (v *visitor) do(path string, fields ...string) page {
	v.t.Helper()
	return v.get(200, v.submit(303, path, fields...).header.Get("Location"))
}

// await returns a page once it shows all of texts.
func (v *visitor) await(path string, texts ...string) (p page) {
	v.t.Helper()
	testenv.Eventually(v.t, fmt.Sprintf("%s shows %q", path, texts), func() bool {
		p = v.get(200, path)
		return p.missing(texts) == ""
	})
	return p
}

var tags = regexp.MustCompile(`<[^>]*>`)

// text is the page's words, with a space for each tag.
func (p page) text() string {
	return strings.Join(strings.Fields(html.UnescapeString(tags.ReplaceAllString(p.html, " "))), " ")
}

func (p page) missing(texts []string) string {
	shown := p.text()
	for _, text := range texts {
		if !strings.Contains(shown, text) {
			return text
		}
	}
	return ""
}

func (p page) shows(texts ...string) page {
	p.t.Helper()
	if text := p.missing(texts); text != "" {
		p.t.Fatalf("the page lacks %q: %.4000s", text, p.text())
	}
	return p
}

func (p page) lacks(texts ...string) page {
	p.t.Helper()
	for _, text := range texts {
		if strings.Contains(p.html, text) {
			p.t.Fatalf("the page has %q: %.4000s", text, p.text())
		}
	}
	return p
}

// find returns the first group of a pattern in the page's markup.
func (p page) find(pattern string) string {
	p.t.Helper()
	match := regexp.MustCompile(pattern).FindStringSubmatch(p.html)
	if match == nil {
		p.t.Fatalf("the page does not match %s: %.4000s", pattern, p.text())
	}
	return html.UnescapeString(match[1])
}

func (s *site) cookieName() string {
	name, _, _ := strings.Cut(s.stranger().submit(303, "/sign-in", "token", s.Token).header.Get("Set-Cookie"), "=")
	return name
}
