package actions

import (
	"strings"

	"github.com/lacuna-critic/lacuna/critic"
)

// testOpeners start a test case in one language or another.
var testOpeners = opensWith(
	"func Test", "func Fuzz", "t.Run(", "def test", "it(", "test(", "it.each", "test.each", "#[test]", "#[tokio::test", "@Test",
	"@ParameterizedTest", "[Fact", "[Theory", "[Test", "func test", "function test", "TEST(", "TEST_F(", "TEST_CASE(",
	"it \"", "it '", "test \"", "@test", "Scenario:",
)

// AddsTests reports whether a write to a test file may have added a test case,
// rather than only adjusted the ones that were there.
func AddsTests(call *critic.Call) bool {
	if call == nil || oneOf(foldName(call.Tool), "write", "writefile", "writetofile", "create", "createfile") {
		return true
	}
	removed, added, _ := replacement(call)
	if removed == "" && added == "" {
		added = unescapeLiteral().Replace(call.Input)
	}
	tests := countTests(added)
	return tests > 0 && tests > countTests(removed)
}

// TestLines returns the lines of some source that open test cases.
func TestLines(source string) string {
	var kept strings.Builder
	for line := range strings.Lines(source) {
		if countTests(line) > 0 {
			kept.WriteString(line)
		}
	}
	return kept.String()
}

// countTests looks only where a word starts, since "split(" and "latest(" open nothing.
func countTests(source string) int {
	count := 0
	for i, previous := 0, byte(' '); i < len(source); i, previous = i+1, source[i] {
		switch previous {
		case ' ', '\t', '\n', '+', '-', '"', ':':
			if testOpeners.match(source[i:]) {
				count++
			}
		}
	}
	return count
}
