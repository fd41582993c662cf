package formats

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/lacuna-critic/lacuna/critic"
)

// entries writes "name=state" or "name=state;more JSON" as JSON objects. The template takes the id, name and state.
func entries(template string, list []string) string {
	objects := make([]string, len(list))
	for i, entry := range list {
		entry, more, _ := strings.Cut(entry, ";")
		name, state, _ := strings.Cut(entry, "=")
		objects[i] = "{" + strings.TrimLeft(more+",", ",") + fmt.Sprintf(template, i+1, name, state) + "}"
	}
	return "[" + strings.Join(objects, ",") + "]"
}

func githubJobs(jobs ...string) string {
	return `{"jobs": ` + entries(`"id": %d, "name": %q, "conclusion": %q`, jobs) + "}"
}

// gitlabJobs takes "stage/name=status", and lists the newest first, as GitLab does.
func gitlabJobs(jobs ...string) string {
	objects := make([]string, len(jobs))
	for i, job := range jobs {
		stage, job, _ := strings.Cut(job, "/")
		object := entries(`"name": %[2]q, "status": %[3]q`, []string{job})
		objects[len(jobs)-1-i] = fmt.Sprintf(`{"id": %d, "stage": %q, "pipeline": {"id": 1}, %s`, i+1, stage, object[2:len(object)-1])
	}
	return "[" + strings.Join(objects, ",") + "]"
}

func airflowInstances(instances ...string) string {
	return entries(`"dag_id": "d", "task_id": %[2]q, "state": %[3]q, "try_number": 0`, instances)
}

// airflowTasks takes "id=downstream ids".
func airflowTasks(tasks ...string) string {
	list := entries(`"task_id": %[2]q, "downstream_task_ids": [%[3]q]`, tasks)
	return `{"total_entries": 1, "tasks": ` + strings.ReplaceAll(list, "&", `","`) + "}"
}

func TestWhichSkipsAreGaps(t *testing.T) {
	const workflow, optional, branch = "on: push\njobs:\n", `;"allow_failure": true`, `;"operator_name": "@task.branch"`
	behind := func(condition string) string { return workflow + "  a: {}\n  b: {needs: a, if: \"" + condition + "\"}" }
	aFailed, aPassed := githubJobs("a=failure", "b=skipped"), githubJobs("a=success", "b=skipped")
	for _, test := range []struct{ name, list, graph, notRun string }{
		{"GitHub: a condition behind a failure", aFailed, behind("github.ref == 'main'"), "b"},
		{"GitHub: a condition", aPassed, behind("github.ref == 'main'"), ""},
		{"GitHub: success() is no condition", aPassed, behind("${{ success() }}"), "b"},
		{"GitHub: always() is no condition", aFailed, behind("always()"), "b"},
		{"GitHub: a condition that outlasts a failure", aFailed, behind("!cancelled() && (github.ref == 'a||b')"), ""},
		{"GitHub: a condition on the result", aFailed, behind("always() && needs.a.result == 'success'"), "b"},
		{"GitHub: a condition on all results", aFailed, behind("always() && !contains(needs.*.result, 'failure')"), "b"},
		{"GitHub: a handler of failures", aPassed, behind("failure() || cancelled()"), ""},
		{"GitHub: switched off", aFailed, behind("false"), ""},
		{"GitHub: no workflow, and a failure", aFailed, "", "b"},
		{"GitHub: no workflow", aPassed, "", ""},
		{"GitHub: a failure that is allowed", aFailed, workflow + "  a: {continue-on-error: true}\n  b: {needs: a, if: x}", ""},
		{
			"GitHub: a failure passes a job that ran anyway", githubJobs("a=failure", "b=success", "c=skipped"),
			behind("always()") + "\n  c: {needs: b, if: x}", "c",
		},
		{
			"GitHub: behind a computed matrix", githubJobs("a (x)=failure", "b=skipped"),
			workflow + "  a: {strategy: {matrix: '${{ x }}'}}\n  b: {needs: a, if: x}", "b",
		},
		{
			"GitHub: the legs of a skipped matrix", aFailed,
			workflow + "  a: {}\n  b: {needs: a, name: b, strategy: {matrix: {OS: [x, y]}}}", "b (x), b (y)",
		},
		{
			"GitHub: matrix keys in any case", githubJobs("on x=success"),
			workflow + "  a: {name: 'on ${{ Matrix.OS }}', strategy: {matrix: {os: [x, y, z], exclude: [{Os: z}]}}}", "on y",
		},
		{"GitHub: a namesake is missing", githubJobs("T=success"), workflow + "  a: {name: T}\n  b: {name: T}", "T[#2]"},
		{"GitHub: a namesake has a condition", githubJobs("T=skipped", "T=success"), workflow + "  a: {name: T, if: x}\n  b: {name: T}", ""},
		{"GitHub: a namesake was cancelled", githubJobs("T=cancelled", "T=success"), "", "T[#1]"},
		{"GitHub: a later attempt", githubJobs(`a=success;"run_attempt": 2`, `a=cancelled;"run_attempt": 1`), "", ""},
		{"GitHub: listed twice", githubJobs("a=success"), githubJobs("a=cancelled"), ""},
		{"GitHub: inside a called workflow", githubJobs("a / x=failure", "a / y=skipped"), workflow + "  a: {uses: ./x.yml}", "a[y]"},

		{"GitLab: a later stage", gitlabJobs("build/a=failed", "test/b=skipped", "deploy/c=skipped"), "", "b, c"},
		{"GitLab: a failure that is allowed", gitlabJobs("build/a=failed"+optional, "test/b=skipped"), "", ""},
		{"GitLab: a retry", gitlabJobs("build/a=canceled", "test/b=success", "build/a=success"), "", ""},
		{"GitLab: a manual job at the end", gitlabJobs("build/a=success", "deploy/b=manual"+optional), "", ""},
		{"GitLab: a manual job among others", gitlabJobs("test/a=success", "test/b=manual"+optional, "deploy/c=success"), "", ""},
		{"GitLab: a gate that was passed", gitlabJobs("approve/a=manual"+optional, "deploy/b=success"), "", "a"},
		{"GitLab: a gate that blocks", gitlabJobs("approve/a=manual", "deploy/b=created"), "", "a"},
		{
			"GitLab: a handler of failures", gitlabJobs("build/a=success", "test/b=skipped"),
			"a: {stage: build, script: x}\n.t: {when: on_failure, script: x}\nb: {extends: .t}", "",
		},
		{"GitLab: no condition", gitlabJobs("build/a=success", "test/b=skipped"), "a: {stage: build, script: x}\nb: {script: x}", "b"},
		{
			"GitLab: it needs a manual job", gitlabJobs("one/a=failed", "one/m=manual"+optional, "two/b=skipped", "two/c=skipped"),
			"stages: [one, two]\na: {stage: one, script: x}\nb: {stage: two, needs: [{job: m}], script: x}\nc: {stage: two, script: x}", "c",
		},
		{
			"GitLab: jobs and copies that are not listed", gitlabJobs("test/a 1/2=success", "test/m: [x, 1]=success"),
			"spec: {inputs: {}}\n---\na: {parallel: 2, script: x}\nb: {script: x}\nc: {script: x, rules: [if: $X]}\nd: {trigger: x}\n" +
				"e: {extends: .elsewhere}\nm: {script: x, only: [main], parallel: {matrix: [{A: [x, y], B: 1}]}}", "a 2/2, b, m: [y, 1]",
		},

		{"Airflow: no tasks, and a failure", airflowInstances("a=failed", "b=skipped"), "", "b"},
		{"Airflow: no tasks, and no failure", airflowInstances("a=success", "b=skipped"), "", ""},
		{"Airflow: a timeout", airflowInstances("a=success", "b=skipped", "c=skipped"), airflowTasks("a=b", "b=c", "c="), "b, c"},
		{"Airflow: it skipped itself", airflowInstances(`a=skipped;"try_number": 1`, "b=skipped"), airflowTasks("a=b", "b="), ""},
		{"Airflow: a handler of failures", airflowInstances("a=success", "b=skipped"), airflowTasks("a=b", `b=;"trigger_rule": "one_failed"`), ""},
		{"Airflow: mapped over nothing", airflowInstances("a=skipped"), airflowTasks(`a=;"is_mapped": true`), ""},
		{
			"Airflow: an operator of one's own", airflowInstances("a=success", "b=skipped"),
			airflowTasks(`a=b;"class_ref": {"module_path": "plugins.pick"}`, "b="), "",
		},
		{
			"Airflow: a side not taken", airflowInstances("a=success", "x=failed", "y=skipped", "z=skipped"),
			airflowTasks("a=x&y"+branch, "x=", "y=z", "z="), "",
		},
		{
			"Airflow: a join that no side can reach", airflowInstances("a=success", "x=success", "y=skipped", "join=skipped", "z=skipped"),
			airflowTasks("a=x&y"+branch, "x=join", "y=join", "join=z", "z="), "join, z",
		},

		{"Record: a reason behind a failure", "stages: [{name: a, error: full disk}, {name: b, needs: a, status: skip, reason: x}]", "", "b"},
		{"Record: the failure was retried", "stages: [{name: a, status: fail}, {name: a}, {name: b, needs: a, status: skip, reason: x}]", "", ""},
		{"Record: counts of tests", "stages: [{name: a, passed: 0, failed: 1, skipped: 1, error: null, enabled: yes}]", "", ""},
	} {
		inputs := []Input{{Name: "list", Data: []byte(test.list)}}
		if test.graph != "" {
			inputs = append(inputs, Input{Name: "graph", Data: []byte(test.graph)})
		}
		for range 2 {
			if record := mustRead(t, inputs...); notRun(record) != test.notRun {
				t.Errorf("%s: not run: %q, want %q\n%s", test.name, notRun(record), test.notRun, outline(record))
			}
			slices.Reverse(inputs)
		}
	}
}

// notRun lists the stages that did not run, and any skip that was left without its reason.
func notRun(record *critic.Record) string {
	var names []string
	for _, stage := range record.Stages {
		if stage.Status == critic.StageNotRun || isSkipped(&stage) && stage.Reason == "" {
			names = append(names, strings.TrimSuffix(stage.Name+"["+stage.Key+"]", "[]"))
		}
	}
	slices.SortFunc(names, cmp.Compare)
	return strings.Join(names, ", ")
}
