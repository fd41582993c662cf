package eval_test

import (
	"slices"
	"testing"

	"github.com/lacuna-critic/lacuna/critic"
	"github.com/lacuna-critic/lacuna/critic/model"
	"github.com/lacuna-critic/lacuna/critic/model/modeltest"
	"github.com/lacuna-critic/lacuna/critic/rules"
	"github.com/lacuna-critic/lacuna/internal/eval"
)

func TestTheModelIsAskedAfreshAndCanMiss(t *testing.T) {
	source := func(name string) model.Proposal {
		return model.Proposal{
			Quote: name, Category: critic.SourceListedNotRead, Action: "Read " + name, Evidence: "L1",
			Expects: model.Expects{Kind: critic.KindRead, Targets: []string{name}},
		}
	}
	met := func(name string) model.Item {
		return model.Item{Quote: name, Category: critic.SourceListedNotRead, State: model.Done, By: "L3"}
	}
	c := rules.New(rules.Config{})
	// It notices both in the intact record, and afterwards only the terms.
	c.Model = modeltest.New(t, modeltest.Answer(model.Answer{Owed: []model.Item{met("terms.pdf"), met("rates.csv")}}), modeltest.Propose(source("terms.pdf"))).Critic(t, model.Config{})
	record := &critic.Record{Goal: "Ein Angebot nach terms.pdf und rates.csv", Stages: []critic.Stage{
		{Name: "quote", Status: critic.StageSuccess, Read: []critic.Text{{Value: "terms.pdf"}, {Value: "rates.csv"}}},
	}}

	var report eval.Report
	if err := report.Add(t.Context(), c, "run.json", record, 0); err != nil {
		t.Fatal(err)
	}
	var outcomes []eval.Outcome
	for _, trial := range report.Trials {
		outcomes = append(outcomes, trial.Outcome)
	}
	if !slices.Equal(outcomes, []eval.Outcome{eval.CameBack, eval.Missed}) || report.Usage.Requests != 3 || report.Usage.PromptTokens == 0 {
		t.Errorf("got %+v", report)
	}
	if rows := report.Rows(); len(rows) != 1 || rows[0].Critic != "model" || rows[0].Deleted != 2 {
		t.Errorf("got %+v", rows)
	}
	if record.Stages[0].Read[0].Value == "" {
		t.Error("the caller's record was changed")
	}
}
