package testfiles

import (
	"strings"
)

var (
	pythonTest      = pattern(`(?m)^[ \t]*(?:async +)?def +(test\w*) *\(`)
	pythonCollected = pattern(`(?m)^(?:async +)?def +test\w* *\(|^class +(?:Test\w*|\w+ *\([^)]*Test\w*)`)
	// pythonInherits matches a class that takes all its tests from one that is no framework's own.
	pythonInherits = pattern(`(?m)^class +Test\w* *\( *(?:\w+\.)*(?:Test[A-BD-Z]\w*|\w*(?:Tests|Mixin))\b`)
	pythonFixture  = pattern(`(?m)^[ \t]*@.*fixture.*\n[ \t]*(?:async +)?def +\w+`)
	pythonImport   = pattern(`(?m)^[ \t]*((?:from|import) .*)`)
)

// python is pytest and unittest, which name a test's class by the dotted path of its file.
func python() *language {
	return &language{
		name: "Python", extensions: []string{".py"}, howToReport: "pytest --junitxml=reports/pytest.xml",
		outputFolders: []string{"build"}, textSpans: hashSpans,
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
