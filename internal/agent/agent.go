// Package agent puts the gate inside coding agents: the hook, what earlier
// sessions left open, counts per model, and the local MCP server.
package agent

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"os"
	"path/filepath"
	"time"

	"github.com/lacuna-critic/lacuna/critic"
)

// Marker opens everything that Lacuna says to an agent. The transcript readers
// know it, and never take such text for a request.
const Marker = "[lacuna]"

// Agent reads one user's sessions. It is safe for concurrent use, and any
// number of processes may share its data folder.
type Agent struct {
	// Home holds the hosts' folders; Data, Lacuna's own files.
	Home, Data string
	// Build identifies the binary. Summaries that another one cached are not used.
	Build string
	// Expiry is how long a gap is carried forward.
	Expiry time.Duration

	Read func(paths ...string) (*critic.Record, error)
	// Rules returns the rules-only critic for a folder, and Config identifies its settings.
	Rules  func(dir string) (*critic.Critic, error)
	Config func(dir string) string
	// Model returns the model that may read a host's sessions, or nil if the user has chosen none.
	Model func(host string) (Model, error)
	// Recall stands in for the model with its earlier findings, and sends nothing.
	Recall critic.Model
	Redact func(text string) string
	// Line makes a record's text safe to show on one line.
	Line   func(text string) string
	Prompt func(gaps []critic.Gap) string
}

// DefaultExpiry outlasts a week away, and little work is still wanted after it.
const DefaultExpiry = 14 * 24 * time.Hour

// path names a file of this package in the data folder.
func (a *Agent) path(parts ...string) string {
	return filepath.Join(append([]string{a.Data, "agent"}, parts...)...)
}

// fileName turns text that a host supplied into a name that is safe on any file system.
func fileName(text string) string {
	sum := sha256.Sum256([]byte(text))
	return hex.EncodeToString(sum[:16])
}

// writeFile replaces a file in one step, readable by its owner alone. It does not
// wait for the disk: that would cost a hook more than the rest of its work.
func writeFile(path string, content []byte) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	file, err := os.CreateTemp(filepath.Dir(path), ".new-*")
	if err != nil {
		return err
	}
	_, err = file.Write(content)
	if err = cmp.Or(err, file.Close()); err == nil {
		err = os.Rename(file.Name(), path)
	}
	if err != nil {
		_ = os.Remove(file.Name())
	}
	return err
}

// textLimit bounds, in bytes, each piece of a transcript that is shown or stored.
const textLimit = 300

// excerpt is the start of text, on one safe line.
func (a *Agent) excerpt(text string, limit int) string { return a.Line(critic.Clip(text, limit)) }
