package critic

import (
	"slices"
	"strings"
)

func (a *Action) coversAll(files []string) bool {
	return !slices.ContainsFunc(files, func(file string) bool { return !a.covers(file) })
}

// covers reports whether a check reached the file.
func (a *Action) covers(file string) bool {
	file = NormalPath(file)
	if len(a.Extensions) > 0 && strings.Contains(leaf(file), ".") &&
		!slices.ContainsFunc(a.Extensions, func(extension string) bool { return strings.HasSuffix(file, extension) }) {
		return false
	}
	if a.leavesOut(file) {
		return false
	}
	return len(a.Targets) == 0 || slices.ContainsFunc(a.Targets, func(scope string) bool { return withinScope(file, NormalPath(scope)) })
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
	return strings.Contains(file, strings.TrimLeft(scope, "./")) || SameFile(file, scope) ||
		folder != "" && strings.HasSuffix(scope, "/"+folder) ||
		slices.Contains(strings.Split(leaf(scope), "."), stem)
}
