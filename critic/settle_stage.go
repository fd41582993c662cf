package critic

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// settleStage settles "this stage must run". A failed stage ran.
func (l *Ledger) settleStage(s *Settlement) {
	var absent, excuses []string
	for _, name := range s.Expects.Targets {
		stages, before := l.StagesNamed(name), len(absent)
		if len(stages) == 0 {
			absent = append(absent, fmt.Sprintf("no stage is named %s (the record has %d)", name, len(l.Record.Stages)))
		} else if keys := l.missingKeys(stages, s.Expects.Keys); len(keys) > 0 {
			absent = append(absent, fmt.Sprintf("no %s stage has the key %s", name, list(keys, "")))
		}
		for _, i := range l.owing(stages) {
			if len(s.Expects.Keys) > 0 && s.Category == SubsetCoverage && len(l.missingKeys([]int{i}, s.Expects.Keys)) > 0 {
				continue
			}
			switch stage := &l.Record.Stages[i]; {
			case stage.Status == StageRunning:
				excuses = append(excuses, name+" is still running")
			case stage.Status == StageSkipped && strings.TrimSpace(stage.Reason) != "":
				s.ownWord, excuses = true, append(excuses, name+" was skipped: "+stage.Reason)
			case stage.Status == StageSkipped:
				absent = append(absent, fmt.Sprintf("stages[%d].status is skipped, with no reason", i))
			case stage.Status == StageNotRun:
				absent = append(absent, fmt.Sprintf("stages[%d].status is not-run", i))
			default:
				s.Evidence = append(s.Evidence, after(l.byKind[KindStage], l.stageStart[i]-1)[0])
			}
		}
		if len(absent) > before {
			s.Missing = append(s.Missing, name)
		}
	}
	switch {
	case len(absent) > 0:
		s.ownWord = false
		s.open("%s", list(absent, ""))
	case len(excuses) > 0:
		s.State, s.Why = Excused, list(excuses, "")
	}
}

// owing drops the stages that a later run stands in for: a stage without a key
// stands for all its shards, and any shard for a placeholder without one.
func (l *Ledger) owing(stages []int) []int {
	var kept []int
	anyRan, wholeRan := false, false
	for _, i := range slices.Backward(stages) {
		stage := &l.Record.Stages[i]
		ran := stage.Status == StageSuccess || stage.Status == StageFailed
		if ran || !wholeRan && (stage.Key != "" || !anyRan) {
			kept = append(kept, i)
		}
		anyRan, wholeRan = anyRan || ran, wholeRan || ran && stage.Key == ""
	}
	slices.Reverse(kept)
	return kept
}

func (l *Ledger) missingKeys(stages []int, keys []string) []string {
	present := map[string]bool{}
	for _, i := range stages {
		present[NormalItem(l.Record.Stages[i].Key)] = true
	}
	return slices.DeleteFunc(slices.Clone(keys), func(key string) bool { return present[NormalItem(key)] })
}

func (l *Ledger) failures() []Failure {
	var failed []Failure
	for i := range l.Record.Stages {
		if stage := &l.Record.Stages[i]; l.current[i] && stage.Status == StageFailed {
			failed = append(failed, Failure{Name: stage.Name, Key: stage.Key, Reason: cmp.Or(stage.Reason, stage.Summary.Value), At: stage.At})
		}
	}
	return failed
}

func (l *Ledger) stageRunning() bool {
	for i := range l.Record.Stages {
		if l.current[i] && l.Record.Stages[i].Status == StageRunning {
			return true
		}
	}
	return false
}
