package settle

import (
	"slices"
	"strings"

	"github.com/lacuna-critic/lacuna/critic"
)

// covers reports whether a check reached the file.
func covers(a *critic.Action, file string) bool {
	file = critic.NormalPath(file)
	if len(a.Extensions) > 0 && strings.Contains(leaf(file), ".") &&
		!slices.ContainsFunc(a.Extensions, func(extension string) bool { return strings.HasSuffix(file, extension) }) {
		return false
	}
	if leavesOut(a, file) {
		return false
	}
	return len(a.Targets) == 0 || slices.ContainsFunc(a.Targets, func(scope string) bool { return withinScope(file, critic.NormalPath(scope)) })
}

// withinScope matches a file with a runner's argument or a report's suite: a
// file, folder, package, dotted class name or fragment of a name.
func withinScope(file, scope string) bool {
	if scope = strings.TrimSuffix(strings.TrimSuffix(scope, "..."), "/"); scope == "" || scope == "." {
		return true
	}
	if prefix, _, wild := strings.Cut(scope, "*"); wild {
		return strings.Contains(file, strings.Trim(prefix, "./"))
	}
	stem, _, _ := strings.Cut(leaf(file), ".")
	folder := strings.TrimSuffix(strings.TrimSuffix(file, leaf(file)), "/")
	return strings.Contains(file, strings.TrimLeft(scope, "./")) || critic.SameFile(file, scope) ||
		folder != "" && strings.HasSuffix(scope, "/"+folder) ||
		slices.Contains(strings.Split(leaf(scope), "."), stem)
}
