package queue

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/lacuna-critic/lacuna/critic"
	"github.com/lacuna-critic/lacuna/internal/store"
)

// maxGoal is how much of a goal, and of a list of files, is kept beside the run.
const maxGoal = 300

// labelRun gives a run what lists show and search of its record. A transcript's goal is its first request, or else its plan.
func labelRun(run *store.Run, record *critic.Record, files []string) {
	var request, brief, model string
	for i := range record.Stages {
		for _, event := range record.Stages[i].Events {
			if event.Subagent {
				continue
			}
			if model = cmp.Or(model, event.Model); event.Role == critic.RoleHuman {
				request = cmp.Or(request, event.Text)
			} else if event.Role == critic.RoleBrief {
				brief = cmp.Or(brief, event.Text)
			}
		}
	}
	run.Goal = store.Text(cmp.Or(record.Goal, run.Goal, request, brief), maxGoal)
	run.Files = store.Text(cmp.Or(strings.Join(files, ", "), run.Files), maxGoal)
	run.Origin.Branch = store.Text(cmp.Or(record.Session.Branch, run.Origin.Branch), maxName)
	run.Origin.Model = store.Text(cmp.Or(model, run.Origin.Model), maxName)
}

// excusedRules names the rule of each gap that a standing excuse kept from ever opening.
func excusedRules(verdict *critic.Verdict, opened []*store.Gap) string {
	waived := map[string]string{}
	for _, note := range verdict.Excused {
		if strings.HasPrefix(note.Reason, critic.WaivedPrefix) {
			waived[note.ID] = note.Rule
		}
	}
	for _, gap := range opened {
		delete(waived, gap.ID)
	}
	return store.Text(strings.Join(slices.Sorted(maps.Values(waived)), ","), maxReason)
}
