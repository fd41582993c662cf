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
var plainYAMLError = strings.NewReplacer("yaml: ", "", "unmarshal errors:\n  ", "", "\n ", ";", "not found in type rules.Config", "is unknown")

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
