package testfiles

import (
	"regexp"
	"slices"

	"github.com/lacuna-critic/lacuna/critic/actions"
)

// otherLanguages are known only by how their test files are named and how a test opens.
func otherLanguages() []*language {
	other := func(name string, spans func() *regexp.Regexp, opener string, extensions ...string) *language {
		opens := pattern(`(?m)^[ \t]*(?:` + opener + `)`)
		return &language{
			name: name, extensions: extensions, textSpans: spans, outputFolders: []string{"build", "deps"},
			howToReport:   "have the runner write JUnit XML with a file attribute on each test case",
			mayBeNameless: true, namesClasses: slices.Contains([]string{"C#", "PHP", "Ruby", "Swift"}, name),
			tests:      func(string) []string { return nil },
			holdsTests: func(f *file, code string) bool { return actions.IsTestFile(f.path) && opens().MatchString(code) },
		}
	}
	return []*language{
		other("Ruby", hashSpans, `(?:RSpec\.)?describe\b|(?:it|test) *[('"{]|def test_`, ".rb"),
		other("PHP", slashSpans, `(?:public +)?function +test|#\[Test\]|(?:it|test)\(`, ".php"),
		other("C#", slashSpans, `\[(?:Fact|Theory|Test|TestCase|TestMethod)\b`, ".cs"),
		other("C++", slashSpans, `(?:TYPED_TEST|TEST(?:_[FP]|_CASE)?|SCENARIO|BOOST_AUTO_TEST_CASE) *\(`, ".cc", ".cpp", ".cxx"),
		other("Elixir", hashSpans, `test +"`, ".exs"),
		other("Dart", slashSpans, `test(?:Widgets)?\(`, ".dart"),
		other("Swift", slashSpans, `func +test|@Test\b`, ".swift"),
		other("Bats", hashSpans, `@test `, ".bats"),
	}
}
