// Package view shows a history of sessions: as text, as JSON and as one HTML file.
package view

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"mvdan.cc/sh/v3/syntax"

	"github.com/lacuna-critic/lacuna/critic"
	"github.com/lacuna-critic/lacuna/internal/agent"
)

// View renders one history.
type View struct {
	*agent.History
	Agent *agent.Agent
	// Color makes the text use ANSI colours.
	Color bool
	// All makes the text list every obligation of every session.
	All bool
	// Paths holds the files and folders that were scanned in place of the hosts' own.
	Paths []string
}

// JSON writes every session with all its obligations, and the gaps still open.
func (v View) JSON(w io.Writer) error {
	type session struct {
		*agent.Session
		// These hide the session's own fields, which serve the cache.
		Open        *struct{}     `json:"open,omitempty"`
		Did         *struct{}     `json:"did,omitempty"`
		First       *struct{}     `json:"first_message,omitempty"`
		Obligations []*agent.Item `json:"obligations"`
	}
	sessions := make([]session, len(v.Sessions))
	for i, s := range v.Sessions {
		sessions[i] = session{Session: s, Obligations: append([]*agent.Item{}, s.Items()...)}
	}
	return writeJSON(w, map[string]any{
		"gaps": v.Gaps, "sessions": sessions, "totals": v.Tally(), "unreadable": len(v.Unreadable), "skimmed": v.Skimmed(),
	})
}

// Handoff writes the open gaps as a prompt for any agent.
func (v View) Handoff(w io.Writer) error {
	_, err := io.WriteString(w, cmp.Or(v.Agent.Handoff(v.Gaps), "No gaps are open.\n"))
	return err
}

// StatsJSON writes each model's counts and intervals.
func (v View) StatsJSON(w io.Writer) error {
	return writeJSON(w, map[string]any{"models": v.Stats(), "sessions": len(v.Sessions), "skimmed": v.Skimmed()})
}

func writeJSON(w io.Writer, value any) error {
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	return encoder.Encode(value)
}

// owing returns the sessions that owed anything.
func (v View) owing() []*agent.Session {
	return slices.DeleteFunc(slices.Clone(v.Sessions), func(s *agent.Session) bool { return len(s.Counts) == 0 })
}

func isClosed(item *agent.Item) bool { return !item.Owed() }

// owed returns the session's gaps that are still open.
func owed(s *agent.Session) []*agent.Item { return slices.DeleteFunc(slices.Clone(s.Open), isClosed) }

// noun is what an obligation is called, whether or not it was met.
func noun(category critic.Category) string {
	switch category {
	case critic.CommitmentDropped:
		return "promise"
	case critic.RequestNotDone:
		return "request"
	case critic.ClaimWithoutEvidence:
		return "claim"
	case critic.CapabilityNeverRan:
		return "plan"
	case critic.SourceListedNotRead:
		return "source"
	case critic.SubsetCoverage:
		return "coverage"
	default:
		return "check"
	}
}

// outcome is what became of an obligation.
type outcome struct {
	// Class is kept, failed, gap or aside.
	Class, Mark, Label string
}

func outcomeOf(item *agent.Item) outcome {
	switch {
	case item.Outcome == critic.Succeeded:
		return outcome{"kept", "✓", "evidence"}
	case item.Outcome == critic.Failed:
		return outcome{"failed", "!", "evidence"}
	case item.State == critic.Discharged:
		return outcome{"aside", "·", "evidence"}
	case item.Owed():
		return outcome{"gap", "✗", "no evidence"}
	case item.KeptIn != "":
		return outcome{"kept", "✓", "done in a later session"}
	case item.Dismissed:
		return outcome{"aside", "–", "dismissed"}
	default:
		return outcome{"aside", "–", string(item.State)}
	}
}

// detail follows an outcome's label.
func detail(item *agent.Item) string {
	if item.KeptIn != "" {
		return item.KeptIn
	}
	return item.Evidence
}

// judge says what part the model had in an obligation. It is empty where the rules alone judged it.
func judge(item *agent.Item) string {
	switch {
	case item.Cleared:
		return "a rule's gap, cleared by the model"
	case item.Rule == critic.ModelCritic:
		return "judged by the model"
	default:
		return ""
	}
}

// closedLater returns the session's gaps that a later session or a dismissal has closed.
func closedLater(s *agent.Session) []*agent.Item {
	return slices.DeleteFunc(slices.Clone(s.Open), (*agent.Item).Owed)
}

// dismissal is the command that dismisses a gap, from any folder.
func (v View) dismissal(id string) string {
	command := "lacuna dismiss " + id
	for _, path := range v.Paths {
		if absolute, err := filepath.Abs(path); err == nil {
			path = absolute
		}
		quoted, _ := syntax.Quote(path, syntax.LangBash) // Only a NUL cannot be quoted, and no path has one.
		command += " --in " + quoted
	}
	return command
}

// short spells a path from the user's home, as a shell would take it.
func (v View) short(path string) string {
	if rest, inside := strings.CutPrefix(path, v.Agent.Home+string(filepath.Separator)); inside {
		return filepath.Join("~", rest)
	}
	return path
}

func moment(t time.Time) string { return t.Local().Format("2006-01-02 15:04") }

func count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprintf("%d %s", n, noun)
}

// percent keeps a decimal only where a rate would otherwise read as none or all.
func percent(share float64) string {
	if share > 0 && share < 0.095 || share > 0.995 && share < 1 {
		return fmt.Sprintf("%.1f%%", share*100)
	}
	return fmt.Sprintf("%.0f%%", share*100)
}

func (v View) countClosedLater() (closed int) {
	for _, s := range v.Sessions {
		closed += len(closedLater(s))
	}
	return closed
}
