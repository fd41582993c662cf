// Package testfiles finds the files of a checkout that hold tests, and says
// which of them the test reports show executing.
package testfiles

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/sourcegraph/conc/iter"

	"github.com/lacuna-critic/lacuna/critic"
)

// maxSource is how much of a file is read. Its first test comes long before that.
const maxSource = 4 << 20

// Inventory is the files of a checkout that may hold tests.
type Inventory struct {
	// root is absolute, with forward slashes.
	root  string
	files []*file
	// languageOf goes by a file's extension.
	languageOf map[string]*language
	except     []string
	// picked and mayBeFolders are what pick found, before links were followed.
	picked       []*file
	mayBeFolders []string
}

// file is a source file that may hold tests.
type file struct {
	// path is relative to the root, with forward slashes.
	path     string
	language *language
	// leftOut is set on examples, fixtures and exceptions. They are listed only so that their results are not
	// credited to another file of the same name.
	leftOut  bool
	modified time.Time
	isLink   bool
	// original is the file that this path leads to through a symbolic link, or nil.
	original *file
	read     func() (string, error)
	tests    func() []string
}

// pathsPerTask is how many paths one core looks through at a time.
const pathsPerTask = 1024

// Find picks from a checkout's paths those that may hold tests. Those that match a glob of except are never owed.
func Find(root string, paths, except []string) *Inventory {
	in := &Inventory{root: filepath.ToSlash(root), languageOf: map[string]*language{}, except: except}
	for _, l := range languages() {
		for _, extension := range l.extensions {
			in.languageOf[extension] = l
		}
	}
	return in.With(paths)
}

// With returns the inventory of more paths as well, which is the same one if none of them may hold tests.
func (in *Inventory) With(paths []string) *Inventory {
	tasks := slices.Collect(slices.Chunk(paths, pathsPerTask))
	files, mayBeFolders := make([][]*file, len(tasks)), make([][]string, len(tasks))
	iter.ForEachIdx(tasks, func(i int, paths *[]string) { files[i], mayBeFolders[i] = in.pick(*paths) })
	more := *in
	more.picked = slices.Concat(in.picked, slices.Concat(files...))
	more.mayBeFolders = slices.Concat(in.mayBeFolders, slices.Concat(mayBeFolders...))
	if len(more.picked) == len(in.picked) && len(more.mayBeFolders) == len(in.mayBeFolders) {
		return in
	}
	more.files = slices.Clone(more.picked)
	more.followLinks(slices.Clone(more.mayBeFolders))
	return &more
}

// pick returns the files that may hold tests, and the paths that may be links to a folder of them.
func (in *Inventory) pick(paths []string) (files []*file, mayBeFolders []string) {
	folder, folderSuggests := "", false
	for _, name := range paths {
		dir, base := path.Split(name)
		if dir != folder {
			folder, folderSuggests = dir, suggestsTests(dir)
		}
		extension := path.Ext(base)
		if extension == "" && (folderSuggests || suggestsTests(base)) {
			mayBeFolders = append(mayBeFolders, name)
		}
		l := in.languageOf[extension]
		if l == nil || !l.testsAnywhere && !folderSuggests && !suggestsTests(base) || strings.Contains("/"+name, "/node_modules/") {
			continue
		}
		isException := slices.ContainsFunc(in.except, func(glob string) bool { return critic.MatchesGlob(glob, name) })
		f := &file{path: name, language: l, leftOut: isException || inLeftOutFolder(name, l)}
		f.read = sync.OnceValues(func() (string, error) { return in.read(name) })
		f.tests = sync.OnceValue(func() []string { return l.tests(f.source()) })
		if info, err := os.Lstat(in.root + "/" + name); err == nil {
			f.modified, f.isLink = info.ModTime(), info.Mode()&os.ModeSymlink != 0
		}
		files = append(files, f)
	}
	return files, mayBeFolders
}

// TestsOf names the tests that a file declares.
func (in *Inventory) TestsOf(name string) []string {
	if at := slices.IndexFunc(in.files, func(f *file) bool { return f.path == name }); at >= 0 {
		return in.files[at].tests()
	}
	return nil
}

// readTests reads files on every core.
func readTests(files []*file) { iter.ForEach(files, func(f **file) { (*f).tests() }) }

// read returns the text of a file, or "" for one that is gone or is no regular file.
func (in *Inventory) read(name string) (string, error) {
	name = filepath.Join(in.root, name)
	info, err := os.Lstat(name)
	if err != nil || !info.Mode().IsRegular() {
		return "", err
	}
	opened, err := os.Open(name)
	if err != nil {
		return "", err
	}
	defer opened.Close() //nolint:errcheck // only read
	data := make([]byte, min(info.Size(), maxSource))
	n, _ := io.ReadFull(opened, data)
	return strings.TrimPrefix(string(data[:n]), "\ufeff"), nil
}

// textOf is read for a file that need not exist.
func (in *Inventory) textOf(name string) string {
	text, _ := in.read(name)
	return text
}

// nearest returns a function that finds the closest folder at or above a given one with a file of this name, and that file's text.
func (in *Inventory) nearest(name string) func(dir string) (folder, text string) {
	known := map[string][2]string{}
	var find func(dir string) (string, string)
	find = func(dir string) (string, string) {
		found, cached := known[dir]
		if !cached {
			found = [2]string{dir, in.textOf(path.Join(dir, name))}
			if absolute := path.Join(in.root, dir); found[1] == "" && absolute != path.Dir(absolute) {
				found[0], found[1] = find(path.Join(dir, ".."))
			}
			known[dir] = found
		}
		return found[0], found[1]
	}
	return find
}

// testWords holds, by first byte, the words that the path of a test file has.
var testWords = [256][]string{
	't': {"test"}, 'T': {"Test"}, 's': {"spec"}, 'S': {"Spec"}, 'e': {"e2e"}, 'i': {"integration"},
	'I': {"IT."}, '/': {"/it/"}, '.': {".cy.", ".bats"},
}

// suggestsTests spares the reading of most of a checkout.
func suggestsTests(name string) bool {
	for i := range len(name) {
		for _, word := range testWords[name[i]] {
			if len(name)-i >= len(word) && name[i+1] == word[1] && name[i:i+len(word)] == word {
				return true
			}
		}
	}
	return false
}

// leftOutFolders hold code that is not the project's own tests, whatever it looks like.
var leftOutFolders = []string{
	"vendor", "vendored", "third_party", "third-party", "thirdparty", "site-packages", "venv", "bower_components",
	"testdata", "test-data", "test_data", "fixture", "fixtures", "test-fixtures", "testfixtures", "mocks", "snapshots",
	"example", "examples", "sample", "samples", "demo", "demos", "benches", "benchmarks",
}

func inLeftOutFolder(name string, l *language) bool {
	for folder := range strings.SplitSeq(path.Dir(name), "/") {
		if slices.Contains(l.packageRoots, folder) {
			return false // What follows is a package's name, such as com/example.
		}
		isHidden, isTemplate := len(folder) > 1 && folder[0] == '.', strings.Contains(folder, "{{")
		isForeign := slices.Contains(leftOutFolders, strings.ToLower(strings.Trim(folder, "_")))
		if isHidden || isTemplate || isForeign || slices.Contains(l.outputFolders, folder) {
			return true
		}
	}
	return false
}

func (f *file) source() string {
	text, _ := f.read()
	return text
}

// isLocked reports whether the file may not be read.
func (f *file) isLocked() bool {
	_, err := f.read()
	return errors.Is(err, fs.ErrPermission)
}

// folder ends in a slash, or is "".
func (f *file) folder() string { return f.path[:strings.LastIndexByte(f.path, '/')+1] }

func (f *file) base() string { return path.Base(f.path) }

func (f *file) stem() string { return strings.TrimSuffix(f.base(), path.Ext(f.path)) }
