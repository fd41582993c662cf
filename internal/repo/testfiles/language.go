package testfiles

import (
	"regexp"
	"strings"
	"sync"
)

// language is how one family of runners finds its tests, and names them in a report.
type language struct {
	name       string
	extensions []string
	// howToReport says how to get a report that names files.
	howToReport string
	// testsAnywhere is set where any source file may hold tests, whatever its name.
	testsAnywhere bool
	// outputFolders hold built copies of the source, and packageRoots the folders of packages.
	outputFolders, packageRoots []string
	// textSpans matches comments and strings.
	textSpans func() *regexp.Regexp

	// tests names the tests that a source declares.
	tests func(source string) []string
	// holdsTests says whether a file that no report names is a file of tests. Its code has no comment or string of several lines.
	holdsTests func(f *file, code string) bool
	// uses names the other files, by stem, whose tests a source may take over. In Go it names the tests. It may be nil.
	uses func(source string) []string
	// excuse says why a file is not for this platform, and cause why its runner may have passed it over. Either may be nil, or give "".
	excuse, cause func(m *matcher, f *file) string
	// mayBeNameless is set where a report need not say which files ran.
	mayBeNameless bool
	// reportsLinks is set where a runner reports a symbolic link's own path, and not its target's.
	reportsLinks bool
	// namesClasses is set where a report gives a class, whose name need not be its file's.
	namesClasses bool
}

func languages() []*language {
	return append([]*language{python(), golang(), javascript(), rust(), jvm()}, otherLanguages()...)
}

// pattern compiles a regular expression when it is first used, since the binary is also a hook.
func pattern(expression string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expression) })
}

const quotedText = `"""(?s:.*?)"""|'''(?s:.*?)'''|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'`

var (
	slashSpans = pattern(`//.*|/\*(?s:.*?)\*/|\br#+"(?s:.*?)"#+|` + quotedText + "|`[^`]*`")
	hashSpans  = pattern(`#.*|` + quotedText)
)

// code is the source without its comments and strings of several lines, in which a test is only text.
func (f *file) code() string {
	return f.language.textSpans().ReplaceAllStringFunc(f.source(), func(span string) string {
		if strings.Contains(span, "\n") {
			return `""`
		}
		return span
	})
}

// captures returns, of each match, the first group that took part in it.
func captures(expression *regexp.Regexp, text string) (found []string) {
	for _, match := range expression.FindAllStringSubmatch(text, -1) {
		for _, group := range match[1:] {
			if group != "" {
				found = append(found, group)
				break
			}
		}
	}
	return found
}

func firstCapture(expression *regexp.Regexp, text string) string {
	if match := expression.FindStringSubmatch(text); match != nil {
		return match[1]
	}
	return ""
}

var identifier = pattern(`\w+`)

// bareName is a case's name without its parameters, or the subtest that follows it.
func bareName(name string) string {
	if end := strings.IndexAny(name, "[(/{"); end >= 0 {
		return name[:end]
	}
	return name
}
