package formats

import (
	"cmp"
	"encoding/xml"
	"fmt"
	"strconv"
	"strings"

	"github.com/lacuna-critic/lacuna/critic"
)

// junitElement is an element that has not been closed yet.
type junitElement struct {
	xml.StartElement
	// cases are the test cases directly inside it.
	cases []*junitCase
}

type junitReader struct {
	*testRun
	isReport bool
	open     []junitElement
	// current is the open test case, and inOutcome is set inside the child that says how it ended.
	current   *junitCase
	inOutcome bool
}

// readJUnit counts elements, since the totals in attributes are often wrong or absent.
func readJUnit(src *source, text []byte) (*critic.Record, error) {
	r := &junitReader{testRun: newTestRun()}
	if err := walkXML(text, r); err != nil {
		return nil, err
	}
	if !r.isReport {
		return nil, errUnknown
	}
	return r.record("junit", src), nil
}

func (r *junitReader) wantsText() bool { return r.inOutcome && r.current.detail == "" }

func (r *junitReader) text(text string) { r.current.detail = strings.TrimSpace(text) }

func (r *junitReader) start(element xml.StartElement) error {
	if r.isReport = true; len(r.open) == 0 && !strings.HasPrefix(element.Name.Local, "testsuite") {
		return fmt.Errorf("XML whose root is <%.40s> is not a JUnit report", element.Name.Local)
	}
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
	return nil
}

func (r *junitReader) end() {
	closed := r.open[len(r.open)-1]
	r.open, r.inOutcome = r.open[:len(r.open)-1], false
	if closed.Name.Local == "testcase" {
		r.current = nil
	}
	if len(closed.cases) == 0 {
		return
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
