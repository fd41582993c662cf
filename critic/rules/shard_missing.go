package rules

import (
	"fmt"

	"github.com/lacuna-critic/lacuna/critic"
	"github.com/lacuna-critic/lacuna/critic/actions"
)

// missingShards owes the other shards of a command of which a pipeline ran several. One alone may be a job that judges only itself.
func missingShards(l *critic.Ledger, owe func(critic.Obligation)) {
	type split struct {
		last *critic.Action
		ran  map[int]bool
	}
	var splits []*split
	byCommand := map[string]*split{}
	for _, run := range l.Of(critic.KindTest) {
		if run.Source.Field != critic.FieldRan || run.Setting == nil || run.Setting.Shards == 0 {
			continue
		}
		// Shards often differ in more than their number, as in the names of their reports.
		id := fmt.Sprint(actions.Task(run), run.Setting.Shards, run.Setting.Dir)
		if byCommand[id] == nil {
			byCommand[id] = &split{ran: map[int]bool{}}
			splits = append(splits, byCommand[id])
		}
		byCommand[id].last, byCommand[id].ran[run.Setting.Shard] = run, true
	}
	for _, s := range splits {
		o := critic.Obligation{
			Category: critic.SubsetCoverage, Severity: critic.High, Quote: s.last.Typed, At: s.last.At, Cause: s.last.Command,
			Expects: critic.Expects{Kind: critic.KindCommand}, Basis: fmt.Sprintf("%d of %d shards ran", len(s.ran), s.last.Setting.Shards),
		}
		for shard := 1; shard <= s.last.Setting.Shards && len(s.ran) > 1; shard++ {
			if !s.ran[shard] {
				o.Expects.Targets = append(o.Expects.Targets, actions.WithShard(actions.Retyped(s.last), shard))
			}
		}
		if o.Expects.Targets != nil {
			owe(o)
		}
	}
}
