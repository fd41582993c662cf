package rules

import (
	"fmt"
	"slices"
	"strings"

	"github.com/lacuna-critic/lacuna/critic"
	"github.com/lacuna-critic/lacuna/critic/settle"
)

const (
	// fewestRuns is the history below which a habit cannot be told from chance.
	fewestRuns = 5
	// testsPercent is the share of its usual tests below which a run has fallen sharply.
	testsPercent = 70
	// fewestTests keeps a small suite, where one test is a large share, quiet.
	fewestTests = 10
)

// history owes what the pipeline's recent complete runs nearly always did.
func history(l *critic.Ledger) []critic.Obligation {
	if len(l.Baseline) < fewestRuns {
		return nil
	}
	lapsed := lapsedHabits(l.Baseline, l.Profile())
	// What a missing stage or shard would have done is the same absence, not a further one.
	lacking := map[string]bool{}
	for _, h := range lapsed {
		lacking[h.stage] = lacking[h.stage] || h.kind == critic.KindStage
	}
	var owed []critic.Obligation
	byDimension := map[string]int{}
	for _, h := range lapsed {
		o, owes := h.obligation(l)
		first, grouped := byDimension[h.dimension]
		switch {
		case !owes || h.kind != critic.KindStage && lacking[h.stage] || isAlsoDeclared(l, o.Expects):
		case h.kind == critic.KindCover && grouped:
			owed[first].Expects.Targets = append(owed[first].Expects.Targets, h.spelling)
		default:
			byDimension[h.dimension], owed = len(owed), append(owed, o)
		}
	}
	if !slices.ContainsFunc(lapsed, func(h *usualHabit) bool { return h.kind == critic.KindStage }) {
		owed = append(owed, usualTests(l)...)
	}
	for i := range owed {
		// A key of its own lets a waiver retire this expectation without touching a declared one.
		expects := owed[i].Expects
		owed[i].Key = strings.ToLower(strings.Join(slices.Concat([]string{"history", string(expects.Kind), expects.Dimension}, expects.Targets, expects.Keys), "|"))
	}
	return owed
}

// obligation returns what the habit owes, unless another rule or another stage accounts for it.
func (h *usualHabit) obligation(l *critic.Ledger) (o critic.Obligation, owes bool) {
	stages, did := l.StagesNamed(h.stage), "ran"
	o = critic.Obligation{Severity: critic.Medium, Quote: h.spelling, Expects: critic.Expects{Kind: h.kind, Targets: []string{h.spelling}}}
	if owes = true; len(stages) > 0 {
		o.At = l.Record.Stages[stages[0]].At
	}
	switch {
	case h.kind == critic.KindStage && h.name == "":
		o.Category, owes = critic.CapabilityNeverRan, len(stages) == 0 && !isDeclared(l, h.stage)
	case h.kind == critic.KindStage:
		o.Category, o.Expects.Targets, o.Expects.Keys = critic.SubsetCoverage, []string{h.stageSpelling}, []string{h.spelling}
		owes = len(stages) > 0 && !slices.ContainsFunc(stages, func(s int) bool {
			stage := &l.Record.Stages[s]
			return isIdle(stage) && (stage.Key == "" || critic.NormalItem(stage.Key) == h.name)
		})
	case h.kind == critic.KindCover:
		o.Category, o.Expects.Dimension, did, owes = critic.SubsetCoverage, h.dimension, "was covered", !settle.Covers(l, h.dimension, h.name)
	case h.kind == critic.KindRead:
		o.Category, did = critic.SourceListedNotRead, "was read"
	default:
		o.Category = critic.AuthoredNotExecuted
	}
	o.Basis = fmt.Sprintf("%s %s in %d of the last %d runs", h.spelling, did, h.runs, len(l.Baseline))
	return o, owes
}

func isDeclared(l *critic.Ledger, stage string) bool {
	return slices.ContainsFunc(l.Record.Declared.Capabilities, func(c critic.Capability) bool { return critic.NormalName(c.Name) == stage })
}

// isAlsoDeclared reports whether a declaration already owes the same thing.
func isAlsoDeclared(l *critic.Ledger, expects critic.Expects) bool {
	declared := l.Record.Declared
	switch expects.Kind {
	case critic.KindRead:
		return slices.ContainsFunc(declared.Sources, func(t critic.Text) bool { return critic.SameFile(t.Value, expects.Targets[0]) })
	case critic.KindCommand:
		return slices.ContainsFunc(declared.Checks, func(t critic.Text) bool {
			return slices.ContainsFunc(l.Commands(t.Value), func(a critic.Action) bool { return strings.HasPrefix(expects.Targets[0], a.Command) })
		})
	case critic.KindCover:
		// A run that names its own targets has said which ones it owes.
		for dimension := range declared.Targets {
			if critic.NormalDimension(dimension) == expects.Dimension {
				return true
			}
		}
	default:
	}
	return false
}

// usualTests owes most of the median number of tests.
func usualTests(l *critic.Ledger) []critic.Obligation {
	totals := make([]int, len(l.Baseline))
	for i, profile := range l.Baseline {
		for _, stage := range profile.Stages {
			totals[i] += stage.Tests
		}
	}
	slices.Sort(totals)
	median, low := totals[len(totals)/2], totals[len(totals)*(100-habitPercent)/100]
	floor := median * testsPercent / 100
	if median < fewestTests || low < floor {
		return nil
	}
	return []critic.Obligation{{
		Category: critic.SubsetCoverage, Severity: critic.Medium, Action: fmt.Sprintf("Run the tests that were left out; about %d usually run", median),
		Expects: critic.Expects{Kind: critic.KindTest, Count: floor},
		Basis:   fmt.Sprintf("the last %d runs executed a median of %d tests", len(totals), median),
	}}
}
