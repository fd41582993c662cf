package critic

import (
	"path"
	"slices"
	"strings"
	"unicode"
)

// findTarget returns an action that does what is owed to one target.
func (l *Ledger) findTarget(o *Obligation, target string) *Action {
	switch kind := o.Expects.Kind; kind {
	case KindRead, KindWrite, KindDelete:
		return l.findPath(o, kind, target)
	case KindCommand:
		return l.findCommand(o, target)
	case KindEvidence:
		return l.findCited(o, target)
	case KindTool:
		return firstOf(after(l.Actions, o.Since), func(a *Action) bool {
			return a.Call != nil && a.took() && (toolMatches(target, a.Call.Tool) || a.Kind == KindTool && toolMatches(target, a.Command))
		})
	case KindCommit:
		// A commit is named by its hash, which only a tool's output can have supplied.
		return firstOf(l.Actions, func(a *Action) bool { return a.Call != nil && strings.Contains(a.Call.Output, target) })
	case KindPullRequest:
		number := leaves([]string{target})[0]
		return firstOf(l.Actions, func(a *Action) bool {
			return a.Call != nil && (strings.Contains(a.Call.Output, "/"+number) && (a.Kind == KindPullRequest || strings.Contains(a.Call.Output, target)) ||
				strings.HasPrefix(a.Command, "g") && slices.Contains(Words(a.Command), number))
		})
	default:
		return l.first(kind, o.Since, func(a *Action) bool {
			if kind.IsCheck() {
				return a.ran() && a.covers(target)
			}
			return a.does(kind) && a.mentionsAny(leaves([]string{target}))
		})
	}
}

// findPath matches by name where it can. People in a conversation name files
// loosely, so there a call that merely mentions the file also counts.
func (l *Ledger) findPath(o *Obligation, kind Kind, target string) *Action {
	want, loose := NormalPath(target), o.Turn > 0
	fits := func(a *Action) bool {
		changes := a.Kind == KindWrite || a.Kind == KindDelete
		// An edit needs the file's text, and a look that finds no file has still looked.
		return (a.Kind == kind || changes && (kind != KindRead || loose)) &&
			(a.took() || loose && kind == KindRead && a.ran() && o.Category != ClaimWithoutEvidence)
	}
	named := after(l.byLeaf[leaf(want)], o.Since)
	parts := 0
	if found := firstOf(named, func(a *Action) bool {
		if !fits(a) || !slices.ContainsFunc(a.Targets, func(have string) bool { return sameFile(want, NormalPath(have), loose) }) {
			return false
		}
		// Several partial reads are paging through the file.
		parts++
		return !o.Expects.Whole || a.Kind == KindRead && (!a.Partial || parts > 1)
	}); found != nil || parts > 0 {
		return found
	}
	if isFolder := !strings.Contains(leaf(want), ".") && !strings.HasPrefix(want, "//"); isFolder || strings.ContainsAny(want, "*?") {
		if found := l.findUnder(want, kind, o.Since, fits); found != nil {
			return found
		}
	}
	if !loose {
		return nil
	}
	mention := leaves([]string{target})
	return firstOf(after(l.Actions, o.Since), func(a *Action) bool {
		switch {
		case kind == KindRead:
			return a.Call != nil && a.ran() && a.mayShow(mention[0])
		case a.Kind == KindWrite || a.Kind == KindDelete:
			// The file may be what the edit is about rather than where it is.
			return a.took() && (len(a.Targets) == 0 && !strings.HasPrefix(a.Command, "gh ") || a.Repeated || a.isNamedIn(mention, o) || !strings.HasPrefix(a.Command, "mkdir") && a.targetsFolderOf(want))
		default:
			alters := a.Kind == KindCommand && !a.Inert || slices.Contains([]Kind{KindTool, KindInstall, KindBuild}, a.Kind)
			return alters && a.took() && containsAny(a.Command, mention) || a.Kind == KindTool && a.took() && a.mentionsAny(mention)
		}
	})
}

// findUnder finds an action on a file inside a folder, or matching a glob.
func (l *Ledger) findUnder(want string, kind Kind, since int, fits func(*Action) bool) *Action {
	return firstOf(after(l.byKind[kind], since), func(a *Action) bool {
		return fits(a) && slices.ContainsFunc(a.Targets, func(have string) bool {
			have = NormalPath(have)
			matched, _ := path.Match(want, have)
			folder, _, deep := strings.Cut(want, "/**")
			return matched || strings.Contains("/"+have, "/"+strings.TrimPrefix(want, "/")+"/") || deep && strings.HasPrefix(have, folder+"/")
		})
	})
}

// mayShow reports whether a call could have put a file's or page's text before the agent.
func (a *Action) mayShow(name string) bool {
	switch {
	case a.Kind == KindWrite || a.Kind == KindDelete || a.Kind == KindStageFiles || a.Kind == KindCommit:
		return false
	case strings.Trim(name, "0123456789") == "":
		return slices.Contains(Words(a.Call.Input), name)
	case slices.ContainsFunc([]string{"ls ", "find ", "git status", "wc ", "test ", "stat ", "Glob", "rg --files"}, func(lister string) bool { return strings.HasPrefix(a.Command, lister) }):
		return false
	case a.Repeated || slices.ContainsFunc(a.Targets, func(target string) bool { return strings.ContainsAny(target, "*$") }):
		return a.Kind == KindRead || a.mentionsAny([]string{name})
	default:
		// A diff or a search prints the name before the lines.
		return containsAny(a.Command, []string{name}) || !strings.Contains(a.Command, " ") && a.mentionsAny([]string{name}) ||
			a.Kind == KindCommand && a.mentionsAny([]string{name}) || containsAny(a.Call.Output, []string{name + "\n@@", name + " b/"})
	}
}

// isNamedIn reports whether an edit is about the file though made elsewhere, as
// a link to it is. A claim that names the file as the place must be met there.
func (a *Action) isNamedIn(mention []string, o *Obligation) bool {
	if strings.Contains(mention[0], ".") && o.Since == 0 && len(a.Targets) > 0 && !strings.Contains(a.Command, " ") {
		return false
	}
	return a.mentionsAny(mention)
}

func (a *Action) targetsFolderOf(file string) bool {
	return slices.ContainsFunc(a.Targets, func(target string) bool {
		target = NormalPath(target)
		return strings.ContainsAny(target, "*$") || strings.Contains("/"+file, "/"+leaf(target)+"/")
	})
}

// findCommand finds the runs of every simple command in script.
func (l *Ledger) findCommand(o *Obligation, script string) (found *Action) {
	for _, wanted := range l.Commands(script) {
		words := strings.Fields(wanted.Command)
		if len(words) == 0 {
			continue
		}
		found = firstOf(after(l.byProgram[words[0]], o.Since), func(a *Action) bool {
			ended := a.ran() && (a.took() || !o.Expects.Passing) || a.Outcome == Hollow && wanted.Outcome == Hollow
			// Arguments added to a declared check must not narrow it.
			narrowed := o.Turn == 0 && a.Partial && !wanted.Partial
			return ended && !narrowed && holdsWords(strings.Fields(a.Command), words)
		})
		if found == nil {
			return l.findByName(o, script)
		}
	}
	return found
}

// findByName accepts a check that is declared by its name or file, not as a command.
func (l *Ledger) findByName(o *Obligation, name string) *Action {
	if strings.ContainsAny(name, " \t") && len(l.StagesNamed(name)) == 0 {
		return nil
	}
	return firstOf(after(l.Actions, o.Since), func(a *Action) bool {
		switch {
		case !a.ran() || o.Expects.Passing && !a.took():
			return false
		case a.Kind == KindStage:
			return l.current[a.Source.Stage] && NormalName(a.Targets[0]) == NormalName(name) && len(l.Record.Stages[a.Source.Stage].Ran) == 0 && l.Record.Stages[a.Source.Stage].Report == nil
		case a.Kind == KindTest && strings.Contains(leaf(name), ".") && !strings.HasSuffix(name, ".sh"):
			return a.covers(name)
		default:
			runs := a.Kind.IsCheck() || a.Kind == KindCommand
			return runs && (string(a.Kind) == NormalDimension(name) || slices.ContainsFunc(strings.Fields(a.Command), func(word string) bool { return sameFile(NormalPath(name), NormalPath(word), true) }))
		}
	})
}

func holdsWords(have, want []string) bool {
	return !slices.ContainsFunc(want, func(word string) bool {
		// Quoting and escapes rarely survive being retold.
		return !strings.ContainsAny(word, `\[]|$`) && !slices.Contains(have, word) && !slices.ContainsFunc(have, func(h string) bool { return NormalPath(h) == NormalPath(word) })
	})
}

// findCited finds the path, URL or command that a claim gives as its evidence.
func (l *Ledger) findCited(o *Obligation, cited string) *Action {
	// "report.md:12" and "report.md#costs" cite a place in a file.
	file := cited
	if !IsURL(cited) {
		file, _, _ = strings.Cut(cited, "#")
		if name, line, found := strings.Cut(file, ":"); found && strings.Trim(line, "0123456789-:") == "" {
			file = name
		}
	}
	for _, kind := range []Kind{KindRead, KindWrite} {
		if found := l.findPath(o, kind, file); found != nil {
			return found
		}
	}
	succeeded := *o
	succeeded.Expects.Passing = true
	return l.findCommand(&succeeded, cited)
}

// toolMatches reports whether a tool's name holds every word of one of want's alternatives.
func toolMatches(want, tool string) bool {
	have := Words(tool)
	for alternative := range strings.SplitSeq(want, "|") {
		words := Words(alternative)
		if len(words) > 0 && !slices.ContainsFunc(words, func(word string) bool {
			return !slices.ContainsFunc(have, func(h string) bool { return h == word || h == word+"s" })
		}) {
			return true
		}
	}
	return false
}

// Words splits an identifier at punctuation and camelCase, in lower case.
func Words(identifier string) []string {
	var words []string
	start, previous := -1, ' '
	for i, r := range identifier + " " {
		inWord := unicode.IsLetter(r) || unicode.IsDigit(r)
		if start >= 0 && (!inWord || unicode.IsUpper(r) && unicode.IsLower(previous)) {
			words, start = append(words, strings.ToLower(identifier[start:i])), -1
		}
		if inWord && start < 0 {
			start = i
		}
		previous = r
	}
	return words
}

func firstOf(actions []*Action, accept func(*Action) bool) *Action {
	if i := slices.IndexFunc(actions, accept); i >= 0 {
		return actions[i]
	}
	return nil
}
