package invariants_test

import (
	"fmt"
	"math/rand/v2"
	"path"
	"strings"

	"github.com/lacuna-critic/lacuna/client"
)

// runner writes what a test runner would, had it passed two tests in each of some files.
type runner struct {
	// command is one whose text suggests that it runs every file.
	command string
	// file makes the path of a test file from a folder and a name.
	file   string
	report func(files []string) string
	// output is nil where the runner's output cannot show that it left a file out.
	output func(files []string) string
}

var runners = []runner{
	{
		command: "pytest", file: "tests/%s/test_%s.py",
		report: func(files []string) string {
			return junit("pytest", files, func(file string) string {
				return strings.ReplaceAll(strings.TrimSuffix(file, ".py"), "/", ".") + ".TestAll"
			})
		},
		output: func(files []string) string {
			return each(files, "%s ..   [ 50%%]\n") + fmt.Sprintf("==== %d passed in 0.1s ====", 2*len(files))
		},
	},
	{
		command: "npx vitest run", file: "src/%s/%s.test.ts",
		report: func(files []string) string { return junit("vitest", files, func(file string) string { return file }) },
		output: func(files []string) string {
			return each(files, " ✓ %s (2 tests) 3ms\n") + fmt.Sprintf(" Test Files  %d passed (%[1]d)\n      Tests  %d passed (%[2]d)", len(files), 2*len(files))
		},
	},
	{
		command: "npm test", file: "web/%s/%s.spec.js",
		report: func(files []string) string {
			return junit("jest", files, func(file string) string { return "/ci/app/" + file })
		},
		output: func(files []string) string {
			return each(files, "PASS %s\n") + fmt.Sprintf("Test Suites: %d passed, %[1]d total\nTests: %d passed, %[2]d total", len(files), 2*len(files))
		},
	},
	{
		command: "mvn -q verify", file: "src/test/java/com/%s/X%sTest.java",
		report: func(files []string) string {
			return junit("surefire", files, func(file string) string {
				return strings.ReplaceAll(strings.TrimSuffix(strings.TrimPrefix(file, "src/test/java/"), ".java"), "/", ".")
			})
		},
	},
	{
		command: "go test -json ./...", file: "%s/%s/all_test.go",
		report: func(files []string) string {
			report := `{"Action":"skip","Package":"example.org/app"}` + "\n"
			for _, file := range files {
				report += each([]string{`,"Test":"TestA"`, `,"Test":"TestB"`, ""}, `{"Action":"pass","Package":"example.org/app/`+path.Dir(file)+`"%s}`+"\n")
			}
			return report
		},
	},
}

func each(items []string, format string) string {
	var text strings.Builder
	for _, item := range items {
		fmt.Fprintf(&text, format, item)
	}
	return text.String()
}

func junit(suite string, files []string, classOf func(file string) string) string {
	var cases strings.Builder
	for _, file := range files {
		fmt.Fprintf(&cases, `<testcase classname="%s" name="a"/><testcase classname="%[1]s" name="b"/>`, classOf(file))
	}
	return `<testsuite name="` + suite + `">` + cases.String() + "</testsuite>"
}

// someFiles returns at least three test files, whose names and folders are easily taken for each other's.
func (r *runner) someFiles(random *rand.Rand) []string {
	var files []string
	for _, folder := range []string{"unit", "unit2", "e2e"} {
		for _, name := range []string{"cart", "cart_items", "pay"} {
			files = append(files, fmt.Sprintf(r.file, folder, name))
		}
	}
	return shuffled(random, files)[:3+random.IntN(len(files)-2)]
}

func (r *runner) reportFile(name string, files []string) client.File {
	return client.File{Name: name, Data: []byte(r.report(files))}
}
