package critic

import (
	"slices"
	"strings"
)

// sourceSet holds the declared sources, as normal paths.
type sourceSet map[string]bool

func indexSources(l *Ledger) sourceSet {
	sources := sourceSet{}
	for _, source := range l.Record.Declared.Sources {
		sources[NormalPath(source.Value)] = true
	}
	return sources
}

// readsNamesake reports whether each path of a read that ends in want is known to be
// another file: a dependency's, or a source that is declared with more of its folders.
func (l *Ledger) readsNamesake(a *Action, want string) bool {
	namesakes := 0
	for _, target := range a.Targets {
		have := NormalPath(target)
		if folder, isLonger := strings.CutSuffix(have, "/"+want); isLonger {
			sources := Shared(l, indexSources)
			if !containsAny(folder+"/", []string{"/node_modules/", "/site-packages/", "/vendor/"}) &&
				!slices.ContainsFunc(tails(have), func(tail string) bool { return len(tail) > len(want) && sources[tail] }) {
				return false
			}
			namesakes++
		} else if have == want {
			return false
		}
	}
	return namesakes > 0
}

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
	for line := range strings.Lines(output) {
		if IsURL(source) && (strings.HasPrefix(line, "curl: (") || strings.HasPrefix(line, "wget: ")) ||
			len(line) < errorPageSize && containsAny(line, readFailures) && containsFold(line, NormalPath(source)) {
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
