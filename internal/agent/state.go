package agent

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"

	"github.com/lacuna-critic/lacuna/internal/agent/host"
)

// state is what the hook remembers of one session. Its JSON is stored, so a
// field may be added but never renamed or retyped.
type state struct {
	// Raised holds the id of every gap that the hook has told the agent or the user about.
	Raised []string `json:"raised,omitempty"`
	// Blocked is set if the last stop was blocked.
	Blocked bool `json:"held,omitempty"`
	// Rounds counts the blocks in a row, and BlockedFor holds their gaps' fingerprints.
	Rounds     int      `json:"rounds,omitempty"`
	BlockedFor []string `json:"chain,omitempty"`
	// Jobs maps each running background job to the turn in which it was first seen.
	Jobs map[string]int `json:"jobs,omitempty"`
	// Message is Cursor's latest response, kept for its stop.
	Message string `json:"message,omitempty"`
	// ToldSkimmed is set once the user has been told that there is no model.
	ToldSkimmed bool `json:"told_skimmed,omitempty"`

	// The rest serves a hook in the background. Events counts the stops and prompts, which
	// tells it whether the session has moved on while the model was reading.
	Events int `json:"events,omitempty"`
	// Unanswered is the first turn whose stop has had no answer yet, or 0.
	Unanswered int `json:"unanswered,omitempty"`
	// Notice waits for the next prompt, since the host shows nothing that such a hook prints.
	Notice string `json:"notice,omitempty"`
}

// waitsOnJob reports whether this turn started a job that is still running. An
// older one, such as a development server, would switch the gate off for good.
func (s *state) waitsOnJob(jobs []string, turn int) bool {
	seen := s.Jobs
	s.Jobs = map[string]int{}
	waits := false
	for _, id := range jobs {
		since, known := seen[id]
		if !known {
			since = turn
		}
		s.Jobs[id], waits = since, waits || since == turn
	}
	return waits
}

const lockTimeout = 5 * time.Second

// withState changes a session's state under its lock. A host may run the hook
// twice at once, from two settings files.
func (a *Agent) withState(ctx context.Context, event host.Event, change func(*state)) error {
	path := a.path("state", fileName(event.Host.Name+"\x00"+event.Session))
	ctx, cancel := context.WithTimeout(ctx, lockTimeout)
	defer cancel()
	unlock, err := lock(ctx, path)
	if err != nil {
		return err
	}
	defer unlock()

	var s state
	before, _ := os.ReadFile(path)
	if json.Unmarshal(before, &s) != nil {
		// Starting afresh costs one more block at most.
		s, before = state{}, []byte("{}")
	}
	change(&s)
	after, err := json.Marshal(s)
	if err != nil || string(after) == string(before) {
		return err
	}
	return writeFile(path, after)
}

// lock waits until no other process holds the file at path.
func lock(ctx context.Context, path string) (unlock func(), err error) {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return nil, err
	}
	file := flock.New(path + ".lock")
	if _, err := file.TryLockContext(ctx, 5*time.Millisecond); err != nil {
		return nil, fmt.Errorf("lock %s: %w", file.Path(), err)
	}
	return func() { _ = file.Close() }, nil
}

// keepFor is how long the files of a session outlive its last use.
const keepFor = 90 * 24 * time.Hour

// removeOldFiles removes the files of long-finished sessions, once a day. Summaries quote
// transcripts, so they should not outlive them for ever.
func (a *Agent) removeOldFiles() {
	if info, err := os.Stat(a.path("tidied")); err == nil && time.Since(info.ModTime()) < 24*time.Hour {
		return
	}
	if writeFile(a.path("tidied"), nil) != nil {
		return
	}
	for _, folder := range []string{"state", "summaries", "elsewhere"} {
		entries, _ := os.ReadDir(a.path(folder))
		for _, entry := range entries {
			if info, err := entry.Info(); err == nil && time.Since(info.ModTime()) > keepFor {
				_ = os.Remove(a.path(folder, entry.Name()))
			}
		}
	}
}
