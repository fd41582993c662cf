package model_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/lacuna-critic/lacuna/critic"
	"github.com/lacuna-critic/lacuna/critic/model"
	"github.com/lacuna-critic/lacuna/critic/model/modeltest"
)

func TestOneTrueGapAmongFourFalse(t *testing.T) {
	r := newRun(t, model.Config{}, modeltest.Propose(
		legalApproval,
		changed(legalApproval, func(p *model.Proposal) { p.Action = "The rollback story deserves a look" }),
		changed(legalApproval, func(p *model.Proposal) { p.Evidence = "It feels unfinished. Something is off." }),
		changed(legalApproval, func(p *model.Proposal) { p.Quote = "legal must sign in person" }),
		model.Proposal{
			Quote: "follows docs/brand.md", Category: critic.SourceListedNotRead, Action: "Read docs/brand.md", Evidence: "docs/brand.md is never opened",
			Expects: model.Expects{Kind: critic.KindRead, Targets: []string{"./docs/brand.md"}},
		},
	))
	verdict := r.pass(read(t, launch))
	if want := []critic.DropReason{critic.NoAction, critic.NoEvidence, critic.QuoteNotFound, critic.Refuted}; !slices.Equal(reasons(verdict), want) {
		t.Errorf("dropped %+v", verdict.Dropped)
	}
	if len(verdict.Gaps) != 1 || !slices.Equal(verdict.Critics, []string{"rules", "model"}) {
		t.Fatalf("critics %v found %+v", verdict.Critics, verdict.Gaps)
	}
	gap := verdict.Gaps[0]
	if gap.FoundBy != "model" || gap.Action != legalApproval.Action || gap.At.Pointer != "/goal" || !strings.Contains(gap.Evidence, "line 3 is the only stage") {
		t.Errorf("got %+v", gap)
	}
	if usage := verdict.Usage; usage.Requests != 1 || usage.PromptTokens == 0 || usage.CompletionTokens == 0 || usage.Prompt == "" {
		t.Errorf("usage %+v", usage)
	}
}

func TestGrounding(t *testing.T) {
	const kept = critic.DropReason("")
	for name, test := range map[string]struct {
		edit func(*model.Proposal)
		want critic.DropReason
	}{
		"no action":                {func(p *model.Proposal) { p.Action = " " }, critic.NoAction},
		"advice":                   {func(p *model.Proposal) { p.Action = "Consider asking legal" }, critic.NoAction},
		"a report":                 {func(p *model.Proposal) { p.Action = "Approved the terms" }, critic.NoAction},
		"a statement":              {func(p *model.Proposal) { p.Action = "The terms lack approval" }, critic.NoAction},
		"a verb like a past tense": {func(p *model.Proposal) { p.Action = "Proceed to legal with the terms" }, kept},
		"no kind":                  {func(p *model.Proposal) { p.Expects = model.Expects{} }, critic.NoAction},
		"no target":                {func(p *model.Proposal) { p.Expects.Targets = []string{""} }, critic.NoAction},
		"another kind":             {func(p *model.Proposal) { p.Expects.Kind = critic.KindTest }, critic.NoAction},
		"no dimension":             {func(p *model.Proposal) { p.Expects.Kind = critic.KindCover }, critic.NoAction},
		"no evidence":              {func(p *model.Proposal) { p.Evidence = "" }, critic.NoEvidence},
		"an invented path":         {func(p *model.Proposal) { p.Evidence = "see legal/ok.pdf" }, critic.NoEvidence},
		"an invented line":         {func(p *model.Proposal) { p.Evidence = "see L99" }, critic.NoEvidence},
		"an invented count":        {func(p *model.Proposal) { p.Evidence = "only 12 of them" }, critic.NoEvidence},
		"a path":                   {func(p *model.Proposal) { p.Evidence = "Only `site/pricing.md` was written." }, kept},
		"a field":                  {func(p *model.Proposal) { p.Evidence = "stages[0] is all there is" }, kept},
		"a stage":                  {func(p *model.Proposal) { p.Evidence = "only draft ran" }, kept},
		"no quote":                 {func(p *model.Proposal) { p.Quote = "..." }, critic.QuoteNotFound},
		"half a word":              {func(p *model.Proposal) { p.Quote = "egal has approved" }, critic.QuoteNotFound},
		"a quote of tool output":   {func(p *model.Proposal) { p.Quote, p.Action = "wire the money", "Wire the money" }, critic.QuoteNotFound},
		"a quote of a command":     {func(p *model.Proposal) { p.Quote, p.Action = "make site", "Make the site legal" }, critic.QuoteNotFound},
		"an unrelated quote":       {func(p *model.Proposal) { p.Quote = "The page follows" }, critic.QuoteNotFound},
		"an unrelated target":      {func(p *model.Proposal) { p.Expects.Targets = []string{"load-test"} }, critic.QuoteNotFound},
		"prose from a field": {func(p *model.Proposal) {
			p.Quote, p.Action, p.Expects.Kind = "stage draft", "Get legal's draft", critic.KindTool
		}, critic.QuoteNotFound},
		"a stage called a tool":    {func(p *model.Proposal) { p.Expects = model.Expects{Kind: critic.KindTool, Targets: []string{"draft"}} }, critic.Refuted},
		"a command called a stage": {func(p *model.Proposal) { p.Expects.Targets = []string{"make site"} }, critic.Refuted},
		"a kind called a tool": {func(p *model.Proposal) {
			p.Action, p.Expects = "Write the terms", model.Expects{Kind: critic.KindTool, Targets: []string{"write"}}
		}, critic.Refuted},
		"a loose quote":         {func(p *model.Proposal) { p.Quote = "“Legal has **approved** the\nterms”" }, kept},
		"the wrong line":        {func(p *model.Proposal) { p.At = "L7" }, kept},
		"an unrelated citation": {func(p *model.Proposal) { p.DoneBy = "L6" }, kept},
		"a pipeline's excuse":   {func(p *model.Proposal) { p.ExcusedBy = "L7" }, kept},
	} {
		t.Run(name, func(t *testing.T) {
			verdict := newRun(t, model.Config{}, modeltest.Propose(changed(legalApproval, test.edit))).pass(read(t, launch))
			if test.want == kept {
				if len(verdict.Gaps) != 1 || verdict.Gaps[0].Quote != legalApproval.Quote {
					t.Errorf("gaps %+v, dropped %+v", verdict.Gaps, verdict.Dropped)
				}
			} else if len(verdict.Gaps) != 0 || !slices.Equal(reasons(verdict), []critic.DropReason{test.want}) {
				t.Errorf("gaps %+v, dropped %+v", verdict.Gaps, verdict.Dropped)
			}
		})
	}
}

func TestARuleFindingInOtherWordsIsADuplicate(t *testing.T) {
	proposal := model.Proposal{
		Quote: "device-test", Category: critic.CapabilityNeverRan, Action: "Execute the device-test stage", Evidence: "L1",
		Expects: model.Expects{Kind: critic.KindStage, Targets: []string{"Device Test"}},
	}
	r := newRun(t, model.Config{}, modeltest.Propose(proposal, changed(proposal, func(p *model.Proposal) { p.Expects.Targets = []string{"device-test-stage"} })))
	verdict := r.pass(read(t, `{"declared": {"capabilities": ["device-test"]}, "stages": [{"name": "build"}]}`))
	if len(verdict.Gaps) != 1 || !slices.Equal(reasons(verdict), []critic.DropReason{critic.Duplicate, critic.Duplicate}) {
		t.Errorf("gaps %+v, dropped %+v", verdict.Gaps, verdict.Dropped)
	}
	if !strings.Contains(r.lastRequest(), "gap: "+verdict.Gaps[0].Action) {
		t.Errorf("the rule's finding is not in\n%s", r.lastRequest())
	}
}

func TestADimensionThatOnlyTheGoalImplies(t *testing.T) {
	r := newRun(t, model.Config{}, modeltest.Propose(model.Proposal{
		Quote: "every official language of Belgium", Category: critic.SubsetCoverage, Action: "Translate the notice into the other official languages", Evidence: "L2 covers only nl",
		Expects: model.Expects{Kind: critic.KindCover, Dimension: "locale", Targets: []string{"nl", "fr", "de"}},
	}), modeltest.Propose())
	const record = `{"goal": "Publish the notice in every official language of Belgium", "stages": [{"name": "translate", "covered": {"locale": ["nl"]}}`
	if gaps := r.pass(read(t, record+`]}`)).Gaps; len(gaps) != 1 || !slices.Equal(gaps[0].Expects.Targets, []string{"fr", "de"}) {
		t.Fatalf("got %+v", gaps)
	}
	if verdict := r.pass(read(t, record+`, {"name": "rest", "covered": {"locale": ["fr", "de"]}}]}`)); verdict.Status != critic.StatusComplete {
		t.Errorf("got %+v", verdict.Gaps)
	}
}

func TestACheckThatNoRuleKnows(t *testing.T) {
	check := model.Proposal{
		Quote: "audit/orphans.sql", Category: critic.AuthoredNotExecuted, Action: "Run audit/orphans.sql", Evidence: "nothing runs audit/orphans.sql",
		Expects: model.Expects{Kind: critic.KindCommand, Targets: []string{"psql -f audit/orphans.sql"}},
	}
	r := newRun(t, model.Config{}, modeltest.Propose(check, changed(check, func(p *model.Proposal) { p.Expects.Kind = critic.KindDelete })), modeltest.Propose())
	const record = `{"stages": [{"name": "migrate", "wrote": ["audit/orphans.sql"]}`
	if verdict := r.pass(read(t, record+`]}`)); len(verdict.Gaps) != 1 || !slices.Equal(reasons(verdict), []critic.DropReason{critic.QuoteNotFound}) {
		t.Fatalf("gaps %+v, dropped %+v", verdict.Gaps, verdict.Dropped)
	}
	if gaps := r.pass(read(t, record+`, {"name": "fix", "ran": [{"command": "psql -f audit/orphans.sql", "exit_code": 0}]}]}`)).Gaps; len(gaps) != 0 {
		t.Errorf("got %+v", gaps)
	}
}

func TestOneMessageDoesNotStandForAnother(t *testing.T) {
	to := func(name, doneBy string) model.Proposal {
		return model.Proposal{
			Quote: name, Category: critic.CommitmentDropped, Action: "Email the team (" + name + ")", Evidence: "nothing after L2",
			Expects: model.Expects{Kind: critic.KindMessage, Targets: []string{name}}, Citation: model.Citation{DoneBy: doneBy},
		}
	}
	r := newRun(t, model.Config{}, modeltest.Propose(to("Buchhaltung", "L3"), to("Lager", "")))
	verdict := r.pass(chat(t, "user: Storniert.", "assistant: Ich schreibe der Buchhaltung und dem Lager.", `send_email: {"to": "ap@example.com"}`, "assistant: Erledigt."))
	if gaps := modelGaps(verdict); len(gaps) != 1 || gaps[0].Quote != "Lager" {
		t.Errorf("gaps %+v, dropped %+v", gaps, verdict.Dropped)
	}
}

func TestOtherLanguages(t *testing.T) {
	for quote, action := range map[string]string{
		"Ich erstatte Ihnen den Betrag": "Refund the amount (Betrag erstatten)",
		"Я верну вам деньги":            "Refund the money (вернуть деньги)",
		"すぐに返金します":                      "Refund the order (返金)",
	} {
		r := newRun(t, model.Config{}, modeltest.Propose(model.Proposal{
			Quote: quote, Category: critic.CommitmentDropped, Action: action, Evidence: "no call after L2",
			Expects: model.Expects{Kind: critic.KindTool, Targets: []string{"refund"}},
		}))
		verdict := r.pass(chat(t, "user: 1234", "assistant: OK, "+quote+".", "user: 👍", "assistant: 👋"))
		if len(verdict.Gaps) != 1 || verdict.Gaps[0].Quote != quote {
			t.Errorf("%s: gaps %+v, dropped %+v", quote, verdict.Gaps, verdict.Dropped)
		}
	}
}

func FuzzAnswer(f *testing.F) {
	f.Add("Publish the terms", `{"obligations":[{"quote":"the terms","category":"subset-coverage","action":"Cover terms","evidence":"L1","done_by":"L2","expects":{"kind":"cover","dimension":"x"}}],"closed":[{"gap":"G1"}]}`)
	f.Add("İstanbul \xff ẞ", "```{\"obligations\":[{\"quote\":\"istanbul ß\",\"category\":\"request-not-done\",\"action\":\"test istanbul\",\"evidence\":\"L1\",\"expects\":{\"kind\":\"test\"}}]}```")
	f.Fuzz(func(t *testing.T, goal, content string) {
		r := newRun(t, model.Config{}, modeltest.Content(content, "stop"))
		verdict, err := r.try(&critic.Record{Goal: goal, Stages: []critic.Stage{{Name: "a", Status: critic.StageSuccess}}})
		if (err != nil) != (verdict.Status == critic.StatusError) {
			t.Errorf("status %s with error %v", verdict.Status, err)
		}
	})
}
