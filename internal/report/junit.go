package report

import (
	"cmp"
	"encoding/xml"
	"fmt"
	"io"

	"github.com/lacuna-critic/lacuna/critic"
)

type junitSuite struct {
	Name     string      `xml:"name,attr"`
	Tests    int         `xml:"tests,attr"`
	Failures int         `xml:"failures,attr"`
	Errors   int         `xml:"errors,attr"`
	Skipped  int         `xml:"skipped,attr"`
	Cases    []junitCase `xml:"testcase"`
}

type junitCase struct {
	Name    string       `xml:"name,attr"`
	Class   string       `xml:"classname,attr"`
	File    string       `xml:"file,attr,omitempty"`
	Line    int          `xml:"line,attr,omitempty"`
	Failure *junitResult `xml:"failure"`
	Error   *junitResult `xml:"error"`
	Skipped *junitResult `xml:"skipped"`
	Output  string       `xml:"system-out,omitempty"`
}

type junitResult struct {
	Message string `xml:"message,attr"`
	Type    string `xml:"type,attr,omitempty"`
	Text    string `xml:",chardata"`
}

// JUnit writes a verdict as a test report: a case for the verdict, a failure
// for each gap, and a skip for what was excused or unverifiable.
func JUnit(w io.Writer, v critic.Verdict, o Options) error {
	suite := junitSuite{Name: "lacuna: " + Line(cmp.Or(v.ID, o.File, "run")), Failures: len(v.Gaps)}
	overall := junitCase{Name: "the run is complete", Class: "lacuna", Output: Summary(v)}
	for _, caution := range cautions(v) {
		overall.Output += "\n" + caution.label + ": " + caution.placed(o)
	}
	switch v.Status {
	case critic.StatusComplete:
	case critic.StatusError:
		overall.Error = &junitResult{Message: Summary(v)}
		suite.Errors++
	default:
		overall.Failure = &junitResult{Message: Summary(v)}
		suite.Failures++
	}
	suite.Cases = append(suite.Cases, overall)

	for _, gap := range v.Gaps {
		test := o.junitCase(gap.Category, gap.Action, gap.At)
		test.Failure = &junitResult{Message: Line(gap.Evidence), Type: Line(string(gap.Severity)), Text: explanation(gap)}
		suite.Cases = append(suite.Cases, test)
	}
	for _, notes := range [][]critic.Note{v.Excused, v.Unverifiable} {
		for _, note := range notes {
			test := o.junitCase(note.Category, note.Action, note.At)
			test.Skipped = &junitResult{Message: Line(note.Reason)}
			suite.Cases = append(suite.Cases, test)
			suite.Skipped++
		}
	}
	suite.Tests = len(suite.Cases)

	encoded, err := xml.MarshalIndent(struct {
		XMLName xml.Name   `xml:"testsuites"`
		Suite   junitSuite `xml:"testsuite"`
	}{Suite: suite}, "", "  ")
	if err != nil {
		return err
	}
	_, err = fmt.Fprintf(w, "%s%s\n", xml.Header, encoded)
	return err
}

func (o Options) junitCase(category critic.Category, action string, at critic.Place) junitCase {
	return junitCase{Name: Line(action), Class: "lacuna." + Line(string(category)), File: Line(o.fileOf(at)), Line: at.Line}
}
