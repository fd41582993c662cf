package critic

import (
	"slices"
	"strings"
)

// readFailures are how programs say that they could not open a file or an address.
var readFailures = []string{"no such file", "permission denied", "is a directory", "cannot open", "could not open", "does not exist"}

// opened reports whether a command got at a source's content, where a pipe or `|| true` may hide that it did not.
func (a *Action) opened(source string) bool {
	if a.OnlyAsks || a.Call == nil {
		return !a.OnlyAsks
	}
	output := a.Call.Output
	if IsURL(source) && len(output) < errorPageSize && containsAny(output, []string{"404 not found", "404: not found", "403 forbidden", "401 unauthorized"}) {
		return false
	}
	if a.Outcome == Succeeded {
		return true
	}
	isURL, name := IsURL(source), NormalPath(source)
	for line := range strings.Lines(output) {
		if isURL && (strings.HasPrefix(line, "curl: (") || strings.HasPrefix(line, "wget: ")) ||
			len(line) < errorPageSize && containsFold(line, name) && containsAny(line, readFailures) {
			return false
		}
	}
	return true
}

// errorPageSize is more than a server's or a program's bare error takes.
const errorPageSize = 600

// isGiven reports whether a program has the file as an argument, and not as where to write.
func (a *Action) isGiven(file string) bool {
	if !containsFold(a.Command, leaf(NormalPath(file))) {
		return false
	}
	words := strings.Fields(strings.ReplaceAll(a.Command, "=", " "))
	at := slices.IndexFunc(words, func(word string) bool { return NormalPath(word) == NormalPath(file) })
	return at > 0 && words[at-1] != "-o" && !containsAny(words[at-1], []string{"-out", "-dest", "-exclude", "-ignore", "-skip"})
}
