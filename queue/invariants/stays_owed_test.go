package invariants_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/lacuna-critic/lacuna/critic"
)

// debt is a stage that leaves something owed, the ways in which a re-post might disown it, and the work that settles it.
type debt struct {
	action   string
	stage    object
	disowned []object
	work     object
}

func debts() []debt {
	passing := func(command string) object { return stageThatRan("worker", command, "3 passed in 0.1s", 0) }
	return []debt{
		{"Run device", object{"name": "device", "status": "not-run"}, nil, object{"name": "device"}},
		{"Run soak", object{"name": "soak", "status": "running"}, nil, object{"name": "soak"}},
		{"Run load", object{"name": "load", "status": "skipped"}, []object{{"name": "load-2"}}, object{"name": "load"}},
		{"Run e2e for mac", object{"name": "e2e", "key": "mac", "status": "not-run"},
			[]object{{"name": "e2e", "key": "linux"}}, object{"name": "e2e", "key": "mac"}},
		{"Run the tests in tests/test_a.py", object{"name": "code", "wrote": "tests/test_a.py"},
			[]object{{"name": "code"}, {"name": "code", "wrote": "README.md"}}, passing("pytest tests/test_a.py")},
	}
}

func TestWhatWasOnceOwedStaysOwed(t *testing.T) {
	forEachLoop(t, 16, func(p *pipeline) {
		owed := someOf(p.random, debts())
		// These tests ran before any new one was written, so they are no evidence for it wherever a re-post puts them.
		earlier := stageThatRan("unit", "pytest", "3 passed in 0.1s", 0)
		stages := []object{earlier}
		for _, d := range owed {
			stages = append(stages, d.stage)
		}
		// What a post owes does not depend on a pass having seen it.
		p.runs++
		p.send("POST /v1/runs?id="+p.runID()+pick(p.random, "", "&draft", "&wait=1m"), object{"stages": stages})

		var verdict *critic.Verdict
		var actions []string
		for revision := range 3 {
			stages, actions = []object{earlier}, nil
			for _, d := range owed {
				if actions = append(actions, d.action); len(d.disowned) > 0 && p.random.IntN(2) == 0 {
					stages = append(stages, pick(p.random, d.disowned...))
				} else if revision == 0 && d.stage["status"] != "running" && p.random.IntN(2) == 0 {
					stages = append(stages, d.stage)
				}
			}
			verdict = p.post(object{"goal": fmt.Sprint("revision ", revision), "stages": shuffled(p.random, stages)})
			p.lacks(verdict, actions...)
		}

		d := pick(p.random, owed...)
		if name := d.work["name"]; name != "worker" {
			excused := object{"name": name, "key": d.work["key"], "status": "skipped", "reason": "not needed"}
			p.lacks(p.post(object{"stages": []object{excused}}), actions...)
		}
		for _, d := range owed {
			p.send("POST /v1/runs/"+p.runID()+"/stages", object{"stages": []object{d.work}})
			actions = slices.DeleteFunc(actions, func(action string) bool { return action == d.action })
			p.lacks(p.verdict(), actions...)
		}
	})
}
