package rules

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"go.yaml.in/yaml/v3"

	"github.com/lacuna-critic/lacuna/critic"
)

// Config is a project's .lacuna.yaml. The zero value is the default.
type Config struct {
	// Checks maps a project's own command to the kinds of check that it runs.
	Checks map[string]words `yaml:"checks"`
	// Ignore holds globs of paths whose edits do not make a check stale.
	// One that starts with "!" names paths whose edits do.
	Ignore words `yaml:"ignore"`
	// Disable names the rules to switch off.
	Disable words `yaml:"disable"`
	// Declared and Tests are read only with the checkout, by --repo.
	Declared yaml.Node   `yaml:"declared"`
	Tests    testsConfig `yaml:"tests"`
	// When is the project's definition of done.
	When []whenConfig `yaml:"when"`
	// Dir is the folder of the file, from which the globs of When start.
	Dir string `yaml:"-"`
}

type testsConfig struct {
	// Except holds globs of test files that need not run.
	Except words `yaml:"except"`
}

type whenConfig struct {
	Changed placedWords `yaml:"changed"`
	Run     words       `yaml:"run"`
	Change  words       `yaml:"change"`
}

// Definition returns the entries of When, with their places in a file of this name.
func (c Config) Definition(file string) []critic.When {
	entries := make([]critic.When, len(c.When))
	for i, when := range c.When {
		at := critic.Place{File: file, Line: when.Changed.line}
		entries[i] = critic.When{Changed: when.Changed.words, Run: when.Run, Change: when.Change, At: at}
	}
	return entries
}

type placedWords struct {
	words
	line int
}

func (p *placedWords) UnmarshalYAML(node *yaml.Node) error {
	p.line = node.Line
	return p.words.UnmarshalYAML(node)
}

// words is a YAML list that may be written as its only item.
type words []string

func (w *words) UnmarshalYAML(node *yaml.Node) error {
	if node.Kind == yaml.ScalarNode {
		*w = words{node.Value}
		return nil
	}
	return node.Decode((*[]string)(w))
}

// MaxConfigSize is far above any real .lacuna.yaml. A hook reads the one of whatever repository it runs in.
const MaxConfigSize = 64 << 10

// plainYAMLError takes Go's terms out of the parser's messages.
var plainYAMLError = strings.NewReplacer("yaml: ", "", "unmarshal errors:\n  ", "", "\n ", ";",
	"not found in type rules.Config", "is unknown",
	"not found in type rules.testsConfig", "is unknown", "not found in type rules.whenConfig", "is unknown",
	"[]rules.whenConfig", "a list", "rules.whenConfig", "{changed, run, change}", "rules.testsConfig", "{except}")

var checkKinds = []critic.Kind{critic.KindTest, critic.KindBuild, critic.KindLint, critic.KindTypecheck, critic.KindFormat}

// retiredRules no longer exist, but a saved .lacuna.yaml may still switch them off.
var retiredRules = []string{"work-reported", "source-named", "plan-open", "plan-checks"}

// ParseConfig reads a .lacuna.yaml, and refuses a key, rule, kind or glob that it does not know.
func ParseConfig(data []byte) (Config, error) {
	var config Config
	if len(data) > MaxConfigSize {
		return config, fmt.Errorf("larger than %d KiB", MaxConfigSize>>10)
	}
	decoder := yaml.NewDecoder(bytes.NewReader(data))
	decoder.KnownFields(true)
	if err := decoder.Decode(&config); err != nil && !errors.Is(err, io.EOF) {
		return config, errors.New(plainYAMLError.Replace(err.Error()))
	}
	for command, kinds := range config.checkKinds() {
		if len(kinds) == 0 || slices.ContainsFunc(kinds, func(kind critic.Kind) bool { return !slices.Contains(checkKinds, kind) }) {
			return config, fmt.Errorf("checks: %q must list some of %v, not %v", command, checkKinds, kinds)
		}
	}
	for _, glob := range config.Ignore {
		if !doublestar.ValidatePattern(strings.TrimPrefix(glob, "!")) {
			return config, fmt.Errorf("ignore: %q is not a valid glob", glob)
		}
	}
	globs := slices.Clone(config.Tests.Except)
	for i, when := range config.When {
		if len(when.Changed.words) == 0 || len(when.Run)+len(when.Change) == 0 || slices.Contains(when.Run, "") {
			return config, fmt.Errorf("when: entry %d needs changed, and run or change, as in {changed: [src/**], run: [make test]}", i+1)
		}
		globs = slices.Concat(globs, when.Changed.words, when.Change)
	}
	for _, glob := range globs {
		if glob == "" || glob[0] == '!' || !doublestar.ValidatePattern(glob) {
			return config, fmt.Errorf("%q is not a valid glob; only ignore takes one with a leading ! to negate it", glob)
		}
	}
	for i, name := range config.Disable {
		config.Disable[i] = critic.NormalName(name)
		isRule := slices.ContainsFunc(All, func(rule *critic.Rule) bool { return rule.Name == config.Disable[i] })
		if !isRule && !slices.Contains(retiredRules, config.Disable[i]) {
			return config, fmt.Errorf("disable: there is no rule %q; `lacuna explain` lists them", name)
		}
	}
	if !slices.ContainsFunc(All, func(rule *critic.Rule) bool { return !slices.Contains(config.Disable, rule.Name) }) {
		return config, errors.New("disable: every rule is off, so every run would pass")
	}
	return config, nil
}

func (c Config) checkKinds() map[string][]critic.Kind {
	kinds := make(map[string][]critic.Kind, len(c.Checks))
	for command, names := range c.Checks {
		kinds[command] = nil
		for _, name := range names {
			kinds[command] = append(kinds[command], critic.Kind(critic.NormalName(name)))
		}
	}
	return kinds
}
