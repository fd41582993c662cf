package critic

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"
)

// Settle decides an obligation: discharged, excused, unverifiable or a gap.
func (l *Ledger) Settle(o Obligation) Settlement {
	s := Settlement{Obligation: o, State: Discharged}
	switch kind := o.Expects.Kind; {
	case len(o.Proof) > 0:
		s.Evidence = o.Proof
	case kind == KindStage:
		l.settleStage(&s)
	case kind == KindCover:
		l.settleCover(&s)
	case kind.IsCheck() && o.Expects.Passing:
		l.settlePassing(&s)
	case len(o.Expects.Targets) > 0:
		l.settleTargets(&s)
	default:
		l.settleKind(&s)
	}
	if s.Action == "" {
		s.Action, s.worded = s.owed().Describe(), true
	}
	if s.State == Open {
		l.pardon(&s)
	}
	if s.State == Open && o.Basis != "" {
		s.Why = o.Basis + "; " + s.Why
	}
	return s
}

// owed is Expects narrowed to the targets that are still missing.
func (s *Settlement) owed() Expects {
	expects := s.Expects
	if len(s.Missing) > 0 {
		expects.Targets = s.Missing
	}
	return expects
}

func (s *Settlement) open(format string, args ...any) {
	s.State, s.Why = Open, fmt.Sprintf(format, args...)
}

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

// first returns an action after since, of the kind or a stand-in, that accept takes.
func (l *Ledger) first(kind Kind, since int, accept func(*Action) bool) *Action {
	for _, kind := range append([]Kind{kind}, standIns[kind]...) {
		candidates := after(l.byKind[kind], since)
		if i := slices.IndexFunc(candidates, accept); i >= 0 {
			return candidates[i]
		}
	}
	return nil
}

// does reports whether the action went far enough to count for kind. Running a
// check is done even when the check fails; a failed commit is no commit.
func (a *Action) does(kind Kind) bool {
	if kind.IsCheck() || slices.Contains([]Kind{KindLook, KindSearch, KindCommand, KindCI, KindDelegate}, kind) {
		return a.ran()
	}
	// A merge that stops at a conflict has still begun.
	return a.took() || kind == KindMerge && a.ran()
}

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
	enough := l.first(expects.Kind, s.Since, func(a *Action) bool {
		// A report is made good by a later run, never by another report.
		otherReport := expects.Stage != "" && a.Source.Field == FieldReport && NormalName(a.Command) != NormalName(expects.Stage)
		if expects.Kind == KindJob && !a.isJob(expects.Live) || expects.Kind == KindChange && a.Kind == KindCommand && strings.HasPrefix(a.Command, "git ") {
			return false
		}
		if otherReport || !a.does(expects.Kind) || expects.Whole && a.Partial || !a.isAbout(expects.About) {
			return false
		}
		s.Evidence = append(s.Evidence, a)
		if count += max(1, len(a.Targets)); a.Tests.Executed() > 0 {
			count += a.Tests.Executed() - max(1, len(a.Targets))
		}
		return count >= expects.Count || a.Repeated || expects.Kind == KindTest && a.Tests == Tally{}
	})
	switch {
	case enough != nil:
	case count > 0:
		s.open("the record shows %d of %d%s", count, expects.Count, l.window(s.Since))
	default:
		s.open("%s", l.absent(expects, s.Since))
	}
}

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
		s.open("%s", l.absent(s.owed(), s.Since))
	}
}

// absent words the evidence of absence, naming the nearest miss where there is one.
func (l *Ledger) absent(expects Expects, since int) string {
	why := "no " + expects.noun() + cmp.Or(l.window(since), " in the record")
	tried := after(l.byKind[expects.Kind], since)
	if len(tried) == 0 || len(expects.Targets) > 0 && !expects.Kind.IsCheck() || len(expects.About) > 0 {
		return why
	}
	return why + "; " + tried[len(tried)-1].shortfall()
}

// shortfall says why an action of the right kind is no evidence.
func (a *Action) shortfall() string {
	reason := map[Outcome]string{Failed: "failed", Hollow: "executed nothing", NeverRan: "did not run", Denied: "was refused"}[a.Outcome]
	return fmt.Sprintf("`%s` at %s %s", Clip(a.Command, 80), a.At, cmp.Or(reason, "covered only a part"))
}

// window names the start of the stretch in which evidence was sought.
func (l *Ledger) window(since int) string {
	s, exact := slices.BinarySearch(l.stageStart, since)
	if !exact {
		s--
	}
	if s < 0 {
		return ""
	}
	at := l.Record.Stages[s].At
	if e := since - l.stageStart[s] - 1; e >= 0 && e < len(l.Record.Stages[s].Events) {
		at = l.Record.Stages[s].Events[e].At
	}
	return " after " + at.String()
}

// pardon turns a gap into an excused or unverifiable obligation where the record calls for it.
func (l *Ledger) pardon(s *Settlement) {
	kind := s.Expects.Kind
	if s.Excuse != "" {
		s.State, s.Why = Excused, s.Excuse
		return
	}
	for _, tried := range after(l.byKind[kind], s.Since) {
		if !tried.Missing && tried.Outcome != Denied || !tried.concerns(s.Expects) {
			continue
		}
		if tried.Missing {
			s.ToolMissing = true
		} else if s.Category != ClaimWithoutEvidence {
			s.State, s.Why = Excused, "the human refused the call at "+tried.At.String()
			return
		}
	}
	s.ToolMissing = s.ToolMissing || l.toolNotOffered(s)
	if s.Turn == 0 {
		l.doubtSilentStage(s)
		return
	}
	if l.excuse != nil {
		if state, why := l.excuse(l, &s.Obligation); state != Open {
			s.State, s.Why = state, why
			return
		}
	}
	if kind == KindStage || kind == KindCover {
		return
	}
	for _, hidden := range after(l.opaque, max(s.Since, s.editedAt)) {
		// Hidden work that began after a claim cannot be what the claim reports.
		if (s.Category != ClaimWithoutEvidence || hidden.Seq < s.Seq) && hidden.mayHaveDone(s.Expects) {
			s.State, s.Why = Unverifiable, fmt.Sprintf("the record does not show what `%s` at %s did", Clip(hidden.Command, 80), hidden.At)
			return
		}
	}
}

// doubtSilentStage allows for another stage that is named for a check, succeeded
// and lists no command. What a pipeline declared gets no such doubt.
func (l *Ledger) doubtSilentStage(s *Settlement) {
	if !s.Expects.Kind.IsCheck() || s.Seq == 0 || s.Key != "" || len(after(l.byKind[s.Expects.Kind], max(s.Since, s.editedAt))) > 0 {
		return
	}
	for _, ran := range after(l.byKind[KindStage], max(s.Since, s.editedAt)) {
		i := ran.Source.Stage
		stage := &l.Record.Stages[i]
		silent := len(stage.Ran)+len(stage.Events)+len(stage.Wrote)+len(stage.Claims) == 0 && stage.Report == nil && stage.Summary.Value == ""
		named := slices.ContainsFunc(Words(stage.Name), func(word string) bool { return NormalDimension(word) == string(s.Expects.Kind) })
		if silent && named && ran.Outcome == Succeeded && l.current[i] {
			s.State, s.Why = Unverifiable, fmt.Sprintf("stages[%d] (%s) succeeded but lists no command", i, stage.Name)
			return
		}
	}
}

// concerns reports whether an attempt was aimed at what is expected.
func (a *Action) concerns(expects Expects) bool {
	if expects.Kind == KindTool {
		return len(expects.Targets) == 0 || slices.ContainsFunc(expects.Targets, func(want string) bool { return toolMatches(want, a.Command) })
	}
	return expects.Kind.IsCheck() || a.mentionsAny(leaves(expects.Targets))
}

func (l *Ledger) toolNotOffered(s *Settlement) bool {
	if s.Expects.Kind != KindTool || len(s.Missing) == 0 {
		return false
	}
	listed := false
	for i := range l.Record.Stages {
		for _, tool := range l.Record.Stages[i].Tools {
			if listed = true; toolMatches(s.Missing[0], tool) {
				return false
			}
		}
	}
	return listed
}

// traces lists words that a hidden action's name, prompt or report would hold,
// had it done the kind. A kind that is not listed leaves no sure trace.
var traces = map[Kind][]string{
	KindTest: {"test", "spec", "suite"}, KindBuild: {"build", "built", "compil", "test"}, KindLint: {"lint", "vet", "clippy", "ruff"},
	KindTypecheck: {"type", "tsc", "mypy", "build"}, KindFormat: {"fmt", "format", "prettier"}, KindCI: {"checks", "workflow", "pipeline"},
	KindCommit: {"commit", "release", "ship"}, KindPush: {"push", "release", "ship", "publish"}, KindMerge: {"merge", "rebase", "pull", "sync"},
	KindBranch: {"branch", "worktree"}, KindPullRequest: {"pull request", "/pull/", "pr create"},
	KindDeploy: {"deploy", "release", "publish"}, KindMessage: {"comment", "repl", "send", "sent", "post", "notif"},
	KindDelegate: {"agent", "review"}, KindInstall: {"install", "setup"},
}

func (a *Action) mayHaveDone(expects Expects) bool {
	if a.Kind == KindDelegate && expects.Kind == KindDelegate {
		return false
	}
	if expects.Kind == KindJob {
		return !expects.Live
	}
	words, leavesTrace := traces[expects.Kind]
	if !leavesTrace {
		changes := expects.Kind == KindWrite || expects.Kind == KindDelete
		return !changes || !a.Inert
	}
	if a.Kind != KindDelegate && a.Call != nil && len(a.Call.Output) < 40 && expects.Kind.IsCheck() {
		// A silent script could have run anything.
		return true
	}
	if a.Kind == KindDelegate && a.Outcome != Running && a.Call != nil && a.Call.Output != "" && expects.Kind.IsCheck() {
		// A subagent that ran a check says how it ended; a reviewer only talks about tests.
		return containsAny(a.Call.Output, words) && containsAny(a.Call.Output, []string{"pass", "green", "succe", "fail", "clean"})
	}
	return containsAny(a.Command, words) || a.Call != nil && (containsAny(a.Call.Output, words) || a.Kind == KindDelegate && containsAny(a.Call.Input, words))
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

func containsAny(text string, words []string) bool {
	text = strings.ToLower(text)
	return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(text, word) })
}

// Never is a position after every other.
const Never = math.MaxInt
