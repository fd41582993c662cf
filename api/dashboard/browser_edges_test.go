package dashboard_test

import (
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/lacuna-critic/lacuna/critic"
	"github.com/lacuna-critic/lacuna/critic/model"
	"github.com/lacuna-critic/lacuna/critic/model/modeltest"
	"github.com/lacuna-critic/lacuna/internal/testenv"
)

func TestBrowserAcrossReplicas(t *testing.T) {
	db := testenv.Postgres(t)
	seen, other := serve(t, db), serve(t, db)
	token := other.token("reviewer")
	b := seen.browse()
	b.signIn(token.Text("secret"))
	gap := other.release()
	b.sees("#rows", "5 open gaps")

	b.url = other.URL
	b.open("/gaps/" + gap)
	b.press("w")
	b.focusOn("#waive textarea")
	b.press("No device\t\t\r")
	b.sees("#waiver", "Waived by a reviewer")

	b.url = seen.URL
	b.open("/runs/wf_7c21a4")
	b.sees("#run .lead", "4 open gaps")
	other.Want(204, "DELETE /v1/tokens/"+token.Text("id"), "")
	b.sees("h1", "Sign in")
	b.url = other.URL
	b.open("/")
	b.sees("h1", "Sign in")
}

func TestBrowserOverHTTPSBehindAProxy(t *testing.T) {
	s := serve(t, testenv.SQLite(t))
	target, _ := url.Parse(s.URL)
	var cookie atomic.Value
	proxy := httptest.NewTLSServer(&httputil.ReverseProxy{
		Rewrite: func(r *httputil.ProxyRequest) {
			r.SetURL(target)
			r.SetXForwarded()
			r.Out.Host = r.In.Host
		},
		ModifyResponse: func(response *http.Response) error {
			if set := response.Header.Get("Set-Cookie"); set != "" {
				cookie.Store(set)
			}
			return nil
		},
	})
	t.Cleanup(proxy.Close)
	// The proxy's certificate is the test server's own.
	b := s.browse(chromedp.Flag("allow-insecure-localhost", true))
	b.url = proxy.URL
	b.open(linkOf(s))
	b.sees("[role=alert]", "only on the server's own machine")
	b.signIn(s.Token)
	if set, _ := cookie.Load().(string); !strings.Contains(set, "; Secure") {
		t.Errorf("the cookie is %s", set)
	}
	b.sees("#first-run", "curl "+proxy.URL+"/v1/runs")
	gap := s.release()
	b.sees("#rows", "5 open gaps")
	b.open("/gaps/" + gap)
	b.press("w")
	b.focusOn("#waive textarea")
	b.press("No device\t\t\r")
	b.sees("#waiver", "No device")
}

// labelOf returns the label of the last line of a request to the model that holds a text.
func labelOf(request modeltest.Request, text string) (label string) {
	for line := range strings.Lines(request.User) {
		if strings.HasPrefix(line, "L") && strings.Contains(line, text) {
			label, _, _ = strings.Cut(line, " ")
		}
	}
	return label
}

func TestBrowserShowsWhatTheModelJudged(t *testing.T) {
	propose := func(quote, action, file string) model.Proposal {
		return model.Proposal{
			Quote: quote, Category: critic.RequestNotDone, Action: action, Evidence: "no edit of " + file, Severity: critic.Medium,
			Expects: model.Expects{Kind: critic.KindWrite, Targets: []string{file}},
		}
	}
	provider := modeltest.New(t, func(w http.ResponseWriter, request modeltest.Request) {
		modeltest.Answer(model.Answer{
			Owed: []model.Item{{
				At: labelOf(request, "Repair"), Quote: "Repair the totals", Category: critic.RequestNotDone,
				State: model.Done, By: labelOf(request, "cart.py"),
			}},
			Known: []model.Judgement{{Gap: "G1", State: model.NotOwed}},
			Gaps: []model.Proposal{
				propose("note it in CHANGELOG.md", "Note the repair in CHANGELOG.md", "CHANGELOG.md"),
				propose("words that are nowhere", "Update docs/ROLLBACK.md", "docs/ROLLBACK.md"),
			},
		})(w, request)
	})
	s := serve(t, testenv.SQLite(t), provider.Env()...)
	s.post(transcript("user: Repair the totals and note it in CHANGELOG.md.", `Edit: {"file_path":"cart.py"} => ok`, "agent: All tests pass."))
	b := s.browse()
	b.signIn(s.Token)
	b.press("j\r")
	b.sees("#run-gaps", "Note the repair in CHANGELOG.md")
	b.sees("#run-gaps", "Judged by the model")
	b.sees("#owed", "Edit cart.py\nsucceeded at line 2\nJudged by the model")
	b.sees("#owed", "A rule took this for a gap, and the model cleared it")
	b.sees("#dropped", "Update docs/ROLLBACK.md")
	b.sees("#dropped", "Quote not found")
	b.until(`!document.querySelector("#skimmed")`)
	b.press("j\r")
	b.sees("#place mark", "note it in CHANGELOG.md")
}

func TestBrowserKeepsAWaiverThatIsBeingTyped(t *testing.T) {
	s := serve(t, testenv.SQLite(t))
	gap, token, b := s.release(), s.token("reviewer"), s.browse()
	b.signIn(token.Text("secret"))
	b.open("/gaps/" + gap)
	b.press("w")
	b.focusOn("#waive textarea")
	b.press("No device ")
	s.Want(202, "POST /v1/gaps/"+gap+"/result", `{"stages":[{"name":"device-test"}]}`)
	b.sees("#status", "Closed")
	// Outside the form, these keys would leave the page.
	b.press("u gr")
	s.Want(204, "DELETE /v1/tokens/"+token.Text("id"), "")
	b.sees("#pulse", "Signed out")
	b.click("#waive button")
	b.focusOn("[name=token]")
	b.press(s.Token + "\r")
	b.until(`document.querySelector("#waive[open] textarea")?.value === "No device u gr"`)
}

func TestBrowserDoubleClick(t *testing.T) {
	s := serve(t, testenv.SQLite(t))
	b := s.browse()
	b.open(linkOf(s))
	b.open("/settings/endpoints")
	b.do(chromedp.SendKeys(chromedp.CSS("[name=url]"), testenv.NewReceiver(t, nil).URL))
	// The first click's answer is thrown away, as it is when a second click comes before it.
	b.value(`((form) => fetch(form.action, {method: "POST", body: new URLSearchParams(new FormData(form))}))(
		document.querySelector("[name=url]").form)`)
	b.sees("#endpoints .rows", "All pipelines")
	b.click("button.primary")
	b.sees("#secret", "whsec_")
	if endpoints := s.Want(200, "GET /v1/endpoints", ""); endpoints.Text("endpoints.#") != "1" {
		t.Errorf("got %s", endpoints.Raw)
	}
	b.until(`[...document.querySelectorAll("#endpoints .panel")].every((panel) => panel.textContent.includes("http://127.0.0.1:"))`)
}

func TestBrowserShowsNothingStale(t *testing.T) {
	s := serve(t, testenv.SQLite(t))
	s.release()
	gap := s.Want(200, "POST /v1/runs?wait=60s&id=r&pipeline=web&max_rounds=1", `{"declared":{"capabilities":["a"]}}`).Text("gaps.0.id")
	s.Want(202, "POST /v1/gaps/"+gap+"/result", `{"error":"no"}`)
	b := s.browse()
	b.signIn(s.Token)
	b.value(`document.querySelector("[name=pipeline]").value = "web"`)
	b.click(".filters button")
	b.until(`document.querySelectorAll("#rows li").length === 1`)
	b.value(`history.back()`)
	b.until(`document.querySelectorAll("#rows li").length === 2 && document.querySelector("[name=pipeline]").value === ""`)

	b.open("/runs/r")
	b.sees("#status", "Unresolved")
	b.click(`[action$="/retry"] button`)
	b.sees("#run-gaps", "attempt 2")
	s.Want(202, "POST /v1/gaps/"+gap+"/result", `{"error":"still no"}`)
	b.sees("#status", "Unresolved")
	b.until(`!document.querySelector("#notice")`)

	b.open("/")
	b.drop(t.TempDir())
	b.sees("#toast", "That is a folder")
	b.drop(filepath.Join(testenv.Root(), "testdata", "records", "edit-after-test.json"))
	b.sees("#about", "edit-after-test.json")
}

func TestTheFirstCommandFindsTheDataFolder(t *testing.T) {
	if _, err := exec.LookPath("curl"); err != nil {
		t.Skip("it needs curl")
	}
	db := testenv.Database{Dir: filepath.Join(t.TempDir(), "Ada's data")}
	s := serve(t, db, "LACUNA_TOKEN=")
	v := s.stranger()
	v.get(303, linkOf(s))
	command := exec.Command("sh", "-c", v.get(200, "/").find(`(?s)id="first-run"[^>]*>(.*?)</pre>`))
	command.Env = []string{"PATH=" + os.Getenv("PATH")}
	if output, err := command.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	v.await("/", "2 open gaps")
}
