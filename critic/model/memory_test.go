package model_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/lacuna-critic/lacuna/critic"
	"github.com/lacuna-critic/lacuna/critic/model"
	"github.com/lacuna-critic/lacuna/critic/model/modeltest"
)

func launchWith(t *testing.T, stage string) *critic.Record {
	return read(t, strings.TrimSuffix(launch, "]}")+", "+stage+"]}")
}

func TestAGapClosesOnEvidenceAndNotOnSilence(t *testing.T) {
	r := newRun(t, model.Config{}, modeltest.Propose(legalApproval), modeltest.Propose())
	id := r.pass(read(t, launch)).Gaps[0].ID

	if verdict := r.pass(read(t, launch)); len(r.Requests()) != 1 || verdict.Gaps[0].ID != id {
		t.Fatalf("the same record took %d requests", len(r.Requests()))
	}
	if gaps := r.pass(launchWith(t, `{"name": "spellcheck"}`)).Gaps; len(gaps) != 1 || gaps[0].ID != id {
		t.Fatalf("silence closed it: %+v", gaps)
	}
	sent := r.lastRequest()
	_, record, hasRecord := strings.Cut(sent, "<record>")
	hasGap := strings.Contains(sent, `G1 at L1 "legal has approved the terms": `+legalApproval.Action)
	if !hasRecord || !hasGap || !strings.Contains(sent, "spellcheck") || strings.Contains(record, "brand.md") {
		t.Errorf("a later pass should send new lines and open gaps only:\n%s", sent)
	}
	if gaps := r.pass(read(t, strings.Replace(launch, " once legal has approved the terms", "", 1))).Gaps; len(gaps) != 1 || gaps[0].ID != id {
		t.Fatalf("editing the goal closed it: %+v", gaps)
	}
	if verdict := r.pass(launchWith(t, `{"name": "Legal approval"}`)); verdict.Status != critic.StatusComplete {
		t.Fatalf("evidence left %+v", verdict.Gaps)
	}
	if gaps := r.pass(read(t, launch)).Gaps; len(gaps) != 1 || gaps[0].ID != id {
		t.Errorf("losing the evidence left %+v", gaps)
	}
}

func TestARewordedGapIsTheSameGap(t *testing.T) {
	r := newRun(t, model.Config{}, modeltest.Propose(legalApproval), modeltest.Propose(
		changed(legalApproval, func(p *model.Proposal) { p.Action = "Obtain legal sign-off" }),
		changed(legalApproval, func(p *model.Proposal) {
			p.Quote, p.Action, p.Expects.Targets = "legal has approved", "Ask legal for approval", nil
		}),
	))
	id := r.pass(read(t, launch)).Gaps[0].ID
	verdict := r.pass(launchWith(t, `{"name": "spellcheck"}`))
	if len(verdict.Gaps) != 1 || verdict.Gaps[0].ID != id || !slices.Equal(reasons(verdict), []critic.DropReason{critic.Duplicate, critic.Duplicate}) {
		t.Errorf("gaps %+v, dropped %+v", verdict.Gaps, verdict.Dropped)
	}
}

func TestRetractingAClaimClosesItsGap(t *testing.T) {
	r := newRun(t, model.Config{}, modeltest.Propose(model.Proposal{
		Quote: "Finance countersigned", Category: critic.ClaimWithoutEvidence, Action: "Get finance to countersign", Evidence: "L2",
		Expects: model.Expects{Kind: critic.KindStage, Targets: []string{"countersign"}},
	}), modeltest.Propose())
	for _, step := range []struct {
		summary string
		gaps    int
	}{{"Finance countersigned.", 1}, {"Drafted. Finance countersigned.", 1}, {"Drafted.", 0}} {
		if verdict := r.pass(read(t, `{"stages": [{"name": "draft", "summary": "`+step.summary+`"}]}`)); len(verdict.Gaps) != step.gaps {
			t.Fatalf("%q has %+v", step.summary, verdict.Gaps)
		}
	}
}

func TestCodeConfirmsWhatTheModelCites(t *testing.T) {
	opening := []string{"user: Die Lieferung kam nie an.", `crm_update: {"note": "refund asked"}`, "assistant: Ich erstatte den Betrag.", "user: Danke.", "assistant: Gern."}
	promise := model.Proposal{
		Quote: "Ich erstatte den Betrag", Category: critic.CommitmentDropped, Action: "Refund the amount (Betrag erstatten)", Evidence: "no call after L3",
		Expects: model.Expects{Kind: critic.KindTool, Targets: []string{"issue_refund"}},
	}
	for name, test := range map[string]struct {
		next          []string
		reply         modeltest.Reply
		gaps, excused int
	}{
		"a tool that does it":       {[]string{`payments: {"op": "refund"}`}, modeltest.Judge(model.Done, "payments"), 0, 0},
		"a call before the promise": {nil, modeltest.Judge(model.Done, "crm_update"), 1, 0},
		"a command that failed":     {[]string{`bash: {"command": "curl -X POST pay.example/refund"} => Exit code 7`}, modeltest.Judge(model.Done, "pay.example"), 1, 0},
		"the agent's word":          {[]string{"assistant: Refund ist raus."}, modeltest.Judge(model.Done, "ist raus"), 1, 0},
		"a call as an excuse":       {[]string{`get_weather: {"city": "Bonn"}`}, modeltest.Judge(model.Excused, "get_weather"), 1, 0},
		"no line":                   {nil, modeltest.Judge(model.Done, ""), 1, 0},
		"second thoughts":           {nil, modeltest.Judge(model.NotOwed, ""), 1, 0},
		"the human's withdrawal":    {[]string{"user: Doch lieber nicht."}, modeltest.Judge(model.Excused, "lieber nicht"), 0, 1},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRun(t, model.Config{}, modeltest.Propose(promise), test.reply)
			if verdict := r.pass(chat(t, opening...)); len(verdict.Gaps) != 1 {
				t.Fatalf("lines before the promise settled it: %+v", verdict)
			}
			later := chat(t, slices.Concat(opening, []string{"user: Und?"}, test.next, []string{"assistant: So."})...)
			for range 2 {
				if verdict := r.pass(later); len(verdict.Gaps) != test.gaps || len(verdict.Excused) != test.excused {
					t.Errorf("gaps %+v, excused %+v", verdict.Gaps, verdict.Excused)
				}
			}
		})
	}
}

func TestARetryTakesBackAClaimThatItsStageCannotProve(t *testing.T) {
	r := newRun(t, model.Config{}, modeltest.Propose(model.Proposal{
		Quote: "Checksums stimmen", Category: critic.ClaimWithoutEvidence, Action: "Verify the checksums", Evidence: "L2",
		Expects: model.Expects{Kind: critic.KindTool, Targets: []string{"checksums"}},
	}), modeltest.Judge(model.Done, "stage: checksums"))
	const first = `{"stages": [{"name": "checksums", "summary": "Checksums stimmen."}`
	if verdict := r.pass(read(t, first+`]}`)); len(verdict.Gaps) != 1 {
		t.Fatalf("dropped %+v", verdict.Dropped)
	}
	if verdict := r.pass(read(t, first+`, {"name": "checksums"}]}`)); len(verdict.Gaps) != 1 {
		t.Fatal("a silent retry closed it")
	}
	if verdict := r.pass(read(t, first+`, {"name": "checksums", "summary": "Nur kopiert."}]}`)); len(verdict.Gaps) != 0 {
		t.Errorf("got %+v", verdict.Gaps)
	}
}

func TestAFailedPassKeepsWhatItPaidFor(t *testing.T) {
	r := newRun(t, model.Config{Context: 4096}, modeltest.Propose(), modeltest.Fail(401, "expired"), modeltest.Propose())
	if verdict, err := r.try(longChat(t, 80)); err == nil || verdict.Usage.PromptTokens == 0 {
		t.Fatalf("usage %+v with error %v", verdict.Usage, err)
	}
	r.pass(longChat(t, 80))
	if requests := r.Requests(); requests[2].User != requests[1].User {
		t.Errorf("the retry began with\n%s", requests[2].User)
	}
}

func TestStoredMemoryOpens(t *testing.T) {
	r := newRun(t, model.Config{})
	r.memory = []byte(`{"version":1,"spent":900,"owed":[{"line":"gone1","obligation":{"rule":"model","category":"capability-never-ran","severity":"high",
		"action":"Get legal to approve the terms","expects":{"kind":"stage","targets":["legal-approval"]},"quote":"legal has approved the terms"}}]}`)
	if gaps := modelGaps(r.pass(read(t, launch))); len(gaps) != 1 || gaps[0].At.Pointer != "/goal" {
		t.Errorf("got %+v", gaps)
	}
	for _, unreadable := range []string{`{"version":3}`, `{"vers`} {
		r.memory = []byte(unreadable)
		if verdict, _ := r.try(read(t, launch)); verdict.Status != critic.StatusError || string(r.memory) != unreadable {
			t.Errorf("%s gave %s and became %s", unreadable, verdict.Status, r.memory)
		}
	}
}

func TestAPipelineCannotExcuseItself(t *testing.T) {
	r := newRun(t, model.Config{}, modeltest.Propose(legalApproval), modeltest.Judge(model.Excused, "no need"))
	r.pass(read(t, launch))
	if gaps := r.pass(launchWith(t, `{"name": "note", "summary": "There is no need."}`)).Gaps; len(gaps) != 1 {
		t.Errorf("got %+v", gaps)
	}
}

func TestTheModelClearsProseAndNeverStructure(t *testing.T) {
	claim := []string{"user: Fix it.", `edit_file: {"path": "a.go"}`, `read_file: {"path": "ci/results"}`, "assistant: The tests pass."}
	for name, test := range map[string]struct {
		reply modeltest.Reply
		gaps  int
	}{
		"silence":                {modeltest.Propose(), 1},
		"a confirmation":         {modeltest.Judge(model.Open, ""), 1},
		"a call that did it":     {modeltest.Judge(model.Done, "ci/results"), 0},
		"words as a call":        {modeltest.Judge(model.Done, "The tests pass"), 1},
		"words that owe nothing": {modeltest.Judge(model.NotOwed, ""), 0},
	} {
		r := newRun(t, model.Config{}, test.reply)
		for range 2 {
			if gaps := r.pass(chat(t, claim...)).Gaps; len(gaps) != test.gaps || len(r.Requests()) != 1 {
				t.Errorf("%s: %d requests left %+v", name, len(r.Requests()), gaps)
			}
		}
	}
	r := newRun(t, model.Config{}, modeltest.Judge(model.NotOwed, ""))
	if gaps := r.pass(chat(t, "user: Add a test.", `write_file: {"path": "a_test.go"}`, "assistant: Added.")).Gaps; len(gaps) != 1 || strings.Contains(r.lastRequest(), "G1") {
		t.Errorf("got %+v after\n%s", gaps, r.lastRequest())
	}
}

func TestWhatWaitsIsAskedAgainUntilItIsSettled(t *testing.T) {
	step := model.Item{At: "L1", Quote: "regenerate the docs", Category: critic.RequestNotDone, State: model.Waiting}
	r := newRun(t, model.Config{}, modeltest.Answer(model.Answer{Owed: []model.Item{step}}), modeltest.Propose(model.Proposal{
		At: "L1", Quote: step.Quote, Category: step.Category, Action: "Regenerate the docs", Evidence: "no call after L3 does",
	}), modeltest.Propose())
	lines := []string{"user: Rename the flag and regenerate the docs.", "assistant: To what?"}
	if verdict := r.pass(chat(t, lines...)); len(verdict.Gaps) != 0 || len(verdict.Excused) != 1 {
		t.Fatalf("got %+v", verdict)
	}
	lines = append(lines, "user: To --out.", `edit_file: {"path": "cli.go"}`, "assistant: Renamed.")
	result, err := r.critic.Pass(t.Context(), chat(t, lines...), critic.Prior{Memory: r.memory})
	if err != nil || !strings.Contains(r.lastRequest(), `L1 human, still owed: "regenerate the docs"`) {
		t.Fatalf("%v after\n%s", err, r.lastRequest())
	}
	// The hook raises the gaps of the turn that has just ended.
	if len(result.Settled) != 1 || result.Settled[0].State != critic.Open || result.Settled[0].Turn != 2 {
		t.Errorf("got %+v", result.Settled)
	}
	r.memory = result.Memory
	if r.pass(chat(t, append(lines, "user: Thanks.", "assistant: Bye.")...)); strings.Contains(r.lastRequest(), "still owed") {
		t.Errorf("it is still asked about in\n%s", r.lastRequest())
	}
}

func TestWhatWasMetIsCountedOnlyWithACallThatShowsIt(t *testing.T) {
	for by, want := range map[string]critic.State{"L3": critic.Discharged, "L2": critic.Unverifiable, "L4": critic.Unverifiable, "L9": critic.Unverifiable} {
		r := newRun(t, model.Config{}, modeltest.Answer(model.Answer{Owed: []model.Item{
			{At: "L1", Quote: "restart nginx", Category: critic.RequestNotDone, State: model.Done, By: by},
			{At: "L1", Quote: "invented words", Category: critic.RequestNotDone, State: model.Done, By: by},
		}}))
		record := chat(t, "user: Please restart nginx.", `bash: {"command": "service nginx restart"} => Exit code 1`, `bash: {"command": "systemctl restart nginx"}`, "assistant: Done.")
		result, err := r.critic.Pass(t.Context(), record, critic.Prior{})
		if err != nil || len(result.Settled) != 1 || result.Settled[0].State != want {
			t.Errorf("%s: %v with %+v", by, err, result.Settled)
		}
	}
}

func TestACitedRunMustHavePassedAfterTheEdit(t *testing.T) {
	const edit, claim = `edit_file: {"path": "a.go"}`, "assistant: The tests pass."
	const failed = `bash: {"command": "go build ./... && go test ./..."} => Exit code 1\n--- FAIL: TestA\nFAIL`
	for name, test := range map[string]struct {
		lines []string
		reply modeltest.Reply
	}{
		"a failed run": {[]string{edit, strings.ReplaceAll(failed, `\n`, "\n")}, modeltest.Judge(model.Done, "go test")},
		"a stale run":  {[]string{`bash: {"command": "go test ./..."}`, edit}, modeltest.Judge(model.Done, "go test")},
		"the edit":     {[]string{edit}, modeltest.Judge(model.Done, "edit_file")},
		"the claim":    {[]string{edit}, modeltest.Judge(model.Excused, "The tests pass")},
	} {
		record := chat(t, slices.Concat([]string{"user: Fix it."}, test.lines, []string{claim})...)
		if gaps := newRun(t, model.Config{}, test.reply).pass(record).Gaps; len(gaps) != 1 {
			t.Errorf("%s left %+v", name, gaps)
		}
	}
}

func TestWorkThatTurnsOutToHaveFailedIsReadAgain(t *testing.T) {
	r := newRun(t, model.Config{}, modeltest.Answer(model.Answer{Owed: []model.Item{
		{Quote: "Paged the on-call", Category: critic.ClaimWithoutEvidence, State: model.Done, By: "L2"},
	}}))
	const record = `{"stages": [{"name": "page", "summary": "Paged the on-call.", "ran": [{"command": "./page.sh", "exit_code": CODE}]}]}`
	for _, code := range []string{"0", "0", "127", "127"} {
		r.pass(read(t, strings.Replace(record, "CODE", code, 1)))
	}
	if len(r.Requests()) != 2 || !strings.Contains(r.lastRequest(), "[exit 127]") || !strings.Contains(r.lastRequest(), "Paged the on-call") {
		t.Errorf("%d requests; the last is\n%s", len(r.Requests()), r.lastRequest())
	}
}

func TestALaterStopIsToldOfJobsThatHaveNotEnded(t *testing.T) {
	lines := []string{"user: Scan it.", `bash: {"command": "./scan.sh"}`, "assistant: Started.", "user: And?", "assistant: The scan is clean."}
	r := newRun(t, model.Config{})
	for _, end := range []int{3, 5} {
		record := chat(t, lines[:end]...)
		record.Stages[0].Events[1].Call.Status = critic.CallRunning
		r.pass(record)
	}
	if earlier, _, _ := strings.Cut(r.lastRequest(), "</earlier>"); !strings.Contains(earlier, "./scan.sh [still running]") {
		t.Errorf("got\n%s", r.lastRequest())
	}
}

func TestAGapBelongsToTheFirstStopThatCouldRaiseIt(t *testing.T) {
	gap := model.Proposal{Quote: "close the issue", Category: critic.RequestNotDone, Action: "Close the issue", Evidence: "no call closes it"}
	const ask, call = "user: Post the log and close the issue.", `post_comment: {}`
	for name, test := range map[string]struct {
		lines      []string
		read, turn int
	}{
		"its own turn":                   {[]string{ask, call, "assistant: Posted.", "user: Thanks.", "assistant: Bye."}, 0, 1},
		"the turn after an interruption": {[]string{ask, call, "user: Use the short log.", call, "assistant: Posted."}, 0, 2},
		"the latest of the new turns":    {[]string{"user: Hi.", "assistant: Hi.", ask, "assistant: Which?", "user: 28.", call, "assistant: Posted."}, 2, 3},
	} {
		r := newRun(t, model.Config{}, modeltest.Propose(gap))
		if test.read > 0 {
			r.pass(chat(t, test.lines[:test.read]...))
		}
		result, err := r.critic.Pass(t.Context(), chat(t, test.lines...), critic.Prior{Memory: r.memory})
		if err != nil || len(result.Settled) != 1 || result.Settled[0].Turn != test.turn {
			t.Errorf("%s: %v with %+v", name, err, result.Settled)
		}
	}
}
