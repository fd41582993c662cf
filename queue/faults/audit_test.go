package faults_test

import (
	"fmt"
	"time"
)

func (tr *traffic) audit(runs int) {
	t, ids := tr.t, map[attempt]map[string]bool{}
	webhooks := tr.receiver.Got("gap.dispatched")
	for _, webhook := range webhooks {
		sent := attempt{webhook.Text("data.id"), webhook.Get("data.attempt").Int()}
		if ids[sent] == nil {
			ids[sent] = map[string]bool{}
		}
		ids[sent][webhook.ID] = true
	}
	ends, slowest := map[string]int{}, time.Duration(0)
	for run := range runs {
		path := fmt.Sprint("GET /v1/runs/run-", run)
		verdict := tr.call(path, "")
		status := verdict.Text("status")
		ends[status]++
		slowest = max(slowest, verdict.Get("updated_at").Time().Sub(verdict.Get("created_at").Time()))
		// Only a model that fails again and again may keep a run from completing.
		if status != "complete" && status != "error" {
			t.Errorf("run %d is %s: %s", run, status, verdict.Text("reason"))
		}
		if last := tr.call(path+"/passes", "").Get("passes.@reverse.0"); last.Get("revision").Int() != verdict.Get("revision").Int() {
			t.Errorf("run %d is %s at revision %s on the pass %s", run, status, verdict.Text("revision"), last.Raw)
		}
		results := int64(0)
		for _, id := range tr.call(fmt.Sprint("GET /v1/gaps?run_id=run-", run), "").Get("gaps.#.id").Array() {
			results += tr.auditGap(id.String(), status == "complete", ids)
		}
		if verdict.Get("revision").Int() != 1+results {
			t.Errorf("run %d has %d results and revision %s", run, results, verdict.Text("revision"))
		}
	}
	if ends["complete"] < runs*9/10 {
		t.Errorf("the runs ended %v", ends)
	}
	t.Logf("runs ended %v, the slowest after %s; %d attempts came as %d webhooks", ends, slowest.Round(time.Second), len(ids), len(webhooks))
}

// auditGap returns how many results the gap has.
func (tr *traffic) auditGap(id string, complete bool, webhookIDs map[attempt]map[string]bool) int64 {
	t, gap := tr.t, tr.call("GET /v1/gaps/"+id, "")
	if complete && (gap.Text("state") != "closed" || gap.Get("attempt").Int() == 0) {
		t.Errorf("a complete run has the gap %s", gap.Raw)
	}
	for number := int64(1); number <= gap.Get("attempt").Int(); number++ {
		if ids := webhookIDs[attempt{id, number}]; len(ids) != 1 {
			t.Errorf("attempt %d of %s came under the ids %v", number, id, ids)
		}
		want := int64(0)
		if _, acknowledged := tr.reported.Load(attempt{id, number}); acknowledged {
			want = 1
		}
		if got := gap.Get(fmt.Sprintf("results.#(attempt==%d)#|#", number)).Int(); got != want {
			t.Errorf("attempt %d of %s has %d results, want %d", number, id, got, want)
		}
	}
	return gap.Get("results.#").Int()
}
