package actions

import (
	"cmp"
	"path"
	"slices"
	"strings"
	"unicode"

	"github.com/lacuna-critic/lacuna/critic"
)

// ShownBy returns the files, classes and packages that a report names.
func ShownBy(stage *critic.Stage) *critic.ShownTests {
	groups := stage.Report.Groups
	if groups == nil {
		// A record stored by the first release has only these names.
		for _, suite := range stage.Report.Suites {
			groups = append(groups, critic.TestGroup{Suite: suite, Passed: []string{""}})
		}
	}
	shown, names, packages := &critic.ShownTests{}, map[string]bool{}, []goPackage{}
	complete := true
	for i := range groups {
		group := &groups[i]
		name, extensions := sourceOf(group)
		executed := group.Executed() > 0
		if stage.Name == "go-test" || extensions == nil && isImportPath(name) {
			packages, extensions = append(packages, goPackage{name, executed}), []string{".go"}
		} else if names[name] = names[name] || executed; extensions == nil {
			// Some reporters give only titles, and a suite's title is often its file's name.
			names[group.Suite] = names[group.Suite] || executed
		}
		complete = complete && (extensions != nil || !executed)
		if extensions != nil && !slices.Contains(shown.Complete, extensions[0]) {
			shown.Complete = append(shown.Complete, extensions...)
		}
	}
	if !complete {
		shown.Complete = nil
	}
	delete(names, "")
	addShown(shown, names)
	addPackages(shown, packages)
	return shown
}

// sourceOf returns the name that tells best which file a group is from and, if it does tell, the extensions of such files.
func sourceOf(group *critic.TestGroup) (name string, extensions []string) {
	for _, name := range []string{group.File, group.Class, group.Suite} {
		if extension := path.Ext(name); slices.Contains(scriptExtensions(), extension) {
			return name, scriptExtensions()
		} else if codeExtensions()[extension] {
			return name, []string{extension}
		}
	}
	name = cmp.Or(group.Class, group.Suite)
	switch {
	case group.Class == "" || strings.ContainsAny(name, " /"):
		return name, nil
	case group.Suite == "pytest" || strings.Contains("."+name, ".test_"):
		paths := classPaths(name)
		return paths[len(paths)-1] + ".py", []string{".py"}
	case strings.Contains(name, ".") && unicode.IsLower(rune(name[0])) && containsAny(name+"$", "Test$", "Tests$", "IT$"):
		return name, []string{".java"}
	default:
		return name, nil
	}
}

// TestsOf returns what to give a runner so that it runs a group's tests: a file where the report tells it, and otherwise the group's name.
func TestsOf(group *critic.TestGroup) string {
	name, _ := sourceOf(group)
	return name
}

func isImportPath(name string) bool {
	return strings.Contains(name, "/") && !strings.ContainsAny(name, " :") && name[0] != '/'
}

// goPackage is an import path, and whether a test in it ran. One that is listed both ways counts as executed.
type goPackage struct {
	name     string
	executed bool
}

// addPackages adds Go packages as their folders, taking the path that they all share for the module's.
func addPackages(shown *critic.ShownTests, packages []goPackage) {
	if len(packages) == 0 {
		return
	}
	module := packages[0].name + "/"
	for _, p := range packages {
		for !strings.HasPrefix(p.name, module) && p.name+"/" != module {
			module, _ = path.Split(module[:len(module)-1])
		}
	}
	shown.Executed = slices.Grow(shown.Executed, len(packages))
	for _, p := range packages {
		if folder, isInside := strings.CutPrefix(p.name, module); isInside {
			addShownName(shown, folder+"/*.go", p.executed)
		} else {
			// The shortest of them is the module's own folder, or else a folder of its name.
			addShownName(shown, "*.go", p.executed)
			addShownName(shown, path.Base(p.name)+"/*.go", p.executed)
		}
	}
}

// classPaths spells a dotted class as a path, and then without each class at its end: a/test_b/TestC, a/test_b.
func classPaths(class string) []string {
	class, _, _ = strings.Cut(class, "$")
	parts := strings.FieldsFunc(class, func(r rune) bool { return r == '.' || r == ':' || r == '\\' })
	paths := []string{path.Join(parts...)}
	for n := len(parts) - 1; n > 0 && unicode.IsUpper(rune(parts[n][0])) && len(paths) < 4; n-- {
		paths = append(paths, path.Join(parts[:n]...))
	}
	return paths
}

// NameKeys and FileKeys let an index match the names in ShownTests to files: a name means a file if they share a key.
// Either may lack leading folders that the other has.
func NameKeys(name string) []string {
	if strings.HasSuffix(name, "*.go") {
		return []string{strings.ToLower(name)}
	}
	if codeExtensions()[path.Ext(name)] {
		return keysOf(name)
	}
	var keys []string
	for _, file := range classPaths(name) {
		keys = append(keys, keysOf(file)...)
	}
	return keys
}

// keysOf returns a path, and each of its tails with a slash before it.
func keysOf(file string) []string {
	keys := tails(file)
	for i := 1; i < len(keys); i++ {
		keys[i] = keys[i-1][len(keys[i-1])-len(keys[i])-1:]
	}
	return keys
}

// FileKeys is the other half of NameKeys.
func FileKeys(file string) []string {
	all := tails(file)
	folder, name := path.Split(all[0])
	extension := path.Ext(name)
	if extension == ".go" {
		packages := tails(folder + "*.go")
		return slices.Concat(all, []string{"/" + all[0]}, packages[:max(1, len(packages)-1)])
	}
	stem, _, _ := strings.Cut(name, ".")
	if extension != ".py" && extension != ".java" {
		// Other languages do not tie a class's full name to its folders.
		folder = ""
	}
	return slices.Concat(all, []string{"/" + all[0], "/" + folder + stem}, tails(folder+stem))
}

// tails returns a normal path, and what is left of it as each leading folder is taken off.
func tails(file string) []string {
	file = strings.TrimLeft(strings.ReplaceAll(critic.NormalPath(file), "../", ""), "/")
	all := []string{file}
	for i := range len(file) {
		if file[i] == '/' {
			all = append(all, file[i+1:])
		}
	}
	return all
}

// ScopeKeys is NameKeys for a test run's argument, to be matched with ReachKeys. With isPattern, the
// runner may also take the argument as a glob or as a part of a path, which no key stands for.
func ScopeKeys(run *critic.Action, argument string) (keys []string, isPattern bool) {
	scope, recursive := strings.CutSuffix(argument, "...")
	if scope = critic.NormalPath(scope); strings.Trim(scope, "./") == "" || strings.Contains(scope, "*") {
		return nil, true
	}
	isFile, isGo := codeExtensions()[path.Ext(scope)], slices.Contains(run.Extensions, ".go")
	if isGo && !isFile && !recursive {
		return keysOf(scope + "/*.go"), false
	}
	return append(keysOf(scope), NameKeys(argument)...), !isFile && !isGo && !slices.Contains(run.Extensions, ".py")
}

// ReachKeys is FileKeys, with the keys of the folders that hold the file.
func ReachKeys(file string) []string {
	keys := FileKeys(file)
	folder := path.Dir(keys[0])
	keys = append(keys, "/"+folder+"/*.go")
	for depth := 0; folder != "." && depth < deepestFolder; depth, folder = depth+1, path.Dir(folder) {
		keys = append(append(keys, "/"+folder), tails(folder)...)
	}
	return keys
}

// deepestFolder is more folders than a real path has. It keeps a path from costing the square of its length.
const deepestFolder = 64

// FileOf returns a path that stands for a name from TestsOf: the file itself, or one that its package or class would have.
func FileOf(name string) string {
	switch {
	case codeExtensions()[path.Ext(name)]:
		return name
	case isImportPath(name):
		return name + "/*.go"
	default:
		return classPaths(name)[0]
	}
}
