package rules

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/lacuna-critic/lacuna/critic"
	"github.com/lacuna-critic/lacuna/critic/settle"
)

// history owes the pipeline's habits.
func history(l *critic.Ledger, owe func(critic.Obligation)) {
	past := l.History()
	// A stage that is missing, has lost a shard or has failed is reported once, not again for each thing that it usually does.
	lacking := map[string]bool{}
	for _, h := range past.Lapsed {
		if name := critic.NormalName(h.Stage); h.Kind == critic.KindStage {
			lacking[name] = true
		} else if _, known := lacking[name]; !known {
			lacking[name] = slices.ContainsFunc(l.StagesNamed(name), func(s int) bool { return l.Record.Stages[s].Status != critic.StageSuccess })
		}
	}
	var owed []critic.Obligation
	targets := map[string][]string{}
	for _, h := range past.Lapsed {
		if h.Kind != critic.KindStage && lacking[critic.NormalName(h.Stage)] || isAlsoDeclared(l, h) {
			continue
		}
		if o, owes := habitOwed(l, h); owes {
			owed = append(owed, o)
			if h.Kind == critic.KindCover {
				targets[o.Expects.Dimension] = append(targets[o.Expects.Dimension], h.Name)
			}
		}
	}
	groups := map[string]string{}
	for dimension, names := range targets {
		groups[dimension] = critic.HistoryKey(critic.Expects{Kind: critic.KindCover, Dimension: dimension, Targets: names})
	}
	for _, o := range owed {
		o.Group = groups[o.Expects.Dimension]
		owe(o)
	}
	if past.FewerTests() {
		owe(fewerTests(past))
	}
}

// habitOwed returns what a lapsed habit owes, unless another rule or another stage accounts for it.
func habitOwed(l *critic.Ledger, h *critic.Habit) (o critic.Obligation, owes bool) {
	stages, did, name := l.StagesNamed(h.Stage), "ran", cmp.Or(h.Name, h.Stage)
	o = critic.Obligation{Severity: critic.Medium, Quote: name, Expects: h.Expects(), Key: critic.HistoryKey(h.Expects())}
	owes = true
	if len(stages) > 0 {
		o.At = l.Record.Stages[stages[0]].At
	}
	switch h.Kind {
	case critic.KindStage:
		o.Category = critic.CapabilityNeverRan
		if h.Name != "" {
			o.Category, owes = critic.SubsetCoverage, len(stages) > 0
		}
		for _, s := range stages {
			// The rule stage-declared reports a listed stage that did not run. A skip with a reason is still owed here,
			// as excused, so that a reason which is added after this gap opened does not close it.
			stage := &l.Record.Stages[s]
			if stage.Idle() && (h.Name == "" || stage.Key == "" || critic.NormalItem(stage.Key) == critic.NormalItem(h.Name)) {
				o.Excuse, owes = stage.Name+" was skipped: "+stage.Reason, stage.Status == critic.StageSkipped && stage.Reason != ""
			}
		}
	case critic.KindCover:
		o.Category, did, owes = critic.SubsetCoverage, "was covered", !settle.Covers(l, h.Dimension, h.Name)
	case critic.KindRead:
		o.Category, did = critic.SourceListedNotRead, "was read"
	default:
		o.Category = critic.AuthoredNotExecuted
	}
	o.Basis = fmt.Sprintf("%s %s in %d of the last %d runs", name, did, h.Runs, len(l.Baseline))
	if h.Runs*2 < len(l.Baseline) {
		o.Basis += ", and in nearly all before"
	}
	return o, owes
}

// isAlsoDeclared reports whether a declaration already owes the same thing.
func isAlsoDeclared(l *critic.Ledger, h *critic.Habit) bool {
	declared := l.Record.Declared
	switch h.Kind {
	case critic.KindStage:
		if h.Name != "" {
			return isShardOfDeclaredTarget(l, h)
		}
		return slices.ContainsFunc(declared.Capabilities, func(c critic.Capability) bool {
			return critic.NormalName(c.Name) == critic.NormalName(h.Stage)
		})
	case critic.KindRead:
		return slices.ContainsFunc(declared.Sources, func(t critic.Text) bool { return critic.SameFile(t.Value, h.Name) })
	case critic.KindCommand:
		return slices.ContainsFunc(declared.Checks, func(t critic.Text) bool {
			return slices.ContainsFunc(l.Commands(t.Value), func(a critic.Action) bool { return strings.HasPrefix(h.Name, a.Command) })
		})
	default:
		// A run that names its own targets has said which ones it owes. A capability speaks only for those that it names.
		_, ofRun := coverageOf(declared.Targets, h.Dimension)
		return ofRun || isDeclaredTarget(declared, h)
	}
}

// isShardOfDeclaredTarget reports whether a shard is named for a declared target that it usually covers, and that is missing with it.
func isShardOfDeclaredTarget(l *critic.Ledger, shard *critic.Habit) bool {
	return slices.ContainsFunc(l.History().Lapsed, func(target *critic.Habit) bool {
		return target.Kind == critic.KindCover && target.Stage == shard.Stage && strings.EqualFold(target.Name, shard.Name) &&
			isDeclaredTarget(l.Record.Declared, target) &&
			!slices.ContainsFunc(l.Record.Stages, func(s critic.Stage) bool { return s.Answers == "" && namesTarget(s.Covered, target) })
	})
}

func isDeclaredTarget(declared critic.Declared, h *critic.Habit) bool {
	return namesTarget(declared.Targets, h) ||
		slices.ContainsFunc(declared.Capabilities, func(c critic.Capability) bool { return namesTarget(c.Targets, h) })
}

func namesTarget(targets map[string]critic.Coverage, h *critic.Habit) bool {
	coverage, _ := coverageOf(targets, h.Dimension)
	return slices.ContainsFunc(coverage.Items, func(item string) bool { return critic.NormalItem(item) == critic.NormalItem(h.Name) })
}

func coverageOf(targets map[string]critic.Coverage, dimension string) (critic.Coverage, bool) {
	for name, coverage := range targets {
		if critic.NormalDimension(name) == critic.NormalDimension(dimension) {
			return coverage, true
		}
	}
	return critic.Coverage{}, false
}

func fewerTests(past *critic.History) critic.Obligation {
	expects := critic.Expects{Kind: critic.KindTest, Count: past.UsualTests}
	return critic.Obligation{
		Category: critic.SubsetCoverage, Severity: critic.Medium, Expects: expects,
		Action: fmt.Sprintf("Run the tests that were left out; about %d usually run", past.UsualTests),
		Absent: fmt.Sprintf("earlier runs executed %d tests or more; the record shows %d of %d", past.UsualTests, past.Tests, past.UsualTests),
		Key:    critic.FewerTestsKey(past.UsualTests, past.Tests), Group: critic.HistoryKey(expects),
	}
}
