package actions

import (
	"cmp"
	"strconv"
	"strings"
	"sync"

	"github.com/lacuna-critic/lacuna/critic"
)

// countWords maps the words of summary lines to what they count.
var countWords = sync.OnceValue(func() map[string]string {
	words := map[string]string{}
	for meaning, list := range map[string]string{
		"passed":   "passed passing pass succeeded xpassed",
		"failed":   "failed failing fail failure failures",
		"xfailed":  "xfailed",
		"errors":   "error errors",
		"excluded": "excluded",
		"doctests": "doctest doctests",
		"property": "property properties",
		"skipped":  "skipped skip skips pending ignored todo deselected",
		"total":    "tests test examples example runs specs scenarios total run ran executed",
		"problems": "issues issue problems problem offenses diagnostics violations",
		"": `result ok in with of out found time duration assertions warnings warning measured filtered finished
			seconds s ms unexpected expect calls suites file files source checked done informations subtests and`,
	} {
		for word := range strings.FieldsSeq(list) {
			words[word] = meaning
		}
	}
	return words
})

// readCounts reads a line made of counts, in either order: "3 passed" or "Failures: 0".
func (s *signs) readCounts(line string) {
	if !hasCount(line) || strings.Contains(line, "Time elapsed") {
		return
	}
	counts := parseCounts(line)
	if len(counts) == 0 {
		return
	}
	if hasAnyPrefix(line, "Test Suites", "Test Files", "Snapshots", "Tasks") {
		s.testsFailed = s.testsFailed || counts["failed"] > 0
		if strings.HasPrefix(line, "Test ") {
			s.listing.filesCounted += counts["passed"] + counts["failed"]
			s.kept++
		}
		return
	}
	// A test that failed as expected did execute.
	s.testsPassed = s.testsPassed || counts["xfailed"] > 0
	_, passes := counts["passed"]
	_, fails := counts["failed"]
	_, skips := counts["skipped"]
	_, errs := counts["errors"]
	total, totals := counts["total"]
	whole := sumsUpRun(line)
	givesTotal := totals && hasAnyPrefix(line, "Ran ", "OK (", "DONE ", "Tests:", "0 scenarios")
	if countsTests := passes || fails || skips || errs && whole || givesTotal; !countsTests {
		s.checkFailed = s.checkFailed || counts["errors"] > 0 || counts["problems"] > 0 && !errs
		return
	}
	tally := critic.Tally{Passed: counts["passed"], Failed: counts["failed"] + counts["errors"], Skipped: counts["skipped"]}
	// ExUnit's total takes in the excluded tests, unless it puts them in brackets.
	if !strings.HasSuffix(line, " excluded)") {
		tally.Skipped += counts["excluded"]
	}
	if !passes {
		tally.Passed = max(0, total+counts["doctests"]+counts["property"]-tally.Failed-tally.Skipped)
	}
	if passes || totals {
		s.closing.Passed = tally.Passed
	}
	if fails || whole {
		s.closing.Failed = tally.Failed
		s.saidFailed = s.saidFailed && (tally.Failed > 0 || s.closing.Passed == 0)
	}
	if whole {
		s.addSummary(tally, counts["xfailed"] > 0, line)
	}
	switch {
	case tally == critic.Tally{} && !passes && !totals:
		// "Failed: 0" on a line of its own does not say that nothing ran.
		return
	case strings.HasPrefix(line, "OK (skipped"):
		// unittest gives its total on one line and its skips on the next.
		tally.Passed = -min(s.counted.Passed, tally.Skipped)
	case strings.HasPrefix(line, "Ran ") && s.summary && strings.Contains(line, " across "):
		// bun repeats its total after the counts.
		return
	}
	s.summary = true
	if tally.Executed() == 0 {
		s.nothingRan = cmp.Or(s.nothingRan, line)
	}
	s.counted = critic.Tally{Passed: s.counted.Passed + tally.Passed, Failed: s.counted.Failed + tally.Failed,
		Skipped: s.counted.Skipped + tally.Skipped}
}

// sumsUpRun matches the one line with which pytest, Jest and Vitest end a run.
func sumsUpRun(line string) bool {
	_, duration, timed := strings.Cut(line, " in ")
	return hasAnyPrefix(line, "Tests:", "Tests  ") || line[0] == '=' || timed && isDigit(line[0]) && duration != "" && isDigit(duration[0])
}

// hasCount reports whether a number stands apart in the line, as in few lines of most outputs.
func hasCount(line string) bool {
	for i := 0; i < len(line); i++ {
		if start := i; isDigit(line[i]) {
			for i < len(line) && isDigit(line[i]) {
				i++
			}
			if rest := trimStart(line[i:], ".:"); (start == 0 || separates(rune(line[start-1]))) && (rest == "" || separates(rune(rest[0]))) {
				return true
			}
		}
	}
	return false
}

func isDigit(c byte) bool { return c >= '0' && c <= '9' }

func separates(r rune) bool {
	switch r {
	case ' ', '\t', ',', ';', '|', '(', ')', '[', ']', '=', '#', '!', '*', '-':
		return true
	}
	return r > 127
}

// mostOtherWords is how many unknown words a summary line may hold before it counts as prose.
const mostOtherWords = 2

func parseCounts(line string) map[string]int {
	words := make([]string, 0, 16)
	others, saysWhat := 0, false
	for word := range strings.FieldsFuncSeq(line, separates) {
		if !isDigit(word[0]) {
			word = strings.ToLower(word)
			meaning, known := countWords()[strings.TrimRight(word, ":.")]
			saysWhat = saysWhat || meaning != ""
			if !known {
				others++
			}
		}
		words = append(words, word)
		if others > mostOtherWords {
			return nil
		}
	}
	if !saysWhat {
		return nil
	}
	meaningAt := func(i int) string {
		if i < 0 || i >= len(words) {
			return ""
		}
		return countWords()[strings.TrimRight(words[i], ":.")]
	}
	hasAssignments := strings.Contains(line, "=") && line[0] != '='
	labelsFirst := hasAssignments || hasAnyPrefix(line, "# ", "ℹ ", "Tests: succeeded", "Passed: Total", "Failed: Total")
	counts := map[string]int{}
	for i, word := range words {
		number, err := strconv.Atoi(strings.TrimRight(word, ".:"))
		if err != nil {
			continue
		}
		meaning := meaningAt(i + 1)
		switch {
		case labelsFirst || i > 0 && strings.HasSuffix(words[i-1], ":") && (meaning == "" || strings.HasSuffix(words[i+1], ":")):
			meaning = meaningAt(i - 1)
		case meaning == "total" && oneOf(meaningAt(i+2), "passed", "failed"):
			meaning = meaningAt(i + 2)
		case i > 1 && words[i-2] == "out":
			meaning = "total"
		}
		if meaning != "" {
			counts[meaning] = max(counts[meaning], number)
		}
	}
	return counts
}
