package repo

import (
	"errors"
	"os"
	"os/exec"
	"slices"
	"sort"
	"strings"
	"syscall"

	"github.com/sourcegraph/conc/iter"
)

// listing is the files of a checkout that git does not ignore. A submodule's are not among them.
type listing struct {
	// all starts with the files that git tracks, in order.
	all          []string
	trackedCount int
}

func (l *listing) tracked() []string   { return l.all[:l.trackedCount] }
func (l *listing) untracked() []string { return l.all[l.trackedCount:] }

// listTracked returns the files that git tracks, in order. A folder in no repository has none.
func (c *Checkout) listTracked() ([]string, error) {
	output, err := c.git("ls-files", "-z")
	if err != nil && c.hasRepository() {
		return nil, err
	}
	// A file in conflict is listed once for each side.
	return slices.Compact(splitPaths(output)), nil
}

func (c *Checkout) hasRepository() bool {
	_, err := os.Stat(c.onDisk(".git"))
	return err == nil
}

// list reads the folders itself, on every core, and asks git only about what it does not track.
// That is faster than `git ls-files --others`.
func (c *Checkout) list() (*listing, error) {
	tracked, err := c.tracked()
	if err != nil {
		return nil, err
	}
	files := &listing{all: tracked, trackedCount: len(tracked)}
	var gitArgs []string
	if len(tracked) == 0 && !c.hasRepository() {
		// The folder is in no repository, or in one that may ignore it. An empty one lets git read just its own .gitignore files.
		empty, err := os.MkdirTemp("", "lacuna-git-")
		if err != nil {
			return nil, err
		}
		defer os.RemoveAll(empty) //nolint:errcheck // The system clears its temporary folder.
		if _, err = c.git("init", "--quiet", "--bare", "--template=", empty); err != nil {
			return nil, err
		}
		gitArgs = []string{"--git-dir", empty, "--work-tree", "."}
	}
	for folders := foldersOf(tracked); len(folders) > 0; {
		unknown := slices.Concat(iter.Map(folders, func(folder *string) []string { return c.unknownIn(*folder, tracked) })...)
		if unknown, err = c.notIgnored(unknown, gitArgs); err != nil {
			return nil, err
		}
		folders = nil
		for _, name := range unknown {
			if info, err := os.Lstat(c.onDisk(name)); err != nil || !info.IsDir() {
				files.all = append(files.all, name)
			} else if _, err := os.Lstat(c.onDisk(name + "/.git")); err != nil {
				folders = append(folders, name+"/")
			}
		}
	}
	slices.Sort(files.untracked())
	return files, nil
}

// foldersOf lists every folder above some sorted paths, each with a slash at its end. The root is "".
func foldersOf(paths []string) []string {
	folders := []string{""}
	for i, name := range paths {
		for end := strings.LastIndexByte(name, '/'); end >= 0; end = strings.LastIndexByte(name[:end], '/') {
			if i > 0 && strings.HasPrefix(paths[i-1], name[:end+1]) {
				break
			}
			folders = append(folders, name[:end+1])
		}
	}
	return folders
}

// unknownIn returns the paths of a folder's entries that are not among the tracked paths, nor folders above one.
func (c *Checkout) unknownIn(folder string, tracked []string) (unknown []string) {
	// A folder that was deleted, is outside a sparse checkout or cannot be read has nothing to add, as for git.
	names, err := appendNames(make([]string, 0, 64), c.root+"/"+folder)
	if errors.Is(err, syscall.EINTR) {
		return c.unknownIn(folder, tracked)
	}
	inside := startingWith(tracked, folder)
	for _, name := range names {
		_, isFile := slices.BinarySearchFunc(inside, name, func(path, name string) int { return strings.Compare(path[len(folder):], name) })
		if !isFile && name != ".git" && len(startingWith(inside, folder+name+"/")) == 0 {
			unknown = append(unknown, folder+name)
		}
	}
	return unknown
}

func startingWith(sorted []string, prefix string) []string {
	rest := sorted[sort.SearchStrings(sorted, prefix):]
	return rest[:sort.Search(len(rest), func(i int) bool { return !strings.HasPrefix(rest[i], prefix) })]
}

func (c *Checkout) notIgnored(paths, gitArgs []string) ([]string, error) {
	if len(paths) == 0 {
		return nil, nil
	}
	// With ./ before it, a name that starts with a colon is no pattern.
	input := "./" + strings.Join(paths, "\x00./") + "\x00"
	output, err := c.gitWithInput(input, append(gitArgs, "check-ignore", "-z", "--stdin", "--no-index")...)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok && exit.ExitCode() == 1 {
		return paths, nil // None is ignored.
	}
	ignored := map[string]bool{}
	for _, name := range splitPaths(output) {
		ignored[strings.TrimPrefix(name, "./")] = true
	}
	return slices.DeleteFunc(paths, func(name string) bool { return ignored[name] }), err
}
