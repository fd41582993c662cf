package critic

import (
	"strings"
	"testing"
)

func TestWhichSpellingsAreTheSame(t *testing.T) {
	words := func(name string) string { return strings.Join(Words(name), " ") }
	for _, c := range []struct {
		name string
		fold func(string) string
		a, b string
		same bool
	}{
		{"any separator between a name's words", NormalName, "Device -\tTest", "device_test", true},
		{"a dimension's plural", NormalDimension, "Countries", "country", true},
		{"a short plural", NormalDimension, "ties", "tie", true},
		{"a short word that ends in s", NormalDimension, "ios", "io", false},
		{"a word that ends in ss", NormalDimension, "less", "les", false},
		{"a page and its anchor", NormalPath, "https://example.org/a#top", "HTTP://example.org/a", true},
		{"two routes of a single-page site", NormalPath, "https://example.org/#!/a", "https://example.org/#!/b", false},
		{"another scheme and the web", NormalPath, "s3://example.org/a", "https://example.org/a", false},
		{"a folder called http and its spelling", NormalPath, "http", "./http/", true},
		{"camel case with an acronym", words, "runCI", "run-ci", true},
		{"a secret under two keys", Untagged, "x [redacted-aaaa11111111]", "x [redacted-bbbb22222222]", true},
	} {
		if a, b := c.fold(c.a), c.fold(c.b); (a == b) != c.same {
			t.Errorf("%s: %q and %q", c.name, a, b)
		}
	}
}

func TestWhichRedactedTextsMayBeTheSame(t *testing.T) {
	for _, c := range []struct {
		name, a, b string
		same       bool
	}{
		{"one secret", Placeholder("key", "a"), Placeholder("key", "a"), true},
		{"two secrets", Placeholder("key", "a"), Placeholder("key", "b"), false},
		{"two keys", Placeholder("key", "a"), Placeholder("other", "b"), true},
		{"a record from before there were tags", "[REDACTED]", Placeholder("key", "a"), true},
		{"other words beside the secret", "A=" + Placeholder("key", "a"), "B=" + Placeholder("key", "a"), false},
	} {
		if SameRedacted(c.a, c.b) != c.same {
			t.Errorf("%s: %s and %s", c.name, c.a, c.b)
		}
	}
}

func TestWhichFilesAGlobConcerns(t *testing.T) {
	for _, c := range []struct {
		name, glob, file string
		want             bool
	}{
		{"a wildcard with no slash, at any depth", "*.go", "a/b/c.go", true},
		{"a wildcard with a slash, only from the root", "src/*.go", "old/src/a.go", false},
		{"a plain name, only in the root", "Makefile", "docs/Makefile", false},
		{"a folder, with all that it holds", "/src/", "src/a/b.go", true},
		{"never a file outside the project", "**", "", false},
	} {
		if (When{Changed: []string{c.glob}}).Concerns(c.file) != c.want {
			t.Errorf("%s: %q and %q", c.name, c.glob, c.file)
		}
	}
}
