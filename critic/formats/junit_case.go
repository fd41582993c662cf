package formats

import (
	"cmp"
	"encoding/xml"
	"path"
	"slices"
	"strings"

	"github.com/lacuna-critic/lacuna/critic"
)

// junitCase is a <testcase>. Runners also use one to say that a whole file could not be run.
type junitCase struct {
	group  groupName
	name   string
	result caseResult
	// message and detail are the attribute and the text of the child that says how it ended.
	message, detail string
	// isError is set when the case is no test, and message says why the tests of its group did not run.
	isError bool
}

func (c *junitCase) begin(element, suite *xml.StartElement) {
	c.name, c.group.class, c.group.suite = attribute(element, "name"), attribute(element, "classname"), attribute(suite, "name")
	c.group.file = cmp.Or(attribute(element, "file"), attribute(suite, "file"), attribute(suite, "filepath"))
	switch attribute(element, "status") {
	case "notrun", "disabled", "skipped":
		c.result = caseSkipped
	}
}

// endAs takes a child that says how the case ended, unless an earlier child outranks it.
func (c *junitCase) endAs(result caseResult, child *xml.StartElement) bool {
	if result < c.result {
		return false
	}
	c.result, c.message, c.detail = result, attribute(child, "message"), ""
	return true
}

// interpret recognises the cases that stand for a file or a class, and names their group after it.
func (c *junitCase) interpret() {
	detail := c.detail
	firstLine, _, _ := strings.Cut(detail, "\n")
	c.message, c.detail = cmp.Or(c.message, firstLine), ""
	switch {
	case c.name == "" && c.group.class == "" && c.result == casePassed:
		// pytest writes this for the test that it was running when it was stopped.
		c.isError, c.message = true, critic.RunStopped
	case c.result == caseSkipped && c.message == "collection skipped":
		_, reason, _ := strings.Cut(detail, "Skipped: ")
		c.group.class, c.message = joinDotted(c.group.class, c.name),
			cmp.Or(strings.TrimSuffix(strings.TrimSuffix(reason, `")`), `')`), c.message)
	case c.result != caseFailed:
	case c.message == "collection failure":
		c.isError, c.group.class = true, joinDotted(c.group.class, c.name)
		if _, cause, found := strings.Cut(detail, "\nE   "); found {
			cause, _, _ = strings.Cut(cause, "\n")
			c.message += ": " + cause
		}
	case c.group.class == "unittest.loader._FailedTest":
		c.isError, c.group.file, c.group.class = true, "", c.name
	case c.group.class == "Test suite failed to run": // jest-junit
		c.isError, c.message, c.group.file, c.group.class = true, c.group.class, cmp.Or(c.group.file, c.name), ""
	case c.namesItsFile():
		c.isError, c.group.file = true, c.name
	case c.name == "" || c.name == "initializationError" || c.name == "[build failed]" || c.message == "internal error":
		c.isError, c.message = true, cmp.Or(c.message, "its tests could not start")
	case c.name == "TestMain" && (strings.Contains(detail, "[build failed]") || strings.Contains(detail, "[setup failed]")): // gotestsum
		c.isError, c.message = true, "build failed"
	}
}

// namesItsFile reports whether the case is named after its file, as Vitest and node --test name a file that did not load.
func (c *junitCase) namesItsFile() bool {
	isScript := slices.Contains([]string{".js", ".mjs", ".cjs", ".jsx", ".ts", ".mts", ".cts", ".tsx"}, path.Ext(c.name))
	return isScript && (c.name == c.group.class || c.name == c.group.suite || strings.HasSuffix(c.group.file, c.name) || path.IsAbs(c.name))
}

func joinDotted(class, name string) string { return strings.TrimPrefix(class+"."+name, ".") }
