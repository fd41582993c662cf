package repo

import (
	"errors"
	"io/fs"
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
	// unreadable holds the folders that could not be read, and so may hide untracked files.
	unreadable []string
}

func (l *listing) tracked() []string   { return l.all[:l.trackedCount] }
func (l *listing) untracked() []string { return l.all[l.trackedCount:] }

// listingRoom holds the paths of a large checkout without being copied as it fills. What stays empty uses no memory.
const listingRoom = 8 << 20

// listTracked returns the files that git tracks, in order. A folder in no repository has none.
func (c *Checkout) listTracked() ([]string, error) {
	var room strings.Builder
	room.Grow(listingRoom)
	output, err := c.runGit("", &room, "ls-files", "-z")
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
	// Git is asked about unknown paths only once no folder is left to read, since each question starts a process.
	var unknown []string
	for folders := []string{""}; len(folders) > 0; {
		read := iter.Map(folders, func(folder *string) contents { return c.readFolder(*folder, tracked) })
		folders = nil
		for _, found := range read {
			folders, unknown = append(folders, found.trackedFolders...), append(unknown, found.unknown...)
			files.unreadable = append(files.unreadable, found.unreadable...)
		}
		if len(folders) > 0 {
			continue
		}
		if unknown, err = c.notIgnored(unknown, gitArgs); err != nil {
			return nil, err
		}
		for _, name := range unknown {
			if !isFolder(c.onDisk(name)) {
				files.all = append(files.all, name)
			} else if _, err := os.Lstat(c.onDisk(name + "/.git")); err != nil {
				folders = append(folders, name+"/")
			}
		}
		unknown = nil
	}
	slices.Sort(files.untracked())
	return files, nil
}

// isFolder is false for a link to a folder.
func isFolder(path string) bool {
	info, err := os.Lstat(path)
	return err == nil && info.IsDir()
}

// contents is what a folder holds, beside tracked files. The path of a folder ends in a slash, unless it is unknown.
type contents struct{ trackedFolders, unknown, unreadable []string }

// readFolder takes the folder's path with a slash at its end, or "" for the root.
func (c *Checkout) readFolder(folder string, tracked []string) (found contents) {
	inside := startingWith(tracked, folder)
	isTrackedFile := func(name string) bool {
		_, is := slices.BinarySearchFunc(inside, name, func(path, name string) int { return strings.Compare(path[len(folder):], name) })
		return is
	}
	err := eachEntry(c.root+"/"+folder, func(name string, isFolder bool) {
		switch {
		case name == ".git", !isFolder && isTrackedFile(name):
		case isFolder && len(startingWith(inside, folder+name+"/")) > 0:
			found.trackedFolders = append(found.trackedFolders, folder+name+"/")
		default:
			found.unknown = append(found.unknown, strings.Clone(folder+name))
		}
	})
	if errors.Is(err, syscall.EINTR) {
		return c.readFolder(folder, tracked)
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		found.unreadable = []string{folder}
	}
	return found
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
	output, err := c.runGit(input, new(strings.Builder), append(gitArgs, "check-ignore", "-z", "--stdin", "--no-index")...)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok && exit.ExitCode() == 1 {
		return paths, nil // None is ignored.
	}
	ignored := map[string]bool{}
	for _, name := range splitPaths(output) {
		ignored[strings.TrimPrefix(name, "./")] = true
	}
	return slices.DeleteFunc(paths, func(name string) bool { return ignored[name] }), err
}
