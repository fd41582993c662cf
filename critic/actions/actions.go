// Package actions says what a shell command or tool call did, and how it ended.
// It only reads commands; it never runs one.
package actions

import (
	"cmp"
	"slices"
	"strings"
	"sync"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/lacuna-critic/lacuna/critic"
)

// Interpreter implements critic.Interpreter. The zero value knows the usual tools.
type Interpreter struct {
	checks []ownCheck
	ignore []string
}

// ownCheck is a command of one project, with the kinds of check that it runs.
type ownCheck struct {
	argv  []string
	kinds []critic.Kind
}

// New returns an interpreter that also knows a project's own check commands,
// and the globs of paths whose edits do not make a check stale.
func New(checks map[string][]critic.Kind, ignore []string) *Interpreter {
	in := &Interpreter{ignore: ignore}
	for command, kinds := range checks {
		for _, step := range parseScript(command) {
			in.checks = append(in.checks, ownCheck{strings.Fields(commandText(step.argv)), kinds})
		}
	}
	// The most specific command must win.
	slices.SortFunc(in.checks, func(a, b ownCheck) int { return cmp.Or(len(b.argv)-len(a.argv), slices.Compare(a.argv, b.argv)) })
	return in
}

// Interpret returns what a call did.
func (in *Interpreter) Interpret(call *critic.Call) []critic.Action {
	actions := in.interpretTool(call)
	for i := range actions {
		action := &actions[i]
		if action.Outcome == "" {
			action.Outcome, action.Missing = toolOutcome(call)
		}
		// A merge on the forge leaves the checkout as it is.
		action.Inert = action.Inert || action.Kind == critic.KindMerge && !strings.HasPrefix(action.Command, "git ")
		if changes := action.Kind == critic.KindWrite || action.Kind == critic.KindDelete; changes && len(action.Targets) > 0 {
			action.Inert = action.Inert || !slices.ContainsFunc(action.Targets, func(path string) bool { return !in.inertIn(call.Dir, path) })
		}
	}
	return actions
}

// Inert reports whether path is prose, scratch or ignored by the project. An
// ignore glob that starts with "!" makes its paths count after all.
func (in *Interpreter) Inert(path string) bool { return in.inertIn("", path) }

func (in *Interpreter) inertIn(dir, path string) bool {
	path = strings.ReplaceAll(path, `\`, "/")
	// A project that lives inside a temporary folder is not scratch.
	if dir = strings.TrimSuffix(strings.ReplaceAll(dir, `\`, "/"), "/"); strings.Count(dir, "/") > 1 {
		path = strings.TrimPrefix(path, dir+"/")
	}
	inert := isProse(path) || IsScratch(path)
	for _, glob := range in.ignore {
		pattern, counts := strings.CutPrefix(glob, "!")
		pattern = "**/" + strings.Trim(strings.TrimPrefix(pattern, "./"), "/")
		if relative := strings.TrimLeft(path, "/"); doublestar.MatchUnvalidated(pattern, relative) ||
			doublestar.MatchUnvalidated(pattern+"/**", relative) {
			inert = !counts
		}
	}
	return inert
}

// wordSet returns a lookup table of words separated by white space, which is built on first use.
func wordSet(words string) func() map[string]bool {
	return sync.OnceValue(func() map[string]bool {
		table := map[string]bool{}
		for word := range strings.FieldsSeq(words) {
			table[word] = true
		}
		return table
	})
}

// byName inverts a table of comma-separated names. A name may have several kinds.
func byName(table map[critic.Kind]string) map[string][]critic.Kind {
	kinds := map[string][]critic.Kind{}
	for kind, names := range table {
		for name := range strings.SplitSeq(names, ",") {
			name = strings.TrimSpace(name)
			kinds[name] = append(kinds[name], kind)
		}
	}
	for _, list := range kinds {
		slices.Sort(list)
	}
	return kinds
}

func oneOf(word string, choices ...string) bool { return slices.Contains(choices, word) }

func containsAny(text string, parts ...string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(text, part) })
}

func hasAnyPrefix(text string, prefixes ...string) bool {
	for _, prefix := range prefixes {
		if len(text) >= len(prefix) && text[0] == prefix[0] && text[:len(prefix)] == prefix {
			return true
		}
	}
	return false
}
