package testfiles_test

import (
	"fmt"
	"html"
	"math/rand/v2"

	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/lacuna-critic/lacuna/critic/formats"
	"github.com/lacuna-critic/lacuna/internal/repo/testfiles"
)

var stateNames = map[testfiles.State]string{
	testfiles.Passed: "passed", testfiles.Failed: "failed", testfiles.NotRun: "not run", testfiles.Unreported: "unreported",
	testfiles.Broken: "broken", testfiles.Excused: "excused", testfiles.Unknown: "unknown",
}

// match lays the files out, takes those named *.xml and *.json as reports, and returns a line for each test file.
func match(t testing.TB, files []txtar.File) (lines []string) {
	root := t.TempDir()
	if err := txtar.Write(&txtar.Archive{Files: files}, root); err != nil {
		t.Fatal(err)
	}
	var paths []string
	var reports []testfiles.Report
	for _, file := range files {
		if extension := path.Ext(file.Name); extension != ".xml" && extension != ".json" {
			paths = append(paths, file.Name)
			continue
		}
		record, err := formats.Read(formats.Input(file))
		if err != nil {
			t.Fatal(err)
		}
		never := func(string, time.Time) bool { return false }
		reports = append(reports, testfiles.Report{TestReport: record.Stages[0].Report, Path: file.Name, Predates: never})
	}
	results, advice := testfiles.Find(root, paths, nil).Match(reports)
	for _, result := range results {
		lines = append(lines, fmt.Sprintf("%s: %s: %s", result.Path, stateNames[result.State], result.Why))
	}
	return append(lines, advice...)
}

// Each archive's comment has the start of every line that is wanted. A file that it does not list is no test file.
func TestRunners(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("the archives say which files are for another platform than Linux")
	}
	names, _ := filepath.Glob("testdata/*.txtar")
	for _, name := range names {
		t.Run(filepath.Base(name), func(t *testing.T) {
			archive, err := txtar.ParseFile(name)
			if err != nil {
				t.Fatal(err)
			}
			want := strings.Split(strings.TrimSpace(string(archive.Comment)), "\n")
			for _, saved := range []func(string) string{
				func(text string) string { return text },
				func(text string) string { return "\ufeff" + strings.ReplaceAll(text, "\n", "\r\n") },
			} {
				files := slices.Clone(archive.Files)
				for i := range files {
					files[i].Data = []byte(saved(string(files[i].Data)))
				}
				if got := match(t, files); !slices.EqualFunc(got, want, strings.HasPrefix) {
					t.Errorf("got\n%s\nwant\n%s", strings.Join(got, "\n"), strings.Join(want, "\n"))
				}
			}
		})
	}
}

// However namesakes are spread over projects and reports, in whatever order, just the files that ran have run.
func TestOnlyWhatRanHasRun(t *testing.T) {
	for seed := range uint64(40) {
		random := rand.New(rand.NewPCG(seed, 0))
		var files []txtar.File
		var want []string
		for _, project := range []string{"", "a/", "b/", "b/c/"} {
			shards := []string{"", ""}
			for _, stem := range []string{"tests/test_x", "tests/test_y", "tests/unit/test_x"} {
				files = append(files, txtar.File{Name: project + stem + ".py", Data: []byte("def test_it(): pass\n")})
				if shard := random.IntN(3); shard < len(shards) {
					shards[shard] += fmt.Sprintf(`<testcase classname=%q name="test_it"/>`, strings.ReplaceAll(stem, "/", "."))
					want = append(want, project+stem+".py: passed: ")
				}
			}
			for i, cases := range shards {
				files = append(files, txtar.File{Name: fmt.Sprintf("%s%d.xml", project, i), Data: []byte("<testsuite>" + cases + "</testsuite>")})
			}
		}
		random.Shuffle(len(files), func(i, j int) { files[i], files[j] = files[j], files[i] })
		got := slices.DeleteFunc(match(t, files), func(line string) bool { return !strings.HasSuffix(line, ": passed: ") })
		if slices.Sort(got); !slices.Equal(got, slices.Sorted(slices.Values(want))) {
			t.Fatalf("seed %d: got %q, want %q", seed, got, want)
		}
	}
}

// No source and no name in a report may crash the matching.
func FuzzMatch(f *testing.F) {
	f.Add("#![cfg(all(not(windows), any()))]\n#[test]\nfn a() {}\n", "c::tests")
	f.Add("//go:build !linux &&\nfunc TestA(t *testing.T) {}\n", "/a/../dist/a.test.js")
	f.Fuzz(func(t *testing.T, source, name string) {
		report := fmt.Sprintf(`<testsuite name="%[1]s"><testcase classname="%[1]s" name="%[1]s"/></testsuite>`, html.EscapeString(name))
		files := []txtar.File{{Name: "r.xml", Data: []byte(report)}, {Name: "Cargo.toml", Data: []byte("package.name = 'c'")}}
		for _, name := range []string{"a_test.go", "test_a.py", "a.test.js", "tests/a.rs", "ATest.java"} {
			files = append(files, txtar.File{Name: name, Data: []byte(source)})
		}
		match(t, files)
	})
}
