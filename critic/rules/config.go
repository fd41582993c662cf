package rules

// Config is a project's .lacuna.yaml. The zero value is the default.
type Config struct {
	// Checks maps a project's own command to the kinds of check that it runs.
	Checks map[string][]string `yaml:"checks"`
	// Ignore holds globs of paths whose edits do not make a check stale.
	Ignore []string `yaml:"ignore"`
	// Disable names the rules to switch off.
	Disable []string `yaml:"disable"`
}
