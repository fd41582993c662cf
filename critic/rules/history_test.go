package rules_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/lacuna-critic/lacuna/critic"
	"github.com/lacuna-critic/lacuna/critic/rules"
)

// history adds a pipeline's complete runs to its baseline, as the service does.
type history struct {
	t     *testing.T
	prior critic.Prior
}

func (h *history) run(times int, record string) (result *critic.Result) {
	for range times {
		if result = pass(h.t, record, h.prior); result.Verdict.Status == critic.StatusComplete {
			h.prior.Baseline = append([]critic.Profile{result.Profile()}, h.prior.Baseline[:min(len(h.prior.Baseline), critic.BaselineRuns-1)]...)
		}
	}
	return result
}

func passing(tests int) string {
	return fmt.Sprintf("stages: [{name: test, ran: [{command: pytest, output: %d passed}]}]", tests)
}

func TestASlowDeclineIsAGapBeforeAThirdIsGone(t *testing.T) {
	for _, percent := range []int{1, 2, 3} {
		for _, steadyRuns := range []int{0, 20} {
			h, tests := &history{t: t}, 1000
			for h.run(steadyRuns, passing(tests)); len(h.run(1, passing(tests)).Verdict.Gaps) == 0; tests = tests * (100 - percent) / 100 {
				if tests < 700 {
					t.Fatalf("at %d%% a run, %d tests are no gap", percent, tests)
				}
			}
		}
	}
}

func TestTheUsualNumberOfTests(t *testing.T) {
	h := &history{t: t}
	h.run(17, passing(75))
	h.run(3, "stages: [{name: test, status: failed, ran: [{command: pytest, exit_code: 1, output: '1 failed, 74 passed'}]}]")
	if gaps := h.run(1, passing(50)).Verdict.Gaps; len(gaps) != 1 || !strings.Contains(gaps[0].Evidence, "50 of 75") {
		t.Errorf("got %+v", gaps)
	}
	for _, record := range []string{passing(70), passing(750), "stages: [{name: test, ran: [pytest]}]", "stages: [{name: test, status: failed}]"} {
		if got := actionsOf(h.run(1, record)); got != "" {
			t.Errorf("%s gave %q", record, got)
		}
	}

	selective := &history{t: t}
	for i := range 30 {
		if got := actionsOf(selective.run(1, passing([]int{400, 20, 900, 150}[i%4]))); got != "" {
			t.Fatalf("a pipeline that picks its tests got %q", got)
		}
	}
}

func TestAWorkerWhoRunsTheSameTestsAddsNone(t *testing.T) {
	h := &history{t: t}
	h.run(5, passing(350))
	for command, want := range map[string]int{"pytest -q|270": 1, "pytest -q|350": 0, "pytest tests/slow|80": 0} {
		command, tests, _ := strings.Cut(command, "|")
		record := pass(t, passing(270), critic.Prior{}).Record
		record.Stages = append(record.Stages, critic.Stage{
			Name: "rest", Answers: "gap_1", Status: critic.StageSuccess, Ran: []critic.Command{{Command: command, Output: tests + " passed"}},
		})
		if result, err := rules.New(rules.Config{}).Pass(t.Context(), record, h.prior); err != nil || len(result.Verdict.Gaps) != want {
			t.Errorf("%s with %s tests gave %q, %v", command, tests, actionsOf(result), err)
		}
	}
}

func TestWhatIsDeclaredAndUsualIsOneGap(t *testing.T) {
	const de, ja = "{name: docs, key: de, covered: {locale: [de]}}", "{name: docs, key: ja, covered: {locale: [ja]}}"
	for _, c := range []struct{ declared, usual, now, want string }{
		{"{targets: {locale: [de, ja]}}", de + "," + ja, de, "Cover locale ja"},
		{"{targets: {locale: [de, ja]}}", de + "," + ja, de + ", {name: site, covered: {locale: [ja]}}", "Run docs for ja"},
		{"{capabilities: [{name: docs, targets: {locale: [de, ja]}}]}",
			"{name: docs, covered: {locale: [de, ja]}}", "{name: docs, covered: {locale: [de]}}", "Cover locale ja in docs"},
	} {
		h := &history{t: t}
		h.run(5, fmt.Sprintf("declared: %s\nstages: [%s]", c.declared, c.usual))
		if got := actionsOf(h.run(1, fmt.Sprintf("declared: %s\nstages: [%s]", c.declared, c.now))); got != c.want {
			t.Errorf("%+v gave %q", c, got)
		}
	}
}

func TestAHabitOutlastsAChangeOfVerbosity(t *testing.T) {
	h := &history{t: t}
	h.run(6, "stages: [{name: test, ran: [pytest -q], covered: {locale: [de, fr, ja]}}]")
	gaps := h.run(1, "stages: [{name: test, ran: [pytest -x], covered: {locale: [de]}}]").Verdict.Gaps
	if len(gaps) != 1 || !strings.HasSuffix(gaps[0].Evidence, "no coverage of locale fr, nor of 1 more") {
		t.Errorf("got %+v", gaps)
	}
}
