package rules

import (
	"fmt"
	"maps"
	"slices"

	"github.com/lacuna-critic/lacuna/critic"
)

// declaredStages owes a run for each declared capability, and each listed stage or shard that did not run.
func declaredStages(l *critic.Ledger, owe func(critic.Obligation)) {
	seen := map[string]bool{}
	oweStage := func(name string, at critic.Place, declared bool) {
		if seen[critic.NormalName(name)] {
			return
		}
		seen[critic.NormalName(name)] = true
		o := critic.Obligation{
			Category: critic.CapabilityNeverRan, Severity: critic.High, Quote: name, At: at,
			Expects: critic.Expects{Kind: critic.KindStage, Targets: []string{name}},
		}
		idleShards, wholeOwed, anyRan := false, false, false
		for _, s := range l.StagesNamed(name) {
			switch stage := &l.Record.Stages[s]; {
			case !stage.Idle():
				anyRan = true
			case stage.Key == "":
				o.At, o.By, wholeOwed = stage.At, stage.By, true
			default:
				shard := o
				shard.At, shard.By, shard.Expects.Keys, idleShards = stage.At, stage.By, []string{stage.Key}, true
				wholeOwed = wholeOwed || declared && (stage.Status != critic.StageSkipped || stage.Reason == "")
				owe(shard)
			}
		}
		// Shards that did not run have their own obligations. A listed or declared stage of which nothing ran has one too,
		// so that the waiver of a shard does not excuse the stage.
		if !idleShards || wholeOwed && !anyRan {
			owe(o)
		}
	}
	for _, capability := range l.Record.Declared.Capabilities {
		oweStage(capability.Name, capability.At, true)
	}
	for s := range l.Record.Stages {
		if stage := &l.Record.Stages[s]; l.Current(s) && stage.Idle() {
			oweStage(stage.Name, stage.At, false)
		}
	}
}

func declaredSources(l *critic.Ledger, owe func(critic.Obligation)) {
	for _, source := range l.Record.Declared.Sources {
		owe(critic.Obligation{
			Category: critic.SourceListedNotRead, Severity: critic.Medium, Quote: source.Value, At: source.At, Basis: "listed in declared.sources",
			Expects: critic.Expects{Kind: critic.KindRead, Targets: []string{source.Value}},
		})
	}
}

func declaredChecks(l *critic.Ledger, owe func(critic.Obligation)) {
	// A fingerprint leaves secrets out, so checks that differ in nothing else are told apart by their order.
	alike, numbers := map[string]int{}, map[string]int{}
	for _, check := range l.Record.Declared.Checks {
		o := critic.Obligation{
			Category: critic.AuthoredNotExecuted, Severity: critic.High, Quote: check.Value, At: check.At, Basis: "listed in declared.checks",
			Expects: critic.Expects{Kind: critic.KindCommand, Targets: []string{check.Value}},
		}
		if untagged := critic.Untagged(check.Value); untagged != check.Value && numbers[check.Value] == 0 {
			alike[untagged]++
			numbers[check.Value] = alike[untagged]
		}
		if number := numbers[check.Value]; number > 1 {
			o.Key = fmt.Sprint(o.Absence(), "|", number)
		}
		owe(o)
	}
}

func declaredTargets(l *critic.Ledger, owe func(critic.Obligation)) {
	oweCoverage("", l.Record.Declared.Targets, owe)
	for _, capability := range l.Record.Declared.Capabilities {
		// A capability that never ran is one gap, not a second one for each dimension.
		if slices.ContainsFunc(l.StagesNamed(capability.Name), func(s int) bool { return !l.Record.Stages[s].Idle() }) {
			oweCoverage(capability.Name, capability.Targets, owe)
		}
	}
}

func oweCoverage(stage string, targets map[string]critic.Coverage, owe func(critic.Obligation)) {
	for _, dimension := range slices.Sorted(maps.Keys(targets)) {
		if coverage := targets[dimension]; coverage.Count+len(coverage.Items) > 0 {
			owe(critic.Obligation{
				Category: critic.SubsetCoverage, Severity: critic.Medium, Quote: dimension, At: coverage.At,
				Expects: critic.Expects{Kind: critic.KindCover, Dimension: dimension, Stage: stage, Targets: coverage.Items, Count: coverage.Count},
			})
		}
	}
}
