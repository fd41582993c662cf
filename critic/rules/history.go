package rules

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/lacuna-critic/lacuna/critic"
)

const (
	// fewestRuns is the history below which a habit cannot be told from chance.
	fewestRuns = 5
	// habitPercent lets a habit miss two runs in twenty, and none in fewer than ten.
	habitPercent = 90
	// testsPercent is the share of its usual tests below which a run has fallen sharply.
	testsPercent = 70
	// fewestTests keeps a small suite, where one test is a large share, quiet.
	fewestTests = 10
)

// habit is something that a run did. Its names are normalised.
type habit struct {
	kind critic.Kind
	// stage and key say who did it. A stage's own habit has no key; each shard's has one.
	stage, key string
	dimension  string
	name       string
}

// habitsOf lists a run's habits, each with its spelling.
func habitsOf(profile critic.Profile) map[habit]string {
	habits := map[habit]string{}
	for _, stage := range profile.Stages {
		name, key := critic.NormalName(stage.Name), critic.NormalItem(stage.Key)
		if name != "" {
			habits[habit{kind: critic.KindStage, stage: name}] = stage.Name
		}
		if key != "" {
			habits[habit{kind: critic.KindStage, stage: name, key: key}] = stage.Key
		}
		for _, check := range stage.Checks {
			habits[habit{kind: critic.KindCommand, stage: name, name: check}] = check
		}
		for _, source := range stage.Sources {
			habits[habit{kind: critic.KindRead, stage: name, name: critic.NormalPath(source)}] = source
		}
		for dimension, items := range stage.Targets {
			for _, item := range items {
				habits[habit{kind: critic.KindCover, stage: name, dimension: critic.NormalDimension(dimension), name: critic.NormalItem(item)}] = item
			}
		}
	}
	return habits
}

// history owes what the pipeline's recent complete runs nearly always did.
func history(l *critic.Ledger) []critic.Obligation {
	runs := len(l.Baseline)
	if runs < fewestRuns {
		return nil
	}
	counts, spelling := map[habit]int{}, map[habit]string{}
	for _, profile := range l.Baseline {
		for h, spelt := range habitsOf(profile) {
			counts[h], spelling[h] = counts[h]+1, spelt
		}
	}
	habits := slices.SortedFunc(maps.Keys(counts), func(a, b habit) int {
		return cmp.Or(cmp.Compare(a.stage, b.stage), cmp.Compare(a.kind, b.kind), cmp.Compare(a.key, b.key), cmp.Compare(a.dimension, b.dimension), cmp.Compare(a.name, b.name))
	})
	habits = slices.DeleteFunc(habits, func(h habit) bool { return counts[h]*100 < runs*habitPercent })
	// What a missing stage or shard would have done is the same absence, not a further one.
	lacking := stagesLacking(l, habits)
	var owed []critic.Obligation
	grouped := map[habit]int{}
	for _, h := range habits {
		stage := spelling[habit{kind: critic.KindStage, stage: h.stage}]
		o := critic.Obligation{Severity: critic.Medium, Quote: spelling[h], Basis: fmt.Sprintf("%s ran in %d of the last %d runs", spelling[h], counts[h], runs)}
		if stages := l.StagesNamed(h.stage); len(stages) > 0 {
			o.At = l.Record.Stages[stages[0]].At
		}
		switch {
		case h.kind == critic.KindStage && h.key == "":
			if len(l.StagesNamed(h.stage)) == 0 && isDeclared(l, h.stage) || slices.ContainsFunc(l.StagesNamed(h.stage), func(s int) bool { return isIdle(&l.Record.Stages[s]) }) {
				continue
			}
			o.Category, o.Expects = critic.CapabilityNeverRan, critic.Expects{Kind: critic.KindStage, Targets: []string{stage}}
		case h.kind == critic.KindStage && len(l.StagesNamed(h.stage)) > 0:
			o.Category, o.Expects = critic.SubsetCoverage, critic.Expects{Kind: critic.KindStage, Targets: []string{stage}, Keys: []string{spelling[h]}}
		case lacking[h.stage]:
			continue
		case h.kind == critic.KindCover:
			o.Basis = fmt.Sprintf("%s was covered in %d of the last %d runs", spelling[h], counts[h], runs)
			o.Category, o.Expects = critic.SubsetCoverage, critic.Expects{Kind: critic.KindCover, Dimension: h.dimension, Targets: []string{spelling[h]}}
			if l.Covers(h.dimension, h.name) {
				continue
			}
			// All the missing targets of one dimension are one gap.
			if first, found := grouped[habit{dimension: h.dimension}]; found {
				owed[first].Expects.Targets = append(owed[first].Expects.Targets, spelling[h])
				continue
			}
			grouped[habit{dimension: h.dimension}] = len(owed)
		case h.kind == critic.KindRead:
			o.Basis = fmt.Sprintf("it was read in %d of the last %d runs", counts[h], runs)
			o.Category, o.Expects = critic.SourceListedNotRead, critic.Expects{Kind: critic.KindRead, Targets: []string{spelling[h]}}
		default:
			o.Category, o.Expects = critic.AuthoredNotExecuted, critic.Expects{Kind: critic.KindCommand, Targets: []string{spelling[h]}}
		}
		owed = append(owed, o)
	}
	if len(lacking) == 0 {
		owed = append(owed, usualTests(l)...)
	}
	for i := range owed {
		// A key of its own lets a waiver retire this expectation without touching a declared one.
		expects := owed[i].Expects
		owed[i].Key = strings.ToLower(strings.Join(slices.Concat([]string{"history", string(expects.Kind), expects.Dimension}, expects.Targets, expects.Keys), "|"))
	}
	return slices.DeleteFunc(owed, func(o critic.Obligation) bool { return isAlsoDeclared(l, o.Expects) })
}

// stagesLacking names the usual stages of which some part did not succeed in this run.
func stagesLacking(l *critic.Ledger, habits []habit) map[string]bool {
	now, lacking := habitsOf(l.Profile()), map[string]bool{}
	for _, h := range habits {
		if _, present := now[h]; h.kind == critic.KindStage && !present {
			lacking[h.stage] = true
		}
	}
	return lacking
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
