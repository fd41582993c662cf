package steps

import (
	"fmt"
	"os"
	"time"
)

// presentSteps returns the steps of the present run, and sets the run's counts and times.
func (r *Run) presentSteps(entries []recorded, outdated func(time.Time) bool) (chosen []recorded) {
	belongs := func(e *entry) bool { return e.RunID == r.check.RunID }
	if r.check.RunID == "" {
		restart, scriptStart := lastRestart(entries, &r.check), r.check.scriptStart()
		for i := range entries {
			// A process's start time is only accurate to a clock tick, in which the script's previous run may still have been going.
			if by := entries[i].Caller; by.Script == r.check.Caller.Script && by.Process != r.check.Caller.Process {
				scriptStart = later(scriptStart, entries[i].Started.Add(1))
			}
		}
		// Whatever ran while the script that calls the check was running is of its run.
		belongs = func(e *entry) bool {
			return e.RunID == "" && (!e.Started.Before(scriptStart) || !e.Started.Before(restart) && !outdated(e.Ended))
		}
	}
	var earlierEnd time.Time
	start, earliestReport := r.check.scriptStart(), r.CallerStart
	for i := range entries {
		switch e := &entries[i]; {
		case !belongs(&e.entry):
			if e.Kind == kindStep {
				r.Earlier++
			}
			if len(chosen) == 0 {
				earlierEnd = later(earlierEnd, e.Ended)
			}
		case e.Kind == kindStep:
			chosen = append(chosen, *e)
			start, earliestReport = earlier(start, e.scriptStart()), earlier(earliestReport, e.Caller.Started)
		}
	}
	if r.Steps = len(chosen); r.Steps > 0 {
		r.firstStep, r.lastStep = chosen[0].Started, chosen[r.Steps-1].Started
	}
	if r.Steps == 0 || r.check.RunID != "" {
		// A run with an id may have begun on another machine. Only GitLab says when.
		start, _ = time.Parse(time.RFC3339, os.Getenv("CI_PIPELINE_CREATED_AT"))
		earliestReport = start
	}
	// A step's artifact is often stamped with the very time at which the step ended.
	r.Start, r.EarliestReport = later(start, earlierEnd.Add(1)), later(earliestReport, earlierEnd)
	if r.Steps > 0 && r.check.RunID == "" {
		// A step of an earlier run may have ended after this run began. It must not make this run's files look old.
		r.Start, r.EarliestReport = earlier(r.Start, r.firstStep), earlier(r.EarliestReport, r.firstStep)
	}
	return chosen
}

// lastRestart returns when the work last started over, or zero. It does so when
//   - a step that has succeeded is run again, by another caller or after a check, or
//   - a script that calls the check, or whose steps have been checked, is started again.
func lastRestart(entries []recorded, check *entry) (start time.Time) {
	succeeded, scripts, checked := map[string]*entry{}, map[string]*entry{}, time.Time{}
	inRun := func(e *entry) bool { return e != nil && !e.Started.Before(start) }
	visit := func(e *entry) {
		work := fmt.Sprintf("%q %q %q %q", e.Stage.Name, e.Stage.Key, e.Stage.Ran.Command, e.Stage.Covered)
		same, sameScript := succeeded[work], scripts[e.Caller.Script]
		switch {
		case inRun(sameScript) && sameScript.Caller.Process != e.Caller.Process && (e.Kind == kindCheck || !checked.Before(sameScript.Ended)):
			start = later(e.scriptStart(), sameScript.Started.Add(1))
		case inRun(same) && same.Caller.Process != e.Caller.Process:
			start = later(e.scriptStart(), same.Started.Add(1))
		case inRun(same) && e.Caller.Script == "" && !checked.Before(same.Ended):
			start = e.Started
		}
		if e.Caller.Script != "" {
			scripts[e.Caller.Script] = e
		}
		if e.Kind == kindCheck {
			checked = e.Ended
		} else if e.Stage.Status == "success" {
			succeeded[work] = e
		}
	}
	for i := range entries {
		if entries[i].RunID == "" {
			visit(&entries[i].entry)
		}
	}
	visit(check)
	return start
}

// scriptStart is when the entry's script began or, if it has none, the entry itself.
func (e *entry) scriptStart() time.Time {
	if e.Caller.Script != "" {
		return e.Caller.Started
	}
	return e.Started
}
