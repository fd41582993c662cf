package formats

import (
	"slices"
	"strings"

	"github.com/lacuna-critic/lacuna/critic"
	"github.com/lacuna-critic/lacuna/critic/internal/jsontree"
)

func (r *recordReader) status(stage value) critic.StageStatus {
	v := stage.Get("status")
	status, known := stageStatus(r.text(v))
	switch {
	case v.Kind() == jsontree.Null:
		return critic.StageNotRun
	case !v.Exists():
		status = critic.StageSuccess
	case !known:
		r.refuse(v, "unknown status %q; use success, failed, skipped, not-run or running", fileBudget.text(v))
	}
	if status != critic.StageSuccess {
		return status
	}
	// Success is the default status, so check that no key of the writer's own says otherwise.
	for key, member := range stage.Members() {
		switch {
		case !deniesSuccess(key, member, v.Exists()):
		case v.Exists():
			r.refuse(member, `%q says that this stage did not succeed, and "status" that it did`, key)
		case isStatusKey(key):
			r.refuse(member, `unknown key %q; did you mean "status"?`, key)
		default:
			r.refuse(member, `%q says that this stage did not succeed, and it has no "status"`, key)
		}
	}
	return status
}

func isStatusKey(key string) bool {
	return slices.Contains([]string{"state", "conclusion", "outcome", "result"}, foldKey(key))
}

// deniesSuccess reports whether a key of the writer's own says that its stage did not run, or failed.
// Beside a status, a word that might be about something else is let through.
func deniesSuccess(key string, v value, hasStatus bool) bool {
	word := strings.ToLower(strings.TrimSpace(v.Text()))
	// To YAML 1.1 and to people, all of these are booleans.
	isNo := slices.Contains([]string{"false", "no", "n", "off", "never"}, word)
	isYes := slices.Contains([]string{"true", "yes", "y", "on"}, word)
	number, isNumber := v.Int()
	isWords := v.IsString() && !isNo && !isNumber && word != "" && word != "none"
	switch key := strings.TrimPrefix(strings.TrimPrefix(foldKey(key), "is"), "was"); key {
	case "conclusion", "outcome", "state", "result":
		status, known := stageStatus(word)
		return known && status != critic.StageSuccess && (!hasStatus || key == "conclusion")
	case "skipped", "skip", "skipreason", "skippedreason", "cancelled", "canceled", "aborted", "timedout", "notrun":
		return isYes || isWords && !hasStatus
	case "failed": // a number is a count of tests
		return isYes
	case "disabled", "disable":
		return isYes || isWords || number == 1
	case "dryrun", "ignored", "omitted":
		return isYes && !hasStatus
	case "exitcode", "returncode", "rc":
		return !hasStatus && number != 0
	case "enabled", "enable":
		return isNo || word == "0"
	case "ran", "run", "didrun", "executed", "started", "success", "succeeded":
		return isNo
	case "active", "if", "when", "condition", "shouldrun", "ok", "passed", "completed", "done", "finished":
		return isNo && !hasStatus
	}
	return false
}

// explainOwnSkips checks a run record's skip reasons against its needs: a skip behind a stage that failed or did not run is a gap.
func explainOwnSkips(record *critic.Record) {
	if !slices.ContainsFunc(record.Stages, func(stage critic.Stage) bool { return isSkipped(&stage) }) {
		return
	}
	tasks, replaced := map[string]*task{}, map[critic.StageID]bool{}
	var order []*task
	for i, stage := range slices.Backward(record.Stages) {
		name := critic.NormalName(stage.Name)
		if tasks[name] == nil {
			tasks[name] = &task{inheritsSkip: true}
			order = append(order, tasks[name])
		}
		if identity := stage.ID(); !replaced[identity] {
			replaced[identity], tasks[name].stages = true, append(tasks[name].stages, &record.Stages[i])
		}
	}
	link := func(name string, needs []string) {
		for _, need := range needs {
			if t, needed := tasks[critic.NormalName(name)], tasks[critic.NormalName(need)]; t != nil && needed != nil {
				t.needs = append(t.needs, needed)
			}
		}
	}
	for _, capability := range record.Declared.Capabilities {
		link(capability.Name, capability.Needs)
	}
	for _, stage := range record.Stages {
		link(stage.Name, stage.Needs)
	}
	for _, t := range order {
		if len(t.needs) > 0 {
			t.explain()
		}
	}
}
