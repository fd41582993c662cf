package critic

import (
	"slices"
	"strings"
)

// settleTargets settles an obligation that is owed for each of its targets.
func (l *Ledger) settleTargets(s *Settlement) {
	for _, target := range s.Expects.Targets {
		if action := l.findTarget(&s.Obligation, target); action != nil {
			s.Evidence = append(s.Evidence, action)
		} else {
			s.Missing = append(s.Missing, target)
		}
	}
	if len(s.Missing) > 0 {
		s.open("%s", l.absent(s))
	}
}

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
		return l.near(l.Actions, o, func(a *Action) bool {
			return a.Call != nil && a.took() && (toolMatches(target, a.Call.Tool) || a.Kind == KindTool && toolMatches(target, a.Command))
		})
	case KindCommit, KindPullRequest:
		return l.findReported(o, target)
	default:
		return l.first(o, func(a *Action) bool {
			if kind.IsCheck() {
				return a.ran() && a.covers(target)
			}
			return a.does(kind) && a.mentionsAny(leaves([]string{target}))
		})
	}
}

// findReported finds where a commit's hash or a pull request's address came from,
// which can only be a tool. Doing the thing afterwards, under another name, also counts.
func (l *Ledger) findReported(o *Obligation, name string) *Action {
	kind, anywhere := o.Expects.Kind, Obligation{Seq: o.Seq}
	number := leaves([]string{name})[0]
	return l.near(l.Actions, &anywhere, func(a *Action) bool {
		switch {
		case a.Kind == kind && a.Seq > o.Seq && a.took():
			return true
		case a.Call == nil:
			return false
		case kind == KindCommit:
			return strings.Contains(a.Call.Output, name)
		default:
			return strings.Contains(a.Call.Output, name) || a.Kind == kind && strings.Contains(a.Call.Output, number) ||
				strings.Contains(a.Command, number) && slices.Contains(Words(a.Command), number)
		}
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
