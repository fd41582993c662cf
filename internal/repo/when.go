package repo

import (
	"errors"
	"maps"
	"path"
	"slices"
	"sync"

	"github.com/lacuna-critic/lacuna/critic"
)

// changeList lists changed files. It asks git once, however many entries of when need it.
type changeList func() ([]string, error)

// changesFor lists the files that this run is about, for one entry of when: those of the branch or,
// on the base branch itself, the uncommitted ones if any of them count, or else the last commit's.
// ofBranch is nil on the base branch.
func (c *Checkout) changesFor(when *critic.When, ofBranch, ofLastCommit changeList) ([]string, error) {
	uncommitted := slices.Sorted(maps.Keys(c.uncommitted()))
	switch {
	case c.commitTime().IsZero():
		// With no history, every file is new.
		files, err := c.files()
		return files.all, err
	case ofBranch != nil:
		return ofBranch()
	case slices.ContainsFunc(uncommitted, when.Concerns):
		return uncommitted, nil
	}
	changed, err := ofLastCommit()
	if errors.Is(err, errShallow) && len(when.Change) == 0 {
		// To owe the commands whatever changed errs on the safe side.
		files, err := c.files()
		return files.all, err
	}
	return changed, err
}

// addWhen declares each entry of when with the last change that brings it into force, and finds the files that changed too.
func (c *Checkout) addWhen(found *findings) error {
	if len(c.options.When) == 0 {
		return nil
	}
	branchPoint, err := c.branchPoint()
	if err != nil {
		return err
	}
	var ofBranch changeList
	if branchPoint != "" {
		ofBranch = sync.OnceValues(func() ([]string, error) { return c.changedSince(branchPoint) })
	}
	ofLastCommit := sync.OnceValues(c.lastCommitChanges)
	for _, when := range c.options.When {
		changed, err := c.changesFor(&when, ofBranch, ofLastCommit)
		if err != nil {
			return err
		}
		for _, name := range changed {
			if !when.Concerns(name) {
				continue
			}
			at := c.changeTime(name)
			// Deleting a file changes its folder.
			for folder := name; at.IsZero() && folder != "."; {
				folder = path.Dir(folder)
				if at = modified(c.onDisk(folder)); !c.uncommitted()[name] {
					at = c.commitTime()
				}
			}
			if when.Last == nil || at.After(when.Last.Time) {
				when.Last = &critic.Change{Path: name, Time: at}
			}
		}
		if files, _ := c.files(); when.Last == nil && !slices.ContainsFunc(files.all, when.Concerns) {
			found.warn(when.At, "this entry of when asks for nothing, since no file of the checkout matches `changed`")
		}
		for _, glob := range when.Change {
			if slices.ContainsFunc(changed, func(name string) bool { return critic.MatchesGlob(glob, name) && !modified(c.onDisk(name)).IsZero() }) {
				found.add(critic.KindWrite, glob)
			}
		}
		found.Declared.When = append(found.Declared.When, when)
	}
	return nil
}
