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
	removed, added, _ := replacement(call.Input)
	if removed == "" && added == "" {
		added = unescapeLiteral().Replace(call.Input)
	}
	tests := countTests(added)
	return tests > 0 && tests > countTests(removed)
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
