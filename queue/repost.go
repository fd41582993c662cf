package queue

import (
	"cmp"
	"encoding/json"
	"maps"
	"reflect"
	"slices"

	"github.com/lacuna-critic/lacuna/critic"
	"github.com/lacuna-critic/lacuna/internal/store"
)

// repost returns the content of a record that replaces earlier. It keeps every declaration,
// every failure and all that the earlier one left open, and notes which stages are new.
func (l *Loop) repost(earlier *store.Part, record *critic.Record, revision int, how Submission) ([]byte, error) {
	before, err := decode(earlier)
	if err != nil {
		return nil, err
	}
	after := content{Record: *record, Debts: before.Debts}
	if len(record.Stages) == 0 && !record.Declared.IsZero() {
		// Declarations alone say nothing of what was done, so they only add.
		after.Record = before.Record
		after.Goal, after.Context = cmp.Or(record.Goal, before.Goal), cmp.Or(record.Context, before.Context)
	}
	after.Declared, after.Stages = record.Declared.Merge(before.Declared), slices.Clone(after.Stages)
	sameTrace := how.Trace && before.Format == record.Format
	if !sameTrace && !continues(before.Stages, after.Stages) {
		after.Debts = l.config.Critic.Debts(before.Debts, before.Record)
		after.Stages = append(failuresLeftOut(before.Stages, after.Stages), after.Stages...)
	}

	born, ran := map[string][]int{}, map[critic.StageID]bool{}
	for i := range before.Stages {
		stage := &before.Stages[i]
		work := workDigest(stage)
		born[work], ran[stage.ID()] = append(born[work], stage.Revision), ran[stage.ID()] || stage.Ended()
	}
	after.Born = make([]int, len(after.Stages))
	for i := range after.Stages {
		stage := &after.Stages[i]
		refuseSkip(stage, ran)
		after.Born[i] = cmp.Or(stage.Revision, revision)
		if work := workDigest(stage); len(born[work]) > 0 {
			after.Born[i], born[work] = born[work][0], born[work][1:]
		}
	}
	return json.Marshal(after)
}

// workDigest is equal for two posts of a stage unless something about its work has changed in between.
func workDigest(stage *critic.Stage) string {
	work := critic.Stage{Name: stage.Name, Key: stage.Key}
	if stage.Ended() {
		work = withoutPlaces(*stage)
	}
	encoded, _ := json.Marshal(work) // It has been encoded once already, as a part.
	return digest(encoded)
}

// withoutPlaces returns a stage as it is wherever it stands in a file.
func withoutPlaces(stage critic.Stage) critic.Stage {
	stage.Read, stage.Wrote, stage.Artifacts = slices.Clone(stage.Read), slices.Clone(stage.Wrote), slices.Clone(stage.Artifacts)
	stage.Ran, stage.Claims, stage.Events = slices.Clone(stage.Ran), slices.Clone(stage.Claims), slices.Clone(stage.Events)
	stage.Covered = maps.Clone(stage.Covered)
	stage.EachPlace(func(at *critic.Place) { *at = critic.Place{Time: at.Time} })
	return stage
}

// continues reports whether after has all the work of before, in its order. The rules then see all that was owed.
func continues(before, after []critic.Stage) bool {
	for i := 0; i < len(after) && len(before) > 0; i++ {
		if old, now := &before[0], &after[i]; old.ID() == now.ID() && old.Status == now.Status {
			old, now := withoutPlaces(*old), withoutPlaces(*now)
			if startsWith(now.Wrote, old.Wrote) && startsWith(now.Ran, old.Ran) && startsWith(now.Events, old.Events) &&
				reflect.DeepEqual(now.Report, old.Report) {
				before = before[1:]
			}
		}
	}
	return len(before) == 0
}

func startsWith[T any](items, start []T) bool {
	return len(start) == 0 || len(items) >= len(start) && reflect.DeepEqual(items[:len(start)], start)
}

// failuresLeftOut returns, without their work, the stages of before that ended in failure and that after does not have.
func failuresLeftOut(before, after []critic.Stage) (failures []critic.Stage) {
	seen := map[critic.StageID]bool{}
	for i := range after {
		seen[after[i].ID()] = true
	}
	for _, stage := range slices.Backward(before) {
		// Test reports are left out: a report's key changes with the tests in it, so its retry would not be recognised.
		if !seen[stage.ID()] && stage.Status == critic.StageFailed && stage.Name != "" && stage.Report == nil {
			failures = append(failures, critic.Stage{
				Name: stage.Name, Key: stage.Key, Status: stage.Status, Reason: stage.Reason, By: stage.By, Revision: stage.Revision,
			})
		}
		seen[stage.ID()] = true
	}
	return failures
}
