package repo

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/lacuna-critic/lacuna/internal/repo/steps"
)

// artifactTime returns when the newest file that is not empty was written, of those that a
// glob matches or that lie in a folder which it matches. Without one it says what is wrong.
func (c *Checkout) artifactTime(glob string) (newest time.Time, fault string) {
	matches, _ := doublestar.Glob(os.DirFS(c.root), glob)
	for _, match := range matches {
		// A link counts as what it leads to.
		target, _ := filepath.EvalSymlinks(c.onDisk(match))
		_ = filepath.WalkDir(target, func(name string, _ fs.DirEntry, _ error) error {
			if info, err := os.Stat(name); err == nil && info.Mode().IsRegular() && info.Size() > 0 && info.ModTime().After(newest) {
				newest = info.ModTime()
			}
			return nil
		})
	}
	switch {
	case len(matches) == 0:
		return newest, "it does not exist"
	case newest.IsZero():
		return newest, "it is empty"
	default:
		return newest, ""
	}
}

// artifactLeftOver says why an artifact is not from this run, or returns "".
func (c *Checkout) artifactLeftOver(written time.Time, run *steps.Run) string {
	if why := c.leftOver(written, run.Start, run); why != "" || run.Steps > 0 || written.After(run.CallerStart) && !run.CallerStart.IsZero() {
		return why
	}
	// No step says when the run began. So, as in make, the artifact is out of date if a source file is newer.
	files, _ := c.files()
	sources := files.tracked()
	if len(sources) == 0 {
		sources = files.all
	}
	if at := slices.IndexFunc(sources, func(name string) bool { return c.changedAfter(name, modified(c.onDisk(name)), written) }); at >= 0 {
		return sources[at] + " has changed since it was written"
	}
	return ""
}
