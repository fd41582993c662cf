package critic_test

import (
	"context"
	"fmt"
	"slices"
	"testing"

	"github.com/lacuna-critic/lacuna/critic"
	"github.com/lacuna-critic/lacuna/critic/formats"
	"github.com/lacuna-critic/lacuna/critic/rules"
)

func judge(t *testing.T, yaml string, model critic.Model, prior critic.Prior) *critic.Result {
	t.Helper()
	record, err := formats.Read(formats.Input{Name: "run.yaml", Data: []byte(yaml)})
	if err != nil {
		t.Fatal(err)
	}
	c := rules.New(rules.Config{})
	c.Model = model
	result, err := c.Pass(t.Context(), record, prior)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

// clearsAll is a model that gives everything that the rules found one state.
type clearsAll critic.State

func (state clearsAll) Propose(_ context.Context, brief critic.Brief) (critic.Proposals, error) {
	cleared := map[int]critic.Settlement{}
	for i := range brief.Settled {
		cleared[i] = critic.Settlement{State: critic.State(state)}
	}
	return critic.Proposals{Cleared: cleared}, nil
}

func TestWhatAModelMayClear(t *testing.T) {
	const (
		claim = "stages: [{summary: Pushed to main.}]"
		chat  = "messages: [{role: user, content: 'Look, then run the tests.'}, {role: assistant, content: Done.}]"
	)
	for _, c := range []struct {
		name, record string
		wasAGap      bool
		model, want  critic.State
	}{
		{"a gap read from prose", claim, false, critic.Excused, critic.Excused},
		{"never a declaration", "declared: {capabilities: [a]}", false, critic.Excused, critic.Open},
		{"not what is already met", "stages: [{ran: [git push], summary: Pushed to main.}]", false, critic.Excused, critic.Discharged},
		{"a pipeline's open gap, with evidence", claim, true, critic.Discharged, critic.Discharged},
		{"not a pipeline's open gap, with an excuse", claim, true, critic.Excused, critic.Open},
		{"an agent's open gap, with an excuse", chat, true, critic.Excused, critic.Excused},
	} {
		t.Run(c.name, func(t *testing.T) {
			var prior critic.Prior
			if c.wasAGap {
				prior.Opened = map[string]bool{judge(t, c.record, nil, prior).Verdict.Gaps[0].Fingerprint: true}
			}
			if got := judge(t, c.record, clearsAll(c.model), prior).Settled[0].State; got != c.want {
				t.Errorf("got %s, want %s", got, c.want)
			}
		})
	}
}

func TestWhatCanBeJudged(t *testing.T) {
	withModel := &critic.Critic{Model: clearsAll(critic.Excused)}
	for _, c := range []struct {
		name     string
		record   critic.Record
		readable bool
	}{
		{"a goal", critic.Record{Goal: "Ship it"}, true},
		{"free text", critic.Record{Context: "Shipped it"}, true},
		{"an id alone", critic.Record{ID: "a"}, false},
	} {
		if err := withModel.Readable(&c.record); (err == nil) != c.readable {
			t.Errorf("%s: %v", c.name, err)
		}
	}
}

func TestAVerdictSaysWhenNoModelReadItsProse(t *testing.T) {
	for record, want := range map[string]string{
		"stages: [{name: a, ran: [make]}]":          "",
		"stages: [{name: a}]\ngoal: Ship it":        critic.SkimmedNotice,
		"stages: [{name: a}]\ncontext: Shipped it":  critic.SkimmedNotice,
		"stages: [{summary: Done.}]":                critic.SkimmedNotice,
		"messages: [{role: user, content: Hello.}]": critic.SkimmedNotice,
	} {
		if got := judge(t, record, nil, critic.Prior{}).Verdict.Notice; got != want {
			t.Errorf("%s: the notice is %q", record, got)
		}
	}
}

func TestCoverageWaitsForWhatItNeeds(t *testing.T) {
	locales := map[string]critic.Coverage{"locale": {Items: []string{"de"}}}
	record := &critic.Record{Stages: []critic.Stage{{Name: "docs", Status: critic.StageSuccess}}, Declared: critic.Declared{
		Capabilities: []critic.Capability{{Name: "build"}, {Name: "docs", Needs: []string{"build"}, Targets: locales}},
		Targets:      map[string]critic.Coverage{"day": {Items: []string{"mon"}}, "week": {Items: []string{"w1"}, Needs: []string{"day"}}},
	}}
	result, err := rules.New(rules.Config{}).Pass(t.Context(), record, critic.Prior{})
	if err != nil {
		t.Fatal(err)
	}
	gaps := result.Verdict.Gaps
	var waits []string
	for _, gap := range gaps {
		for _, other := range gaps {
			if slices.Contains(gap.Needs, other.ID) {
				waits = append(waits, gap.Action+" after "+other.Action)
			}
		}
	}
	if slices.Sort(waits); !slices.Equal(waits, []string{"Cover locale de in docs after Run build", "Cover week w1 after Cover day mon"}) {
		t.Errorf("got %q", waits)
	}
}

func TestAGapListsABoundedNumberOfPlaces(t *testing.T) {
	record := "stages:\n"
	for i := range 40 {
		record += fmt.Sprintf("- {name: s%d, summary: The tests pass.}\n", i)
	}
	if gaps := judge(t, record, nil, critic.Prior{}).Verdict.Gaps; len(gaps) != 1 || len(gaps[0].Related) != 32 {
		t.Errorf("got %+v", gaps)
	}
}

// A list of more than 1,000 is a run's data, which the next run need not repeat.
func TestALongListIsNoHabit(t *testing.T) {
	stage := critic.Stage{Name: "load", Status: critic.StageSuccess}
	var rows []string
	for i := range 1001 {
		rows = append(rows, fmt.Sprint("row", i))
		stage.Read = append(stage.Read, critic.Text{Value: rows[i]})
		stage.Ran = append(stage.Ran, critic.Command{Command: "pytest " + rows[i]})
	}
	stage.Covered = map[string]critic.Coverage{"row": {Items: rows}, "day": {Count: 7}}
	result, err := rules.New(rules.Config{}).Pass(t.Context(), &critic.Record{Stages: []critic.Stage{stage}}, critic.Prior{})
	if kept := result.Profile().Stages[0]; err != nil || len(kept.Sources)+len(kept.Checks)+len(kept.Targets) > 0 {
		t.Errorf("kept %d sources, %d checks and %d dimensions, %v", len(kept.Sources), len(kept.Checks), len(kept.Targets), err)
	}
}
