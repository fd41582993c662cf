package invariants_test

import (
	"slices"
	"testing"
)

// things are what a run can leave out, under the action that would supply each.
var things = map[string]object{
	"Cover locale de":                     {"locale": "de"},
	"Cover locale fr":                     {"locale": "fr"},
	"Cover locale ja":                     {"locale": "ja"},
	"Run the tests in tests/test_a.py":    {"stage": object{"name": "a", "wrote": "tests/test_a.py"}},
	"Run the tests in tests/test_b.py":    {"stage": object{"name": "b", "wrote": "tests/test_b.py"}},
	"Run the tests and report the result": {"stage": object{"name": "c", "wrote": "src/c.py", "summary": "All tests pass."}},
	"Run e2e for mac":                     {"stage": object{"name": "e2e", "key": "mac", "status": "not-run"}},
	"Run e2e for win":                     {"stage": object{"name": "e2e", "key": "win", "status": "not-run"}},
	"Read docs/a.md":                      {"source": "docs/a.md"},
}

// leavingOut returns a record that lacks exactly the things with these actions.
func leavingOut(actions []string) object {
	covered, read, stages := []string{"en", "de", "fr", "ja"}, []string{"docs/a.md"}, []any{}
	declared := object{"targets": object{"locale": slices.Clone(covered)}, "sources": slices.Clone(read)}
	for _, action := range actions {
		covered = slices.DeleteFunc(covered, func(locale string) bool { return locale == things[action]["locale"] })
		read = slices.DeleteFunc(read, func(source string) bool { return source == things[action]["source"] })
		if stage := things[action]["stage"]; stage != nil {
			stages = append(stages, stage)
		}
	}
	return object{"declared": declared, "stages": append(stages, object{"name": "render", "covered": object{"locale": covered}, "read": read})}
}

func TestAWaiverCoversWhatItsReviewerSawAndNoMore(t *testing.T) {
	forEachLoop(t, 12, func(p *pipeline) {
		var all []string
		for action := range things {
			all = append(all, action)
		}
		slices.Sort(all)
		standing := map[string]bool{}
		for range 3 {
			waived, left := map[string]bool{}, someOf(p.random, all)
			owed := func() []string {
				return slices.DeleteFunc(slices.Clone(left), func(action string) bool { return waived[action] || standing[action] })
			}
			verdict := p.start(leavingOut(left))
			for range 3 {
				if p.lacks(verdict, owed()...); len(verdict.Gaps) > 0 {
					gap, scope := pick(p.random, verdict.Gaps...), pick(p.random, "run", "pipeline")
					seen, fingerprint := gap.Absences, pick(p.random, "", gap.Fingerprint)
					if p.random.IntN(3) == 0 {
						seen, fingerprint = seen[:1], seen[0].Fingerprint
					}
					for _, absence := range seen {
						waived[absence.Action], standing[absence.Action] = true, scope == "pipeline"
					}
					p.lacks(p.waive(gap, scope, fingerprint), owed()...)
				}
				if more := pick(p.random, all...); !slices.Contains(left, more) {
					left = append(left, more)
				}
				verdict = p.post(leavingOut(left))
			}
		}
	})
}

func TestAWaiverDoesNotCoverALookAlike(t *testing.T) {
	forEachLoop(t, 1, func(p *pipeline) {
		verdict := p.start(object{"declared": object{"checks": []string{"./probe --password=alpha", "./probe --password=bravo"}}})
		verdict = p.waive(verdict.Gaps[0], "run", "")
		p.require(len(verdict.Gaps) == 1, "with one of two checks waived, the run is %s", verdict.Status)

		verdict = p.start(object{"stages": stageThatRan("unit", "go test ./...", "?   \tx/a\t[no test files]", 0)})
		p.lacks(p.waive(verdict.Gaps[0], "pipeline", ""))
		verdict = p.start(object{"stages": stageThatRan("unit", "go test ./...", "FAIL\tx/a [build failed]", 1)})
		p.require(len(verdict.Gaps) == 1, "with tests that do not compile, the run is %s", verdict.Status)
	})
}
