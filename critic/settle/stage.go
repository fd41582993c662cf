package settle

import (
	"fmt"
	"slices"
	"strings"

	"github.com/lacuna-critic/lacuna/critic"
)

// settleStage settles "this stage must run". A failed stage ran.
func (l *ledger) settleStage(s *settlement) {
	var absent, excuses []string
	for _, name := range s.Expects.Targets {
		stages, before := l.StagesNamed(name), len(absent)
		if len(stages) == 0 {
			absent = append(absent, fmt.Sprintf("no stage is named %s (the record has %d)", name, len(l.Record.Stages)))
		} else if keys := l.missingKeys(stages, s.Expects.Keys); len(keys) > 0 {
			absent = append(absent, fmt.Sprintf("no %s stage has the key %s", name, critic.List(keys, "")))
		}
		for _, i := range l.owing(stages) {
			if len(s.Expects.Keys) > 0 && s.Category == critic.SubsetCoverage && len(l.missingKeys([]int{i}, s.Expects.Keys)) > 0 {
				continue
			}
			switch stage := &l.Record.Stages[i]; {
			case stage.Status == critic.StageRunning:
				excuses = append(excuses, name+" is still running")
			case stage.Status == critic.StageSkipped && strings.TrimSpace(stage.Reason) != "":
				s.OwnWord, excuses = true, append(excuses, name+" was skipped: "+stage.Reason)
			case stage.Status == critic.StageSkipped:
				absent = append(absent, fmt.Sprintf("stages[%d].status is skipped, with no reason", i))
			case stage.Status == critic.StageNotRun:
				absent = append(absent, fmt.Sprintf("stages[%d].status is not-run", i))
			default:
				s.Evidence = append(s.Evidence, critic.After(l.Of(critic.KindStage), l.StageSeq(i)-1)[0])
			}
		}
		if len(absent) > before {
			s.Missing = append(s.Missing, name)
		}
	}
	switch {
	case len(absent) > 0:
		s.OwnWord = false
		s.open("%s", critic.List(absent, ""))
	case len(excuses) > 0:
		s.State, s.Why = critic.Excused, critic.List(excuses, "")
	}
}

// owing drops the stages that a later run stands in for: a stage without a key
// stands for all its shards, and any shard for a placeholder without one.
func (l *ledger) owing(stages []int) []int {
	var kept []int
	anyRan, wholeRan := false, false
	for _, i := range slices.Backward(stages) {
		stage := &l.Record.Stages[i]
		ran := stage.Status == critic.StageSuccess || stage.Status == critic.StageFailed
		if ran || !wholeRan && (stage.Key != "" || !anyRan) {
			kept = append(kept, i)
		}
		anyRan, wholeRan = anyRan || ran, wholeRan || ran && stage.Key == ""
	}
	slices.Reverse(kept)
	return kept
}

func (l *ledger) missingKeys(stages []int, keys []string) []string {
	present := map[string]bool{}
	for _, i := range stages {
		present[critic.NormalItem(l.Record.Stages[i].Key)] = true
	}
	return slices.DeleteFunc(slices.Clone(keys), func(key string) bool { return present[critic.NormalItem(key)] })
}
