package critic

import (
	"fmt"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/bmatcuk/doublestar/v4"
)

// OwedFile is a test file that must execute, or an artifact that must be made. Only a look
// at the checkout can tell whether it was, so only a stage's Found meets it.
type OwedFile struct {
	// Kind is KindTest or KindWrite.
	Kind Kind   `json:"kind"`
	Path string `json:"path"`
	// State is Excused or Unverifiable where the file's absence is no gap.
	State State `json:"state,omitempty"`
	// Why is the likely cause of its absence, or the excuse.
	Why string `json:"why,omitempty"`
	// Language is set where no report is about the file's language. All such files are one gap, and Why says how to get a report.
	Language string `json:"language,omitempty"`
	At       Place  `json:"at,omitzero"`
}

// When is part of a project's definition of done. After the last change to a file that matches
// a glob of Changed, each command of Run must pass. A file must also change for each glob of Change.
type When struct {
	Changed []string `json:"changed"`
	Run     []string `json:"run,omitempty"`
	Change  []string `json:"change,omitempty"`
	// Last is the latest such change that the checkout shows. A record's own edits count as well.
	Last *Change `json:"last,omitempty"`
	At   Place   `json:"at,omitzero"`
}

// Change is a file of a checkout, and when it changed.
type Change struct {
	Path string    `json:"path"`
	Time time.Time `json:"time"`
}

// identity keeps an entry that a change brought into force apart from a later post's, which may show none.
func (w When) identity() string { return fmt.Sprint(w.Changed, w.Run, w.Change, w.Last != nil) }

// Concerns reports whether a change to the file brings the entry into force.
func (w When) Concerns(file string) bool {
	return file != "" && slices.ContainsFunc(w.Changed, func(glob string) bool { return MatchesGlob(glob, file) })
}

// MatchesGlob reports whether a glob matches a path from a project's root, or a folder
// above it. As in .gitignore, a wildcard with no slash matches a name at any depth.
func MatchesGlob(glob, file string) bool {
	if !strings.Contains(glob, "/") && strings.Contains(glob, "*") {
		glob = "**/" + glob
	}
	glob = strings.TrimPrefix(path.Clean(glob), "/")
	return doublestar.MatchUnvalidated(glob, file) || doublestar.MatchUnvalidated(glob+"/**", file)
}
