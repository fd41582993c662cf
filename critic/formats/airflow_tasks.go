package formats

import (
	"cmp"
	"slices"
	"strings"

	"github.com/lacuna-critic/lacuna/critic"
)

// airflowTask is a task of a DAG's definition.
type airflowTask struct {
	task
	id, rule, operator string
	// isCustom is set on an operator that is not Airflow's own, and so may do anything.
	isCustom      bool
	downstreamIDs []string
	downstream    []*airflowTask
	at            critic.Place
}

// isAirflowTasks matches the REST API's list of a DAG's tasks.
func isAirflowTasks(document value) bool {
	return document.Get("tasks").First().Has("task_id") && document.Has("total_entries")
}

func readAirflowTasks(src *source, document value) (*critic.Record, error) {
	airflow := systemOf[airflowRun](src.run)
	for v := range document.Get("tasks").Items() {
		t := &airflowTask{
			id: v.Get("task_id").Text(), rule: cmp.Or(v.Get("trigger_rule").Text(), "all_success"), at: src.at(v),
			operator:      v.Path("class_ref", "class_name").Text() + " " + v.Get("operator_name").Text(),
			isCustom:      !startsWith(cmp.Or(v.Path("class_ref", "module_path").Text(), "airflow."), "airflow."),
			downstreamIDs: listOf(v.Get("downstream_task_ids"), value.Text),
		}
		if t.id == "" {
			return nil, faultAt(v, "a task needs a task_id")
		}
		// A short circuit skips all that follows it, whatever the trigger rule.
		t.inheritsSkip = true
		t.ignoresFailure = !slices.Contains([]string{"all_success", "none_failed", "none_failed_min_one_success"}, t.rule)
		if v.Get("is_mapped").True() {
			t.condition = "it was mapped over nothing"
		}
		airflow.tasks = append(airflow.tasks, t)
	}
	return &critic.Record{Format: airflowFormat}, nil
}

// explainSkips judges the instances of each task that the DAG defines, and adds those that are not listed.
func (a *airflowRun) explainSkips() {
	byID, instances := map[string]*airflowTask{}, map[string][]*critic.Stage{}
	for _, stage := range a.stages {
		instances[stage.Name] = append(instances[stage.Name], stage)
	}
	for _, t := range a.tasks {
		if instances[t.id] == nil {
			instances[t.id] = []*critic.Stage{unlisted(t.id, t.at)}
			a.stages = append(a.stages, instances[t.id]...)
		}
		t.stages, t.operator, byID[t.id] = instances[t.id], strings.ToLower(t.operator+" "+a.operators[t.id]), t
	}
	for _, t := range a.tasks {
		if slices.Contains([]string{"one_failed", "all_failed", "all_skipped"}, t.rule) {
			t.condition = "its trigger rule is " + t.rule
		}
		chooses := t.choosesWhatFollows()
		for _, id := range t.downstreamIDs {
			if next := byID[id]; next != nil {
				next.needs, t.downstream = append(next.needs, &t.task), append(t.downstream, next)
				if chooses {
					next.condition = t.id + " chose not to run it"
				}
			}
		}
	}
	markJoins(a.tasks)
	for _, t := range a.tasks {
		t.explain()
	}
}

// choosesWhatFollows reports whether the task ran, and is of a kind that skips the tasks after it.
func (t *airflowTask) choosesWhatFollows() bool {
	isOfKind := func(kind string) bool { return strings.Contains(t.operator, kind) }
	return slices.ContainsFunc(t.stages, func(stage *critic.Stage) bool { return stage.Status == critic.StageSuccess }) &&
		(t.isCustom || slices.ContainsFunc([]string{"branch", "circuit", "latestonly", "approval"}, isOfKind))
}

// markJoins finds the tasks where the taken side of a branch meets a skipped side. With the default trigger rule,
// such a task is skipped whichever side is taken. That is a mistake in the DAG, so the skipped side does not excuse it.
func markJoins(tasks []*airflowTask) {
	type side struct {
		branch  *airflowTask
		skipped bool
	}
	sides := map[*airflowTask]side{}
	var follow func(*airflowTask, side)
	follow = func(t *airflowTask, from side) {
		if earlier, reached := sides[t]; reached {
			if earlier.branch == from.branch && earlier.skipped != from.skipped {
				t.inheritsSkip = false
			}
			return
		}
		sides[t] = from
		for _, next := range t.downstream {
			if next.rule == "all_success" && !strings.Contains(t.operator, "branch") {
				follow(next, from)
			}
		}
	}
	for _, branch := range tasks {
		if strings.Contains(branch.operator, "branch") && branch.choosesWhatFollows() {
			for _, first := range branch.downstream {
				follow(first, side{branch, isSkipped(first.stages[0])})
			}
		}
	}
}
