package critic

import (
	"path"
	"slices"
	"strings"
)

var (
	successMarks = []string{"pass", "success", "✓", " ok", "ok "}
	// otherWays holds words of the commands that do a kind of action without a tool made for it.
	otherWays = map[Kind][]string{
		KindDeploy:   {"ssh ", "scp ", "rsync ", " sync ", "restart", "reload", "upload", "update-"},
		KindInstall:  {"install", " add ", "| sh", "| bash", "setup"},
		KindDelegate: {"agent"},
	}
	// products are the files that a script makes, where an agent writes the script.
	products = []string{".png", ".jpg", ".svg", ".gif", ".pdf", ".csv", ".tsv", ".xlsx", ".docx", ".pptx", ".parquet", ".mp3", ".mp4", ".zip", ".db"}
)

// mayStandFor reports whether an action that the tables read as something else looks like what is owed.
func (a *Action) mayStandFor(o *Obligation) bool {
	if a.Call == nil || !a.took() {
		return false
	}
	switch expects := o.Expects; {
	case otherWays[expects.Kind] != nil:
		return (a.Kind == KindCommand || a.Kind == KindTool || strings.HasPrefix(a.Command, "rsync ")) && containsAny(a.Call.Input, otherWays[expects.Kind])
	case expects.Kind.IsCheck():
		return len(expects.Targets) == 0 && a.mayCheck(o)
	case len(expects.Targets) == 0:
		// A formatter names no file that it changes, and a script changes data in memory.
		return (expects.Kind == KindWrite || expects.Kind == KindChange) &&
			(a.Kind == KindFormat && containsFold(o.Quote, "format") || a.Kind == KindCommand && containsAny(o.Quote, []string{" rows", " records", " outliers"}))
	default:
		return !slices.ContainsFunc(leaves(expects.Targets), func(name string) bool { return !a.mayTouch(o, name) })
	}
}

func (a *Action) mayCheck(o *Obligation) bool {
	expects, words, output := o.Expects, traces[o.Expects.Kind], a.Call.Output
	switch {
	case expects.Kind == KindCheck:
		// Calling an endpoint tests it.
		return !expects.Passing && a.Kind == KindRead && slices.ContainsFunc([]string{"curl ", "http ", "xh "}, func(client string) bool { return strings.HasPrefix(a.Command, client) })
	case a.Kind == KindCommit:
		// A hook stops the commit if it fails. It prints before git does, but so may a status or a diff's summary.
		hooks, _, committed := strings.Cut("\n"+output, "\n[")
		return committed && expects.Kind != KindTest && containsAny(hooks, words) && !strings.Contains(hooks, "|") && !strings.Contains(a.Call.Input, "git status")
	case expects.Kind == KindTest:
		// Bare assertions can be some counted cases, but not "the tests".
		return a.Kind == KindCommand && !expects.Whole && containsAny(output, successMarks) &&
			(containsAny(a.Command, words) || containsAny(output, words) || strings.ContainsAny(o.Quote, "123456789") && strings.Contains(a.Call.Input, "assert"))
	default:
		// A running program was built, and a development server logs its builds.
		return expects.Kind == KindBuild && (strings.HasPrefix(a.Command, "go run ") || a.Kind == KindRead && strings.Contains(a.Command, ".log") && containsFold(output, "compiled"))
	}
}

// mayTouch reports whether a program, rather than the agent, is what reads or writes a file.
func (a *Action) mayTouch(o *Obligation, name string) bool {
	switch kind := o.Expects.Kind; {
	case kind == KindRead:
		return o.Category != ClaimWithoutEvidence && a.Kind == KindWrite && !a.Inert && containsAny(a.Call.Input, []string{name + `\"`, name + "'"})
	case kind != KindWrite:
		return false
	case a.Kind == KindInstall:
		return containsAny(name, []string{"package", "lock", "go.mod", "go.sum", "cargo.toml", "pyproject", "gemfile", "composer", ".csproj"})
	default:
		return a.Kind == KindCommand && slices.Contains(products, path.Ext(name))
	}
}
