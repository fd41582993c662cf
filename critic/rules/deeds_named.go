package rules

import (
	"slices"
	"strings"

	"github.com/lacuna-critic/lacuna/critic"
	"github.com/lacuna-critic/lacuna/critic/rules/prose"
)

var (
	gitNouns     = prose.NewSet("change changes commit commits branch branches pr prs parent fix fixes work tag tags repo update updates code edits files")
	branchNames  = prose.NewSet("main master origin upstream remote latest develop")
	programNouns = prose.NewSet("statement conditional switch function functions method loop array queue stack transaction dict struct")
	codeNouns    = prose.NewSet("project app binary code everything package image site extension workspace solution cli")
)

// namedDeeds reads a verb that names its own action, such as "push". Most have
// other senses, which their objects tell apart.
func (p phrase) namedDeeds() []critic.Expects {
	kind := verbKinds[p.Verb]
	// "push back", "commit message", "pull request"
	isCompound := p.Subject == nil && p.objectStarts("back", "message", "messages", "history", "hash", "out", "together", "request", "error", "errors")
	meansIt := !isCompound && (kind == critic.KindInstall || kind.IsCheck() || !p.aboutCode())
	switch p.Verb {
	case "commit":
		meansIt = meansIt && (!p.objectStarts("to") || slices.ContainsFunc(p.Object, isGitWord) || hasCode(p.Object))
	case "push", "force-push", "merge", "cherry-pick":
		// What is merged into a report, or a list, is data.
		into := afterLast(p.Object, "into")
		intoData := len(into) > 1 && hasWord(into[:1], "the", "a", "one")
		meansIt = meansIt && (p.unnamed() && !intoData || slices.ContainsFunc(p.head, isGitWord) || slices.ContainsFunc(p.Object, isGitWord))
	case "pull":
		// "The latest" is code only where no other noun follows.
		other := len(p.head) > 0 && hasWord(p.head, "latest") && !isGitWord(p.head[len(p.head)-1]) && !p.head[len(p.head)-1].Code
		meansIt = meansIt && (slices.ContainsFunc(p.head, isBranchName) && !other || len(p.head) == 0 && !hasWord(p.Object, "up", "in"))
	case "deploy", "publish":
		// "The version deployed" and "deployed environments" describe a noun.
		describes := p.Subject != nil && !p.State && len(p.Object) == 0 || p.Bare && p.Mood == prose.Claim && len(p.head) > 2 && strings.HasSuffix(p.head[0].Text, "s") && !pronouns.Holds(p.head[0])
		meansIt = meansIt && !describes && (p.is("deploy") || p.unnamed() || codeNouns.In(p.head) || hasWord(p.head, "release", "version"))
	case "build", "compile", "format":
		again := strings.HasPrefix(p.Word, "re")
		meansIt = meansIt && (again || (p.unnamed() || codeNouns.In(p.head)) && !pronouns.In(p.head)) && !p.objectStarts("on")
	}
	if !meansIt {
		return nil
	}
	return just(kind)
}

// aboutCode tells the branches of an if, or a push onto a queue, from git's.
func (p phrase) aboutCode() bool {
	tokens := p.Sentence.Tokens
	return hasWord(tokens[len(tokens)-1:], "if") ||
		programNouns.In(p.Object) && !slices.ContainsFunc(p.Object, isBranchName) && !hasWord(headOf(p.Object), "fix", "fixes", "change", "changes", "it")
}

func isBranchName(t prose.Token) bool {
	remote, _, _ := strings.Cut(t.Raw(), "/")
	return branchNames.Has(strings.ToLower(remote))
}

func isGitWord(t prose.Token) bool {
	return gitNouns.Holds(t) || isBranchName(t) || strings.HasPrefix(t.Text, "#")
}
