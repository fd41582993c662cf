package dashboard_test

import (
	"encoding/json"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/lacuna-critic/lacuna/internal/testenv"
)

func TestBrowserByKeyboardAlone(t *testing.T) {
	s := serve(t, testenv.SQLite(t))
	b := s.browse()
	b.signIn(s.Token)
	b.sees("h1", "Post your first run")

	// Nothing reloads: the mark would go with the page.
	b.value(`window.mark = "kept"`)
	device := s.release()
	b.sees("#rows", "5 open gaps")
	b.press("j")
	s.post(`{"id":"later","stages":[{"name":"a"}]}`)
	b.sees("#rows li", "later")
	b.until(`window.mark === "kept" && document.activeElement.innerText === "Ship the onboarding flow"`)

	b.press("/onboarding\r")
	b.until(`location.search.includes("q=onboarding") && document.querySelectorAll("#rows li").length === 1`)
	b.press("j\r")
	b.sees("#owed", "34 of 210")
	b.press("c")
	b.until(`(await navigator.clipboard.readText()).includes("Lacuna found 5 gaps")`)
	b.press("j\r")
	b.sees("h1", "Run device-test")
	b.press("c")
	b.until(`(await navigator.clipboard.readText()).includes("1. Run device-test\n")`)

	// A change that arrives in the middle of typing loses none of it.
	b.press("w")
	b.focusOn("#waive textarea")
	b.press("No device ")
	s.Want(202, "POST /v1/gaps/"+device+"/dispatch", "")
	b.sees("#attempts", "Attempt 2")
	b.press("this week\t\t\r")
	b.sees("#waiver", "No device this week")
	if reason := s.Want(200, "GET /v1/gaps/"+device, "").Text("waiver.reason"); reason != "No device this week" {
		t.Errorf("the waiver's reason is %q", reason)
	}

	b.press("u")
	b.sees("#run .lead", "4 open gaps")
	for _, gap := range s.Want(200, "GET /v1/gaps?state=open", "").Get("gaps.#.id").Array() {
		s.Want(200, "POST /v1/gaps/"+gap.Str+"/waive", `{"reason":"later"}`)
	}
	b.sees("#status", "Complete")

	b.press("?")
	b.until(`document.querySelector("#help").open`)
	b.press(kb.Escape + "gt")
	b.sees("#waivers", "100%")
	// The button is one of the stops on the way to the menu, and shows only once the stream is open.
	b.sees("#pulse", "Live")
	b.press("\t")
	b.focusOn(".skip")
	b.press("\t\t\t\t\t\t\t\r\t\r")
	b.sees("h1", "Sign in")
}

func TestBrowserFirstUse(t *testing.T) {
	s := serve(t, testenv.SQLite(t))
	b := s.browse()
	b.open(linkOf(s))
	b.sees("h1", "Post your first run")
	b.click("[data-copy=first-run]")
	b.sees("#toast", "Copied")
	copied := b.value(`navigator.clipboard.readText()`)

	b.drop(filepath.Join(testenv.Root(), "testdata", "records", "edit-after-test.json"))
	b.sees("#run-gaps", "Run the tests")

	t.Run("the copied command", func(t *testing.T) {
		if _, err := exec.LookPath("curl"); err != nil {
			t.Skip("it needs curl")
		}
		command := exec.Command("sh", "-c", copied)
		command.Env = append(os.Environ(), s.Env()...)
		if output, err := command.CombinedOutput(); err != nil {
			t.Fatalf("%v: %s", err, output)
		}
		b.open("/?pipeline=release")
		b.sees("#rows", "2 open gaps")
	})

	// A page whose token is revoked does not stay up.
	s.Want(204, "DELETE /v1/tokens/tok_first", "")
	b.sees("h1", "Sign in")
}

// markup tries to leave a text, an attribute, a textarea and a title, and names its field.
func markup(field string) string {
	return `"'></textarea></title><img class=planted src=x onerror=window.ran=1><script>window.ran=1</script>{{.}}` + field + "!"
}

// withMarkup replaces each <field> of a JSON text.
func withMarkup(text string) string {
	return tags.ReplaceAllStringFunc(text, func(field string) string {
		encoded, _ := json.Marshal(markup(strings.Trim(field, "<>")))
		return string(encoded[1 : len(encoded)-1])
	})
}

const markedRecord = `{"id": "<id>", "pipeline": "<pipeline>", "goal": "<goal>", "context": "<context>",
	"declared": {"capabilities": ["<capability>", {"name": "<stage>", "targets": {"<dimension>": ["<target>", "<covered>"]}}],
		"sources": ["javascript:<source>"], "checks": ["<check>"]},
	"stages": [
		{"name": "<stage>", "key": "<key>", "by": "<by>", "summary": "<summary>",
		 "read": ["<read>"], "wrote": ["<wrote>"], "artifacts": ["<artifact>"],
		 "ran": [{"command": "<command>", "exit_code": 1, "output": "<output>"}], "covered": {"<dimension>": ["<covered>"]},
		 "claims": [{"text": "<claim>", "evidence": ["<evidence>"]}],
		 "messages": [{"role": "user", "content": "<human>"},
			{"role": "assistant", "content": "<agent>",
			 "tool_calls": [{"id": "1", "type": "function", "function": {"name": "<tool>", "arguments": "<input>"}}]},
			{"role": "tool", "tool_call_id": "1", "content": "<result>"}]},
		{"name": "<skipped>", "status": "skipped", "reason": "<reason>"}]}`

const markedSession = `{"session": "<session>", "host": "<host>", "user": "<user>", "repository": "<repository>",
	"branch": "<branch>", "model": "<model>",
	"verdict": {"status": "incomplete", "reason": "<why>", "critics": ["model"], "usage": {"model": "<critic>"},
		"warnings": [{"message": "<warning>"}],
		"gaps": [{"id": "g", "category": "request-not-done", "severity": "low", "classification": "manual-review",
			"action": "<action>", "evidence": "<absence>",
			"quote": "<quote>", "by": "<owner>", "rule": "<rule>", "fingerprint": "<fingerprint>",
			"at": {"file": "<file>", "line": 2, "pointer": "<pointer>"}, "expects": {"kind": "<kind>"}}],
		"unverifiable": [{"action": "<unverifiable>", "reason": "<doubt>"}],
		"dropped": [{"action": "<dropped>", "reason": "no-action", "detail": "<detail>"}]}}`

func TestBrowserShowsMarkupAsText(t *testing.T) {
	s := serve(t, testenv.SQLite(t))
	admin := s.As(s.Want(201, "POST /v1/tokens", withMarkup(`{"name": "<token>", "role": "admin"}`)).Text("secret"))
	gap := s.post(withMarkup(markedRecord)).Text("gaps.0.id")
	admin.Want(200, "POST /v1/gaps/claim", withMarkup(`{"worker": "<worker>", "limit": 10}`))
	admin.Want(202, "POST /v1/gaps/"+gap+"/result", withMarkup(`{"error": "<error>"}`))
	admin.Want(200, "POST /v1/gaps/"+gap+"/waive", withMarkup(`{"reason": "<waiver>", "scope": "pipeline"}`))
	admin.Want(200, "PUT /v1/pipelines/standing", withMarkup(`{"declared": {"capabilities": ["<standing>"]}}`))
	run := "/runs/" + url.PathEscape(markup("id"))
	paths := []string{
		"/", "/?q=" + url.QueryEscape(markup("query")) + "&user=" + url.QueryEscape(markup("filter")),
		"/start", run, run + "/record", "/gaps?state=all", "/trends", "/runs/none",
		"/settings/tokens", "/settings/endpoints", "/settings/pipelines", "/settings/pipeline?name=standing",
		"/settings/pipeline?name=" + url.QueryEscape(markup("pipeline")),
	}
	b := s.browse()
	b.signIn(admin.Token)
	// This one comes by a live update.
	paths = append(paths, "/runs/"+url.PathEscape(s.Want(200, "POST /v1/sessions", withMarkup(markedSession)).Text("id")))
	b.sees("#rows", markup("user"))
	for _, gap := range s.Want(200, "GET /v1/gaps", "").Get("gaps.#.id").Array() {
		paths = append(paths, "/gaps/"+gap.Str)
	}
	s.signIn(s.Token).await("/trends", markup("owner"))

	b.do(chromedp.EmulateViewport(360, 700))
	shown := ""
	for i, path := range append([]string{"the live page"}, paths...) {
		if i > 0 {
			b.open(path)
		}
		got := b.value(`[window.ran, document.querySelectorAll(".planted, img, body script, [onerror], [href^=javascript]").length,
			document.documentElement.scrollWidth <= 360]`)
		if got != ",0,true" {
			t.Errorf("%s: ran, planted, fits a phone = %s", path, got)
		}
		unnamed := `[...document.querySelectorAll("a, button, summary, input:not([type=hidden]), select, textarea")]
			.filter((e) => !e.hidden && !(e.ariaLabel || e.labels?.length || e.textContent.trim())).map((e) => e.outerHTML)`
		if controls := b.value(unnamed); controls != "" {
			t.Errorf("%s has controls without a name: %s", path, controls)
		}
		shown += b.value(`document.body.textContent`)
	}
	fields := tags.FindAllString(markedRecord+markedSession+"<token><worker><error><waiver><filter>", -1)
	for _, field := range fields {
		// A fingerprint is only ever in a link.
		if field != "<fingerprint>" && !strings.Contains(shown, markup(strings.Trim(field, "<>"))) {
			t.Errorf("no page shows %s as it was written", field)
		}
	}
}

func TestBrowserWithoutScripts(t *testing.T) {
	s := serve(t, testenv.SQLite(t))
	gap, b := s.release(), s.browse()
	disabled := emulation.SetScriptExecutionDisabledParams{Value: true}
	if _, err := chromedp.Call(b.ctx, emulation.SetScriptExecutionDisabled, disabled); err != nil {
		t.Fatal(err)
	}
	b.open(linkOf(s))
	b.open("/gaps/" + gap)
	b.click("#waive summary")
	b.do(chromedp.SendKeys(chromedp.CSS("#waive textarea"), "by hand"))
	b.click("#waive button")
	testenv.Eventually(t, "the gap is waived", func() bool { return s.Want(200, "GET /v1/gaps/"+gap, "").Text("waiver.reason") == "by hand" })
}

func TestBrowserOutlastsARestart(t *testing.T) {
	db, addr := testenv.SQLite(t), "LACUNA_ADDR="+testenv.FreeAddr(t)
	s := serve(t, db, addr)
	b := s.browse()
	b.signIn(s.Token)
	if code := s.Stop(); code != 0 {
		t.Errorf("with a page open, the server exited with %d", code)
	}
	b.sees("#pulse", "Reconnecting")
	serve(t, db, addr).release()
	b.sees("#rows", "5 open gaps")
}

func TestBrowserSearchesOnByItself(t *testing.T) {
	s := serve(t, testenv.SQLite(t))
	s.release()
	// To a search, this is as if millions of other projects' runs had come in between.
	s.exec(`UPDATE sqlite_sequence SET seq = 5000000 WHERE name = 'runs'`)
	s.post(`{"goal":"Translate the onboarding flow","stages":[{"name":"a"}]}`)
	b := s.browse()
	b.open(linkOf(s))
	b.open("/?q=onboarding")
	b.sees("#rows li:nth-child(2)", "Ship the onboarding flow")
	b.until(`document.querySelector("#pager").innerText.trim() === ""`)
}
