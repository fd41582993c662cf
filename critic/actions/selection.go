package actions

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/lacuna-critic/lacuna/critic"
)

// selects reports whether a flag picks tests by the name or tag that follows it.
func (s *step) selects(flag string) bool {
	// To a build tool these letters mean other things: `make -k` keeps going.
	return oneOf(flag, "-k", "-m", "-t", "-g", "-e", "-R") && !oneOf(s.argv[0], "make", "mvn", "gradle") ||
		flag == "-p" && s.argv[0] == "cargo" ||
		oneOf(flag, "-run", "--grep", "--filter", "--tests", "--test", "--testNamePattern", "--test-name-pattern", "--example", "--select",
			"-Dtest", "-only-testing")
}

// picksByHistory matches a flag that runs only what failed or changed.
func picksByHistory(flag string) bool { return oneOf(flag, "--lf", "--onlyChanged", "--changed") }

// followsChanges reports whether the step runs only what a change affects, which may well be nothing.
func (s *step) followsChanges() bool {
	return slices.ContainsFunc(s.argv[1:], func(arg string) bool {
		name, _, _ := strings.Cut(arg, "=")
		return oneOf(name, "affected", "--affected", "--onlyChanged", "--changed", "--changedSince", "--only-changed", "--testmon", "--since")
	})
}

// scopeTests records which tests a run selected.
func (s *step) scopeTests(action *critic.Action, args []string) {
	action.Extensions = runnerExtensions()[s.argv[0]]
	action.Setting = s.testSetting(args)
	for i := 0; i < len(args); i++ {
		name, _, hasValue := strings.Cut(args[i], "=")
		selects := s.selects(name)
		switch {
		case selects || oneOf(name, "-c", "-o", "-p", "-n", "-j", "-C", "--config", "--cov", "--cov-report", "--rootdir", "--ignore",
			"--deselect", "--shard",
			"--junitxml", "--reporter", "--project", "--manifest-path", "--test-dir", "--container-architecture", "-coverprofile", "-coverpkg",
			"-overlay", "-tags", "-timeout"):
			action.Partial = action.Partial || selects
			if !hasValue {
				i++
			}
		case picksByHistory(name),
			s.argv[0] == "cargo" && !hasAnyPrefix(name, "-", "$") && name != "run" && (i == 0 || !hasAnyPrefix(args[i-1], "-")):
			action.Partial = true
		case looksLikePath(args[i]) && !strings.Contains(name, "$") && !strings.HasSuffix(name, ".sln") && !strings.HasSuffix(name, "proj"):
			scope, _, named := strings.Cut(args[i], "::")
			action.Targets = append(action.Targets, scope)
			action.Partial = action.Partial || named || !isSuiteRoot(scope)
		}
	}
}

// isSuiteRoot reports whether a runner's argument stands for a whole suite.
func isSuiteRoot(scope string) bool {
	return strings.HasSuffix(scope, "...") || oneOf(path.Base(critic.NormalPath(scope)), ".", "test", "tests", "spec", "src", "__tests__")
}

// testSetting reads what a run left out. People still call such a run "the tests", so
// most of this does not make it partial, but it is not the check that a pipeline declared.
func (s *step) testSetting(args []string) *critic.Setting {
	setting := &critic.Setting{Dir: s.dir, Env: s.env, Shallow: s.argv[0] == "go" && !s.repeated && !s.has("-C", "all")}
	setting.Shard, setting.Shards = readShard(strings.Join(s.argv, " "))
	takesNames := oneOf(s.argv[0], "jest", "vitest", "npm", "pnpm", "yarn")
	for i, arg := range args {
		name, value, hasValue := strings.Cut(arg, "=")
		if !hasValue && i+1 < len(args) {
			value = args[i+1]
		}
		// A word after a flag may be one of its values.
		takesNames = takesNames && (arg == "--" || hasValue || !hasAnyPrefix(arg, "-"))
		setting.Shallow = setting.Shallow && (hasAnyPrefix(arg, "-") || !strings.ContainsAny(arg, "/$"))
		switch {
		case setting.Shards > 0 && oneOf(name, "--group", "--shard"):
		case name == "--shard" && !strings.Contains(value, "$"):
			setting.Filters = append(setting.Filters, name+"="+value)
		case oneOf(name, "--ignore", "--ignore-glob", "--deselect", "--exclude", "--testPathIgnorePatterns"):
			if !holdsNoTests(value) {
				setting.Filters, setting.Excluded = append(setting.Filters, name+"="+value), append(setting.Excluded, value)
			}
		case s.selects(name), oneOf(name, "-skip", "--skip", "--testPathPattern", "--testPathPatterns", "--findRelatedTests", "--grep-invert",
			"--group", "--exclude-group"):
			setting.Filters = append(setting.Filters, name+"="+value)
		case picksByHistory(name), oneOf(arg, "-short", "--lib", "--doc", "--bins", "--last-failed"),
			takesNames && !hasAnyPrefix(arg, "-", "$") && !looksLikePath(arg) && arg != "run" && !isSuiteRoot(arg):
			setting.Filters = append(setting.Filters, arg)
		}
	}
	if s.argv[0] == "mvn" && s.has("-pl") {
		setting.Filters = append(setting.Filters, "-pl")
	}
	return setting
}

// holdsNoTests reports whether a folder has only dependencies or built files, so that ignoring it leaves no test out.
func holdsNoTests(folder string) bool {
	name := strings.Trim(folder, "*/")
	return strings.Contains(name, "node_modules") || oneOf(path.Base(name), "venv", ".venv", ".tox", ".git", "vendor", "build", "dist")
}

// lintSetting notes when a linter that would take the whole project was given only some files.
func (s *step) lintSetting(args []string) *critic.Setting {
	if !oneOf(s.argv[0], "ruff", "flake8", "eslint", "biome", "rubocop", "golangci-lint", "tsc") {
		return nil
	}
	var files []string
	for i, arg := range args {
		switch {
		case hasAnyPrefix(arg, "-") || arg == "check" || arg == "run" || i > 0 && oneOf(args[i-1], "-c", "--config"):
		case codeExtensions()[path.Ext(arg)] && !strings.Contains(arg, "*"):
			files = append(files, arg)
		case i == 0 || !hasAnyPrefix(args[i-1], "-") || looksLikePath(arg):
			return nil
		}
	}
	if files == nil {
		return nil
	}
	return &critic.Setting{Dir: s.dir, Env: s.env, Filters: files}
}

// shareSetting gives a step's checks and commands its setting.
func (s *step) shareSetting(actions []critic.Action) {
	var setting *critic.Setting
	for i := range actions {
		setting = cmp.Or(setting, actions[i].Setting)
	}
	if setting == nil && (s.dir != "" || len(s.env) > 0) && len(actions) > 0 {
		setting = &critic.Setting{Dir: s.dir, Env: s.env}
	}
	for i := range actions {
		actions[i].Setting = setting
	}
}

// IsCosmeticVariable reports whether a variable, given as NAME=value, leaves what a check covers as it was.
func IsCosmeticVariable(variable string) bool {
	name, _, _ := strings.Cut(variable, "=")
	return oneOf(name, "CI", "NO_COLOR", "FORCE_COLOR", "TERM", "PYTHONUNBUFFERED", "RUST_BACKTRACE")
}
