package formats

import (
	"cmp"
	"iter"

	"github.com/lacuna-critic/lacuna/critic"
)

const airflowFormat = "airflow"

// isAirflowInstance matches a task instance, as the REST API and the CLI print it.
func isAirflowInstance(v value) bool { return v.Has("task_id") && v.Has("dag_id") && v.Has("state") }

func isAirflowPage(document value) bool { return document.Get("task_instances").IsArray() }

// isAirflowTasks matches the REST API's list of a DAG's tasks.
func isAirflowTasks(document value) bool {
	return document.Get("tasks").First().Has("task_id") && document.Has("total_entries")
}

func readAirflowTasks(src *source, document value) (*critic.Record, error) {
	capabilities := listOf(document.Get("tasks"), func(task value) critic.Capability {
		return critic.Capability{Name: task.Get("task_id").Text(), At: src.at(task)}
	})
	return &critic.Record{Format: airflowFormat, Declared: critic.Declared{Capabilities: capabilities}}, nil
}

func readAirflowPage(src *source, document value) (*critic.Record, error) {
	record, err := readAirflow(src, document.Get("task_instances").Items())
	if err != nil {
		return nil, err
	}
	first := document.Get("task_instances").First()
	page := first.Get("task_id").Text() + "/" + first.Get("map_index").Text()
	declarePages(record, src, "task instance", document.Get("total_entries"), page, len(record.Stages))
	return record, nil
}

func readAirflow(src *source, instances iter.Seq[value]) (*critic.Record, error) {
	record := &critic.Record{Format: airflowFormat}
	for instance := range instances {
		dag := instance.Get("dag_id").Text()
		id := dag + ":" + instance.Any("dag_run_id", "run_id", "logical_date", "execution_date").Text()
		if record.ID, record.Pipeline = cmp.Or(record.ID, id), dag; record.ID != id {
			return nil, faultAt(instance, "a second DAG run starts here; list the task instances of one")
		}
		stage, err := airflowStage(src, instance)
		if err != nil {
			return nil, err
		}
		record.Stages = append(record.Stages, stage)
	}
	declareStages(record)
	return record, nil
}

func airflowStage(src *source, instance value) (critic.Stage, error) {
	stage := critic.Stage{Name: instance.Get("task_id").Text(), At: src.atTime(instance, instance.Get("start_date"))}
	if stage.Name == "" {
		return stage, faultAt(instance, "a task instance needs a task_id")
	}
	if index, ok := instance.Get("map_index").Int(); ok && index >= 0 {
		stage.Key = instance.Get("map_index").Text()
	}
	if label := instance.Get("rendered_map_index").Text(); label != "" && label != stage.Key {
		stage.Covered = map[string]critic.Coverage{stage.Name: {Items: []string{label}, At: stage.At}}
	}
	switch state := cmp.Or(instance.Get("state").Text(), "none"); state {
	case "skipped":
		stage.Status, stage.Reason = critic.StageSkipped, "the DAG chose to skip it"
	case "removed":
		stage.Status, stage.Reason = critic.StageSkipped, "it was removed from the DAG"
	default:
		var known bool
		if stage.Status, known = stageStatus(state); !known {
			return stage, faultAt(instance.Get("state"), "unknown task state %q", fileBudget.clip(state))
		}
	}
	return stage, nil
}
