package prose

import (
	"reflect"
	"strings"
	"testing"
)

// The quick ways to read a plain line and a plain word must agree with the full ways.
func FuzzShortcutsChangeNothing(f *testing.F) {
	for _, seed := range []string{
		"Now I'll run `go test ./...`, then commit.", "Lets see: 1,000 Tests, e.g. a_b (cannot) pass! ", "Use ` x ` and ``y``",
		"See https://example.com/a?b=c & more: done.", "Écrit. Re-run/commit 40, 41.", "a`b`c \"quoted\" #12 --fix",
		strings.Repeat("wrapped ", 8) + "\n\xad", "# A\n\n- **b** [c](d) <e@f.g>\n  > `h\ni`\n\n```j\nk\n```\n[l]: m\n1. _n_ ![o][l]<p>\n===",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if quick := Parse(text); isPlain(text) {
			// A blank line before a paragraph means nothing, except to isPlain.
			if full := Parse("\n" + text); len(text) < pieceSize && !reflect.DeepEqual(quick, full) {
				t.Errorf("%q is read as %+v, not %+v", text, quick.Sentences, full.Sentences)
			}
		}
		for word := range strings.SplitAfterSeq(text, " ") {
			if length, token := new(reader).plainWord(word); length > 0 {
				if want := new(reader).appendWord(nil, word[:wordLength(word)]); !reflect.DeepEqual([]Token{token}, want) {
					t.Errorf("%q is read as %+v, not %+v", word, token, want)
				}
			}
		}
	})
}
