package formats

import (
	"cmp"
	"iter"

	"github.com/lacuna-critic/lacuna/critic"
)

const airflowFormat = "airflow"

// airflowRun is what the files say of a DAG run.
type airflowRun struct {
	listing
	stages []*critic.Stage
	// latest holds the stage of each task id and key.
	latest map[[2]string]*critic.Stage
	// operators holds the operator that each task's instances name.
	operators map[string]string
	tasks     []*airflowTask
}

// isAirflowInstance matches a task instance, as the REST API and the CLI print it.
func isAirflowInstance(v value) bool { return v.Has("task_id") && v.Has("dag_id") && v.Has("state") }

func isAirflowPage(document value) bool { return document.Get("task_instances").IsArray() }

func readAirflowPage(src *source, document value) (*critic.Record, error) {
	instances := document.Get("task_instances")
	record, err := readAirflow(src, instances.Items())
	if err != nil {
		return nil, err
	}
	page := instances.First().Get("task_id").Text() + "/" + cmp.Or(airflowKey(instances.First()), instances.First().Get("map_index").Text())
	declarePages(record, src, "task instance", document.Get("total_entries"), page, instances.Len())
	return record, nil
}

func readAirflow(src *source, instances iter.Seq[value]) (*critic.Record, error) {
	airflow, record := systemOf[airflowRun](src.run), &critic.Record{Format: airflowFormat}
	airflow.listedIn(src)
	if airflow.latest == nil {
		airflow.latest, airflow.operators = map[[2]string]*critic.Stage{}, map[string]string{}
	}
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
		airflow.operators[stage.Name] = instance.Get("operator").Text()
		if identity := [2]string{stage.Name, stage.Key}; airflow.latest[identity] != nil {
			keepNewerListing(airflow.latest[identity], stage)
		} else {
			airflow.latest[identity], airflow.stages = &stage, append(airflow.stages, &stage)
		}
	}
	return record, nil
}

// airflowKey tells apart the instances of a task that is mapped, or in a loop.
func airflowKey(instance value) (key string) {
	if index, ok := instance.Get("map_index").Int(); ok && index >= 0 {
		key = instance.Get("map_index").Text()
	}
	if index, ok := instance.Get("region_index").Int(); ok && index >= 0 && (key == "" || instance.Get("in_loop").True()) {
		return instance.Get("region_id").Text() + "/" + instance.Get("region_index").Text()
	}
	return key
}

func airflowStage(src *source, instance value) (critic.Stage, error) {
	stage := critic.Stage{Name: instance.Get("task_id").Text(), Key: airflowKey(instance)}
	stage.At = src.atTime(instance, instance.Get("start_date"))
	if stage.Name == "" {
		return stage, faultAt(instance, "a task instance needs a task_id")
	}
	if label := instance.Get("rendered_map_index").Text(); label != "" && label != instance.Get("map_index").Text() {
		stage.Covered = map[string]critic.Coverage{stage.Name: {Items: []string{label}, At: stage.At}}
	}
	switch state := cmp.Or(instance.Get("state").Text(), "none"); state {
	case "skipped":
		stage.Status = critic.StageSkipped
		// The CLI does not say whether a task was tried.
		if tries, known := instance.Get("try_number").Int(); !known {
			stage.Reason = "the DAG chose to skip it"
		} else if tries > 0 {
			stage.Reason = "it started, and skipped itself"
		}
	case "removed":
		stage.Status, stage.Reason = critic.StageSkipped, "it was removed from the DAG"
	case "upstream_failed":
		stage.Status, stage.Reason = critic.StageNotRun, "a task that it needs failed"
	default:
		var known bool
		if stage.Status, known = stageStatus(state); !known {
			return stage, faultAt(instance.Get("state"), "unknown task state %q", fileBudget.clip(state))
		}
	}
	return stage, nil
}

func (a *airflowRun) record(*run) *critic.Record {
	if len(a.stages) == 0 {
		record := &critic.Record{}
		for _, t := range a.tasks {
			record.Declared.Capabilities = append(record.Declared.Capabilities, critic.Capability{Name: t.id, At: t.at})
		}
		return record
	}
	a.explainSkips()
	guessSkips(a.stages, a.stages, "the list of the DAG's tasks")
	return listedRecord(a.stages)
}
