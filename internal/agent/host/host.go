// Package host knows the coding agents that Lacuna runs inside: their hook
// protocols, their settings files and where they keep transcripts.
package host

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Host is a coding agent.
type Host struct {
	// Name is how commands and JSON spell it.
	Name  string
	Title string

	aliases []string
	// folder is its settings folder, in the user's home and in a project.
	folder string
	// folderVariable moves the user's folder; homeVariable moves the home that holds it.
	folderVariable, homeVariable string
	// transcripts are globs under the user's folder.
	transcripts []string
	// hooksFile is empty for a host whose sessions are only scanned.
	hooksFile string
	events    []string
	// timeout is in the host's own unit.
	timeout int
}

// The hosts.
var (
	Claude = &Host{
		Name: "claude-code", Title: "Claude Code", aliases: []string{"claude"},
		folder: ".claude", folderVariable: "CLAUDE_CONFIG_DIR",
		transcripts: []string{"projects/*/*.jsonl"},
		hooksFile:   "settings.json", events: []string{"Stop", "SessionStart"}, timeout: 60,
	}
	Codex = &Host{
		Name: "codex", Title: "Codex", aliases: []string{"codex-cli"},
		folder: ".codex", folderVariable: "CODEX_HOME",
		transcripts: []string{"sessions/*/*/*/rollout-*.jsonl*", "archived_sessions/rollout-*.jsonl*"},
		hooksFile:   "hooks.json", events: []string{"Stop", "SessionStart"}, timeout: 60,
	}
	Gemini = &Host{
		Name: "gemini-cli", Title: "Gemini CLI", aliases: []string{"gemini"},
		folder: ".gemini", homeVariable: "GEMINI_CLI_HOME",
		transcripts: []string{"tmp/*/chats/session-*.json*"},
		hooksFile:   "settings.json", events: []string{"AfterAgent", "SessionStart"}, timeout: 60_000,
	}
	Cursor = &Host{
		Name: "cursor", Title: "Cursor",
		folder:      ".cursor",
		transcripts: []string{"projects/*/agent-transcripts/*/*.jsonl", "projects/*/agent-transcripts/*.jsonl"},
		hooksFile:   "hooks.json", events: []string{"stop", "afterAgentResponse", "sessionStart"}, timeout: 60,
	}
	Copilot = &Host{
		Name: "copilot-cli", Title: "Copilot CLI", aliases: []string{"copilot"},
		folder: ".copilot", folderVariable: "COPILOT_HOME",
		transcripts: []string{"session-state/*/events.jsonl"},
	}
)

// All lists the hosts whose sessions can be found; Hooked, those that can run the hook.
var (
	All    = []*Host{Claude, Codex, Gemini, Cursor, Copilot}
	Hooked = []*Host{Claude, Codex, Gemini, Cursor}
)

// Named returns the one of hosts that a user means by name.
func Named(name string, hosts []*Host) (*Host, error) {
	folded := strings.ToLower(name)
	for _, h := range hosts {
		if h.Name == folded || slices.Contains(h.aliases, folded) {
			return h, nil
		}
	}
	return nil, fmt.Errorf("unknown host %q: choose one of %s", name, strings.Join(Names(hosts), ", "))
}

// Names lists the hosts by name.
func Names(hosts []*Host) []string {
	names := make([]string, len(hosts))
	for i, h := range hosts {
		names[i] = h.Name
	}
	return names
}

// Title is the name of a host as people write it.
func Title(name string) string {
	if h, err := Named(name, All); err == nil {
		return h.Title
	}
	return name
}

func (h *Host) userFolder(home string) string {
	return cmp.Or(os.Getenv(h.folderVariable), filepath.Join(cmp.Or(os.Getenv(h.homeVariable), home), h.folder))
}
