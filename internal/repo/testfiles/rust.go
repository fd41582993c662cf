package testfiles

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"github.com/lacuna-critic/lacuna/critic"
)

var (
	// A name that starts with $ is given by a macro.
	rustTest = pattern(`(?m)^[ \t]*#\[(?:(?:\w+::)*test|rstest|test_case|quickcheck)\b.*?(?:\n[ \t]*(?:[#/].*)?)*?` +
		`[ \t]*(?:pub(?:\(\w+\))? +)?(?:async +)?fn +(?:r#)?(\$?\w+)`)
	rustModule = pattern(`(?m)((?:^[ \t]*#\[.*\n)*)[ \t]*(?:pub(?:\(\w+\))? +)?mod +(?:r#)?(\w+) *;`)
	rustCfg    = pattern(`#\[cfg\((.*)\)\]`)
	rustMacro  = pattern(`macro_rules! *(\w+)`)
	// rustGate matches a condition on the whole file, or on a module or test in it.
	rustGate = pattern(`(?m)^[ \t]*#!\[cfg\((.*)\)\]` +
		`|^[ \t]*#\[cfg\((.*)\)\](?:\s*#\[.*)*\s*(?:mod \w*test|#\[test\])|#\[test\]\s*#\[cfg\((.*)\)\]`)
)

// rust is cargo-nextest, which names a test's binary and its path of modules.
func rust() *language {
	return &language{
		name: "Rust", extensions: []string{".rs"}, testsAnywhere: true, outputFolders: []string{"target"}, textSpans: slashSpans,
		howToReport: `cargo nextest run, with path = "junit.xml" under [profile.default.junit] in .config/nextest.toml`,
		tests:       rustTests,
		holdsTests: func(_ *file, code string) bool {
			// Tests inside a macro that only other files call are theirs.
			macros := captures(rustMacro(), code)
			called := slices.ContainsFunc(macros, func(name string) bool { return strings.Contains(code, name+"!") })
			return slices.ContainsFunc(rustTests(code), func(name string) bool { return name[0] != '$' || called })
		},
		excuse: func(m *matcher, f *file) string {
			if gate := m.rustGate(f, func(gate string) bool { return cfgHolds(gate) == cfgFalse }); gate != "" {
				return "it is built only with cfg(" + gate + ")"
			}
			return ""
		},
		cause: rustCause,
	}
}

func rustTests(source string) []string {
	if !strings.Contains(source, "test]") && !strings.Contains(source, "test(") && !strings.Contains(source, "#[test_case") {
		return nil
	}
	return captures(rustTest(), source)
}

// crate is the files of a Cargo package that hold tests.
type crate struct {
	// byModule has them under their binary's target, if they are an integration test, and their path of modules.
	byModule, byTest map[string][]*file
}

func (m *matcher) indexCrates() map[string]*crate {
	files := slices.DeleteFunc(slices.Clone(m.files), func(f *file) bool { return f.language.name != "Rust" })
	readTests(files)
	crates, names, nearestManifest := map[string]*crate{}, map[string]string{}, m.nearest("Cargo.toml")
	for _, f := range files {
		if len(f.tests()) == 0 {
			continue
		}
		folder, text := nearestManifest(path.Dir(f.path))
		if _, known := names[folder]; !known {
			var manifest struct{ Package struct{ Name string } }
			_ = toml.Unmarshal([]byte(text), &manifest) // Cargo would not have run the tests of a broken one.
			names[folder] = manifest.Package.Name
		}
		c := cmp.Or(crates[names[folder]], &crate{map[string][]*file{}, map[string][]*file{}})
		crates[names[folder]] = c
		module := moduleOf(strings.TrimPrefix(path.Join(m.root, f.path), path.Join(m.root, folder)+"/"))
		c.byModule[module] = append(c.byModule[module], f)
		for _, name := range slices.Compact(slices.Sorted(slices.Values(f.tests()))) {
			c.byTest[name] = append(c.byTest[name], f)
		}
	}
	return crates
}

// moduleOf turns src/a/mod.rs into "src/a", src/lib.rs into "src" and tests/b/main.rs into "tests/b".
func moduleOf(inCrate string) string {
	if slices.Contains([]string{"mod.rs", "lib.rs", "main.rs"}, path.Base(inCrate)) && path.Dir(inCrate) != "tests" {
		return path.Dir(inCrate)
	}
	return strings.TrimSuffix(inCrate, ".rs")
}

// matchRust reads a binary's id, which is crate, crate::integration_test or crate::bin/name.
func (m *matcher) matchRust(g *critic.TestGroup, from *Report) bool {
	name, target, _ := strings.Cut(g.Suite, "::")
	c := m.crates()[name]
	if c == nil || g.Class != g.Suite {
		return false
	}
	roots := []string{"src"}
	if binary, isBinary := strings.CutPrefix(target, "bin/"); isBinary {
		roots = []string{"src/bin/" + binary, "src"}
	} else if target != "" {
		// A module of tests/a.rs lies beside it, and one of tests/a/main.rs below it.
		roots = []string{"tests/" + target, "tests"}
	}
	m.reported["Rust"] = true
	m.creditCases(g, from, func(name string) []*file { return c.find(roots, strings.Split(name, "::")) })
	return true
}

// find returns the file of the deepest module that declares a test, or else the only file that does, as #[path] may have moved it.
func (c *crate) find(roots, modules []string) []*file {
	names := func(test string) bool { return slices.Contains(modules, test) }
	for _, declares := range []func(string) bool{names, func(test string) bool { return test[0] == '$' }} {
		for depth := len(modules) - 1; depth >= 0; depth-- {
			for _, root := range roots {
				files := slices.Clone(c.byModule[path.Join(root, path.Join(modules[:depth]...))])
				if files = slices.DeleteFunc(files, func(f *file) bool { return !slices.ContainsFunc(f.tests(), declares) }); len(files) > 0 {
					return files
				}
			}
		}
	}
	if files := c.byTest[modules[len(modules)-1]]; len(files) == 1 {
		return files
	}
	return nil
}

// rustGate returns the first wanted condition on the file's tests, or on a module that it is part of.
func (m *matcher) rustGate(f *file, wanted func(string) bool) string {
	gates := captures(rustGate(), f.code())
	for module := moduleOf(f.path); strings.Contains(module, "/"); module = path.Dir(module) {
		gates = append(gates, m.moduleGates(module)...)
	}
	if at := slices.IndexFunc(gates, wanted); at >= 0 {
		return gates[at]
	}
	return ""
}

// moduleGates returns the conditions on the line that declares a module, which are empty but not nil if it has none.
func (m *matcher) moduleGates(module string) []string {
	parent := path.Dir(module)
	for _, name := range []string{parent + ".rs", parent + "/mod.rs", parent + "/lib.rs", parent + "/main.rs"} {
		for _, declared := range rustModule().FindAllStringSubmatch(m.textOf(name), -1) {
			if declared[2] == path.Base(module) {
				return append([]string{}, captures(rustCfg(), declared[1])...)
			}
		}
	}
	return nil
}

func rustCause(m *matcher, f *file) string {
	module := moduleOf(f.path)
	isRoot := slices.Contains([]string{"src", "bin"}, path.Base(module)) || f.base() == "main.rs" || path.Base(path.Dir(f.path)) == "tests"
	switch gate := m.rustGate(f, func(gate string) bool { return gate != "test" }); {
	case gate != "":
		return "it is built only with cfg(" + gate + ")"
	case strings.Count(f.code(), "#[ignore") >= len(f.tests()):
		return "its tests are marked #[ignore]"
	case !isRoot && m.moduleGates(module) == nil:
		return "Cargo builds only tests/*.rs, tests/*/main.rs and the files that a mod line names"
	default:
		return ""
	}
}
