package formats

import (
	"bytes"
	"cmp"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strconv"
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

// junitElement is an element that has not been closed yet.
type junitElement struct {
	xml.StartElement
	// cases are the test cases directly inside it.
	cases []*junitCase
}

type junitReader struct {
	*testRun
	open []junitElement
	// current is the open test case, and inOutcome is set inside the child that says how it ended.
	current   *junitCase
	inOutcome bool
}

// readJUnit counts elements, since the totals in attributes are often wrong or absent.
func readJUnit(src *source, text []byte) (*critic.Record, error) {
	text = controlReference().ReplaceAll(bytes.Map(withoutControls, text), []byte(" "))
	decoder := xml.NewDecoder(bytes.NewReader(text))
	// Only names and reasons are kept, so a byte of another encoding may become U+FFFD.
	decoder.CharsetReader = func(_ string, in io.Reader) (io.Reader, error) { return in, nil }
	r := &junitReader{testRun: newTestRun()}
	for isReport := false; ; {
		token, err := decoder.Token()
		switch {
		case errors.Is(err, io.EOF) && isReport:
			return r.record("junit", src), nil
		case errors.Is(err, io.EOF):
			return nil, errUnknown
		case err != nil:
			return nil, err
		}
		switch token := token.(type) {
		case xml.StartElement:
			if isReport = true; len(r.open) == 0 && !strings.HasPrefix(token.Name.Local, "testsuite") {
				return nil, fmt.Errorf("XML whose root is <%.40s> is not a JUnit report", token.Name.Local)
			}
			if len(r.open) == jsontree.MaxDepth {
				line, _ := decoder.InputPos()
				return nil, fmt.Errorf("line %d: %w", line, jsontree.ErrTooDeep)
			}
			r.start(token)
		case xml.CharData:
			if r.inOutcome && r.current.detail == "" {
				r.current.detail = string(bytes.TrimSpace(token))
			}
		case xml.EndElement:
			r.end()
		}
	}
}

func (r *junitReader) start(element xml.StartElement) {
	switch element.Name.Local {
	case "testsuite", "testsuites":
		r.report.Time = cmp.Or(r.report.Time, shortReason(attribute(element, "timestamp")))
	case "testcase":
		suite := &r.open[len(r.open)-1]
		r.current = newJUnitCase(element, suite.StartElement)
		suite.cases = append(suite.cases, r.current)
	case "failure", "error":
		if r.current == nil {
			r.failure = cmp.Or(r.failure, "suite "+attribute(r.open[len(r.open)-1].StartElement, "name"))
		} else {
			r.inOutcome = r.current.endAs(caseFailed, element)
		}
	case "skipped", "ignored": // TestNG calls a skip "ignored".
		r.inOutcome = r.current != nil && !ranAndFailedAsExpected(element) && r.current.endAs(caseSkipped, element)
	}
	r.open = append(r.open, junitElement{StartElement: element})
}

func (r *junitReader) end() {
	closed := r.open[len(r.open)-1]
	r.open, r.inOutcome = r.open[:len(r.open)-1], false
	if closed.Name.Local == "testcase" {
		r.current = nil
	}
	// A runner that retries a test lists each attempt, and counts the test once.
	if total, err := strconv.Atoi(attribute(closed.StartElement, "tests")); err == nil && total < len(closed.cases) {
		closed.cases = lastAttempts(closed.cases)
	}
	for _, c := range closed.cases {
		if c.interpret(); !c.isError {
			r.add(c.group, c.name, c.result, c.message)
			continue
		}
		group := r.group(c.group)
		if group.Error = cmp.Or(group.Error, shortReason(c.message)); c.result == caseFailed {
			r.failure = cmp.Or(r.failure, group.Name())
		}
	}
}

func lastAttempts(attempts []*junitCase) []*junitCase {
	type identity struct {
		group groupName
		name  string
	}
	last := map[identity]*junitCase{}
	for _, c := range attempts {
		last[identity{c.group, c.name}] = c
	}
	var cases []*junitCase
	for _, c := range attempts {
		if last[identity{c.group, c.name}] == c {
			cases = append(cases, c)
		}
	}
	return cases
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
