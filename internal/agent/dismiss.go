package agent

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"
)

// A dismissal is an empty file named for the gap, so no two writers can lose one.
const dismissedFolder = "dismissed"

func (a *Agent) isDismissed(id string) bool {
	_, err := os.Stat(a.path(dismissedFolder, id))
	return err == nil
}

func (a *Agent) markDismissed(sessions []*Session) {
	entries, _ := os.ReadDir(a.path(dismissedFolder))
	dismissed := make(map[string]bool, len(entries))
	for _, entry := range entries {
		dismissed[entry.Name()] = true
	}
	for _, s := range sessions {
		for _, item := range s.Open {
			item.Dismissed = dismissed[item.ID]
		}
	}
}

// keepDismissals moves a dismissal to a gap's new id, before s replaces the summary that knows the old one.
// An id changes when another release, or the model in place of a rule, reads the same words differently.
func (a *Agent) keepDismissals(s *Session) {
	if len(s.Open) == 0 {
		return
	}
	content, _ := os.ReadFile(a.summaryPath(s.transcript))
	head, _, _ := bytes.Cut(content, []byte("\n"))
	var earlier Session
	_ = json.Unmarshal(head, &earlier)
	for _, old := range earlier.Open {
		if slices.ContainsFunc(s.Open, func(item *Item) bool { return item.ID == old.ID }) || !a.isDismissed(old.ID) {
			continue
		}
		for _, item := range s.Open {
			sameWords := strings.Contains(item.Quote, old.Quote) || strings.Contains(old.Quote, item.Quote)
			if sameWords && item.Line == old.Line && item.Category == old.Category {
				_ = writeFile(a.path(dismissedFolder, item.ID), nil)
			}
		}
	}
}

// Dismiss drops the gaps that ids name, or with undo brings them back. An id may
// be cut short. Each gap goes with its earlier recurrences; a later one is new.
// If any id is wrong, nothing changes.
func (a *Agent) Dismiss(ctx context.Context, q Query, ids []string, undo bool) ([]*Gap, error) {
	history, err := a.Scan(ctx, q)
	if err != nil {
		return nil, err
	}
	for _, s := range history.Sessions {
		for _, item := range s.Open {
			item.Dismissed = false
		}
	}
	all := gapsOf(history.Sessions)
	gaps := make([]*Gap, len(ids))
	for i, id := range ids {
		if gaps[i], err = gapNamed(all, id); err != nil {
			return nil, err
		}
	}
	for _, gap := range gaps {
		for _, item := range gap.items {
			path := a.path(dismissedFolder, item.ID)
			if !undo {
				err = writeFile(path, nil)
			} else if err = os.Remove(path); errors.Is(err, fs.ErrNotExist) {
				err = nil
			}
			if err != nil {
				return nil, err
			}
		}
	}
	return gaps, nil
}

func gapNamed(gaps []*Gap, id string) (*Gap, error) {
	const prefix, leastDigits = "gap_", 4
	digits := strings.TrimPrefix(strings.ToLower(strings.Trim(id, "[] ")), prefix)
	if len(digits) < leastDigits {
		return nil, fmt.Errorf("%q is too short for a gap's id: give at least %d digits", id, leastDigits)
	}
	named := slices.DeleteFunc(slices.Clone(gaps), func(gap *Gap) bool {
		return !slices.ContainsFunc(gap.items, func(item *Item) bool { return strings.HasPrefix(item.ID, prefix+digits) })
	})
	switch len(named) {
	case 0:
		return nil, fmt.Errorf("no open gap has the id %q: `lacuna scan` lists them", id)
	case 1:
		return named[0], nil
	default:
		return nil, fmt.Errorf("%q could be any of %d gaps: give more of the id", id, len(named))
	}
}
