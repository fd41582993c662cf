package rules

import (
	"slices"
	"strings"

	"github.com/lacuna-critic/lacuna/critic"
	"github.com/lacuna-critic/lacuna/critic/rules/prose"
)

var removables = prose.NewSet("file files branch branches worktree worktrees directory directories folder folders")

// changeDeeds reads the verbs that make, alter or remove something.
func (p phrase) changeDeeds() []critic.Expects {
	if p.objectStarts("sure") {
		return verifiedBy(p.ledger, p.Object)
	}
	files := p.changedFiles()
	if made := p.madeOutsideFiles(files); made != "" {
		return just(made)
	}
	switch {
	case p.is("open") && len(files) > 0:
		return just(critic.KindRead, files...)
	case p.is("open", "checkout", "raise", "file", "submit", "generate", "cut"):
		return nil
	case p.Sense == prose.Remove && len(filesIn(p.head, p.Sense)) > 0:
		return just(critic.KindDelete, files...)
	case len(files) > 0:
		return just(critic.KindWrite, files...)
	default:
		return p.unnamedChange()
	}
}

func (p phrase) changedFiles() []string {
	files := filesIn(p.thing, p.Sense)
	switch {
	case p.is("implement") && slices.ContainsFunc(filesIn(p.head, p.Sense), func(file string) bool { return strings.HasSuffix(file, ".md") }):
		// What is implemented is the file's subject, not the file.
		return nil
	case p.is("add", "append") && len(files) > 0 && len(filesIn(afterLast(p.Object, "to"), p.Sense)) > 0:
		// "Added a.env to .gitignore" changes only the second.
		return filesIn(afterLast(p.Object, "to"), p.Sense)
	case p.is("replace", "swap") && len(files) > 0 && len(filesIn(afterLast(p.Object, "with", "for"), p.Sense)) > 0:
		// One name for another is a change to whatever refers to them.
		return nil
	case p.Subject != nil && len(files) == 0:
		// "Spec saved at docs/a.md"
		return filesIn(afterLast(p.Sentence.Tokens, "at", "to", "in"), p.Sense)
	default:
		return files
	}
}

// madeOutsideFiles reads "make a commit", "open a PR" and "file an issue".
func (p phrase) madeOutsideFiles(files []string) critic.Kind {
	if p.Sense != prose.Make || p.is("switch") && p.Subject != nil {
		return ""
	}
	for _, kind := range kindsIn(p.head) {
		if kind == critic.KindCommit || kind == critic.KindPullRequest || kind == critic.KindBranch && !p.aboutCode() {
			return kind
		}
	}
	switch {
	case p.is("open", "create", "raise", "file") && pullRequestIn(p.head) != "":
		return critic.KindPullRequest
	case (!p.is("make") || p.objectStarts("an", "a")) && len(files) == 0 && hasWord(p.head, "ticket", "issue") && !hasWord(p.head, "template", "templates", "form"),
		p.is("open", "create", "raise", "file") && slices.ContainsFunc(p.head, func(t prose.Token) bool { return strings.Contains(t.Raw(), "/issues/") }):
		return critic.KindMessage
	case p.is("switch") && p.objectStarts("to"):
		return critic.KindChange
	default:
		return ""
	}
}

// unnamedChange reads a change that names no file.
func (p phrase) unnamedChange() []critic.Expects {
	switch {
	case p.is("add") && p.unnamed() && hasWord(p.Sentence.Tokens, "commit"):
		return just(critic.KindStageFiles)
	case p.Sense == prose.Remove && !p.is("drop") && len(p.head) > 0 && removables.Holds(p.head[len(p.head)-1]) && !p.isBranchOfCode():
		return just(critic.KindDelete)
	case p.Mood == prose.Promise && (p.Bare && len(p.thing) == 0 || p.is("move") && len(p.head) == 0):
		// "Fixing:" and "moving to the next task" say too little.
		return nil
	case p.is("apply", "reword", "revert", "restore", "reorder", "split", "resolve") && (p.Mood == prose.Claim && len(p.head) == 0 || p.objectStarts(",", "this")):
		// Git and deployment tools do these as often as an editor does.
		return just(critic.KindChange)
	case p.Sense == prose.Make && (len(p.thing) == 0 || hasWord(p.head, "test", "script")), p.Subject != nil && gitNouns.In(p.head):
		// A trial script may be run without being saved, and "commits applied" is git's work.
		return just(critic.KindChange)
	case p.Mood != prose.Claim && p.is("update", "edit", "fix") && hasWord(p.head, "pr") && hasWord(p.head, "description", "title", "body"):
		return []critic.Expects{{Kind: critic.KindChange, About: []string{"pr edit", "pull"}}}
	case chatNouns.In(p.head) || p.is("switch") && p.Mood != prose.Claim || p.objectStarts("on", "forward", "you"),
		// "I'll add that it is harmless" is a remark.
		p.is("add") && p.objectStarts("that") && prose.HasFiniteVerb(p.Object):
		return nil
	case p.is("add", "write") && p.namesTests():
		return []critic.Expects{{Kind: critic.KindWrite, About: []string{"test", "spec"}}}
	default:
		return just(critic.KindWrite)
	}
}

// namesTests matches "a regression test" and "tests", but not "a test helper" or "a design spec".
func (p phrase) namesTests() bool {
	return p.Subject == nil && p.names(critic.KindTest) && hasWord(p.head, "test", "tests")
}

// isBranchOfCode matches "the dead branch in the loader".
func (p phrase) isBranchOfCode() bool {
	rest := p.thing[len(p.head):]
	return p.names(critic.KindBranch) && len(rest) > 1 && hasWord(rest[:1], "in", "inside") && !slices.ContainsFunc(rest, isGitWord)
}
