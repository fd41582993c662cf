// Package repo reads from a checkout what a run owes, and turns it into part of
// the run's record. It is the only code that looks at a project's files for that,
// so a server never needs to.
package repo

import (
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"time"

	"go.yaml.in/yaml/v3"

	"github.com/lacuna-critic/lacuna/critic"
	"github.com/lacuna-critic/lacuna/internal/repo/testfiles"
)

// Options is what a project's .lacuna.yaml and the command line say.
type Options struct {
	// ConfigFile names the .lacuna.yaml in messages and places.
	ConfigFile string
	Declared   *yaml.Node
	// Except holds globs of test files that need not run.
	Except []string
	When   []critic.When
	// Base is the commit or branch that changes are counted from. Left empty, it is found.
	Base string
}

// Checkout is a project's folder as it was when it was opened.
type Checkout struct {
	// dir is as it was given, and root is absolute.
	dir, root string
	options   Options

	tracked      func() ([]string, error)
	trackedTests func() *testfiles.Inventory
	files        func() (*listing, error)
	tests        func() *testfiles.Inventory
	commitTime   func() time.Time
	uncommitted  func() map[string]bool
	lastMove     func() time.Time
	newestFile   func() time.Time
}

// Open starts reading the checkout in dir, which goes on while the caller reads the reports.
func Open(dir string, options Options) (*Checkout, error) {
	if info, err := os.Stat(dir); err != nil || !info.IsDir() {
		return nil, fmt.Errorf("%s is not a folder; name the checkout, such as . for this one", dir)
	}
	root, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	c := &Checkout{dir: dir, root: root, options: options}
	c.files, c.commitTime = sync.OnceValues(c.list), sync.OnceValue(c.readCommitTime)
	c.uncommitted, c.newestFile = sync.OnceValue(c.readUncommitted), sync.OnceValue(c.readNewestFile)
	c.lastMove = sync.OnceValue(c.readLastMove)
	c.tracked = sync.OnceValues(c.listTracked)
	c.trackedTests = sync.OnceValue(func() *testfiles.Inventory {
		tracked, _ := c.tracked()
		return testfiles.Find(root, tracked, options.Except)
	})
	c.tests = sync.OnceValue(func() *testfiles.Inventory {
		inventory := c.trackedTests()
		if files, err := c.files(); err == nil {
			return inventory.With(files.untracked())
		}
		return inventory
	})
	go c.tests()
	go c.commitTime()
	return c, nil
}

func (c *Checkout) onDisk(name string) string { return filepath.Join(c.root, name) }

// placeOf is where a file of the checkout stands, as seen from the working directory.
func (c *Checkout) placeOf(name string) critic.Place {
	return critic.Place{File: filepath.ToSlash(filepath.Join(c.dir, name)), Line: 1}
}

// relative returns a path from the checkout's root, with forward slashes.
func (c *Checkout) relative(path string) string {
	absolute, _ := filepath.Abs(path)
	if inside, err := filepath.Rel(c.root, absolute); err == nil {
		path = inside
	}
	return filepath.ToSlash(path)
}
