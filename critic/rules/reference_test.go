package rules_test

import (
	"flag"
	"os"
	"strings"
	"testing"

	"github.com/lacuna-critic/lacuna/critic/rules"
)

var update = flag.Bool("update", false, "rewrite the reference in docs/rules.md from docs/*.md")

func TestReferencePageHoldsEveryRule(t *testing.T) {
	const path, marker = "../../docs/rules.md", "<!-- The rest is generated: go test ./critic/rules -update -->\n"
	page, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	want, _, _ := strings.Cut(string(page), marker)
	want += marker
	for _, rule := range rules.All {
		text, found := rules.Explain(rule.Name)
		if !found || !strings.Contains(text, "To close it:") {
			t.Errorf("docs/%s.md is missing, or does not say how to close the gap", rule.Name)
		}
		want += "\n### " + rule.Name + "\n\n" + text
	}
	if *update {
		if err := os.WriteFile(path, []byte(want), 0o644); err != nil {
			t.Fatal(err)
		}
	} else if want != string(page) {
		t.Error("docs/rules.md is out of date; run go test ./critic/rules -update")
	}
}
