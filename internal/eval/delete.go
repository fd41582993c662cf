package eval

import (
	"slices"

	"github.com/lacuna-critic/lacuna/critic"
	"github.com/lacuna-critic/lacuna/critic/settle"
)

// withoutEvidence returns a copy of record in which nothing discharges an
// obligation. Deleting the last test run may uncover an earlier one, so it repeats.
func withoutEvidence(record *critic.Record, settled critic.Settlement, interpreter critic.Interpreter) *critic.Record {
	damaged := *record
	damaged.Stages = slices.Clone(record.Stages)
	deleted := map[critic.Ref]bool{}
	obligation := settled.Obligation
	for settled.State == critic.Discharged {
		before := len(deleted)
		for _, action := range settled.Evidence {
			if source := action.Source; !deleted[source] {
				deleted[source] = true
				blank(&damaged.Stages[source.Stage], source, obligation.Expects.Kind)
			}
		}
		if len(deleted) == before {
			break
		}
		settled = settle.Obligation(critic.NewLedger(&damaged, interpreter), obligation)
	}
	return &damaged
}

// blank empties an element in place of removing it, so that positions in the timeline hold.
func blank(stage *critic.Stage, source critic.Ref, owed critic.Kind) {
	switch source.Field {
	case critic.FieldRead:
		stage.Read = replaced(stage.Read, source.Index, critic.Text{})
	case critic.FieldWrote:
		stage.Wrote = replaced(stage.Wrote, source.Index, critic.Text{})
	case critic.FieldArtifacts:
		stage.Artifacts = replaced(stage.Artifacts, source.Index, critic.Text{})
	case critic.FieldRan:
		stage.Ran = replaced(stage.Ran, source.Index, critic.Command{})
	case critic.FieldEvents:
		stage.Events = replaced(stage.Events, source.Index, critic.Event{Role: critic.RoleNotice})
	case critic.FieldReport:
		stage.Report = nil
	default:
		if owed == critic.KindCover {
			stage.Covered = nil
		} else {
			stage.Status, stage.Reason = critic.StageNotRun, ""
		}
	}
}

func replaced[T any](items []T, index int, item T) []T {
	items = slices.Clone(items)
	items[index] = item
	return items
}
