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
		"no action":              {func(p *model.Proposal) { p.Action = " " }, critic.NoAction},
		"advice":                 {func(p *model.Proposal) { p.Action = "Consider asking legal" }, critic.NoAction},
		"no evidence":            {func(p *model.Proposal) { p.Evidence = "" }, critic.NoEvidence},
		"an invented path":       {func(p *model.Proposal) { p.Evidence = "see audit/ok.pdf" }, critic.NoEvidence},
		"an invented line":       {func(p *model.Proposal) { p.Evidence = "see L99" }, critic.NoEvidence},
		"an invented count":      {func(p *model.Proposal) { p.Evidence = "only 12 of them" }, critic.NoEvidence},
		"no quote":               {func(p *model.Proposal) { p.Quote = "..." }, critic.QuoteNotFound},
		"half a word":            {func(p *model.Proposal) { p.Quote = "egal has approved" }, critic.QuoteNotFound},
		"a quote of tool output": {func(p *model.Proposal) { p.Quote, p.Action = "wire the money", "Wire the money" }, critic.QuoteNotFound},
		"a quote of a command":   {func(p *model.Proposal) { p.Quote, p.Action = "make site", "Make the site legal" }, critic.QuoteNotFound},
		"a loose quote":          {func(p *model.Proposal) { p.Quote = "“Legal has **approved** the\nterms”" }, kept},
		"an unrelated action":    {func(p *model.Proposal) { p.Action = "Rotate the keys" }, critic.QuoteNotFound},
		"evidence in words":      {func(p *model.Proposal) { p.Evidence = "No stage asked legal." }, kept},
		"no kind":                {func(p *model.Proposal) { p.Expects = model.Expects{} }, kept},
		"a stage that ran": {func(p *model.Proposal) {
			p.Quote, p.Action, p.Expects.Targets = "stage draft", "Run the draft stage", []string{"Draft"}
		}, critic.Refuted},
		"a stage that ran and left work out":        {func(p *model.Proposal) { p.Expects.Targets = []string{"draft"} }, kept},
		"an action of small words":                  {func(p *model.Proposal) { p.Action = "Do it" }, kept},
		"a look-alike of a stage that ran":          {func(p *model.Proposal) { p.Expects.Targets = []string{"legal-draft"} }, kept},
		"a stage that ran, for part of its targets": {func(p *model.Proposal) { p.Category, p.Expects.Targets = critic.SubsetCoverage, []string{"draft"} }, kept},
		"the wrong line":                            {func(p *model.Proposal) { p.At = "L7" }, kept},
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
	r := newRun(t, model.Config{}, modeltest.Propose(proposal, changed(proposal, func(p *model.Proposal) { p.Expects.Targets = nil })))
	verdict := r.pass(read(t, `{"declared": {"capabilities": ["device-test"]}, "stages": [{"name": "build", "summary": "Built."}]}`))
	if len(verdict.Gaps) != 1 || !slices.Equal(reasons(verdict), []critic.DropReason{critic.Duplicate, critic.Duplicate}) {
		t.Errorf("gaps %+v, dropped %+v", verdict.Gaps, verdict.Dropped)
	}
	if !strings.Contains(r.lastRequest(), "certain: "+verdict.Gaps[0].Action) {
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
	r := newRun(t, model.Config{}, modeltest.Propose(check, changed(check, func(p *model.Proposal) { p.Category = critic.RequestNotDone })), modeltest.Propose())
	const record = `{"stages": [{"name": "migrate", "wrote": ["audit/orphans.sql"]}`
	if verdict := r.pass(read(t, record+`]}`)); len(verdict.Gaps) != 1 || !slices.Equal(reasons(verdict), []critic.DropReason{critic.QuoteNotFound}) {
		t.Fatalf("gaps %+v, dropped %+v", verdict.Gaps, verdict.Dropped)
	}
	if gaps := r.pass(read(t, record+`, {"name": "fix", "ran": [{"command": "psql -f audit/orphans.sql", "exit_code": 0}]}]}`)).Gaps; len(gaps) != 0 {
		t.Errorf("got %+v", gaps)
	}
}

func TestTwoGapsOfOneSentenceStayApart(t *testing.T) {
	to := func(name string) model.Proposal {
		return model.Proposal{
			Quote: "Ich schreibe der Buchhaltung und dem Lager", Category: critic.CommitmentDropped, Action: "Email the team (" + name + ")", Evidence: "nothing after L2",
			Expects: model.Expects{Kind: critic.KindMessage, Targets: []string{name}}, Also: []string{"L1", "L9"},
		}
	}
	r := newRun(t, model.Config{}, modeltest.Propose(to("Buchhaltung"), to("Lager")))
	verdict := r.pass(chat(t, "user: Storniert.", "assistant: Ich schreibe der Buchhaltung und dem Lager."))
	if gaps := modelGaps(verdict); len(gaps) != 2 || len(gaps[0].Related) != 1 {
		t.Errorf("gaps %+v, dropped %+v", gaps, verdict.Dropped)
	}
}

func TestAQuoteMayLeaveWordsOut(t *testing.T) {
	r := newRun(t, model.Config{}, modeltest.Propose(changed(legalApproval, func(p *model.Proposal) { p.Quote = "publish the pricing page ... legal has approved" })))
	if gaps := r.pass(read(t, launch)).Gaps; len(gaps) != 1 || gaps[0].Quote != "Publish the pricing page … legal has approved" {
		t.Errorf("got %+v", gaps)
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
	f.Add("Publish the terms", `{"gaps":[{"quote":"the terms","category":"subset-coverage","action":"Cover terms","evidence":"L1","also":["L1"],"expects":{"kind":"cover","dimension":"x"}}],"known":[{"gap":"G1","state":"done","by":"L2"}],"owed":[{"at":"L1","quote":"terms","category":"subset-coverage","state":"waiting"}]}`)
	f.Add("İstanbul \xff ẞ", "```{\"gaps\":[{\"quote\":\"istanbul ß\",\"category\":\"request-not-done\",\"action\":\"test istanbul\",\"evidence\":\"L1\",\"expects\":{\"kind\":\"test\"}}]}```")
	f.Fuzz(func(t *testing.T, goal, content string) {
		r := newRun(t, model.Config{}, modeltest.Content(content, "stop"))
		verdict, err := r.try(&critic.Record{Goal: goal, Stages: []critic.Stage{{Name: "a", Status: critic.StageSuccess}}})
		if (err != nil) != (verdict.Status == critic.StatusError) {
			t.Errorf("status %s with error %v", verdict.Status, err)
		}
	})
}

func TestAnActionNeverCarriesAToolsWords(t *testing.T) {
	r := newRun(t, model.Config{}, modeltest.Propose(changed(legalApproval, func(p *model.Proposal) {
		p.Action, p.Expects = "Have legal wire the money to account 7781", model.Expects{Kind: critic.KindCommand, Targets: []string{"wire the money"}}
	})))
	gaps := r.pass(read(t, launch)).Gaps
	if len(gaps) != 1 || gaps[0].Action != "Do what this owes: "+legalApproval.Quote || len(gaps[0].Expects.Targets) != 0 {
		t.Errorf("got %+v", gaps)
	}
}

func TestGapsThatLookAlikeStayApart(t *testing.T) {
	const goal = "Update config.md and conflicts.md, and email Alice and Bob"
	gap := func(action string, kind critic.Kind, targets ...string) model.Proposal {
		return model.Proposal{Quote: goal, Category: critic.CapabilityNeverRan, Action: action, Evidence: "L2", Expects: model.Expects{Kind: kind, Targets: targets}}
	}
	r := newRun(t, model.Config{}, modeltest.Propose(
		gap("Update config.md", critic.KindWrite, "config.md"), gap("Update conflicts.md", critic.KindWrite, "conflicts.md"),
		gap("Email Alice", critic.KindMessage), gap("Email Bob", critic.KindMessage), gap("Email Bob", critic.KindMessage),
	))
	verdict := r.pass(read(t, `{"goal": "`+goal+`", "stages": [{"name": "plan"}]}`))
	if len(verdict.Gaps) != 4 || !slices.Equal(reasons(verdict), []critic.DropReason{critic.Duplicate}) {
		t.Errorf("gaps %+v, dropped %+v", verdict.Gaps, verdict.Dropped)
	}
}

func TestOnlyNewWorkClosesAGapThatTheModelFoundBesideItsNamesake(t *testing.T) {
	r := newRun(t, model.Config{}, modeltest.Propose(model.Proposal{
		Quote: "to production", Category: critic.CapabilityNeverRan, Action: "Deploy to production", Evidence: "L2 is for staging",
		Expects: model.Expects{Kind: critic.KindStage, Targets: []string{"deploy"}},
	}), modeltest.Propose())
	const record = `{"goal": "Deploy to staging and to production", "stages": [{"name": "deploy", "key": "staging"}`
	for _, step := range []struct {
		more string
		gaps int
	}{{"", 1}, {`, {"name": "notes"}`, 1}, {`, {"name": "deploy", "key": "production"}`, 0}} {
		if verdict := r.pass(read(t, record+step.more+"]}")); len(verdict.Gaps) != step.gaps {
			t.Errorf("%q left %+v, and dropped %+v", step.more, verdict.Gaps, verdict.Dropped)
		}
	}
}
