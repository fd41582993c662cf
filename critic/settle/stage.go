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
		stages, before := l.stagesListedAs(name), len(absent)
		switch {
		case len(stages) == 0:
			absent = append(absent, "no stage is named "+name)
		case len(s.Expects.Keys) == 0:
			stages = withoutReplaced(l.Ledger, stages)
		default:
			stages = nil
			for _, key := range s.Expects.Keys {
				found, listed := critic.Shared(l.Ledger, indexShards)[critic.NewStageID(name, key)]
				stages = append(stages, found...)
				if !listed {
					absent = append(absent, fmt.Sprintf("no %s stage has the key %s", name, key))
				}
			}
		}
		for _, i := range stages {
			switch stage := &l.Record.Stages[i]; {
			case stage.Status == critic.StageRunning:
				excuses = append(excuses, name+" is still running")
			case stage.Status == critic.StageSkipped && strings.TrimSpace(stage.Reason) != "":
				s.TakenOnTrust, excuses = true, append(excuses, name+" was skipped: "+stage.Reason)
			case stage.Status == critic.StageSkipped:
				absent = append(absent, fmt.Sprintf("stages[%d].status is skipped, with no reason", i))
			case stage.Status == critic.StageNotRun && stage.Reason != "":
				absent = append(absent, strings.TrimSpace(name+" "+stage.Key)+" did not run: "+stage.Reason)
			case stage.Status == critic.StageNotRun:
				absent = append(absent, fmt.Sprintf("stages[%d].status is not-run", i))
			default:
				s.Evidence = append(s.Evidence, l.stageAction(i))
			}
		}
		if len(absent) > before {
			s.Missing = append(s.Missing, name)
		}
	}
	switch {
	case len(absent) > 0:
		s.TakenOnTrust = false
		s.open("%s", critic.List(absent, ""))
	case len(excuses) > 0:
		s.State, s.Why = critic.Excused, critic.List(excuses, "")
	}
}

// stagesListedAs also finds "Test / unit" where it was last read as the shard "unit" of "Test".
// Without its workflow file, a GitHub job of that name looks like the job of a reusable workflow.
func (l *ledger) stagesListedAs(name string) []int {
	stages := l.StagesNamed(name)
	if caller, key, found := strings.Cut(name, " / "); found {
		called := critic.Shared(l.Ledger, indexShards)[critic.NewStageID(caller, key)]
		if len(called) > 0 && (len(stages) == 0 || called[0] > stages[len(stages)-1]) {
			return called
		}
	}
	return stages
}

// withoutReplaced drops the stages that did not run and that a later run replaces. A run with
// no key replaces all the stage's shards, and a run of any shard replaces an entry with no key.
func withoutReplaced(l *critic.Ledger, stages []int) []int {
	var kept []int
	anyRan, wholeRan := false, false
	for _, i := range slices.Backward(stages) {
		stage := &l.Record.Stages[i]
		ran := stage.Ended()
		if ran || !wholeRan && (stage.Key != "" || !anyRan) {
			kept = append(kept, i)
		}
		anyRan, wholeRan = anyRan || ran, wholeRan || ran && stage.Key == ""
	}
	slices.Reverse(kept)
	return kept
}

// indexShards has each shard that the record lists, with its stage unless a later run stands in for it.
func indexShards(l *critic.Ledger) map[critic.StageID][]int {
	shards := map[critic.StageID][]int{}
	for s := range l.Record.Stages {
		// Each name is done once, at its first stage.
		if named := l.StagesNamed(l.Record.Stages[s].Name); named[0] == s {
			for _, i := range named {
				shards[l.Record.Stages[i].ID()] = nil
			}
			for _, i := range withoutReplaced(l, named) {
				shards[l.Record.Stages[i].ID()] = []int{i}
			}
		}
	}
	return shards
}
