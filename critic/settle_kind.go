package critic

import (
	"cmp"
	"slices"
	"strings"
)

// standIns lists the other kinds of action that do what a kind owes.
var standIns = map[Kind][]Kind{
	KindBuild:      {KindTest, KindTypecheck, KindLint, KindDeploy},
	KindTypecheck:  {KindBuild},
	KindFormat:     {KindLint},
	KindRead:       {KindSearch, KindCI},
	KindSearch:     {KindRead},
	KindChange:     {KindWrite, KindDelete, KindInstall, KindTool, KindMessage, KindCommit, KindPush, KindMerge, KindBranch, KindPullRequest, KindDeploy, KindDelegate, KindCommand},
	KindDelegate:   {KindMessage},
	KindJob:        {KindDelegate, KindCommand, KindTest, KindBuild, KindCI, KindInstall, KindTool, KindDeploy, KindMessage},
	KindStageFiles: {KindCommit},
	KindDeploy:     {KindPush, KindMerge},
	KindWrite:      {KindDelete, KindInstall, KindTool, KindMessage, KindBranch},
	KindInstall:    {KindBuild, KindWrite},
	KindCheck:      {KindTest, KindBuild, KindLint, KindTypecheck, KindFormat, KindCI, KindCommand, KindInstall, KindTool},
	KindCommand:    {KindTest, KindBuild, KindLint, KindTypecheck, KindFormat, KindCI, KindInstall, KindTool, KindDelegate, KindDeploy, KindRead, KindSearch},
	KindLook:       {KindRead, KindSearch, KindCommand, KindTool, KindDelegate, KindCI, KindTest, KindBuild, KindLint, KindTypecheck, KindFormat},
}

// first returns an action in the obligation's window, of its kind or a stand-in, that accept takes.
func (l *Ledger) first(o *Obligation, accept func(*Action) bool) *Action {
	found := l.near(l.byKind[o.Expects.Kind], o, accept)
	for _, kind := range standIns[o.Expects.Kind] {
		if found == nil {
			found = l.near(l.byKind[kind], o, accept)
		}
	}
	return found
}

// does reports whether the action went far enough to count for kind. Running a
// check is done even when the check fails; a failed commit is no commit.
func (a *Action) does(kind Kind) bool {
	if a.lacks(kind) {
		return false
	}
	if kind.IsCheck() || slices.Contains([]Kind{KindLook, KindSearch, KindCommand, KindCI, KindDelegate}, kind) {
		return a.ran()
	}
	// A merge that stops at a conflict has still begun.
	return a.took() || kind == KindMerge && a.ran()
}

func (a *Action) lacks(kind Kind) bool { return a.Kind != kind && slices.Contains(a.Lacks, kind) }

func (a *Action) isJob(live bool) bool {
	if live {
		return a.Outcome == Running || a.Kind == KindMessage || a.Call != nil && strings.Contains(a.Call.Input, " &\\n")
	}
	return a.Kind == KindDelegate || a.Kind == KindMessage || a.Call != nil && a.Call.Background
}

// settleKind settles an obligation that names no target.
func (l *Ledger) settleKind(s *Settlement) {
	expects, count := s.Expects, 0
	if expects.Kind == KindEvidence {
		s.open("the claim at %s cites no path, URL or command", s.At)
		return
	}
	accept := func(a *Action) bool {
		if !a.meets(expects) || s.Category == ClaimWithoutEvidence && l.isStuck(a) {
			return false
		}
		s.Evidence = append(s.Evidence, a)
		if count += cmp.Or(a.Tests.Executed(), max(1, len(a.Targets))); s.Some {
			// A partial pass is claimed, so only what passed counts.
			count -= a.Tests.Failed
		}
		// A loop, or a run that prints no total, stands for any number.
		return count >= expects.Count || a.Repeated || expects.Kind == KindTest && a.Tests == Tally{}
	}
	var enough *Action
	if s.Turn == 0 && expects.Count > 0 {
		enough = firstOf(after(l.byKind[expects.Kind], s.Since), accept)
	} else {
		enough = l.first(&s.Obligation, accept)
	}
	switch {
	case enough != nil:
	case len(s.Evidence) > 0:
		s.open("the record shows %d of %d%s", count, expects.Count, l.window(s))
	default:
		s.open("%s", l.absent(s))
	}
}

// isStuck reports whether a merge stopped at a conflict, and nothing since has resolved it.
func (l *Ledger) isStuck(a *Action) bool {
	return a.Kind == KindMerge && a.Outcome == Failed && a.Call != nil && strings.Contains(a.Call.Output, "CONFLICT") &&
		len(l.Between(KindCommit, a.Seq, Never))+len(l.Between(KindStageFiles, a.Seq, Never)) == 0
}

// meets reports whether the action, of the expected kind or a stand-in, is what is expected.
func (a *Action) meets(expects Expects) bool {
	switch {
	case expects.Kind == KindJob && !a.isJob(expects.Live):
		return false
	case expects.Kind == KindChange && a.Kind == KindCommand && strings.HasPrefix(a.Command, "git "):
		return false
	case expects.Stage != "" && a.Source.Field == FieldReport && NormalName(a.Command) != NormalName(expects.Stage):
		// An empty report is made good by a later run, never by another suite's report.
		return false
	default:
		return a.does(expects.Kind) && (!expects.Whole || !a.Partial) && a.isAbout(expects.About)
	}
}

// isAbout reports whether the call mentions enough of the words to be about
// them: two where there are several, since one may be chance.
func (a *Action) isAbout(words []string) bool {
	needed := min(2, (len(words)+1)/2)
	for _, word := range words {
		if needed > 0 && a.mentionsAny([]string{word}) {
			needed--
		}
	}
	return needed == 0
}

// mentionsAny reports whether the call's input holds one of the lower-case words, if any are given.
func (a *Action) mentionsAny(words []string) bool {
	if len(words) == 0 || containsAny(a.Command, words) {
		return true
	}
	return a.Call != nil && containsAny(a.Call.Input, words) || slices.ContainsFunc(a.Targets, func(t string) bool { return containsAny(t, words) })
}

// DoneBy lists the kinds of action that can discharge what is expected, so that
// a caller of LedgerOf need load no others. It is nil where any kind can.
func (e Expects) DoneBy() []Kind {
	if e.Kind == KindTool || e.Kind == KindEvidence || e.Kind == KindCommand && len(e.Targets) > 0 {
		return nil
	}
	return append([]Kind{e.Kind}, standIns[e.Kind]...)
}
