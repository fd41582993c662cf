package actions

import (
	"path"
	"slices"
	"strings"

	"github.com/lacuna-critic/lacuna/critic"
)

// readFailures are how programs say that they could not open a file or an address.
var readFailures = []string{"no such file", "permission denied", "is a directory", "cannot open", "could not open", "does not exist"}

// Opened reports whether a command got at a source's content, where a pipe or `|| true` may hide that it did not.
func Opened(a *critic.Action, source string) bool {
	if a.OnlyAsks || a.Call == nil {
		return !a.OnlyAsks
	}
	output, isURL := a.Call.Output, critic.IsURL(source)
	if isURL && len(output) < errorPageSize &&
		containsAny(strings.ToLower(output), "404 not found", "404: not found", "403 forbidden", "401 unauthorized") {
		return false
	}
	if a.Outcome == critic.Succeeded {
		return true
	}
	name := critic.NormalPath(source)
	for line := range strings.Lines(output) {
		if isURL && (strings.HasPrefix(line, "curl: (") || strings.HasPrefix(line, "wget: ")) ||
			len(line) < errorPageSize && strings.Contains(strings.ToLower(line), name) && containsAny(strings.ToLower(line), readFailures...) {
			return false
		}
	}
	return true
}

// errorPageSize is more than a server's or a program's bare error takes.
const errorPageSize = 600

// IsGiven reports whether a program has the file as an argument, and not as where to write.
func IsGiven(a *critic.Action, file string) bool {
	if !strings.Contains(strings.ToLower(a.Command), path.Base(critic.NormalPath(file))) {
		return false
	}
	words := strings.Fields(strings.ReplaceAll(a.Command, "=", " "))
	at := slices.IndexFunc(words, func(word string) bool { return critic.NormalPath(word) == critic.NormalPath(file) })
	return at > 0 && words[at-1] != "-o" && !containsAny(strings.ToLower(words[at-1]), "-out", "-dest", "-exclude", "-ignore", "-skip")
}
