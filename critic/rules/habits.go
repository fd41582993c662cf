package rules

import (
	"cmp"
	"maps"
	"slices"

	"github.com/lacuna-critic/lacuna/critic"
)

// habitPercent lets a habit miss two runs in twenty, and none in fewer than ten.
const habitPercent = 90

// habit is something that a run did. Its names are normalised.
type habit struct {
	kind  critic.Kind
	stage string
	// name is a shard's key, a command, a path or a target; empty for the stage itself.
	name      string
	dimension string
}

// usualHabit is a habit of nearly every recent run.
type usualHabit struct {
	habit
	spelling, stageSpelling string
	runs                    int
	lastProfile             int
}

// eachHabit visits what a run did, with the spelling of the thing and of its stage.
func eachHabit(profile critic.Profile, visit func(h habit, spelling, stage string)) {
	for _, stage := range profile.Stages {
		name := critic.NormalName(stage.Name)
		if name != "" {
			visit(habit{kind: critic.KindStage, stage: name}, stage.Name, stage.Name)
		}
		if name != "" && stage.Key != "" {
			visit(habit{kind: critic.KindStage, stage: name, name: critic.NormalItem(stage.Key)}, stage.Key, stage.Name)
		}
		for _, check := range stage.Checks {
			visit(habit{kind: critic.KindCommand, stage: name, name: check}, check, stage.Name)
		}
		for _, source := range stage.Sources {
			visit(habit{kind: critic.KindRead, stage: name, name: critic.NormalPath(source)}, source, stage.Name)
		}
		for dimension, items := range stage.Targets {
			dimension = critic.NormalDimension(dimension)
			for _, item := range items {
				visit(habit{critic.KindCover, name, critic.NormalItem(item), dimension}, item, stage.Name)
			}
		}
	}
}

// lapsedHabits returns, in a fixed order, what the baseline nearly always did and this run did not.
func lapsedHabits(baseline []critic.Profile, now critic.Profile) []*usualHabit {
	kept := map[habit]bool{}
	eachHabit(now, func(h habit, _, _ string) { kept[h] = true })
	counted := map[habit]*usualHabit{}
	for i := 0; i < len(baseline); {
		// A steady pipeline's profiles are mostly alike, and one visit counts for all of those.
		alike := 1
		for i+alike < len(baseline) && sameHabits(baseline[i], baseline[i+alike]) {
			alike++
		}
		eachHabit(baseline[i], func(h habit, spelling, stage string) {
			if kept[h] {
				return
			}
			if counted[h] == nil {
				counted[h] = &usualHabit{habit: h, spelling: spelling, stageSpelling: stage, lastProfile: -1}
			}
			if usual := counted[h]; usual.lastProfile != i {
				usual.runs, usual.lastProfile = usual.runs+alike, i
			}
		})
		i += alike
	}
	var lapsed []*usualHabit
	for _, usual := range counted {
		if usual.runs*100 >= len(baseline)*habitPercent {
			lapsed = append(lapsed, usual)
		}
	}
	slices.SortFunc(lapsed, func(a, b *usualHabit) int {
		return cmp.Or(cmp.Compare(a.stage, b.stage), cmp.Compare(a.kind, b.kind), cmp.Compare(a.dimension, b.dimension), cmp.Compare(a.name, b.name))
	})
	return lapsed
}

func sameHabits(a, b critic.Profile) bool {
	return slices.EqualFunc(a.Stages, b.Stages, func(a, b critic.StageProfile) bool {
		return a.Name == b.Name && a.Key == b.Key && slices.Equal(a.Checks, b.Checks) && slices.Equal(a.Sources, b.Sources) && maps.EqualFunc(a.Targets, b.Targets, slices.Equal)
	})
}
