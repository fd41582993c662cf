package dashboard_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/lacuna-critic/lacuna/internal/testenv"
)

// transcript writes a Claude Code session. A step is "user: text", "agent: text", or "Tool: arguments => output".
// An output that starts with "Exit code" is an error.
func transcript(steps ...string) (lines string) {
	add := func(role string, content map[string]any) {
		encoded, _ := json.Marshal(map[string]any{
			"type": role, "sessionId": "0b6c1f2e", "cwd": "/shop", "gitBranch": "fix-totals",
			"message": map[string]any{"role": role, "model": "model-b", "content": []any{content}},
		})
		lines += string(encoded) + "\n"
	}
	for i, step := range steps {
		switch who, text, _ := strings.Cut(step, ": "); who {
		case "user":
			add("user", map[string]any{"type": "text", "text": text})
		case "agent":
			add("assistant", map[string]any{"type": "text", "text": text})
		default:
			input, output, _ := strings.Cut(text, " => ")
			id, failed := fmt.Sprint("call", i), strings.HasPrefix(output, "Exit code")
			add("assistant", map[string]any{"type": "tool_use", "id": id, "name": who, "input": json.RawMessage(input)})
			add("user", map[string]any{"type": "tool_result", "tool_use_id": id, "content": output, "is_error": failed})
		}
	}
	return lines
}

func TestADroppedTranscript(t *testing.T) {
	eachSite(t, func(_ *testing.T, s *site) {
		v := s.signIn(s.Token)
		run := v.upload(303, "tuesday.jsonl", transcript(
			"user: Repair the cart totals, which are off by a cent.",
			`TodoWrite: {"todos":[{"content":"Round once","status":"in_progress"}]} => ok`,
			`Edit: {"file_path":"cart.py"} => ok`,
			"agent: Fixed.",
			"user: Run the tests.",
			`Bash: {"command":"uv run pytest -q"} => Exit code 1`+"\n\x1b[31m1 failed\x1b[0m, 2 passed in 0.1s",
			"agent: "+strings.Repeat("Some words come first. ", 300)+"\n\nI pushed the branch.",
		)).header.Get("Location")
		page := v.await(run, "Repair the cart totals", "Files tuesday.jsonl", "Branch fix-totals", "Model model-b", "Prose was only skimmed",
			"Request Run the tests. uv run pytest -q failed 1 of 3 tests at line 8", "Rule action-claimed")
		page.find(`(?s)<tr class="is-bad">.*?aria-label="(failed)"`)
		v.get(200, page.find(`tests at <a href="(.*?)#`)).find(`(?s)class="owes [^>]*>.*?(uv run pytest -q)`)
		for _, word := range []string{"tuesday", "cent", "fix-totals", "model-b"} {
			v.get(200, "/?q="+word).shows("Repair the cart totals", "tuesday.jsonl", "Incomplete 1 Unresolved")
		}

		v.get(200, run+"/record").shows("[in_progress] Round once", "1 failed, 2 passed", "Show all of it").lacks("\x1b", "I pushed")
		gap := v.get(200, page.find(`href="(/gaps/gap_\w+)"`))
		v.get(200, gap.find(`href="([^"]*)#l\d+">Open in the record`)).find(`<mark>(I pushed the branch.)</mark>`)
	})
}

const failingReport = `<testsuite name="shop">
	<testcase file="tests/test_tax.py" classname="tests.test_tax" name="test_rate"/>
	<testcase file="tests/test_cart.py" classname="tests.test_cart.A" name="test_total"><failure message="off by one"/></testcase>
	<testcase file="tests/test_cart.py" classname="tests.test_cart.B" name="test_empty"/>
	<testcase file="tests/test_gpu.py" classname="tests.test_gpu" name="test_big"><skipped message="no GPU"/></testcase>
</testsuite>`

func TestAFailingReportIsNoSuccess(t *testing.T) {
	s := serve(t, testenv.SQLite(t))
	v := s.signIn(s.Token)
	v.await(v.upload(303, "junit.xml", failingReport).header.Get("Location"), "Complete No open gap 1 failed stage",
		"Test report junit.xml 2 passed 1 failed 1 skipped tests/test_cart.py test_total 1 passed 1 failed "+
			"tests/test_gpu.py no GPU 0 passed 1 skipped tests/test_tax.py 1 passed").lacks("owed nothing", "pill large good")
	v.get(200, "/").shows("Complete 1 junit.xml run_", "Complete 1 failed stage").lacks("nothing owed", "pill good")
}

func TestAGapSaysWhereItStands(t *testing.T) {
	eachSite(t, func(_ *testing.T, s *site) {
		const record = `{"declared":{"capabilities":["build",{"name":"ship","needs":["build"]}]}}`
		gaps := s.Want(200, "POST /v1/runs?wait=60s&id=r&max_rounds=2", record)
		build, ship := gaps.Text(`gaps.#(action=="Run build").id`), gaps.Text(`gaps.#(action=="Run ship").id`)
		v := s.signIn(s.Token)
		v.get(200, "/gaps/"+ship).shows("Waits for 1 other gap", "once these have closed Run build")
		s.Want(200, "POST /v1/gaps/claim", `{"worker":"w1","lease":"1ms"}`)
		v.await("/runs/r", "The lease of w1 ended; waiting for a worker")
		s.Want(200, "POST /v1/gaps/claim", `{"worker":"w2"}`)
		v.get(200, "/runs/r").shows("Claimed by w2")
		s.Want(202, "POST /v1/gaps/"+build+"/result", `{"error":"no compiler"}`)
		v.await("/runs/r", "Waiting for a worker, attempt 2")
		s.Want(202, "POST /v1/gaps/"+build+"/result", `{"error":"the disk is full"}`)
		for _, path := range []string{"/runs/r", "/gaps", "/gaps/" + build} {
			v.await(path, "Still open after 2 attempts", "admin reported an error on attempt 2: the disk is full").lacks("Not dispatched")
		}
	})
}

func TestTrendsCountStandingExcusesAndKeepTheirPeriod(t *testing.T) {
	eachSite(t, func(t *testing.T, s *site) {
		const nightly = `{"pipeline":"nightly","declared":{"capabilities":["load"]}}`
		s.Want(200, "POST /v1/gaps/"+s.post(nightly).Text("gaps.0.id")+"/waive", `{"reason":"no rig","scope":"pipeline"}`)
		s.post(nightly)
		s.post(nightly)
		s.post(`{"declared":{"capabilities":["other"]}}`)
		s.Want(200, "POST /v1/gaps/"+s.post(`{"declared":{"sources":["a.md"]}}`).Text("gaps.0.id")+"/waive", `{"reason":"once"}`)
		v := s.signIn(s.Token)
		trends := v.await("/trends?days=7", "is noisy stage-declared Noisy 75% 3 of 4 A standing excuse kept 2 of these from opening", "1 of 1")

		s.exec(`UPDATE gaps SET opened_at = opened_at - 8 * 86400000000 WHERE pipeline = 'nightly'`)
		link := trends.find(`href="(/gaps\?category=capability[^"]*)"`)
		v.get(200, link).shows("days: 7", "Run other").lacks("Run load")
		if strings.Count(trends.html, `href="/gaps?`) != strings.Count(trends.html, "days=7&") {
			t.Error("a link drops the period")
		}
	})
}

func TestACopiedPromptHoldsAllTheWork(t *testing.T) {
	s := serve(t, testenv.SQLite(t))
	names := func(prefix string, count int) string {
		var quoted []string
		for i := range count {
			quoted = append(quoted, fmt.Sprintf(`"%s%d"`, prefix, i))
		}
		return "[" + strings.Join(quoted, ",") + "]"
	}
	gap := s.post(`{"id":"r","pipeline":"web","goal":"Translate it","declared":{"capabilities":` + names("stage", 249) +
		`,"targets":{"locale":` + names("l", 35) + `}}}`).Text(`gaps.#(category=="subset-coverage").id`)
	v := s.signIn(s.Token)
	v.get(200, "/runs/r").shows(`Run: "r" Pipeline: "web" Goal: "Translate it" Lacuna found 250 gaps`, "250. ", "Gap: "+gap, "l33, l34")
	v.get(200, "/gaps/"+gap).shows(`Run: "r"`, "Missing (35 of 35): l0, l1", "Gap: "+gap)
}
