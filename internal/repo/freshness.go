package repo

import (
	"os"
	"strings"
	"time"

	"github.com/lacuna-critic/lacuna/internal/repo/steps"
)

// slack allows for archives and file systems that keep times to two seconds.
const slack = 2 * time.Second

func clearlyAfter(a, b time.Time) bool { return a.Sub(b) > slack }

// modified returns when a file was last written, or zero.
func modified(path string) time.Time {
	info, err := os.Stat(path)
	if err != nil {
		return time.Time{}
	}
	return info.ModTime()
}

func (c *Checkout) readNewestFile() (newest time.Time) {
	tracked, _ := c.tracked() // Expand reports the error.
	for _, name := range tracked {
		if written := modified(c.onDisk(name)); written.After(newest) {
			newest = written
		}
	}
	return newest
}

// committedAfter reports whether work done at t was done on older code than HEAD. The commit's time alone does not
// show that, since work is often committed after its tests. Nor do the files' times alone, since each job of a
// pipeline has a new clone. So both must be later than t.
func (c *Checkout) committedAfter(t time.Time) bool {
	return clearlyAfter(c.commitTime(), t) && clearlyAfter(c.newestFile(), t)
}

// movedAfter reports whether this clone has gone to other code since a time, by a commit, a pull or a change of branch.
func (c *Checkout) movedAfter(t time.Time) bool {
	return c.lastMove().After(t) && c.newestFile().After(t)
}

// readLastMove returns when HEAD last moved, or zero.
func (c *Checkout) readLastMove() time.Time {
	log, _ := c.git("rev-parse", "--path-format=absolute", "--git-path", "logs/HEAD")
	return modified(strings.TrimSpace(log))
}

// changeTime returns the latest time at which a file can have got its present content.
func (c *Checkout) changeTime(name string) time.Time {
	written, committed := modified(c.onDisk(name)), c.commitTime()
	if committed.IsZero() || written.Before(committed) || c.uncommitted()[name] {
		return written
	}
	return committed
}

// changedAfter reports whether a file that was last written at one time has changed since another.
func (c *Checkout) changedAfter(name string, written, t time.Time) bool {
	// The first test spares asking git about nearly every file.
	return clearlyAfter(written, t) && clearlyAfter(c.changeTime(name), t)
}

// leftOver says why a file written at a time is not from the run that began at start, or returns "".
func (c *Checkout) leftOver(written, start time.Time, run *steps.Run) string {
	switch {
	case written.Before(start):
		return "it was written before this run began"
	case !run.Includes(written) && c.committedAfter(written):
		return "it is older than the commit"
	default:
		return ""
	}
}
