package testfiles

import (
	"path"
	"slices"
	"strings"
	"unicode"

	"github.com/lacuna-critic/lacuna/critic"
)

// named is the files that a name in a report could mean.
type named struct {
	files []*file
	name  string
}

// nameIndex holds files under every ending of their paths, since a runner names them from a root of its own.
type nameIndex struct {
	byEnding  map[string][]*file
	separator string
	// root is the checkout's path, with the separator before and after each folder.
	root string
}

func (m *matcher) indexNames(separator string, nameOf func(*file) string) *nameIndex {
	index := &nameIndex{make(map[string][]*file, 2*len(m.files)), separator, strings.ReplaceAll(m.root+"/", "/", separator)}
	for _, f := range m.files {
		for rest, more := nameOf(f), true; more && rest != ""; _, rest, more = strings.Cut(rest, separator) {
			index.byEnding[rest] = append(index.byEnding[rest], f)
		}
	}
	return index
}

// dottedName is "" where no runner would name the file so.
func dottedName(f *file) string {
	if !f.language.namesClasses && f.language.name != "Python" {
		return ""
	}
	return strings.ReplaceAll(strings.TrimSuffix(f.path, path.Ext(f.path)), "/", ".")
}

// find drops the start of a name that reaches above the checkout. Any start may go if the name is from another machine.
func (index *nameIndex) find(name string, foreign bool) named {
	for rest, more := name, true; more; _, rest, more = strings.Cut(rest, index.separator) {
		dropped := name[:len(name)-len(rest)]
		if files := index.byEnding[rest]; len(files) > 0 && (foreign || dropped == "" || strings.HasSuffix(index.root, index.separator+dropped)) {
			return named{files, rest}
		}
	}
	return named{}
}

// byPath finds the file that a group gives the path of, in whichever field its runner uses.
func (m *matcher) byPath(g *critic.TestGroup) named {
	for _, name := range []string{g.File, g.Class, g.Suite} {
		if found := m.findPath(name); len(found.files) > 0 {
			return found
		}
	}
	return named{}
}

func (m *matcher) findPath(name string) named {
	if m.languageOf[path.Ext(name)] == nil {
		return named{}
	}
	name = strings.TrimPrefix(path.Clean(strings.ReplaceAll(strings.TrimPrefix(name, "file://"), `\`, "/")), m.root+"/")
	foreign := path.IsAbs(name) || strings.HasPrefix(name, "../") || strings.Contains(name, ":/")
	for _, spelling := range append([]string{name}, typeScriptSources(name)...) {
		if found := m.paths().find(spelling, foreign); len(found.files) > 0 {
			return found
		}
	}
	return named{}
}

// byClass finds the file of a dotted name: a Python module and then its classes, or a JVM package and class.
func (m *matcher) byClass(g *critic.TestGroup) named {
	for _, name := range []string{g.Class, g.Suite} {
		name, _, _ = strings.Cut(name, "$")
		for name != "" {
			// Any runner might call a suite "test" or "utils", so one word must be borne out by the file's text.
			found := m.dotted().find(name, false)
			if len(found.files) > 0 && (strings.Contains(name, ".") || g.Executed() == 0 || slices.ContainsFunc(found.files, mentions(g))) {
				return found
			}
			dot := strings.LastIndexByte(name, '.')
			if dot < 0 || strings.IndexFunc(name[dot+1:], unicode.IsUpper) != 0 {
				break
			}
			name = name[:dot]
		}
	}
	return named{}
}

// mentions reports whether a file's text has the name of a group's class or of one of its cases.
func mentions(g *critic.TestGroup) func(*file) bool {
	return func(f *file) bool {
		dot := strings.LastIndexByte(g.Class, '.')
		return casesIn(f, g) > 0 || strings.Contains(f.source(), "class "+g.Class[dot+1:])
	}
}

// casesIn counts how many of a group's first cases are named in a file's text.
func casesIn(f *file, g *critic.TestGroup) (count int) {
	names := slices.Concat(g.Passed, g.Failed)
	for _, name := range names[:min(len(names), 20)] {
		// Vitest puts the titles of describe blocks first.
		if at := strings.LastIndex(name, " > "); at >= 0 {
			name = name[at+3:]
		}
		count += oneIf(strings.Contains(f.source(), strings.TrimSpace(bareName(name))))
	}
	return count
}

// rootOf is the folder from which a runner would give the file this name.
func (n named) rootOf(f *file) string {
	end := len(f.path)
	if !strings.HasSuffix(f.path, n.name) {
		end -= len(path.Ext(f.path))
	}
	return f.path[:max(0, end-len(n.name))]
}

// creditOneOf gives a group to the one file that it is of. In a repository of several projects, many may share its name.
// roots counts the report's other names by the folder that they start from.
func (m *matcher) creditOneOf(n named, g *critic.TestGroup, from *Report, roots map[string]int) {
	files := n.files
	for _, clue := range []func(*file) int{
		func(f *file) int { return sharedFolders(f.path, from.Path) },
		func(f *file) int { return casesIn(f, g) },
		func(f *file) int { return roots[n.rootOf(f)] },
		func(f *file) int { return sharedWords(n.rootOf(f), from.Path) },
		func(f *file) int { return oneIf(strings.HasPrefix(from.Path, n.rootOf(f))) },
	} {
		files = best(files, clue)
	}
	if !slices.ContainsFunc(files, func(f *file) bool { return f.resolved() != files[0].resolved() }) {
		m.creditCases(g, from, func(string) []*file { return files })
		m.evidenceOf(files[0]).broken = m.evidenceOf(files[0]).broken || g.Error != ""
		return
	}
	for _, f := range files {
		m.evidenceOf(f).ambiguousIn = from.Path
	}
}

// best keeps the files with the highest score.
func best(files []*file, scoreOf func(*file) int) (kept []*file) {
	if len(files) == 1 {
		return files
	}
	highest := 0
	for _, f := range files {
		if s := scoreOf(f); s > highest {
			highest, kept = s, []*file{f}
		} else if s == highest {
			kept = append(kept, f)
		}
	}
	return kept
}

func oneIf(holds bool) int {
	if holds {
		return 1
	}
	return 0
}

func sharedFolders(a, b string) (count int) {
	for i := 0; i < min(len(a), len(b)) && a[i] == b[i]; i++ {
		count += oneIf(a[i] == '/')
	}
	return count
}

func sharedWords(a, b string) (count int) {
	words := critic.Words(b)
	for _, word := range critic.Words(a) {
		count += oneIf(slices.Contains(words, word))
	}
	return count
}
