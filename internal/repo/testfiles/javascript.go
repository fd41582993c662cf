package testfiles

import (
	"path"
	"slices"
	"strings"

	"github.com/lacuna-critic/lacuna/critic"
)

var (
	jsName = pattern(`[._-](?:test|spec|cy)\.\w+$`)
	// jsNotRun matches declarations, tests of types, stories and benchmarks.
	jsNotRun = pattern(`[.-](?:d|tst|stories|bench|config|setup)\.\w+$`)
	jsTest   = pattern(`(?m)^[ \t]*(?:await )?(?:it|test|describe)(?:\.\w+)*\(\s*['"` + "`" + `\[]`)
	jsTitle  = pattern(`\b[xf]?(?:it|test)(?:\.(?:only|skip|todo|concurrent|failing))*\(\s*` +
		`(?:'((?:\\.|[^'\\\n])+)'|"((?:\\.|[^"\\\n])+)"|` + "`([^`$\\\\]+)`" + `)\s*[,)]`)
	jsImport = pattern(`(?:\bfrom|\bimport|\brequire) *\(? *['"]\.[^'"]*?([^/'"]+?)(?:\.[cm]?[jt]sx?)?['"]`)
	jsEscape = pattern(`\\(.)`)
	jsCode   = pattern(`(?m)^[ \t]*[^\s/"].*\(`)
)

var jsOutputFolders = []string{"dist", "build", "out"}

// javascript is Jest, Vitest, Node's runner and their like, which give a test's path or only its title.
func javascript() *language {
	return &language{
		name: "JavaScript", extensions: []string{".js", ".jsx", ".mjs", ".cjs", ".ts", ".tsx", ".mts", ".cts"},
		howToReport: "JEST_JUNIT_ADD_FILE_ATTRIBUTE=true jest --reporters=default --reporters=jest-junit, " +
			"vitest run --reporter=junit --outputFile=junit.xml, or a current Node's node --test --test-reporter=junit",
		outputFolders: jsOutputFolders, textSpans: slashSpans, mayBeNameless: true,
		tests: func(source string) []string {
			titles := captures(jsTitle(), source)
			for i, title := range titles {
				titles[i] = strings.Join(strings.Fields(jsEscape().ReplaceAllString(title, "$1")), " ")
			}
			return titles
		},
		holdsTests: func(f *file, code string) bool {
			// A file that is named as a test may leave the declaring of its tests to a helper.
			return !jsNotRun().MatchString(f.path) && (jsTest().MatchString(code) || jsName().MatchString(f.path) && jsCode().MatchString(code))
		},
		uses: func(source string) []string { return captures(jsImport(), source) },
		cause: func(_ *matcher, f *file) string {
			if jsName().MatchString(f.path) || strings.Contains("/"+f.path, "/__tests__/") || strings.Contains("/"+f.path, "/test/") {
				return ""
			}
			return "runners look for names such as *.test" + path.Ext(f.path) + " and *.spec" + path.Ext(f.path)
		},
	}
}

// typeScriptSources returns the names that a compiled file's source may have.
func typeScriptSources(name string) []string {
	stem, extension := strings.TrimSuffix(name, path.Ext(name)), path.Ext(name)
	if !strings.Contains(extension, "js") {
		return nil
	}
	folders := strings.Split(stem, "/")
	built := slices.IndexFunc(folders, func(folder string) bool { return folder == "lib" || slices.Contains(jsOutputFolders, folder) })
	stems := []string{stem}
	if built >= 0 {
		above, below := path.Join(folders[:built]...), path.Join(folders[built+1:]...)
		stems = append(stems, path.Join(above, "src", below), path.Join(above, below))
	}
	var names []string
	for _, stem := range stems {
		if path.IsAbs(name) && !path.IsAbs(stem) {
			stem = "/" + stem
		}
		names = append(names, stem+strings.Replace(extension, "js", "ts", 1), stem+".tsx")
	}
	return names
}

// titleIndex holds JavaScript files under the titles of their tests.
type titleIndex map[string][]*file

func (m *matcher) indexTitles() titleIndex {
	files := slices.DeleteFunc(slices.Clone(m.files), func(f *file) bool { return f.language.name != "JavaScript" })
	readTests(files)
	index := titleIndex{}
	for _, f := range files {
		for _, title := range f.tests() {
			if known := index[title]; len(known) == 0 || known[len(known)-1] != f {
				index[title] = append(known, f)
			}
		}
	}
	return index
}

// matchTitles is for a report without paths. A case goes to the one file that has its title, after those of any describe blocks.
func (m *matcher) matchTitles(g *critic.TestGroup, from *Report) (matched bool) {
	m.creditCases(g, from, func(name string) []*file {
		for rest, more := strings.Join(strings.Fields(name), " "), true; more; _, rest, more = strings.Cut(rest, " ") {
			if files := m.titles()[rest]; len(files) > 0 {
				if matched = true; len(files) == 1 {
					return files
				}
				break
			}
		}
		return nil
	})
	return matched
}

// hasOwnTitle reports whether a report without paths would show that the file ran.
func (m *matcher) hasOwnTitle(f *file) bool {
	return slices.ContainsFunc(f.tests(), func(title string) bool { return len(m.titles()[title]) == 1 })
}
