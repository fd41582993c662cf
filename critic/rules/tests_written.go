package rules

import (
	"cmp"

	"github.com/lacuna-critic/lacuna/critic"
	"github.com/lacuna-critic/lacuna/critic/actions"
	"github.com/lacuna-critic/lacuna/critic/settle"
)

// writtenTests owes a run of each test file to which a test was added.
func writtenTests(l *critic.Ledger, owe func(critic.Obligation)) {
	excuses := map[int]string{}
	for _, write := range l.Of(critic.KindWrite) {
		if write.Inert || write.Outcome != critic.Succeeded && write.Outcome != critic.Unknown {
			continue
		}
		for _, file := range write.Targets {
			if !actions.IsTestFile(file) || !actions.AddsTests(write.Call) || settle.Deleted(l, file, write.Seq) {
				continue
			}
			stage := &l.Record.Stages[write.Source.Stage]
			o := critic.Obligation{
				Category: critic.AuthoredNotExecuted, Severity: critic.Medium, Quote: file, At: write.At, By: stage.By,
				Expects: critic.Expects{Kind: critic.KindTest, Targets: []string{file}},
				// One call may write a test and run it.
				Seq: write.Seq, Since: write.Seq - 1, Turn: l.TurnAt(write.Seq), Basis: "written at " + write.At.String(),
			}
			if write.Source.Field == critic.FieldEvents {
				event := &stage.Events[write.Source.Index]
				o.By = cmp.Or(event.Model, o.By)
				if event.Abandoned || !l.Current(write.Source.Stage) {
					continue
				}
				// All the tests of a turn have the same excuse, and it takes a reading of the turn's last words.
				turn := l.TurnIndexAt(write.Seq)
				if _, known := excuses[turn]; !known {
					excuses[turn] = excuse(l, turn, 0, critic.KindTest)
				}
				o.Excuse = excuses[turn]
			}
			owe(o)
		}
	}
}
