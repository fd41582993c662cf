package testfiles

import (
	"cmp"
	"go/build"
	"io"
	"path"
	"runtime"
	"slices"
	"strings"

	"github.com/lacuna-critic/lacuna/critic"
)

var (
	goTest       = pattern(`^func ((?:Test|Fuzz)(?:[^\p{Ll}(][\pL\w]*)?)\(\s*(?:\w+ +)?\*(?:\w+\.)?[TF]\s*\)`)
	goExample    = pattern(`(?ms)^func (Example\w*)\(\) \{\r?\n(.*?)^\}`)
	goOutput     = pattern(`(?im)^\s*// *(?:unordered )?output:`)
	goModule     = pattern(`(?m)^module\s+"?([^\s"]+)`)
	goConstraint = pattern(`(?m)^//(?:go:build| \+build) +(.*?)\r?$`)
	// goSuiteCall matches the use of a test of another package, or the call of one with the caller's own t.
	goSuiteCall = pattern(`\w\.(Test\w*)|\t(Test\w*)\(t\)`)
	goTag       = pattern(`[\w.]+`)
)

// golang is go test, which names a test's package and function but not its file.
func golang() *language {
	return &language{
		name: "Go", extensions: []string{".go"},
		howToReport:  "in each module, mkdir -p reports && go test -json ./... > reports/go.json",
		textSpans:    slashSpans,
		tests:        goTests,
		holdsTests:   func(_ *file, code string) bool { return len(goTests(code)) > 0 },
		reportsLinks: true,
		uses:         func(source string) []string { return captures(goSuiteCall(), source) },
		excuse:       goExcuse,
		cause:        goCause,
	}
}

func goTests(source string) (names []string) {
	for line := range strings.Lines(source) {
		if strings.HasPrefix(line, "func Test") || strings.HasPrefix(line, "func Fuzz") {
			if name := firstCapture(goTest(), line); name != "" {
				names = append(names, name)
			}
		}
	}
	if strings.Contains(source, "\nfunc Example") {
		for _, example := range goExample().FindAllStringSubmatch(source, -1) {
			// An example with no output to compare is compiled, and never run.
			if goOutput().MatchString(example[2]) {
				names = append(names, example[1])
			}
		}
	}
	return names
}

// goPackage is the test files of one folder, under the names of their tests.
type goPackage struct {
	files            map[string][]*file
	reported, failed bool
}

// goPackages holds packages by import path and, where no go.mod gives one, by folder.
type goPackages struct{ byImport, byFolder, withoutModule map[string]*goPackage }

func (m *matcher) indexGoPackages() goPackages {
	index := goPackages{map[string]*goPackage{}, map[string]*goPackage{}, map[string]*goPackage{}}
	files := slices.DeleteFunc(slices.Clone(m.files), func(f *file) bool { return !strings.HasSuffix(f.path, "_test.go") })
	readTests(files)
	nearestModule := m.nearest("go.mod")
	for _, f := range files {
		dir := path.Dir(f.path)
		p := index.byFolder[dir]
		if p == nil {
			p = &goPackage{files: map[string][]*file{}}
			index.byFolder[dir] = p
			if folder, text := nearestModule(dir); text != "" {
				index.byImport[firstCapture(goModule(), text)+strings.TrimPrefix(path.Join(m.root, dir), path.Join(m.root, folder))] = p
			} else {
				index.withoutModule[dir] = p
			}
		}
		for _, name := range f.tests() {
			p.files[name] = append(p.files[name], f)
		}
	}
	return index
}

func (index goPackages) find(importPath string) *goPackage {
	found := index.byImport[importPath]
	for rest, more := importPath, true; found == nil && more; _, rest, more = strings.Cut(rest, "/") {
		found = index.withoutModule[rest]
	}
	return found
}

// matchGo gives the cases of a package to the files that declare their functions.
func (m *matcher) matchGo(g *critic.TestGroup, from *Report) bool {
	p := cmp.Or(m.goPackages().find(g.Suite), m.goPackages().find(g.Class))
	if p == nil {
		return false
	}
	p.reported, p.failed, m.reported["Go"] = true, p.failed || len(g.Failed) > 0, true
	m.creditCases(g, from, func(name string) []*file {
		files := p.files[bareName(name)]
		if len(files) < 2 {
			return files
		}
		// Files that declare the same test are built under different constraints. One that is
		// not built here by default must show a test of its own, if it has one.
		return slices.DeleteFunc(slices.Clone(files), func(f *file) bool {
			hasOwnTest := slices.ContainsFunc(f.tests(), func(test string) bool { return len(p.files[test]) == 1 })
			return !goBuilds(f, runtime.GOOS, runtime.GOARCH, nil) && (hasOwnTest || goExcuse(m, f) != "")
		})
	})
	if g.Error != "" {
		for _, files := range p.files {
			for _, f := range files {
				m.evidenceOf(f).broken = true
			}
		}
	}
	return true
}

// goBuilds reports whether go test would compile the file for a platform.
func goBuilds(f *file, goos, goarch string, tags []string) bool {
	context := build.Default
	context.GOOS, context.GOARCH, context.BuildTags, context.CgoEnabled = goos, goarch, tags, true
	context.OpenFile = func(string) (io.ReadCloser, error) { return io.NopCloser(strings.NewReader(f.source())), nil }
	matches, err := context.MatchFile("", strings.TrimLeft(f.base(), "_."))
	return matches || err != nil
}

// The values of `go tool dist list`.
var (
	goSystems = strings.Fields("windows darwin linux freebsd openbsd netbsd dragonfly solaris illumos aix plan9 android ios js wasip1 zos")
	goChips   = strings.Fields("amd64 arm64 386 arm riscv64 ppc64 ppc64le s390x loong64 mips mipsle mips64 mips64le wasm")
)

func goExcuse(_ *matcher, f *file) string {
	constraint := firstCapture(goConstraint(), f.source())
	tags := goTag().FindAllString(constraint, -1)
	own := slices.DeleteFunc(slices.Clone(tags), func(tag string) bool {
		return slices.Contains(goSystems, tag) || slices.Contains(goChips, tag) || tag == "unix" || strings.HasPrefix(tag, "go1.")
	})
	builds := func(goos, goarch string) bool {
		return goBuilds(f, goos, goarch, nil) || goBuilds(f, goos, goarch, own)
	}
	if builds(runtime.GOOS, runtime.GOARCH) {
		return ""
	}
	for _, goarch := range append([]string{runtime.GOARCH}, goChips...) {
		for _, goos := range append([]string{runtime.GOOS}, goSystems...) {
			if builds(goos, goarch) {
				return "it is built for " + goos + "/" + goarch + ", and not for " + runtime.GOOS + "/" + runtime.GOARCH
			}
		}
	}
	if strings.Contains(constraint, "go1.") {
		return "it is for another version of Go: " + constraint
	}
	return ""
}

func goCause(m *matcher, f *file) string {
	p, constraint := m.goPackages().byFolder[path.Dir(f.path)], firstCapture(goConstraint(), f.source())
	switch {
	case !strings.HasSuffix(f.path, "_test.go"):
		return "go test reads only files whose names end in _test.go"
	case strings.HasPrefix(f.base(), "_") || strings.HasPrefix(f.base(), "."):
		return "go test ignores a file whose name starts with _ or a dot"
	case !p.reported && strings.Contains("/"+f.path, "/_"):
		return "./... leaves out folders whose names start with _"
	case !goBuilds(f, runtime.GOOS, runtime.GOARCH, nil):
		return "it has the build constraint " + constraint
	case !p.reported:
		return "no report names its package"
	case p.failed:
		return "another test of its package failed, and a panic or -failfast stops the rest"
	default:
		return "its package ran without " + cmp.Or(append(f.tests(), "it")...) + ", so -run or -skip may have left it out"
	}
}
