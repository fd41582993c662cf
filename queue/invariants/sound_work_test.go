package invariants_test

import (
	"fmt"
	"maps"
	"testing"

	"github.com/lacuna-critic/lacuna/critic"
)

// Each record has one gap, which a passing run of pytest in a stage named "unit" closes.
func recordsThatOweTests() []object {
	code := object{"name": "code", "wrote": "src/a.py"}
	return []object{
		{"stages": []object{{"name": "code", "wrote": "tests/test_a.py"}}},
		{"stages": []object{{"name": "code", "wrote": "src/a.py", "summary": "All tests pass."}}},
		{"stages": []object{code}, "declared": object{"checks": "pytest"}},
		{"stages": []object{code}, "declared": object{"capabilities": "unit"}},
		{"stages": []object{code, {"name": "unit", "status": "not-run"}}},
	}
}

func with(stage, more object) object {
	stage = maps.Clone(stage)
	maps.Copy(stage, more)
	return stage
}

func TestWorkForAGapMustSucceedAndBeFresh(t *testing.T) {
	passing := stageThatRan("unit", "pytest", "3 passed in 0.1s", 0)
	failing := []object{
		stageThatRan("unit", "pytest", "1 failed, 2 passed in 0.1s", 1),
		stageThatRan("unit", "pytest || true", "1 failed, 2 passed in 0.1s", 0),
		stageThatRan("unit", "./unit.sh", "", 3),
		stageThatRan("unit", "pytest", "sh: pytest: command not found", 127),
		stageThatRan("unit", "exit 4", "", 4),
		with(passing, object{"status": "failed"}),
		with(passing, object{"error": "the device hung"}),
		{"name": "unit", "status": "skipped", "reason": "not needed"},
	}
	forEachLoop(t, 20, func(p *pipeline) {
		record := pick(p.random, recordsThatOweTests()...)
		stages := record["stages"].([]object)
		verdict := p.start(record)
		p.require(len(verdict.Gaps) == 1, "the record has the gaps %q", actionsOf(verdict))
		gap, attempt := verdict.Gaps[0], 1
		staysOpen := func(verdict *critic.Verdict) {
			p.require(len(verdict.Gaps) == 1 && verdict.Gaps[0].ID == gap.ID, "the run is %s, with %q", verdict.Status, actionsOf(verdict))
			attempt++
		}
		edit := func(n int) *critic.Verdict {
			switch p.random.IntN(3) {
			case 0:
				stages = append(stages, object{"name": fmt.Sprint("fix", n), "wrote": "src/b.py"})
			case 1:
				stages[0] = with(stages[0], object{"ran": fmt.Sprintf("sed -i s/%d/x/ src/a.py", n)})
			default:
				p.send("POST /v1/runs/"+p.runID()+"/stages", object{"stages": object{"name": fmt.Sprint("added", n), "wrote": "src/b.py"}})
				return p.verdict()
			}
			return p.post(with(record, object{"stages": append(stages[:len(stages):len(stages)], object{"name": "docs"})}))
		}
		for n := range 1 + p.random.IntN(4) {
			switch p.random.IntN(3) {
			case 0:
				failure := pick(p.random, failing...)
				work := []object{failure}
				if failure["status"] != "skipped" && p.random.IntN(2) == 0 {
					work = shuffled(p.random, []object{with(failure, object{"key": "b"}), with(passing, object{"key": "a"})})
				}
				verdict = p.report(gap, attempt, work...)
				staysOpen(verdict)
				p.require(len(verdict.Failed) == 1 || failure["status"] == "skipped", "the failures are %+v", verdict.Failed)
			case 1:
				edit(n)
				staysOpen(p.report(gap, attempt, passing))
			default:
				p.lacks(p.report(gap, attempt, passing))
				staysOpen(edit(n))
			}
		}
		verdict = p.report(gap, attempt, passing)
		p.lacks(verdict)
		p.require(len(verdict.Failed) == 0, "the failures are %+v", verdict.Failed)
	})
}

func TestWorkThatNoTableKnowsGoesStaleToo(t *testing.T) {
	forEachLoop(t, 8, func(p *pipeline) {
		work := pick(p.random, object{"name": "e2e"}, stageThatRan("device", "./flash.sh", "", 0), stageThatRan("api", "hurl api.hurl", "", 0))
		code, declared := object{"name": "code", "wrote": "src/a.py"}, object{"capabilities": work["name"]}
		gap := p.start(object{"declared": declared, "stages": []object{code}}).Gaps[0]
		p.post(object{"declared": declared, "stages": []object{code, {"name": "fix", "wrote": "src/a.py"}}})
		verdict := p.report(gap, 1, work)
		p.require(len(verdict.Gaps) == 1, "the run is %s after %v", verdict.Status, work)
		p.lacks(p.report(gap, 2, work))
	})
}
