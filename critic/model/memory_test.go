package model_test

import (
	"net/http"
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

// closing replies that G1 is done, or excused, by the line that holds a text.
func closing(doneBy, excusedBy string) modeltest.Reply {
	return func(w http.ResponseWriter, request modeltest.Request) {
		closure := model.Closure{Gap: "G1"}
		if doneBy != "" {
			closure.DoneBy = label(request, doneBy)
		}
		if excusedBy != "" {
			closure.ExcusedBy = label(request, excusedBy)
		}
		modeltest.Answer(model.Answer{Closed: []model.Closure{closure}})(w, request)
	}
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
	if sent := r.lastRequest(); !strings.Contains(sent, "spellcheck") || !strings.Contains(sent, "G1 open: "+legalApproval.Action) || strings.Contains(sent, "brand.md") {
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
			p.Quote, p.Action, p.Expects = "once legal has approved", "Ask legal for approval", model.Expects{Kind: critic.KindTool, Targets: []string{"ask_legal"}}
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
		Expects: model.Expects{Kind: critic.KindTool, Targets: []string{"issue_refund"}}, Citation: model.Citation{DoneBy: "L2", ExcusedBy: "L1"},
	}
	for name, test := range map[string]struct {
		next          []string
		reply         modeltest.Reply
		gaps, excused int
	}{
		"another tool that does it": {[]string{`payments: {"op": "refund"}`}, closing("payments", ""), 0, 0},
		"an unrelated call":         {[]string{`get_weather: {"city": "Bonn"}`}, closing("get_weather", ""), 1, 0},
		"a read about it":           {[]string{`read_file: {"path": "refund.md"}`}, closing("refund.md", ""), 1, 0},
		"a command that failed":     {[]string{`bash: {"command": "curl -X POST pay.example/refund"} => Exit code 7`}, closing("pay.example", ""), 1, 0},
		"the agent's word":          {[]string{"assistant: Refund ist raus."}, closing("ist raus", ""), 1, 0},
		"the agent's small talk":    {nil, closing("", "So."), 1, 0},
		"no line":                   {nil, closing("", ""), 1, 0},
		"the human's withdrawal":    {[]string{"user: Doch lieber nicht."}, closing("", "lieber nicht"), 0, 1},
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
		Expects: model.Expects{Kind: critic.KindTool, Targets: []string{"checksums"}}, Citation: model.Citation{DoneBy: "L1"},
	}), modeltest.Propose())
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
	for _, unreadable := range []string{`{"version":2}`, `{"vers`} {
		r.memory = []byte(unreadable)
		if verdict, _ := r.try(read(t, launch)); verdict.Status != critic.StatusError || string(r.memory) != unreadable {
			t.Errorf("%s gave %s and became %s", unreadable, verdict.Status, r.memory)
		}
	}
}
