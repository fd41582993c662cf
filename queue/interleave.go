package queue

import (
	"cmp"
	"slices"

	"github.com/lacuna-critic/lacuna/critic"
)

// interleave orders the posted stages and the added ones by revision. An added stage has the revision at which it
// arrived, and a result the one at which its gap was dispatched. So a re-post cannot undo a result by repeating
// "not-run", and an edit that was posted after the dispatch never looks as if the result had tested it.
func interleave(posted, added []critic.Stage) []critic.Stage {
	if len(added) == 0 {
		return posted
	}
	// An added stage that has a result's revision was there before that gap went out.
	slices.SortStableFunc(added, func(a, b critic.Stage) int {
		return cmp.Or(cmp.Compare(a.Revision, b.Revision), cmp.Compare(min(len(a.Answers), 1), min(len(b.Answers), 1)))
	})
	retried := map[critic.StageID]int{}
	for i := range added {
		retried[added[i].ID()] = added[i].Revision
	}
	type placed struct {
		stage    *critic.Stage
		revision int
	}
	order, latestWork := make([]placed, 0, len(posted)+len(added)), 0
	for i := range posted {
		stage, revision := &posted[i], posted[i].Revision
		if len(stage.Wrote)+len(stage.Ran)+len(stage.Events) > 0 {
			latestWork = max(latestWork, revision)
		}
		// A stage that ran stays after the work that the post lists above it, unless an added stage has since retried it.
		if stage.Ended() && retried[stage.ID()] < revision {
			revision = max(revision, latestWork)
		}
		order = append(order, placed{stage, revision})
	}
	for i := range added {
		order = append(order, placed{&added[i], added[i].Revision})
	}
	slices.SortStableFunc(order, func(a, b placed) int { return cmp.Compare(a.revision, b.revision) })
	stages, ran := make([]critic.Stage, len(order)), map[critic.StageID]bool{}
	for i, entry := range order {
		if stages[i] = *entry.stage; entry.stage.Answers == "" {
			refuseSkip(&stages[i], ran)
			ran[entry.stage.ID()] = ran[entry.stage.ID()] || entry.stage.Ended()
		}
	}
	return stages
}

// refuseSkip turns "skipped" into "not-run" for a stage that ran earlier. Otherwise a re-post could excuse what the stage left undone.
func refuseSkip(stage *critic.Stage, ran map[critic.StageID]bool) {
	if stage.Status == critic.StageSkipped && stage.Name != "" && ran[stage.ID()] {
		stage.Status = critic.StageNotRun
	}
}
