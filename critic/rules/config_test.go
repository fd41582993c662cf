package rules_test

import (
	"strings"
	"testing"

	"github.com/lacuna-critic/lacuna/critic/rules"
)

func TestWhatAConfigMaySay(t *testing.T) {
	for _, c := range []struct{ name, yaml, refusal string }{
		{"nothing", "", ""},
		{"a rule to switch off", "disable: [Promise]", ""},
		{"a rule of an earlier release", "disable: [plan-open]", ""},
		{"an unknown rule", "disable: [promises]", `no rule "promises"`},
		{"an unknown key", "check: {}", "check is unknown"},
		{"a check of no kind", "checks: {./green: []}", "must list some of"},
		{"a check of an unknown kind", "checks: {./green: [tests]}", "must list some of"},
		{"a command for no change", "when: [{run: make}]", "entry 1 needs"},
		{"a change that asks for nothing", "when: [{changed: src}]", "entry 1 needs"},
		{"an empty command", "when: [{changed: src, run: ['']}]", "entry 1 needs"},
		{"an empty glob", "tests: {except: ['']}", "not a valid glob"},
		{"a negated glob", "tests: {except: ['!a']}", "not a valid glob"},
		{"a broken glob", "tests: {except: ['a[']}", "not a valid glob"},
	} {
		_, err := rules.ParseConfig([]byte(c.yaml))
		if (err == nil) != (c.refusal == "") || err != nil && !strings.Contains(err.Error(), c.refusal) {
			t.Errorf("%s: got %v, want %q", c.name, err, c.refusal)
		}
	}
}
