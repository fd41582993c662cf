package repo

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"testing"
)

// The names sort on both sides of the slash, and some are the start of others.
var folderNames, fileNames = []string{"a", "a-b", "a.b", "a0", "ab", "out", "é"}, []string{"a!", "a.py", "a_b", "b.log", ":c", "d e"}

func TestListingAgreesWithGit(t *testing.T) {
	for seed := range uint64(10) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			random, c := rand.New(rand.NewPCG(seed, 0)), &Checkout{root: t.TempDir()}
			git := func(args ...string) []string {
				output, err := c.git(args...)
				if err != nil {
					t.Fatal(err)
				}
				return splitPaths(output)
			}
			write := func(name, text string) {
				if err := os.MkdirAll(filepath.Dir(c.onDisk(name)), 0o700); err != nil {
					t.Fatal(err)
				}
				if err := os.WriteFile(c.onDisk(name), []byte(text), 0o600); err != nil {
					t.Fatal(err)
				}
			}
			addFiles := func(count int) {
				for range count {
					name := fileNames[random.IntN(len(fileNames))]
					for range random.IntN(4) {
						name = folderNames[random.IntN(len(folderNames))] + "/" + name
					}
					write(name, "")
				}
			}
			git("init", "--quiet")
			addFiles(40)
			write("was-file", "")
			write("was-folder/a/old", "")
			git("add", "--all")
			write(".gitignore", "out/\n*.log\n")
			addFiles(40)
			// A tracked file becomes a folder, and a tracked folder a link.
			for _, name := range []string{"was-file", "was-folder"} {
				if err := os.RemoveAll(c.onDisk(name)); err != nil {
					t.Fatal(err)
				}
			}
			write("was-file/new", "")
			if err := os.Symlink("a", c.onDisk("was-folder")); err != nil {
				t.Fatal(err)
			}
			// More entries than one read of a folder returns.
			for i := range 300 {
				write(fmt.Sprint("a/file", i), "")
			}

			c.tracked = c.listTracked
			files, err := c.list()
			if err != nil {
				t.Fatal(err)
			}
			if want := git("ls-files", "-z", "--others", "--exclude-standard"); !slices.Equal(files.untracked(), want) {
				t.Errorf("untracked files are %q, want %q", files.untracked(), want)
			}
		})
	}
}
