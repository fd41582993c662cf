package secrets

import (
	"os"
	"slices"
	"strings"
	"testing"
)

const random = "q8Zr41LmPx09TbWcY7dK3nVs5HgJ2fAe6UoI"

var unmark = strings.NewReplacer("«", "", "»", "")

func cases(t testing.TB) (marked []string) {
	file, err := os.ReadFile("testdata/cases.txt")
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(file)) {
		if line = strings.TrimSpace(line); line != "" && line[0] != '#' {
			marked = append(marked, strings.NewReplacer("RANDOM", random, "⏎", "\n").Replace(line))
		}
	}
	return marked
}

func TestFind(t *testing.T) {
	for _, want := range cases(t) {
		// A line of a file that was saved on Windows gives the same.
		for _, want := range []string{want, "before\r\n" + want + " \r\nafter"} {
			text := unmark.Replace(want)
			if got := Replace(text, func(secret string) string { return "«" + secret + "»" }); got != want {
				t.Errorf("\n got %q\nwant %q", got, want)
			}
			if hidden := Replace(text, func(string) string { return "[REDACTED-0a1b2c3d4e5f]" }); len(findAll(hidden)) > 0 {
				t.Errorf("redacting twice changes %q", hidden)
			}
		}
	}
}

func FuzzFind(f *testing.F) {
	for _, marked := range cases(f) {
		f.Add(unmark.Replace(marked))
	}
	f.Fuzz(func(t *testing.T, text string) {
		got := Replace(text+"\n; ghp_"+random, func(string) string { return "" })
		if strings.Contains(got, random) && !strings.Contains(text, random) {
			t.Errorf("the token survived after %q: %q", text, got)
		}
	})
}

// The quick test for a cue must pass every name that the word lists make a secret.
func TestEverySecretNameHasACue(t *testing.T) {
	for _, word := range slices.Concat(passwordWords, credentialWords, weakWords, keyWords) {
		title := strings.ToUpper(word[:1]) + word[1:]
		for _, name := range []string{word, "ado" + title, "ado-" + word, strings.ToUpper(word) + "_PROD", "ado." + word + "2"} {
			if !IsSecretMember(name, random) {
				t.Errorf("the value of %s is not hidden", name)
			}
		}
	}
}

// The index numbers its hashes with one byte, which a longer list of cues could outgrow.
func TestEveryCueIsIndexed(t *testing.T) {
	x := cueIndex()
	for _, c := range slices.Concat(x.cues...) {
		if !slices.Contains(x.at(c.text, c.anchor), c) {
			t.Errorf("the index does not find %q", c.text)
		}
	}
	if len(x.cues) > 256 {
		t.Errorf("%d hashes need more than a byte", len(x.cues))
	}
}
