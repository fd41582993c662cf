package prose

import (
	"slices"
	"strings"
	"testing"

	"github.com/lacuna-critic/lacuna/critic"
)

func readAll[T any](message string, read func(Sentence) []T) (all []T) {
	for _, sentence := range Sentences(message) {
		all = append(all, read(sentence)...)
	}
	return all
}

func TestSentences(t *testing.T) {
	for _, c := range []struct{ name, message, want string }{
		{"a block quote is someone else's words", "> Tests pass.\n\nNo.", "No."},
		{"a heading is a sentence", "# Tests pass\nYes.", "Tests pass|Yes."},
		{"each line is one", "One\ntwo  \nthree", "One|two|three"},
		{"a stop in code ends none", "Ran `cd . && make` twice. Done.", "Ran `cd . && make` twice.|Done."},
		{"a stop in a quotation ends none", `It says "Done. Tests pass" here.`, `It says "Done. Tests pass" here.`},
		{"a stop in a file's name ends none", "See a.go now.", "See a.go now."},
		{"an image alone has no words", "![](a.png)\n\nDone.", "Done."},
	} {
		if got := strings.Join(readAll(c.message, func(s Sentence) []string { return []string{s.Text} }), "|"); got != c.want {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
	}
}

func TestPasses(t *testing.T) {
	tests, checks, lint := Pass{Kind: critic.KindTest}, Pass{Kind: critic.KindCheck}, Pass{Command: "make lint"}
	for _, c := range []struct {
		name, message string
		want          []Pass
	}{
		{"a list of commands", "Checks passed:\n- `make lint`\n- `tox`", []Pass{checks, lint, {Command: "tox"}}},
		{"commands on the same line", "Checks passed: `make lint`", []Pass{lint, checks}},
		{"a list of something else", "Commands:\n- `make lint`", nil},
		{"an item that goes on after its command", "Checks passed:\n- `make lint` was left out", []Pass{checks}},
		{"an item that only ends in code", "Checks passed:\n- all but `make lint`", []Pass{checks}},
		{"a list that is a goal", "Goal is to pass:\n- `make lint`", nil},
		{"code beside a claim", "The tests pass, in `api`.", []Pass{tests}},
		{"a pasted wall of text", "The tests pass, " + strings.Repeat("so ", 700), nil},
		{"something added beside a claim", "Added tests and the build passes.", []Pass{{Kind: critic.KindBuild}}},
		{"an adjective before the check", "Updated tests pass.", []Pass{tests}},
		{"a type check with a hyphen", "The type-check passes.", []Pass{{Kind: critic.KindTypecheck}}},
		{"a bare number", "12 passed.", []Pass{{Command: "12"}}},
		{"a bare noun", "Tests pass.", []Pass{tests}},
		{"all of some tests", "All parser tests pass.", []Pass{tests}},
		{"all of a number of some tests", "All 5 parser tests pass.", []Pass{{Kind: critic.KindTest, Count: 5}}},
		{"all of a number", "All 5 tests pass.", []Pass{{Kind: critic.KindTest, Count: 5, All: true}}},
	} {
		if got := readAll(c.message, Sentence.Passes); !slices.Equal(got, c.want) {
			t.Errorf("%s: got %+v, want %+v", c.name, got, c.want)
		}
	}
}

func TestShippedAndOrdered(t *testing.T) {
	for _, c := range []struct {
		name, message string
		read          func(Sentence) []critic.Kind
		want          critic.Kind
	}{
		{"the work is the subject", "The fix is done and pushed.", Sentence.Shipped, critic.KindPush},
		{"the writer is the subject", "Fixed the bug and pushed.", Sentence.Shipped, critic.KindPush},
		{"a clause of its own", "The bug is gone; pushed to main.", Sentence.Shipped, critic.KindPush},
		{"a clause after a comma", "The bug is gone, pushed to main.", Sentence.Shipped, critic.KindPush},
		{"a condition", "If it works, pushed to main.", Sentence.Shipped, ""},
		{"a question", "Commit?", Sentence.Orders, ""},
		{"a polite question", "Can you commit?", Sentence.Orders, critic.KindCommit},
		{"a word before the order", "Perfect, commit.", Sentence.Orders, critic.KindCommit},
		{"other work after the order", "Commit and tidy the docs.", Sentence.Orders, critic.KindCommit},
	} {
		if got := readAll(c.message, c.read); len(got) > 1 || append(got, "")[0] != c.want {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
	}
}

func TestAllOf(t *testing.T) {
	for message, want := range map[string]int{
		"Translated all five locales.":           5,
		"Translated all five locales except de.": 0,
		"I will translate all five locales.":     0,
	} {
		if got, _ := Sentences(message)[0].AllOf(); got != want {
			t.Errorf("%q counts %d", message, got)
		}
	}
}
