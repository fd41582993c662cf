package greetings

import (
	"strings"
	"testing"
)

func TestEveryGreetingFollowsTheStyle(t *testing.T) {
	for locale := range templates {
		got, err := Greet(locale, "world")
		if err != nil || !strings.Contains(got, "world") || !strings.HasSuffix(got, "!") || strings.Contains(got, "\n") {
			t.Errorf("%s: %q, %v", locale, got, err)
		}
	}
}
