package testfiles

import (
	"slices"
	"strings"
)

var (
	pythonTest      = pattern(`(?m)^[ \t]*(?:async +)?def +(test\w*) *\(`)
	pythonCollected = pattern(`(?m)^(?:async +)?def +test\w* *\(|^class +(?:Test\w*|\w+ *\([^)]*Test\w*)`)
	// pythonInherits matches a class that takes all its tests from one that is no framework's own.
	pythonInherits = pattern(`(?m)^class +Test\w* *\( *(?:\w+\.)*(?:Test[A-BD-Z]\w*|\w*(?:Tests|Mixin))\b`)
	pythonBases    = pattern(`(?m)^class +(?:Test\w*|\w+Tests?|\w+TestCase) *\(([^)]+)\)`)
	pythonFixture  = pattern(`(?m)^[ \t]*@.*fixture.*\n[ \t]*(?:async +)?def +\w+`)
	pythonImport   = pattern(`(?m)^[ \t]*((?:from|import) .*)`)
)

// python is pytest and unittest, which name a test's class by the dotted path of its file.
func python() *language {
	return &language{
		name: "Python", extensions: []string{".py"}, howToReport: "pytest --junitxml=reports/pytest.xml",
		outputFolders: []string{"build"}, textSpans: hashSpans, reportsLinks: true,
		tests: func(source string) []string { return captures(pythonTest(), source) },
		holdsTests: func(f *file, code string) bool {
			code = pythonFixture().ReplaceAllString(code, "")
			declares := pythonTest().MatchString(code) && pythonCollected().MatchString(code)
			if hasPytestName(f) {
				return declares || pythonInherits().MatchString(code)
			}
			return declares && f.base() != "conftest.py" && (strings.Contains(code, "assert") || strings.Contains(code, "pytest.raises"))
		},
		uses: func(source string) []string {
			return identifier().FindAllString(strings.Join(captures(pythonImport(), source), " "), -1)
		},
		cause: func(_ *matcher, f *file) string {
			if hasPytestName(f) {
				return ""
			}
			return "by default pytest collects only test_*.py and *_test.py"
		},
	}
}

func hasPytestName(f *file) bool {
	return strings.HasPrefix(f.base(), "test_") || strings.HasSuffix(f.base(), "_test.py")
}

// indexPythonSuites has the stems of the files that declare each class with tests.
func (m *matcher) indexPythonSuites() map[string][]string {
	suites := map[string][]string{}
	for _, f := range m.files {
		if f.language.name != "Python" {
			continue
		}
		for _, class := range strings.Split("\n"+f.source(), "\nclass ")[1:] {
			if name := identifier().FindString(class); strings.Contains(class, " def test") || strings.Contains(class, "\tdef test") {
				suites[name] = append(suites[name], f.stem())
			}
		}
	}
	return suites
}

// inheritsTests reports whether a Python file has a class of tests whose base, in a file that it imports, declares some.
func (m *matcher) inheritsTests(f *file) bool {
	if f.language.name != "Python" || !hasPytestName(f) {
		return false
	}
	imported := f.language.uses(f.source())
	bases := identifier().FindAllString(strings.Join(captures(pythonBases(), f.code()), " "), -1)
	return slices.ContainsFunc(bases, func(base string) bool {
		return slices.ContainsFunc(m.pythonSuites()[base], func(stem string) bool { return slices.Contains(imported, stem) })
	})
}
