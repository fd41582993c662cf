package testfiles

import (
	"slices"
	"strings"

	"github.com/lacuna-critic/lacuna/critic"
)

var (
	jvmTest = pattern(`(?m)^[ \t]*(?:@\w.*? )?@(?:\w+\.)*(?:Test|ParameterizedTest|RepeatedTest|TestFactory|TestTemplate|Property)\b` +
		`|^[ \t]*public void test\w*\(\)|\b(?:extends|:) +\w*(?:Specification|Spec|Suite)\b`)
	jvmMethod  = pattern(`\b(?:void|fun|def) +(\w+) *\(`)
	jvmPackage = pattern(`(?m)^package +([\w.]+)`)
	// jvmConcrete matches a class at the top of a file that a runner can make an instance of.
	jvmConcrete  = pattern(`(?m)^(?:@.*? )?(?:(?:public|final|open|internal) +)*(?:class|object) +\w+`)
	jvmParent    = pattern(`\b(?:extends|implements|:) +(\w+)`)
	jvmInherits  = pattern(`\bextends +\w*Test`)
	surefireName = pattern(`^Test|(?:Test|Tests|TestCase)$`)
	className    = pattern(`\b(?:class|object) +(\w+)`)
)

// jvm is Maven Surefire and Gradle, which give a test's class with its package, and $ before a nested one.
func jvm() *language {
	return &language{
		name: "JVM", extensions: []string{".java", ".kt", ".groovy", ".scala"},
		howToReport:   "Maven writes target/surefire-reports/*.xml, and Gradle build/test-results/test/*.xml",
		outputFolders: []string{"target", "build", "resources"}, packageRoots: []string{"java", "kotlin", "groovy", "scala"},
		textSpans: slashSpans, namesClasses: true,
		tests: func(source string) []string { return captures(jvmMethod(), source) },
		holdsTests: func(f *file, code string) bool {
			inherits := strings.HasSuffix(f.stem(), "Test") && jvmInherits().MatchString(code) && !strings.Contains(f.stem(), "Base")
			return jvmConcrete().MatchString(code) && (jvmTest().MatchString(code) || inherits) && !strings.Contains("/"+f.path, "/src/main/")
		},
		uses: func(source string) []string { return captures(jvmParent(), source) },
		cause: func(_ *matcher, f *file) string {
			switch {
			case strings.HasSuffix(f.stem(), "IT"):
				return "Maven runs *IT only through the Failsafe plugin"
			case !surefireName().MatchString(f.stem()):
				return "by default Surefire runs only Test*, *Test, *Tests and *TestCase"
			case !strings.Contains("/"+f.path, "/src/test/"):
				return "it is outside src/test"
			default:
				return ""
			}
		},
	}
}

// indexClasses lists files under the classes that they declare, for those whose path is not their class's name.
func (m *matcher) indexClasses() map[string][]*file {
	index := map[string][]*file{}
	for _, f := range m.files {
		if !f.language.namesClasses {
			continue
		}
		prefix := strings.TrimPrefix(firstCapture(jvmPackage(), f.source())+".", ".")
		for _, class := range slices.Compact(captures(className(), f.source())) {
			index[prefix+class] = append(index[prefix+class], f)
		}
	}
	return index
}

func (m *matcher) matchDeclaredClass(g *critic.TestGroup, from *Report) bool {
	class, _, _ := strings.Cut(g.Class, "$")
	files := m.classes()[class]
	if len(files) == 0 {
		files = m.classes()[class[strings.LastIndexAny(class, `.\`)+1:]]
	}
	if len(files) > 0 {
		m.creditOneOf(named{files, class}, g, from, nil)
	}
	return len(files) > 0
}
