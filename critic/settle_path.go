package critic

import (
	"path"
	"slices"
	"strings"
)

// findPath matches by name where it can. People in a conversation name files
// loosely, so there a call that merely mentions the file also counts.
func (l *Ledger) findPath(o *Obligation, kind Kind, target string) *Action {
	want, loose := NormalPath(target), o.Turn > 0
	isSource := !loose && kind == KindRead
	fits := func(a *Action) bool {
		changes := a.Kind == KindWrite || a.Kind == KindDelete
		// An edit needs the file's text, and a look that finds no file has still looked.
		return (a.Kind == kind || changes && (kind != KindRead || loose)) &&
			(a.took() || loose && kind == KindRead && a.ran() && o.Category != ClaimWithoutEvidence) && (!isSource || a.opened(target))
	}
	parts := 0
	isIt := func(a *Action) bool {
		// Several partial reads are paging through the file.
		parts++
		return !o.Expects.Whole || a.Kind == KindRead && (!a.Partial || parts > 1)
	}
	for _, key := range pathKeys(want, loose) {
		if isSource && key.how == tailOfNamesake {
			continue
		}
		if found := firstOf(after(l.paths.find(key), o.Since), func(a *Action) bool { return fits(a) && isIt(a) }); found != nil {
			return found
		}
	}
	if parts > 0 {
		return nil
	}
	if mayBeFolder := strings.LastIndexByte(leaf(want), '.') <= 0 || strings.HasSuffix(target, "/"); mayBeFolder && !strings.HasPrefix(want, "//") {
		if found := firstOf(after(l.paths.find(pathKey{want, under}), o.Since), fits); found != nil {
			return found
		}
	}
	if strings.ContainsAny(want, "*?") && !strings.HasPrefix(want, "//") {
		return l.near(l.byKind[kind], o, func(a *Action) bool { return a.matchesGlob(want) && fits(a) })
	}
	if isSource {
		return l.near(l.byKind[KindCommand], o, func(a *Action) bool { return a.took() && a.isGiven(target) && a.opened(target) })
	}
	if !loose {
		return nil
	}
	mention := leaves([]string{target})
	return l.near(l.Actions, o, func(a *Action) bool {
		switch {
		case kind == KindRead:
			return a.Call != nil && a.ran() && a.mayShow(mention[0])
		case a.Kind == KindWrite || a.Kind == KindDelete:
			// The file may be what the edit is about rather than where it is.
			return a.took() && (len(a.Targets) == 0 && !strings.HasPrefix(a.Command, "gh ") || a.Repeated || a.isNamedIn(mention, o) || !strings.HasPrefix(a.Command, "mkdir") && a.targetsFolderOf(want))
		default:
			alters := a.Kind == KindCommand && !strings.HasPrefix(a.Command, "git ") && !strings.Contains(a.Command, " -c ") && !strings.Contains(a.Command, " -e ") || slices.Contains([]Kind{KindTool, KindInstall, KindBuild}, a.Kind)
			return alters && a.took() && containsAny(a.Command, mention) || a.Kind == KindTool && a.took() && a.mentionsAny(mention)
		}
	})
}

func (a *Action) matchesGlob(glob string) bool {
	folder, _, deep := strings.Cut(glob, "/**")
	return slices.ContainsFunc(a.Targets, func(have string) bool {
		have = NormalPath(have)
		matched, _ := path.Match(glob, have)
		return matched || deep && strings.HasPrefix(have, folder+"/")
	})
}

// mayShow reports whether a call could have put a file's or page's text before the agent.
func (a *Action) mayShow(name string) bool {
	switch {
	case a.Kind == KindWrite || a.Kind == KindDelete || a.Kind == KindStageFiles || a.Kind == KindCommit:
		return false
	case strings.Trim(name, "0123456789") == "":
		return strings.Contains(a.Call.Input, name) && slices.Contains(Words(a.Call.Input), name)
	case slices.ContainsFunc([]string{"ls ", "find ", "git status", "wc ", "test ", "stat ", "Glob", "rg --files"}, func(lister string) bool { return strings.HasPrefix(a.Command, lister) }):
		return false
	case a.Kind == KindRead && slices.ContainsFunc(a.Targets, func(target string) bool { return isTypoOf(name, target) }):
		return true
	case a.Repeated || slices.ContainsFunc(a.Targets, func(target string) bool { return strings.ContainsAny(target, "*$") }):
		return a.Kind == KindRead || a.mentionsAny([]string{name})
	default:
		// A diff or a search prints the name before the lines.
		return containsAny(a.Command, []string{name}) || !strings.Contains(a.Command, " ") && a.mentionsAny([]string{name}) ||
			a.Kind == KindCommand && a.mentionsAny([]string{name}) || containsAny(a.Call.Output, []string{name + "\n@@", name + " b/"})
	}
}

// isTypoOf reports whether a long name is a file's with one letter added or left out.
func isTypoOf(name, file string) bool {
	file = file[strings.LastIndexAny(file, `/\`)+1:]
	if len(name) < 12 || len(name) != len(file)+1 && len(name)+1 != len(file) {
		return false
	}
	if file = strings.ToLower(file); len(name) > len(file) {
		name, file = file, name
	}
	same := 0
	for same < len(name) && name[same] == file[same] {
		same++
	}
	return name[same:] == file[same+1:]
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
