package repo

import (
	"errors"
	"maps"
	"os"
	"os/exec"
	"path"
	"slices"
	"strings"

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

// list reads the folders itself, on every core, and asks git only about what it does not track.
// That is faster than `git ls-files --others`.
func (c *Checkout) list() (*listing, error) {
	output, err := c.git("ls-files", "-z")
	_, noRepository := os.Stat(c.onDisk(".git"))
	if err != nil && noRepository == nil {
		return nil, err
	}
	// A file in conflict is listed once for each side.
	files := &listing{all: slices.Compact(splitPaths(output))}
	files.trackedCount = len(files.all)

	var gitArgs []string
	if files.trackedCount == 0 && noRepository != nil {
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
	known := namesByFolder(files.all)
	for folders := slices.Collect(maps.Keys(known)); len(folders) > 0; {
		unknown := slices.Concat(iter.Map(folders, func(folder *string) []string { return c.unknownIn(*folder, known[*folder]) })...)
		if unknown, err = c.notIgnored(unknown, gitArgs); err != nil {
			return nil, err
		}
		folders = nil
		for _, name := range unknown {
			if info, err := os.Lstat(c.onDisk(name)); err != nil || !info.IsDir() {
				files.all = append(files.all, name)
			} else if _, err := os.Lstat(c.onDisk(name + "/.git")); err != nil {
				folders = append(folders, name)
			}
		}
	}
	slices.Sort(files.untracked())
	return files, nil
}

// namesByFolder lists the files and folders directly in each folder, of which "." is the root.
func namesByFolder(paths []string) map[string][]string {
	names := map[string][]string{".": nil}
	var add func(folder string, inside ...string)
	add = func(folder string, inside ...string) {
		if _, known := names[folder]; !known {
			add(path.Dir(folder), path.Base(folder))
		}
		names[folder] = append(names[folder], inside...)
	}
	var siblings []string
	for i, name := range paths {
		slash := strings.LastIndexByte(name, '/')
		siblings = append(siblings, name[slash+1:])
		if i+1 == len(paths) || strings.LastIndexByte(paths[i+1], '/') != slash || paths[i+1][:slash+1] != name[:slash+1] {
			add(path.Dir(name), siblings...)
			siblings = siblings[:0]
		}
	}
	return names
}

// unknownIn returns the paths of a folder's entries that are not among the known names.
func (c *Checkout) unknownIn(folder string, known []string) (unknown []string) {
	opened, err := os.Open(c.onDisk(folder))
	if err != nil {
		return nil // It was deleted, or is outside a sparse checkout.
	}
	defer opened.Close() //nolint:errcheck // only read
	names, _ := opened.Readdirnames(-1)
	slices.Sort(known)
	for _, name := range names {
		if _, isKnown := slices.BinarySearch(known, name); !isKnown && name != ".git" {
			unknown = append(unknown, path.Join(folder, name))
		}
	}
	return unknown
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
