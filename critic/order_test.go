package critic

import (
	"fmt"
	"testing"
)

func TestNeedsThatFormACycleStillLetOneGapGoFirst(t *testing.T) {
	record := &Record{Declared: Declared{Capabilities: []Capability{
		{Name: "a", Needs: []string{"B", "a", "ran"}}, {Name: "b", Needs: []string{"c"}}, {Name: "c", Needs: []string{"a"}},
	}}}
	var gaps []Gap
	for _, capability := range record.Declared.Capabilities {
		gaps = append(gaps, Gap{ID: capability.Name, Expects: Expects{Kind: KindStage, Targets: []string{capability.Name}}})
	}
	orderGaps(record, gaps)
	if got := fmt.Sprint(gaps[0].Needs, gaps[1].Needs, gaps[2].Needs); got != "[b] [c] []" {
		t.Errorf("the gaps need %s", got)
	}
}
