package rules

import (
	"fmt"

	"github.com/lacuna-critic/lacuna/critic"
	"github.com/lacuna-critic/lacuna/critic/actions"
)

// missingShards owes the other shards of a command of which a pipeline ran several. One alone may be a job that judges only itself.
func missingShards(l *critic.Ledger, owe func(critic.Obligation)) {
	var sharded []*critic.Action
	for _, run := range l.Of(critic.KindTest) {
		if run.Source.Field == critic.FieldRan && run.Setting != nil && run.Setting.Shards > 0 {
			sharded = append(sharded, run)
		}
	}
	// Shards often differ in more than their number, as in the names of their reports.
	tasks, runsOf := critic.GroupBy(sharded, func(run *critic.Action) string {
		return fmt.Sprint(actions.Task(run), run.Setting.Shards, run.Setting.Dir)
	})
	for _, task := range tasks {
		var last *critic.Action
		ran := map[int]bool{}
		for _, run := range runsOf[task] {
			last, ran[run.Setting.Shard] = run, true
		}
		o := critic.Obligation{
			Category: critic.SubsetCoverage, Severity: critic.High, Quote: last.Typed, At: last.At, Cause: last.Command,
			Expects: critic.Expects{Kind: critic.KindCommand}, Basis: fmt.Sprintf("%d of %d shards ran", len(ran), last.Setting.Shards),
		}
		for shard := 1; shard <= last.Setting.Shards && len(ran) > 1; shard++ {
			if !ran[shard] {
				o.Expects.Targets = append(o.Expects.Targets, actions.WithShard(actions.Retyped(last), shard))
			}
		}
		if o.Expects.Targets != nil {
			owe(o)
		}
	}
}
