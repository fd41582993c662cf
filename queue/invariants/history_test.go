package invariants_test

import (
	"fmt"
	"testing"

	"github.com/lacuna-critic/lacuna/critic"
	"github.com/lacuna-critic/lacuna/internal/store"
)

func unitStage(tests int, regions ...string) object {
	return with(stageThatRan("unit", "pytest", fmt.Sprintf("%d passed in 1s", tests), 0), object{"covered": object{"region": regions}})
}

func TestHistoryDoesNotWearDown(t *testing.T) {
	forEachLoop(t, 6, func(p *pipeline) {
		const usual = 1000
		e2e := stageThatRan("e2e", "pytest e2e", "50 passed in 1s", 0)
		run := func(stages ...object) *critic.Verdict { return p.start(object{"stages": stages}) }
		waiveAll := func(verdict *critic.Verdict, scope string) {
			p.require(len(verdict.Gaps) > 0, "the run is %s", verdict.Status)
			for len(verdict.Gaps) > 0 {
				verdict = p.waive(verdict.Gaps[0], scope, "")
			}
			p.lacks(verdict)
		}
		for range 5 + p.random.IntN(4) {
			p.lacks(run(unitStage(usual, "eu", "us"), e2e))
		}

		wear := someOf(p.random, []func(){
			func() { p.lacks(run(unitStage(usual, "eu", "us"), object{"name": "e2e", "status": "failed"})) },
			func() {
				p.lacks(run(unitStage(usual, "eu", "us"), object{"name": "e2e", "status": "skipped", "reason": "no lab"}))
			},
			func() {
				p.lacks(run(with(stageThatRan("unit", "pytest", "1 failed, 999 passed in 1s", 1), object{"status": "failed"}), e2e))
			},
			func() { waiveAll(run(unitStage(usual, "eu")), "run") },
			func() { waiveAll(run(unitStage(usual/2, "eu", "us"), e2e), "run") },
			func() { p.lacks(run(unitStage(usual*9/10, "eu", "us"), e2e)) },
		})
		for range 3 + p.random.IntN(22) {
			pick(p.random, wear...)()
			if p.random.IntN(5) == 0 {
				_, err := p.store.Prune(p.t.Context(), store.Now())
				p.require(err == nil, "%v", err)
			}
		}

		fewer := fmt.Sprintf("Run the tests that were left out; about %d usually run", usual+50)
		p.lacks(run(unitStage(usual*8/10, "eu", "us"), e2e), fewer)
		verdict := run(unitStage(usual, "eu"))
		p.lacks(verdict, "Run e2e", "Cover region us")
		p.send("POST /v1/runs/"+p.runID()+"/stages", object{"stages": object{"name": "e2e", "status": "skipped", "reason": "late"}})
		p.lacks(p.verdict(), "Run e2e", "Cover region us")

		// A reviewer retires what they saw, and the rest is still expected.
		waiveAll(p.verdict(), "pipeline")
		waiveAll(run(unitStage(600, "eu")), "pipeline")
		for range 4 {
			p.lacks(run(unitStage(601, "eu")))
		}
		verdict = run(unitStage(400, "ap"))
		p.require(len(verdict.Gaps) == 2, "the run lacks %q", actionsOf(verdict))
	})
}
