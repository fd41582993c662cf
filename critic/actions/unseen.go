package actions

import (
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/lacuna-critic/lacuna/critic"
)

// traces holds words that a command or its output would have, had it done a kind of action.
// A kind that is not listed leaves no sure trace.
var traces = map[critic.Kind][]string{
	critic.KindTest:        {"test", "spec", "check", "verif", "pass"},
	critic.KindLint:        {"lint", "check", "verif", "vet", "clippy", "ruff", "issue", "problem"},
	critic.KindBuild:       {"build", "built", "check", "verif", "compil", "bundl"},
	critic.KindTypecheck:   {"type", "check", "verif", "tsc", "mypy", "pyright", "compil"},
	critic.KindCommit:      {"commit", "changed,", "release", "ship"},
	critic.KindPush:        {"push", "submit", "sync", "upload", "remote", "release", "ship"},
	critic.KindPullRequest: {"pull", " pr ", "merge", "submit"},
}

// MayHaveDone reports whether an action that is not known to be of a kind could have done that too.
func MayHaveDone(a *critic.Action, kind critic.Kind) bool {
	if a.Call == nil {
		return a.Opaque
	}
	leftTrace := func() bool {
		return traces[kind] == nil || containsAny(strings.ToLower(a.Command+" "+a.Call.Output), traces[kind]...)
	}
	switch {
	case a.OnlyAsks:
		return false
	case a.Kind == critic.KindDelegate:
		// One that explores or reviews may run a check, but ships nothing.
		wasAble := a.Opaque && (kind.IsCheck() || !a.Inert)
		return wasAble && (a.Outcome != critic.Succeeded || leftTrace() || containsAny(a.Call.Input, traces[kind]...))
	case a.Opaque:
		// A silent script could have done anything.
		return strings.TrimSpace(a.Call.Output) == "" || leftTrace()
	case a.Kind == critic.KindCommand || a.Kind == critic.KindTool:
		usesForge := hasAnyPrefix(a.Command, "git ", "gh ", "curl ") && kind != critic.KindPullRequest
		return !usesForge && leftTrace()
	case kind.IsCheck():
		// Git's hooks and CI run checks, and one task often does several kinds.
		return hookMayHaveDone(a, kind) || a.Kind == critic.KindCI || a.Kind.IsCheck() && a.Kind != kind && kind != critic.KindTest && leftTrace()
	case kind == critic.KindPullRequest:
		_, number, _ := strings.Cut(a.Call.Output, "/pull/")
		return a.Kind == critic.KindDeploy || number != "" && number[0] >= '1' && number[0] <= '9'
	default:
		// Merging makes commits, and releasing or opening a pull request pushes them.
		committedByMerging := a.Kind == critic.KindMerge && kind == critic.KindCommit
		pushedByOpening := a.Kind == critic.KindPullRequest && kind == critic.KindPush
		return a.Kind == critic.KindDeploy || committedByMerging || pushedByOpening
	}
}

// StageIsNamedFor reports whether a stage's name suggests that it does a kind of action.
func StageIsNamedFor(name string, kind critic.Kind) bool {
	if !kind.IsCheck() {
		return containsAny(strings.ToLower(name), string(kind), "release", "publish", "ship")
	}
	// "device-test" need not run the tests in question.
	narrows := func(word string) bool {
		return critic.NormalDimension(word) != string(kind) && !oneOf(word, "run", "unit", "all", "ci", "and", "build", "lint")
	}
	return strings.Contains(strings.ToLower(name), string(kind)) && !slices.ContainsFunc(critic.Words(name), narrows)
}

// gitsOwnWords matches the first line that git prints of a commit or a push. Its hooks print before that.
var gitsOwnWords = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?m)^(?:\[.+ [0-9a-f]{7,}\] |To \S+$|remote:|Enumerating |Everything up-to-date)`)
})

func hookMayHaveDone(a *critic.Action, kind critic.Kind) bool {
	if a.Kind != critic.KindCommit && a.Kind != critic.KindPush {
		return false
	}
	own := gitsOwnWords().FindStringIndex(a.Call.Output)
	if own == nil {
		return true
	}
	hooks := strings.ToLower(a.Call.Output[:own[0]])
	return kind != critic.KindTest && strings.TrimSpace(hooks) != "" || containsAny(hooks, "test", "spec")
}

// IsSource reports whether a file is a program's source, rather than its settings or data.
func IsSource(file string) bool {
	name := path.Base(strings.ReplaceAll(file, `\`, "/"))
	return codeExtensions()[strings.ToLower(path.Ext(name))] && !strings.HasPrefix(name, ".")
}
