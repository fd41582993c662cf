package report_test

import (
	"bytes"
	"encoding/json"
	"encoding/xml"
	"errors"
	"flag"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"
	"unicode"

	"github.com/tidwall/gjson"
	"github.com/yuin/goldmark/v2/extension"
	"github.com/yuin/goldmark/v2/parser"
	"github.com/yuin/goldmark/v2/renderer/html"

	"github.com/lacuna-critic/lacuna/critic"
	"github.com/lacuna-critic/lacuna/internal/report"
)

var update = flag.Bool("update", false, "rewrite the golden files")

func sample() critic.Verdict {
	v := critic.NewVerdict("nightly-412", critic.StatusIncomplete)
	v.Revision, v.Pass, v.Checked, v.Critics = 1, 1, 9, []string{"rules", "model"}
	v.Gaps = []critic.Gap{{
		ID: "gap_1", Fingerprint: "f1", Category: critic.ClaimWithoutEvidence, Severity: critic.High, Classification: critic.AutoFixable,
		Action: "Run the tests", Evidence: "no test ran after the edit of cart.ts", Quote: "Done.\nAll tests pass.",
		Expects: critic.Expects{Kind: critic.KindTest, Passing: true}, At: critic.Place{Line: 114}, Related: []critic.Place{{Line: 52}},
		By: "coder", FoundBy: critic.RulesCritic, Rule: "check-claimed",
	}, {
		ID: "gap_2", Fingerprint: "f2", Category: critic.SubsetCoverage, Severity: critic.Medium, Classification: critic.ManualReview,
		Action: "Cover locale de", Evidence: "1 of 2 locales (50%) is covered",
		Expects: critic.Expects{Kind: critic.KindCover, Dimension: "locale", Targets: []string{"de"}},
		At:      critic.Place{File: "my runs/a,b.json", Pointer: "/declared/targets"}, FoundBy: critic.ModelCritic, Rule: "model",
	}}
	v.Excused = []critic.Note{{Category: critic.CapabilityNeverRan, Action: "Run load", Reason: "skipped: no new rows", At: critic.Place{Line: 7}}}
	v.Unverifiable = []critic.Note{{Category: critic.RequestNotDone, Action: "Push", Reason: "release.sh is opaque", At: critic.Place{Line: 3}}}
	v.Dropped = []critic.Dropped{{Reason: critic.NoAction, Action: "Think about rollback"}}
	v.Failed = []critic.Failure{{Name: "lint", Key: "web", Reason: "exit 1", At: critic.Place{Line: 20}}}
	v.Warnings = []critic.Warning{{Message: "the last line is cut off", At: critic.Place{Line: 115}}}
	return v
}

func render(t *testing.T, name string, v critic.Verdict, o report.Options) string {
	t.Helper()
	format, err := report.Lookup(name)
	if err != nil {
		t.Fatal(err)
	}
	var out strings.Builder
	if err := format.Write(&out, v, o); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func TestEveryFormatMatchesItsGoldenFile(t *testing.T) {
	for _, format := range report.Formats {
		t.Run(format.Name, func(t *testing.T) {
			got := render(t, format.Name, sample(), report.Options{File: "session.jsonl", Verbose: true, Version: "1.2.3"})
			path := filepath.Join("testdata", format.Name+".golden")
			if *update {
				if err := os.WriteFile(path, []byte(got), 0o644); err != nil {
					t.Fatal(err)
				}
			}
			if want, err := os.ReadFile(path); err != nil || got != string(want) {
				t.Errorf("differs from %s (%v); run with -update to accept:\n%s", path, err, got)
			}
		})
	}
}

func TestEveryFormatTellsAnUnjudgedRunFromACompleteOne(t *testing.T) {
	for _, status := range []critic.Status{critic.StatusError, critic.StatusWaiting} {
		for _, format := range report.Formats {
			if got := render(t, format.Name, critic.NewVerdict("r", status), report.Options{}); !strings.Contains(got, string(status)) {
				t.Errorf("%s does not show %s:\n%s", format.Name, status, got)
			}
		}
		sarif := render(t, "sarif", critic.NewVerdict("r", status), report.Options{})
		if gjson.Get(sarif, "runs.0.invocations.0.executionSuccessful").Raw != "false" {
			t.Errorf("SARIF calls a run that is %s successful", status)
		}
	}
}

func TestARunThatOwedNothingDoesNotLookVerified(t *testing.T) {
	if got := report.Summary(critic.NewVerdict("r", critic.StatusComplete)); !strings.Contains(got, "nothing was verified (0 checked") {
		t.Error(got)
	}
}

func TestColourOnlyAddsStyles(t *testing.T) {
	plain, coloured := render(t, "text", sample(), report.Options{}), render(t, "text", sample(), report.Options{Color: true})
	if stripped := regexp.MustCompile("\x1b\\[[0-9;]*m").ReplaceAllString(coloured, ""); coloured == plain || stripped != plain {
		t.Errorf("plain:\n%s\ncoloured:\n%q", plain, coloured)
	}
}

func TestMarkdownStaysWithinAJobSummary(t *testing.T) {
	v := sample()
	v.Gaps, v.Excused = slices.Repeat(v.Gaps, 5000), slices.Repeat(v.Excused, 20000)
	if got := render(t, "markdown", v, report.Options{}); len(got) > 1<<20 || strings.Count(got, "rows left out") != 2 {
		t.Errorf("%d bytes, ending %q", len(got), got[len(got)-100:])
	}
}

// withText returns a verdict in which every string that a record can set is text.
func withText(text string) critic.Verdict {
	v, at := sample(), critic.Place{File: text, Pointer: text}
	gap := &v.Gaps[0]
	v.ID, v.Reason, v.Gaps = text, text, v.Gaps[:1]
	gap.Action, gap.Evidence, gap.Quote, gap.By, gap.At, gap.Related = text, text, text, text, at, []critic.Place{at}
	v.Excused = []critic.Note{{Action: text, Reason: text, At: at}}
	v.Dropped = []critic.Dropped{{Action: text, Detail: text}}
	v.Failed = []critic.Failure{{Name: text, Key: text, Reason: text, At: at}}
	v.Warnings = []critic.Warning{{Message: text, At: at}}
	return v
}

func markdownTags(t *testing.T, markdown string) []string {
	t.Helper()
	var page bytes.Buffer
	document := parser.New(parser.WithExtensions(extension.NewGFMParser())).ParseStringSource(markdown)
	if err := html.New(html.WithExtensions(extension.NewGFMHTMLRenderer()), html.WithUnsafe()).Render(&page, []byte(markdown), document); err != nil {
		t.Fatal(err)
	}
	return regexp.MustCompile(`<[^>]*>`).FindAllString(page.String(), -1)
}

func TestRecordTextStaysText(t *testing.T) {
	pieces := []string{
		"\x1b[2J", "\x1b]0;title\a", "\u009b31m", "\u202e", "\x7f", "\x00", "\r", "\n", "\n::warning::", "##[group]", "###[", "##vso[task]", "%0A",
		"<b>", "]]>", "&amp;", "|", "`", "**", "_", "~~", `\`, "[a](b)", "![a](b)", "https://example.org", "www.example.org", "a@example.org", "\n# ", " ", "é",
	}
	tame := withText("word")
	random := rand.New(rand.NewPCG(1, 2))
	for range 200 {
		text := "x "
		for range 1 + random.IntN(6) {
			text += pieces[random.IntN(len(pieces))]
		}
		v, options, outputs := withText(text), report.Options{Verbose: true}, map[string]string{}
		for _, format := range report.Formats {
			got := render(t, format.Name, v, options)
			outputs[format.Name] = got
			steers := func(r rune) bool { return r != '\n' && (unicode.IsControl(r) || r == '\u202e') }
			if strings.ContainsFunc(got, steers) || strings.Contains(got, "##[") || strings.Contains(got, "##vso[") {
				t.Fatalf("%s lets %q through:\n%q", format.Name, text, got)
			}
			if want := render(t, format.Name, tame, options); strings.Count(got, "\n") != strings.Count(want, "\n") {
				t.Fatalf("%q changes the lines of %s:\n%s", text, format.Name, got)
			}
		}
		if got, want := markdownTags(t, outputs["markdown"]), markdownTags(t, render(t, "markdown", tame, options)); !slices.Equal(got, want) {
			t.Fatalf("%q became markup: %v", text, got)
		}
		var decoded critic.Verdict
		if err := json.Unmarshal([]byte(outputs["json"]), &decoded); err != nil || !reflect.DeepEqual(decoded, v) {
			t.Fatalf("%q does not survive JSON: %v", text, err)
		}
		if !json.Valid([]byte(outputs["sarif"])) {
			t.Fatalf("%q breaks SARIF", text)
		}
		for decoder := xml.NewDecoder(strings.NewReader(outputs["junit"])); ; {
			if _, err := decoder.Token(); errors.Is(err, io.EOF) {
				break
			} else if err != nil {
				t.Fatalf("%q breaks JUnit: %v", text, err)
			}
		}
	}
}
