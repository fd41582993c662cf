package settle

import (
	"slices"
	"strings"

	"github.com/lacuna-critic/lacuna/critic"
	"github.com/lacuna-critic/lacuna/critic/actions"
)

var noSetting critic.Setting

func settingOf(a *critic.Action) *critic.Setting {
	if a.Setting == nil {
		return &noSetting
	}
	return a.Setting
}

// keepsSetting reports whether a run had the folder and variables of the command as it was declared, and no filter more.
// Either may also be given as an argument of the command.
func keepsSetting(a, declared *critic.Action, given func(word string) bool) bool {
	have, want := settingOf(a), settingOf(declared)
	inDir := want.Dir == "" || want.Dir == "." || critic.SameFile(want.Dir, have.Dir) || given(want.Dir) ||
		have.Dir == "" && a.Call != nil && critic.SameFile(want.Dir, a.Call.Dir)
	lacksVariable := slices.ContainsFunc(want.Env, func(variable string) bool {
		same := func(set string) bool { return critic.SameRedacted(set, variable) }
		return !slices.ContainsFunc(have.Env, same) && !actions.IsCosmeticVariable(variable) && !given(variable)
	})
	filtersMore := slices.ContainsFunc(have.Filters, func(filter string) bool { return !slices.Contains(want.Filters, filter) })
	return inDir && !lacksVariable && (!filtersMore || strings.Contains(declared.Command, "$"))
}

// withEveryShard wraps accept, so that it takes a sharded run only once it has taken all the other shards.
func withEveryShard(accept func(*critic.Action) bool) func(*critic.Action) bool {
	seen := map[int]map[int]bool{}
	return func(a *critic.Action) bool {
		if !accept(a) {
			return false
		}
		setting := settingOf(a)
		if setting.Shards == 0 {
			return true
		}
		if seen[setting.Shards] == nil {
			seen[setting.Shards] = map[int]bool{}
		}
		seen[setting.Shards][setting.Shard] = true
		return len(seen[setting.Shards]) == setting.Shards
	}
}

// leavesOut reports whether a test run's setting kept it from a file, given as a normal path.
func leavesOut(a *critic.Action, file string) bool {
	setting := settingOf(a)
	if slices.ContainsFunc(setting.Excluded, func(excluded string) bool {
		excluded = critic.NormalPath(excluded)
		return strings.Contains("/"+file+"/", "/"+excluded+"/") || strings.Contains(excluded, ".") && strings.Contains(leaf(file), excluded)
	}) {
		return true
	}
	if folder := ownFolder(a); folder != "" {
		return !mayBeInAnyFolder(file) && !strings.Contains("/"+file, "/"+folder+"/")
	}
	atRoot := startsAtRoot(a) && (setting.Dir == "" || critic.NormalPath(setting.Dir) == ".")
	return setting.Shallow && atRoot && strings.Contains(file, "/") && !critic.IsAbsolute(file)
}

// startsAtRoot reports whether a run is of a known runner and starts in the project's root. Only a pipeline's commands are sure to.
func startsAtRoot(a *critic.Action) bool {
	return a.Source.Field == critic.FieldRan && len(a.Extensions) > 0
}

// ownFolder returns the name of the folder whose tests a run took, where that is below the project's.
func ownFolder(a *critic.Action) string {
	dir := critic.NormalPath(settingOf(a).Dir)
	below := dir != "" && dir != "." && !critic.IsAbsolute(dir) && !strings.ContainsAny(dir, "$~") && !strings.Contains(dir, "..")
	if !startsAtRoot(a) || !below || !actions.TakesWholeFolder(a) {
		return ""
	}
	return leaf(dir)
}

// mayBeInAnyFolder reports whether a file's path leaves open which of the project's folders holds it.
func mayBeInAnyFolder(file string) bool {
	first, _, inFolder := strings.Cut(file, "/")
	return !inFolder || critic.IsAbsolute(file) || actions.IsUsualCodeFolder(first)
}
