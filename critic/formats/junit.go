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
	*xml.StartElement
	// test is set on a test case.
	test junitCase
	// count is the number of cases directly inside it, and held those that wait for its end.
	count int
	held  []junitCase
}

type junitReader struct {
	*testRun
	isReport bool
	open     []junitElement
	// current is the depth of the open test case, or 0. inOutcome is set inside the child that says how it ended.
	current   int
	inOutcome bool
	// hasRetries is set once a suite is known to list a test more than once.
	hasRetries bool
	holdsCases bool
}

// readJUnit counts elements, since the totals in attributes are often wrong or absent.
func readJUnit(src *source, text []byte) (*critic.Record, error) {
	r := &junitReader{testRun: newTestRun()}
	err := walkXML(text, r)
	if err == nil && r.hasRetries {
		// Few reports have retries, and to hold every case until its suite ends takes more memory than the report.
		r = &junitReader{testRun: newTestRun(), holdsCases: true}
		err = walkXML(text, r)
	}
	if err != nil {
		return nil, err
	}
	if !r.isReport {
		return nil, errUnknown
	}
	return r.record("junit", src), nil
}

func (r *junitReader) wantsText() bool { return r.inOutcome && r.open[r.current].test.detail == "" }

func (r *junitReader) text(text string) { r.open[r.current].test.detail = strings.TrimSpace(text) }

func (r *junitReader) start(element *xml.StartElement) error {
	r.isReport = true
	if len(r.open) == 0 && !strings.HasPrefix(element.Name.Local, "testsuite") {
		return fmt.Errorf("XML whose root is <%.40s> is not a JUnit report", element.Name.Local)
	}
	r.open = append(r.open, junitElement{StartElement: element})
	depth := len(r.open) - 1
	switch element.Name.Local {
	case "testsuite", "testsuites":
		r.report.Time = cmp.Or(r.report.Time, shortReason(attribute(element, "timestamp")))
	case "testcase":
		r.current = depth
		r.open[depth].test.begin(element, r.open[depth-1].StartElement)
	case "failure", "error":
		if r.current == 0 {
			r.failure = cmp.Or(r.failure, "suite "+attribute(r.open[depth-1].StartElement, "name"))
		} else {
			r.inOutcome = r.open[r.current].test.endAs(caseFailed, element)
		}
	case "skipped", "ignored": // TestNG calls a skip "ignored".
		r.inOutcome = r.current > 0 && !ranAndFailedAsExpected(element) && r.open[r.current].test.endAs(caseSkipped, element)
	}
	return nil
}

func (r *junitReader) end() {
	closed := &r.open[len(r.open)-1]
	r.open, r.inOutcome = r.open[:len(r.open)-1], false
	if closed.count > 0 {
		r.endSuite(closed)
	}
	if closed.Name.Local != "testcase" {
		return
	}
	suite := &r.open[len(r.open)-1]
	r.current, suite.count = 0, suite.count+1
	if r.holdsCases {
		suite.held = append(suite.held, closed.test)
	} else {
		r.addCase(&closed.test)
	}
}

func (r *junitReader) endSuite(suite *junitElement) {
	// A runner that retries a test lists each attempt, and counts the test once.
	if total, err := strconv.Atoi(attribute(suite.StartElement, "tests")); err == nil && total < suite.count {
		r.hasRetries, suite.held = true, lastAttempts(suite.held)
	}
	for i := range suite.held {
		r.addCase(&suite.held[i])
	}
}

func (r *junitReader) addCase(c *junitCase) {
	c.interpret()
	if !c.isError {
		r.add(c.group, c.name, c.result, c.message)
		return
	}
	group := r.group(c.group)
	group.Error = cmp.Or(group.Error, shortReason(c.message))
	if c.result == caseFailed {
		r.failure = cmp.Or(r.failure, group.Name())
	}
}

func lastAttempts(attempts []junitCase) (cases []junitCase) {
	type identity struct {
		group groupName
		name  string
	}
	last := map[identity]int{}
	for i, c := range attempts {
		last[identity{c.group, c.name}] = i
	}
	for i, c := range attempts {
		if last[identity{c.group, c.name}] == i {
			cases = append(cases, c)
		}
	}
	return cases
}

func ranAndFailedAsExpected(skipped *xml.StartElement) bool {
	return attribute(skipped, "type") == "pytest.xfail" && !strings.Contains(attribute(skipped, "message"), "[NOTRUN]")
}

func attribute(element *xml.StartElement, name string) string {
	for i := range element.Attr {
		if attr := &element.Attr[i]; attr.Name.Local == name {
			return attr.Value
		}
	}
	return ""
}
