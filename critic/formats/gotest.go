package formats

import (
	"cmp"
	"iter"
	"strings"

	"github.com/lacuna-critic/lacuna/critic"
)

func isGoTest(line value) bool {
	return line.Get("Action").IsString() && line.Any("Package", "Test", "ImportPath").IsString()
}

// goPackage is what go test -json says of one package.
type goPackage struct {
	path   string
	tests  []*goTest
	byName map[string]*goTest
	// started is set by an event that promises an end, and end is the action that ended it.
	started bool
	end     string
	// printedOK and printedPass tell whether the test binary exited with 0, and whether it got as far as its tests.
	printedOK, printedPass bool
	empty, buildError      string
}

type goTest struct {
	name   string
	ended  bool
	result caseResult
	// lastLog is the last message that it logged, which for a skipped test is the reason.
	lastLog                    string
	hasSubtests, subtestFailed bool
}

var goResults = map[string]caseResult{"pass": casePassed, "bench": casePassed, "skip": caseSkipped, "fail": caseFailed}

// readGoTest reads go test -json.
func readGoTest(src *source, lines iter.Seq[value]) (*critic.Record, error) {
	run := newTestRun()
	var packages []*goPackage
	byPath, compilerErrors := map[string]*goPackage{}, map[string]string{}
	path := ""
	for line := range lines {
		if built := line.Get("ImportPath"); built.Exists() {
			if output := line.Get("Output").Text(); !strings.HasPrefix(output, "#") {
				compilerErrors[built.Text()] = cmp.Or(compilerErrors[built.Text()], output)
			}
			continue
		}
		update(&path, line.Get("Package"))
		if byPath[path] == nil {
			byPath[path] = &goPackage{path: path, byName: map[string]*goTest{}}
			packages = append(packages, byPath[path])
			run.report.Time = cmp.Or(run.report.Time, timeOf(line.Get("Time")))
		}
		byPath[path].read(line)
		if failed := line.Get("FailedBuild"); failed.Exists() {
			byPath[path].buildError = strings.TrimSuffix("build failed: "+compilerErrors[failed.Text()], ": ")
		}
	}
	for _, p := range packages {
		p.addTo(run)
	}
	src.cutAt = 0 // a package whose end was lost is already a gap
	return run.record("go-test", src), nil
}

func (p *goPackage) read(line value) {
	action, name := string(line.Get("Action").Word()), line.Get("Test").Text()
	result, ends := goResults[action]
	switch {
	case action == "output" && name == "":
		p.readOutput(line.Get("Output").Text())
	case action == "output":
		// t.Log and t.Skip indent their message and put the file and line before it.
		if output := line.Get("Output"); startsWith(output.Word(), "    ") {
			if _, message, found := strings.Cut(fileBudget.text(output), ".go:"); found {
				p.test(name).lastLog = strings.TrimLeft(message, "0123456789:")
			}
		}
	case action == "start" || action == "run":
		p.started, p.end = true, ""
		if name != "" {
			p.test(name)
		}
	case ends && name == "":
		p.end = action
	case ends:
		// With -count a test ends several times, and its worst end stands.
		test := p.test(name)
		test.ended, test.result = true, max(test.result, result)
	}
}

func (p *goPackage) readOutput(output string) {
	p.printedOK = p.printedOK || strings.HasPrefix(output, "ok  \t")
	p.printedPass = p.printedPass || strings.HasSuffix(output, "PASS\n")
	switch {
	case strings.Contains(output, "[no test files]"):
		p.empty = critic.NoTestFiles
	case strings.Contains(output, "[no tests to run]"):
		p.empty = critic.NoTestsToRun
	case strings.Contains(output, "[build failed]") || strings.Contains(output, "[setup failed]"):
		p.buildError = "build failed"
	}
}

func (p *goPackage) test(name string) *goTest {
	if p.byName[name] == nil {
		p.byName[name] = &goTest{name: name}
		p.tests = append(p.tests, p.byName[name])
	}
	return p.byName[name]
}

// maxSubtestDepth keeps a name full of slashes from costing the square of its length.
const maxSubtestDepth = 16

// addTo counts a test with subtests only through them, since it passes even when all of them are skipped.
func (p *goPackage) addTo(run *testRun) {
	for _, test := range p.tests {
		for name, depth := test.name, 0; strings.Contains(name, "/") && depth < maxSubtestDepth; depth++ {
			name = name[:strings.LastIndexByte(name, '/')]
			if parent := p.byName[name]; parent != nil {
				parent.hasSubtests, parent.subtestFailed = true, parent.subtestFailed || test.result == caseFailed
			}
		}
	}
	name := groupName{suite: p.path}
	for _, test := range p.tests {
		// A benchmark that passes has no event of its own to end it.
		ended := test.ended || p.end == "pass"
		if ended && (!test.hasSubtests || test.result == caseFailed && !test.subtestFailed) {
			run.add(name, test.name, test.result, test.lastLog)
		}
	}
	if p.end == "fail" {
		run.failure = cmp.Or(run.failure, p.path)
	}
	switch group := run.group(name); {
	case p.started && p.end == "":
		group.Error = "it started and never ended"
	case len(p.tests) > 0:
	case p.end == "fail":
		group.Error = shortReason(cmp.Or(p.buildError, "it failed before its first test"))
	case p.printedOK && !p.printedPass && p.empty == "":
		group.Error = "it exited before its first test, as when TestMain does not call m.Run"
	case p.printedOK:
		group.Empty = critic.NoTestsToRun
	default:
		group.Empty = cmp.Or(p.empty, critic.NoTestFiles)
	}
}
