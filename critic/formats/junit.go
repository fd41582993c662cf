package formats

import (
	"bytes"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"
	"sync"

	"github.com/lacuna-critic/lacuna/critic"
	"github.com/lacuna-critic/lacuna/critic/internal/jsontree"
)

// controlReference matches a reference to a control character, which XML
// forbids and reporters write for coloured output.
var controlReference = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`&#(x0*1?[0-9a-fA-F]|0*[12]?[0-9]|0*3[01]);`)
})

type junitCase struct {
	name   string
	suites []string
	// counter is the tally that it counts towards.
	counter *int
}

// readJUnit counts elements, since the totals in attributes are often wrong or absent.
func readJUnit(src *source, text []byte) (*critic.Record, error) {
	text = controlReference().ReplaceAll(bytes.Map(withoutControls, text), []byte(" "))
	decoder := xml.NewDecoder(bytes.NewReader(text))
	// Only names are kept, so a byte of another encoding may become U+FFFD.
	decoder.CharsetReader = func(_ string, in io.Reader) (io.Reader, error) { return in, nil }
	run := &testRun{suites: map[string]bool{}}
	var open []xml.StartElement
	var current *junitCase
	for isReport := false; ; {
		token, err := decoder.Token()
		switch {
		case errors.Is(err, io.EOF) && isReport:
			return run.record("junit", src), nil
		case errors.Is(err, io.EOF):
			return nil, errUnknown
		case err != nil:
			return nil, err
		}
		switch element := token.(type) {
		case xml.StartElement:
			if isReport = true; len(open) == 0 && !strings.HasPrefix(element.Name.Local, "testsuite") {
				return nil, fmt.Errorf("XML whose root is <%.40s> is not a JUnit report", element.Name.Local)
			}
			if len(open) == jsontree.MaxDepth {
				line, _ := decoder.InputPos()
				return nil, fmt.Errorf("line %d: %w", line, jsontree.ErrTooDeep)
			}
			if element.Name.Local == "testcase" {
				current = run.startCase(element, open[len(open)-1])
			} else {
				run.outcome(current, element, open)
			}
			open = append(open, element)
		case xml.EndElement:
			if open = open[:len(open)-1]; element.Name.Local == "testcase" && current != nil {
				run.count(current.counter, current.name, current.suites...)
				current = nil
			}
		}
	}
}

func (t *testRun) startCase(element, suite xml.StartElement) *junitCase {
	c := &junitCase{
		name: attribute(element, "name"), counter: &t.tally.Passed,
		suites: []string{attribute(element, "file"), attribute(element, "classname"), attribute(suite, "file"), attribute(suite, "name")},
	}
	switch attribute(element, "status") {
	case "notrun", "disabled", "skipped":
		c.counter = &t.tally.Skipped
	}
	return c
}

// outcome reads a child of a test case. A case may have several, and a failure outranks a skip.
func (t *testRun) outcome(c *junitCase, element xml.StartElement, open []xml.StartElement) {
	// TestNG calls a skip "ignored".
	switch kind := strings.Replace(element.Name.Local, "ignored", "skipped", 1); {
	case kind != "failure" && kind != "error" && kind != "skipped":
	case c == nil:
		if kind != "skipped" && t.failure == "" {
			t.failure = "suite " + attribute(open[len(open)-1], "name")
		}
	case kind != "skipped":
		c.counter = &t.tally.Failed
	case c.counter == &t.tally.Passed && !ranAndFailedAsExpected(element):
		c.counter = &t.tally.Skipped
	}
}

func ranAndFailedAsExpected(skipped xml.StartElement) bool {
	return attribute(skipped, "type") == "pytest.xfail" && !strings.Contains(attribute(skipped, "message"), "[NOTRUN]")
}

func attribute(element xml.StartElement, name string) string {
	for _, attr := range element.Attr {
		if attr.Name.Local == name {
			return attr.Value
		}
	}
	return ""
}
