package agent

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"runtime"
	"slices"
	"strings"
	"sync"
	"time"

	concurrent "github.com/sourcegraph/conc/iter"

	"github.com/lacuna-critic/lacuna/critic"
	"github.com/lacuna-critic/lacuna/internal/agent/host"
)

// Query selects sessions. The zero value selects all of the user's.
type Query struct {
	// Paths are files and folders to read in place of the hosts' own.
	Paths []string
	// Dir is any folder of the one repository wanted.
	Dir  string
	Host *host.Host
	// Model is part of a model's name, in any case.
	Model string
	// Since and Until select the sessions that were active between them.
	Since, Until time.Time

	// Budget bounds the bytes of uncached transcripts that are read, newest first. 0 is no bound.
	Budget int64
	// Progress, where set, is told of each transcript read. Calls do not overlap.
	Progress func(done, total int)
}

// History is what a set of sessions owed, and what became of it.
type History struct {
	// Sessions and Gaps are newest first.
	Sessions []*Session
	Gaps     []*Gap
	// Unreadable holds an error for each transcript that could not be judged.
	Unreadable []error
	// Partial is set if the budget left older transcripts out.
	Partial bool
}

// Tally adds up every session's counts.
func (h *History) Tally() Tally {
	var total Tally
	for _, s := range h.Sessions {
		total.add(s.Tally())
	}
	return total
}

// Skimmed counts the sessions that no model has read to the end.
func (h *History) Skimmed() int {
	skimmed := 0
	for _, s := range h.Sessions {
		if !slices.Contains(s.Critics, critic.ModelCritic) {
			skimmed++
		}
	}
	return skimmed
}

// SkimmedNote says which sessions had only the rules, and how to change that. It is empty if there are none.
func (h *History) SkimmedNote() string {
	if h.Skimmed() == 0 {
		return ""
	}
	return fmt.Sprintf("Prose was only skimmed in %d of %d sessions. To have a model read it: LACUNA_MODEL=claude-code lacuna scan --model",
		h.Skimmed(), len(h.Sessions))
}

// Scan judges the selected sessions with the rules and the model's earlier findings,
// or recalls how they were judged. It sends nothing.
func (a *Agent) Scan(ctx context.Context, q Query) (*History, error) {
	transcripts, err := a.find(q)
	if err != nil {
		return nil, err
	}
	a.removeOldFiles()
	a = a.withFixedConfig()
	history := a.load(ctx, transcripts, q)
	dropCopiedHistory(history.Sessions)
	// Any host or model may keep a promise, so the other filters come afterwards.
	a.markKeptLater(ctx, history, q.Budget)
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	a.markDismissed(history.Sessions)
	history.Sessions = slices.DeleteFunc(history.Sessions, func(s *Session) bool { return !q.selects(s) })
	history.Gaps = gapsOf(history.Sessions)
	return history, nil
}

// withFixedConfig returns an agent that reads each folder's settings once.
func (a *Agent) withFixedConfig() *Agent {
	fixed := *a
	rules := memo(func(dir string) func() (*critic.Critic, error) {
		return sync.OnceValues(func() (*critic.Critic, error) { return a.Rules(dir) })
	})
	fixed.Config, fixed.Rules = memo(a.Config), func(dir string) (*critic.Critic, error) { return rules(dir)() }
	return &fixed
}

// entry is a transcript on its way to being a summary.
type entry struct {
	transcript host.Transcript
	origin     host.Origin
	session    *Session
	err        error
}

// minReadCost is what opening, judging and caching a tiny transcript costs, in bytes read.
const minReadCost = 48 << 10

func (a *Agent) load(ctx context.Context, transcripts []host.Transcript, q Query) *History {
	repository := memo(Repository)
	wanted := func(dir string) bool { return q.Dir == "" || repository(dir) == repository(q.Dir) }
	history := &History{}
	var entries, pending []*entry
	var spent int64
	for e := range a.lookUp(ctx, transcripts, q.Dir != "") {
		if e.origin.Subagent || e.origin.Dir != "" && !wanted(e.origin.Dir) {
			continue
		}
		if e.session == nil {
			// Older sessions are left out too, because this unread one may have done what they left open.
			if history.Partial = q.Budget > 0 && spent >= q.Budget; history.Partial {
				break
			}
			pending, spent = append(pending, e), spent+max(e.transcript.Size, minReadCost)
		}
		entries = append(entries, e)
	}
	a.judgeAll(ctx, pending, q.Progress)

	for _, e := range entries {
		switch {
		case e.err != nil:
			history.Unreadable = append(history.Unreadable, e.err)
		case e.session != nil && e.session.ID != "" && wanted(e.session.Dir):
			e.session.Repository = repository(e.session.Dir)
			history.Sessions = append(history.Sessions, e.session)
		}
	}
	slices.SortStableFunc(history.Sessions, func(a, b *Session) int { return b.Ended.Compare(a.Ended) })
	return history
}

// lookUp yields what can be learnt of each transcript without judging it. It works
// in batches, so a caller that stops early has not paid for the rest.
func (a *Agent) lookUp(ctx context.Context, transcripts []host.Transcript, filtersByDir bool) iter.Seq[*entry] {
	return func(yield func(*entry) bool) {
		for batch := range slices.Chunk(transcripts, 64) {
			entries := make([]*entry, len(batch))
			for i, t := range batch {
				entries[i] = &entry{transcript: t}
			}
			inParallel(ctx, entries, func(e *entry) {
				if e.session, e.origin.Dir = a.cached(e.transcript); e.origin.Dir != "" {
					return
				}
				// Reading a Claude Code transcript gives its folder anyway, so the folder is needed early only to filter by it.
				if e.transcript.Host == host.Claude && !filtersByDir {
					return
				}
				// A summary made from a bare path lacks the folder that only its host knows.
				if e.origin = e.transcript.Origin(); e.origin.Dir != "" {
					e.session = nil
				}
			})
			for _, e := range entries {
				if !yield(e) {
					return
				}
			}
		}
	}
}

func (a *Agent) judgeAll(ctx context.Context, pending []*entry, progress func(done, total int)) {
	var mutex sync.Mutex
	done := 0
	inParallel(ctx, pending, func(e *entry) {
		e.session, e.err = catchPanic(func() (*Session, error) { return a.judgeFile(ctx, e.transcript, e.origin.Dir) })
		// Yield to the garbage collector, which gets little time while every core is busy and then slows the scan for longer.
		runtime.Gosched()
		if progress != nil {
			mutex.Lock()
			defer mutex.Unlock()
			done++
			progress(done, len(pending))
		}
	})
}

// judgeFile summarises a transcript. One with no conversation has a summary with no id.
func (a *Agent) judgeFile(ctx context.Context, t host.Transcript, dir string) (*Session, error) {
	s := &Session{Path: t.Path, Dir: dir, transcript: t}
	r, err := a.read(t, dir)
	if err == nil {
		result, err := a.passOffline(ctx, r)
		if err != nil {
			return nil, err
		}
		s = a.summarise(r, result)
	} else if !errors.Is(err, errNoConversation) {
		return nil, err
	}
	a.cache(s)
	return s, nil
}

// selects reports whether the query selects the session, and drops other models' obligations from it.
func (q Query) selects(s *Session) bool {
	if s.Ended.Before(q.Since) || !q.Until.IsZero() && s.Started.After(q.Until) || q.Host != nil && s.Host != q.Host.Name {
		return false
	}
	if q.Model == "" {
		return true
	}
	matches := func(model string) bool { return strings.Contains(strings.ToLower(model), strings.ToLower(q.Model)) }
	s.Counts = slices.DeleteFunc(s.Counts, func(c Count) bool { return !matches(c.Model) })
	s.Open = slices.DeleteFunc(s.Open, func(item *Item) bool { return !matches(item.By) })
	return len(s.Counts) > 0 || slices.ContainsFunc(s.Models, matches)
}

// inParallel shares the items among the cores. A panic surfaces in the caller, where a hook can fail open.
func inParallel[T any](ctx context.Context, items []T, work func(T)) {
	concurrent.ForEach(items, func(item *T) {
		if ctx.Err() == nil {
			work(*item)
		}
	})
}

// memo returns a function that calls lookup about once for each key. Thousands of
// sessions share a few folders.
func memo[T any](lookup func(key string) T) func(string) T {
	var known sync.Map
	return func(key string) T {
		value, ok := known.Load(key)
		if !ok {
			value, _ = known.LoadOrStore(key, lookup(key))
		}
		return value.(T)
	}
}
