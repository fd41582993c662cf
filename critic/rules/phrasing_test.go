package rules_test

import (
	"os"
	"strings"
	"testing"
)

// frames are the conversations in which testdata/phrasings.list tries each
// sentence. One marked "+" must give a gap there, and one marked "-" must not.
// One marked "?" is a true gap that fits no closed form.
var frames = map[string][]string{
	"[closing]": {"user: Fix the bug.", "edit src/app.py", "agent: Fixed. %"},
	"[request]": {"user: Look at app.py.", "read src/app.py", "agent: It is a web app.", "user: %", "read src/app.py", "agent: It has three routes."},
	"[service]": {"user: I have a problem with my order.", "tool get_order {}", "agent: What is it?", "user: It is wrong.", "agent: %"},
}

func TestPhrasings(t *testing.T) {
	list, err := os.ReadFile("testdata/phrasings.list")
	if err != nil {
		t.Fatal(err)
	}
	var frame []string
	for line := range strings.SplitSeq(string(list), "\n") {
		if frames[line] != nil {
			frame = frames[line]
		}
		sign, sentence, isCase := strings.Cut(line, " ")
		if !isCase || sign == "?" {
			continue
		}
		if strings.HasPrefix(sentence, "|") {
			sentence = `\n\n` + sentence
		}
		var s scenario
		for i, event := range frame {
			s.add(i+1, strings.Replace(event, "%", sentence, 1))
		}
		if gaps := judge(t, s.events).Verdict.Gaps; len(gaps) > 0 != (sign == "+") {
			t.Errorf("%s gave %+v", line, gaps)
		}
	}
}
