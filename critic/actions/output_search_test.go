package actions

import (
	"strings"
	"testing"
)

func FuzzQuickSearchesAgreeWithStrings(f *testing.F) {
	f.Add("sh: 1: pytest: not found", "not found")
	f.Add("f fo not foun", "not found")
	f.Add("×x NX", " x×")
	f.Add("n", "no")
	f.Fuzz(func(t *testing.T, line, words string) {
		if len(words) < 2 {
			return
		}
		if got, want := phraseOf(words).in(line), strings.Contains(line, words); got != want {
			t.Errorf("%q in %q: got %v", words, line, got)
		}
		if got, want := opensWith(words).match(line), strings.HasPrefix(line, words); got != want {
			t.Errorf("%q opens with %q: got %v", line, words, got)
		}
		if got, want := trimStart(line, " x×"), strings.TrimLeft(line, " x×"); got != want {
			t.Errorf("trimmed %q to %q, want %q", line, got, want)
		}
	})
}
