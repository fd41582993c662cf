package critic

import (
	"fmt"
	"slices"
	"strings"
)

// pardon turns a gap into an excused or unverifiable obligation where the record calls for it.
func (l *Ledger) pardon(s *Settlement) {
	kind := s.Expects.Kind
	if s.Excuse != "" {
		s.State, s.Why = Excused, s.Excuse
		return
	}
	tried := l.near(l.refused, &s.Obligation, func(a *Action) bool {
		return a.attempts(kind) && a.concerns(s.Expects)
	})
	if tried != nil && !tried.Missing && s.Category != ClaimWithoutEvidence {
		s.State, s.Why = Excused, "the human refused the call at "+tried.At.String()
		return
	}
	s.ToolMissing = tried != nil && tried.Missing || l.toolNotOffered(s)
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
	if seen := l.passedInCI(s); seen != nil {
		s.State, s.Why = Unverifiable, fmt.Sprintf("it may be the remote check that `%s` at %s showed", Clip(seen.Command, 80), seen.At)
		return
	}
	candidates := after(l.opaque, s.editedAt)
	if s.Category == ClaimWithoutEvidence {
		// Hidden work that began after a claim cannot be what the claim reports.
		candidates = before(candidates, s.Seq)
	}
	if hidden := l.near(candidates, &s.Obligation, func(a *Action) bool { return a.mayHaveDone(s.Expects) }); hidden != nil {
		s.State, s.Why = Unverifiable, fmt.Sprintf("the record does not show what `%s` at %s did", Clip(hidden.Command, 80), hidden.At)
	}
}

// attempts reports whether a refused action was a try at the kind. A test run that
// would also have built the code was not, so refusing it does not refuse the build.
func (a *Action) attempts(kind Kind) bool {
	return a.Kind == kind || !a.Missing && (kind == KindCheck || !kind.IsCheck()) && slices.Contains(standIns[kind], a.Kind)
}

// passedInCI returns the turn's last look at remote checks before a claim, if the
// claim may be reporting it: no edit or failed run has followed, and it shows a pass.
func (l *Ledger) passedInCI(s *Settlement) *Action {
	kind, looks := s.Expects.Kind, before(after(l.byKind[KindCI], max(s.Since, s.editedAt)), s.Seq)
	if s.Category != ClaimWithoutEvidence || !kind.IsCheck() || len(looks) == 0 {
		return nil
	}
	look := looks[len(looks)-1]
	if runs := l.Between(kind, look.Seq, s.Seq); look.Call == nil || l.TurnAt(look.Seq) != s.Turn || len(runs) > 0 && runs[len(runs)-1].Outcome == Failed {
		return nil
	}
	var shown *Action
	for job := range strings.Lines(look.Call.Output) {
		if containsAny(job, []string{"pass", "success", "✓"}) {
			shown = look
		} else if (containsFold(job, "fail") || strings.HasPrefix(job, "X ")) && (kind == KindCheck || containsAny(job, traces[kind])) {
			return nil
		}
	}
	return shown
}

// doubtSilentStage allows for another stage that is named for a check, succeeded
// and lists no command. What a pipeline declared gets no such doubt.
func (l *Ledger) doubtSilentStage(s *Settlement) {
	if !s.Expects.Kind.IsCheck() || s.Seq == 0 || s.Key != "" || len(after(l.byKind[s.Expects.Kind], max(s.Since, s.editedAt))) > 0 {
		return
	}
	kind := string(s.Expects.Kind)
	if ran := l.near(after(l.silent, s.editedAt), &s.Obligation, func(a *Action) bool {
		return containsFold(a.Targets[0], kind) && !slices.ContainsFunc(Words(a.Targets[0]), func(word string) bool {
			// "device-test" need not run the tests in question.
			return NormalDimension(word) != kind && !slices.Contains([]string{"run", "unit", "all", "ci", "and", "build", "lint"}, word)
		})
	}); ran != nil {
		s.ownWord = true
		s.State, s.Why = Unverifiable, fmt.Sprintf("stages[%d] (%s) succeeded but lists no command", ran.Source.Stage, ran.Targets[0])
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
	if expects.Kind == KindCommand && len(expects.Targets) > 0 {
		program, _, _ := strings.Cut(expects.Targets[0], " ")
		words, leavesTrace = leaves([]string{program}), true
	}
	if !leavesTrace {
		changes := expects.Kind == KindWrite || expects.Kind == KindDelete
		return !changes || !a.Inert
	}
	if a.Kind != KindDelegate && a.Call != nil && expects.Kind.IsCheck() && (len(a.Call.Output) < 40 || containsAny(a.Command, []string{" check", " verify"})) {
		// A silent script could have run anything, as could one that was told to check.
		return true
	}
	if a.Kind == KindDelegate && a.Outcome != Running && a.Call != nil && a.Call.Output != "" && expects.Kind.IsCheck() {
		// A subagent that ran a check says how it ended; a reviewer only talks about tests.
		return containsAny(a.Call.Output, words) && containsAny(a.Call.Output, []string{"pass", "green", "succe", "fail", "clean"})
	}
	return containsAny(a.Command, words) || a.Call != nil && (containsAny(a.Call.Output, words) || a.Kind == KindDelegate && containsAny(a.Call.Input, words))
}
