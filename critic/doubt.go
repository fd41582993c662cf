package critic

import (
	"fmt"
	"strings"
)

// doubt makes an obligation of a conversation unverifiable where some call may have met it unseen.
func (l *Ledger) doubt(s *Settlement) {
	if seen := l.passedInCI(s); seen != nil {
		s.State, s.Why = Unverifiable, fmt.Sprintf("it may be the remote check that `%s` at %s showed", Clip(seen.Command, 80), seen.At)
		return
	}
	find := func(actions []*Action, accept func(*Action, Expects) bool) *Action {
		if actions = after(actions, s.editedAt); s.Category == ClaimWithoutEvidence {
			// Work that began after a claim cannot be what the claim reports.
			actions = before(actions, s.Seq)
		}
		return l.near(actions, &s.Obligation, func(a *Action) bool { return accept(a, s.Expects) })
	}
	if hidden := find(l.opaque, (*Action).mayHaveDone); hidden != nil {
		s.State, s.Why = Unverifiable, fmt.Sprintf("the record does not show what `%s` at %s did", Clip(hidden.Command, 80), hidden.At)
		return
	}
	if s.contradicted {
		return
	}
	if other := find(l.Actions, func(a *Action, _ Expects) bool { return a.mayStandFor(&s.Obligation) }); other != nil {
		s.State, s.Why = Unverifiable, fmt.Sprintf("`%s` at %s may be another way to do it", Clip(other.Command, 80), other.At)
	}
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
