package formats

import (
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/lacuna-critic/lacuna/critic"
)

// selectorDimension holds the selectors of a command. dbt only warns of one that selects nothing.
const selectorDimension = "selector"

// maxSelectorWork bounds the length of the selectors times the number of nodes that they are matched against.
const maxSelectorWork = 200_000_000

func (run *dbtInvocation) readSelectors(src *source, args value) {
	given := args.Any("select", "models")
	for selectors := range given.Each() {
		run.selectors = append(run.selectors, strings.Fields(selectors.Text())...)
	}
	if named := args.Get("selector"); named.Text() != "" {
		given, run.selectors = named, []string{"selector:" + named.Text()}
	}
	// These ask what has changed, and the answer is often nothing.
	run.selectors = slices.DeleteFunc(run.selectors, func(selector string) bool {
		return strings.Contains(selector, "state:") || strings.Contains(selector, "result:") || strings.Contains(selector, "source_status:")
	})
	// A test command that ran nothing is already an empty report, and a retry repeats the selectors for what failed.
	if run.command == "retry" || run.stage.Report != nil && run.stage.Report.Executed() == 0 {
		run.selectors = nil
	}
	if len(run.selectors) > 0 {
		run.selectorsAt = src.at(given)
	}
}

// declareUnmatchedSelectors declares each selector that selected nothing as a target, which makes it a gap.
func (p *dbtProject) declareUnmatchedSelectors(r *run, run *dbtInvocation, owed map[string]critic.Coverage) {
	if len(run.selectors) == 0 {
		return
	}
	results := slices.Concat(run.ran, run.skipped)
	if len(strings.Join(run.selectors, ""))*(len(results)+len(p.nodes)) > maxSelectorWork {
		r.warn(run.selectorsAt, "there are too many selectors and nodes to check that each selector matched")
		return
	}
	selects := selectsByName(results, run.selectors)
	if len(p.nodes) > 0 {
		selects = selectsInManifest(results, p.nodes)
	}
	matched, unmatched := critic.Coverage{At: run.selectorsAt}, owed[selectorDimension]
	for _, selector := range run.selectors {
		switch selects(selector) {
		case never:
			unmatched.Items, unmatched.At = append(unmatched.Items, selector), run.selectorsAt
			owed[selectorDimension] = unmatched
			continue
		case perhaps:
			r.warn(run.selectorsAt, "no result is named like the selector %s; manifest.json would tell whether it matched", selector)
		case always:
		}
		matched.Aliases = append(matched.Aliases, selector)
	}
	if len(matched.Aliases) > 0 {
		run.stage.Covered[selectorDimension] = matched
	}
}

// selectsByName judges selectors from the results alone, which give only names. A selector that names no result
// may be a folder or a tag. It added nothing, though, if the other selectors name every result.
func selectsByName(results []*dbtNode, selectors []string) func(string) truth {
	named, unexplained, unexplainedTest := map[string]bool{}, false, false
	onlyTests := !slices.ContainsFunc(results, func(node *dbtNode) bool { return !node.isTest() })
	criteria := make([]criterion, len(selectors))
	for i, selector := range selectors {
		criteria[i] = parseCriterion(selector)
	}
	for _, node := range results {
		explained := false
		for i, c := range criteria {
			if c.names(node) {
				named[selectors[i]], explained = true, true
			}
		}
		if node.isTest() && !onlyTests { // dbt build adds the tests of what it builds
			unexplainedTest = unexplainedTest || !explained
		} else {
			unexplained = unexplained || !explained
		}
	}
	return func(selector string) truth {
		switch c := parseCriterion(selector); {
		case named[selector]:
			return always
		case !unexplained && (c.method == "fqn" || !unexplainedTest):
			return never
		case c.method == "fqn" && len(selectors) > 1:
			return perhaps
		}
		return always
	}
}

// selectsInManifest reports whether a selector matches a node that has a result, or a tested one.
func selectsInManifest(results, nodes []*dbtNode) func(string) truth {
	reached := map[string]bool{}
	for _, result := range results {
		reached[result.id] = true
	}
	for _, node := range nodes {
		if node.isTest() && reached[node.id] {
			for _, tested := range node.dependencies {
				reached[tested] = true
			}
		}
	}
	return func(selector string) truth {
		candidates := slices.DeleteFunc(slices.Clone(nodes), func(node *dbtNode) bool { return !reached[node.id] })
		for part := range strings.SplitSeq(selector, ",") {
			// What a graph operator adds is not worked out: it is enough that it starts from something.
			if c := parseCriterion(part); !c.followsGraph {
				candidates = slices.DeleteFunc(candidates, func(node *dbtNode) bool { return !c.matches(node) })
			} else if !slices.ContainsFunc(nodes, c.matches) {
				return never
			}
		}
		if len(candidates) == 0 {
			return never
		}
		return always
	}
}

// criterion is one part of a selector, such as 2+tag:nightly.
type criterion struct {
	method, value string
	followsGraph  bool
}

var criterionSyntax = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?s)^(@|\d*\+)?(?:([\w.]+):)?(.*?)(\+\d*)?$`) })

func parseCriterion(text string) criterion {
	parts := criterionSyntax().FindStringSubmatch(text)
	c := criterion{method: parts[2], value: parts[3], followsGraph: parts[1]+parts[4] != ""}
	switch {
	case c.method != "":
	case strings.ContainsAny(c.value, `/\`):
		c.method = "path"
	case slices.Contains([]string{".sql", ".py", ".csv"}, path.Ext(c.value)):
		c.method = "file"
	default:
		c.method = "fqn"
	}
	return c
}

// names reports whether the criterion ends in a result's name. A generic test's name holds that of its model.
func (c criterion) names(result *dbtNode) bool {
	last := path.Base(strings.ReplaceAll(c.value, ".", "/"))
	if c.method == "path" || c.method == "file" {
		last = strings.TrimSuffix(path.Base(c.value), path.Ext(c.value))
	}
	name := result.name()
	return slices.Contains([]string{"fqn", "path", "file"}, c.method) &&
		(matchesGlob(last, name) || strings.ReplaceAll(name, ".", "_") == last || name == c.value ||
			strings.HasPrefix(name, last+".") || result.isTest() && strings.Contains(result.id, last))
}

// matches is true of every node for a method that is not read here.
func (c criterion) matches(node *dbtNode) bool {
	file := strings.ReplaceAll(node.file, `\`, "/")
	switch c.method {
	case "fqn":
		name, fqn := node.name(), strings.Join(node.fqn, ".")
		unversioned, _, _ := strings.Cut(name, ".")
		_, inPackage, _ := strings.Cut(fqn, ".")
		return slices.Contains([]string{name, unversioned, strings.ReplaceAll(name, ".", "_")}, c.value) ||
			isWithin(fqn, c.value, ".") || isWithin(inPackage, c.value, ".")
	case "tag":
		return slices.ContainsFunc(node.tags, func(tag string) bool { return matchesGlob(c.value, tag) })
	case "path":
		// A node is also selected by the YAML file that describes it.
		return isWithin(file, path.Clean(strings.ReplaceAll(c.value, `\`, "/")), "/") || strings.Contains(c.value, "**") ||
			slices.Contains([]string{".yml", ".yaml"}, path.Ext(c.value))
	case "file":
		return matchesGlob(c.value, path.Base(file)) || matchesGlob(c.value+".*", path.Base(file))
	}
	return true
}

// isWithin reports whether a pattern matches a name, or one of the folders that it starts with.
func isWithin(name, pattern, separator string) bool {
	for !matchesGlob(pattern, name) {
		end := strings.LastIndex(name, separator)
		if end < 0 {
			return false
		}
		name = name[:end]
	}
	return true
}

func matchesGlob(pattern, name string) bool {
	matched, _ := path.Match(pattern, name) // a malformed pattern matches nothing
	return matched
}
