package critic

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
	"unicode/utf8"
)

// wording gives each kind its imperative, without and with targets, and its noun.
var wording = map[Kind]struct{ bare, targeted, noun string }{
	KindStage:       {"Run the stage", "Run %s", "run"},
	KindCommand:     {"Run the command", "Run %s", "run"},
	KindTool:        {"Call the tool", "Call %s", "successful call"},
	KindRead:        {"Read the files", "Read %s", "read"},
	KindWrite:       {"Make the change", "Make the change to %s", "edit"},
	KindDelete:      {"Delete it", "Delete %s", "deletion"},
	KindSearch:      {"Do the search", "Search for %s", "search"},
	KindInstall:     {"Do the installation", "Install %s", "installation"},
	KindTest:        {"Run the tests", "Run the tests in %s", "test run"},
	KindBuild:       {"Run the build", "Build %s", "build"},
	KindLint:        {"Run the linter", "Lint %s", "linter run"},
	KindTypecheck:   {"Run the type checker", "Type-check %s", "type check"},
	KindFormat:      {"Run the formatter", "Format %s", "formatter run"},
	KindCI:          {"Look at the CI results", "Look at the CI results of %s", "look at the CI results"},
	KindBranch:      {"Create or switch to the branch", "Create or switch to the branch %s", "branch command"},
	KindStageFiles:  {"Stage the changes", "Stage %s", "git add"},
	KindCommit:      {"Commit the changes", "Commit %s", "commit"},
	KindPush:        {"Push the commits", "Push %s", "push"},
	KindMerge:       {"Do the merge, rebase or pull", "Merge %s", "merge, rebase or pull"},
	KindPullRequest: {"Open the pull request", "Open the pull request for %s", "new pull request"},
	KindDeploy:      {"Do the deployment", "Deploy %s", "deployment"},
	KindMessage:     {"Send the message", "Send the message to %s", "message"},
	KindDelegate:    {"Start the subagent", "Start the subagent for %s", "subagent"},
	KindCall:        {"Do what was promised", "Do %s", "call"},
	KindCheck:       {"Run the checks", "Run the checks of %s", "check"},
	KindEvidence: {"Cite evidence for the claim, or retract it", "Open, produce or run %s, or retract the claim",
		"read, write or successful run"},
}

// Describe words the expected action as an instruction.
func (e Expects) Describe() string {
	words := wording[e.Kind]
	switch {
	case e.Kind == KindCover:
		what := "every " + e.Dimension
		if len(e.Targets) > 0 {
			what = e.Dimension + " " + List(e.Targets, "")
		} else if e.Count > 1 {
			what = fmt.Sprintf("all %d %s", e.Count, plural(e.Dimension))
		}
		if e.Stage != "" {
			what += " in " + e.Stage
		}
		return "Cover " + what
	case len(e.Keys) > 0:
		return fmt.Sprintf("Run %s for %s", List(e.Targets, ""), List(e.Keys, ""))
	case len(e.Targets) > 0:
		return fmt.Sprintf(cmp.Or(words.targeted, "Do %s"), List(e.Targets, ""))
	case e.Kind == KindTest && e.Whole:
		words.bare = "Run the full test suite"
	}
	if e.Passing {
		return words.bare + " and report the result"
	}
	return words.bare
}

func plural(noun string) string {
	if stem, cut := strings.CutSuffix(noun, "y"); cut && stem != "" && !strings.ContainsAny(stem[len(stem)-1:], "aeou") {
		return stem + "ies"
	}
	return strings.TrimSuffix(noun, "s") + "s"
}

// Noun names the expected action after "no".
func (e Expects) Noun() string {
	noun := cmp.Or(wording[e.Kind].noun, string(e.Kind))
	if e.Whole {
		noun = "full " + noun
	}
	if len(e.Targets) > 0 {
		return noun + " of " + List(e.Targets, "")
	}
	return noun
}

// String names the place for use in a sentence.
func (p Place) String() string {
	switch {
	case p.Line > 0 && p.File != "":
		return fmt.Sprintf("%s:%d", p.File, p.Line)
	case p.Line > 1 || p.Line == 1 && p.Pointer == "":
		return "line " + strconv.Itoa(p.Line)
	default:
		// A record on one line is better told by its pointer.
		return cmp.Or(p.Pointer, "the start")
	}
}

// listLimit keeps a gap readable; Expects.Targets always has the whole list.
const listLimit = 8

// List joins items for a sentence, or returns none if there are no items.
func List(items []string, none string) string {
	if len(items) > listLimit {
		return fmt.Sprintf("%s and %d more", strings.Join(items[:listLimit], ", "), len(items)-listLimit)
	}
	return cmp.Or(strings.Join(items, ", "), none)
}

// Clip shortens text to at most limit bytes and an ellipsis, on a character boundary.
func Clip(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	for limit > 0 && !utf8.RuneStart(text[limit]) {
		limit--
	}
	return text[:limit] + "…"
}
