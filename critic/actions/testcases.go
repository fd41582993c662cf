package actions

import (
	"strings"

	"github.com/lacuna-critic/lacuna/critic"
)

// testOpeners start a test case in one language or another.
var testOpeners = []string{
	"func Test", "func Fuzz", "t.Run(", "def test", "it(", "test(", "it.each", "test.each", "#[test]", "#[tokio::test", "@Test", "@ParameterizedTest",
	"[Fact", "[Theory", "[Test", "func test", "function test", "TEST(", "TEST_F(", "TEST_CASE(", "it \"", "it '", "test \"", "@test", "Scenario:",
}

// AddsTests reports whether a write to a test file may have added a test case,
// rather than only adjusted the ones that were there.
func AddsTests(call *critic.Call) bool {
	if call == nil || oneOf(FoldName(call.Tool), "write", "writefile", "writetofile", "create", "createfile") {
		return true
	}
	if strings.Contains(call.Input, "*** Begin Patch") {
		added := 0
		for line := range strings.Lines(unescapeLiteral().Replace(call.Input)) {
			switch line[0] {
			case '+':
				added += countTests(line)
			case '-':
				added -= countTests(line)
			}
		}
		return added > 0
	}
	removed := field(call.Input, "old_string", "oldString", "old_str", "old").Str
	added := field(call.Input, "new_string", "newString", "new_str", "new").Str
	if added == "" {
		added = unescapeLiteral().Replace(call.Input)
	}
	return countTests(added) > countTests(removed)
}

func countTests(source string) int {
	count := 0
	for _, opener := range testOpeners {
		for before, rest, found := strings.Cut(source, opener); found; before, rest, found = strings.Cut(rest, opener) {
			// "split(" and "latest(" open nothing.
			if before == "" || strings.ContainsAny(before[len(before)-1:], " \t\n+-\":") {
				count++
			}
		}
	}
	return count
}
