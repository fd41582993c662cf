package actions

import (
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/lacuna-critic/lacuna/critic"
)

func (s *step) has(args ...string) bool {
	return slices.ContainsFunc(s.argv[1:], func(arg string) bool { return slices.Contains(args, arg) })
}

// leavesCodeAlone reports whether a changing command touches only metadata,
// build products or files that it will put back.
func (s *step) leavesCodeAlone() bool {
	switch s.argv[0] {
	case "git":
		return !s.has("mv", "apply", "rm")
	case "rm", "remove-item", "cp":
		return !slices.ContainsFunc(s.argv[1:], func(arg string) bool { return codeExtensions()[path.Ext(arg)] })
	default:
		return oneOf(s.argv[0], "gh", "glab", "mkdir", "rmdir", "chmod", "chown", "chgrp", "touch", "tee", "ln", "unzip", "out-file") && s.stdin == ""
	}
}

// rewrites reports whether a formatter or linter was told to change files.
func (s *step) rewrites(kind critic.Kind) bool {
	return s.has("-w", "--write", "--fix", "-a", "-A", "--autocorrect") || kind == critic.KindFormat && !s.has("-l", "-d", "--check", "--diff", "-c")
}

// operands returns the arguments that name files or URLs.
func (s *step) operands(args []string) []string {
	takesOnlyFiles := oneOf(s.argv[0], "cat", "rm", "rmdir", "touch", "mkdir", "cp", "mv", "tee", "nl")
	scriptFirst := oneOf(s.argv[0], "sed", "awk", "jq", "yq", "perl")
	var files []string
	for i, arg := range args {
		switch {
		case arg == "" || arg[0] == '-':
		case scriptFirst || i > 0 && args[i-1] == "-e":
			scriptFirst = false
		case takesOnlyFiles || looksLikePath(arg):
			if _, file, found := strings.Cut(arg, ":"); found && s.argv[0] == "git" && !critic.IsURL(arg) {
				arg = file
			}
			files = append(files, arg)
		}
	}
	return s.resolve(files)
}

func (s *step) resolve(files []string) []string {
	resolved := make([]string, len(files))
	for i, file := range files {
		resolved[i] = inDir(s.dir, file)
	}
	return resolved
}

// wholeFileLines is the range from line 1 with which agents that lack a read tool read any file whole.
const wholeFileLines = 200

// readsPart reports whether a read stops early by design.
func (s *step) readsPart(args []string) bool {
	if s.argv[0] != "sed" {
		return oneOf(s.argv[0], "head", "tail")
	}
	return slices.ContainsFunc(args, func(arg string) bool {
		first, last, _ := strings.Cut(strings.TrimSuffix(arg, "p"), ",")
		end, err := strconv.Atoi(last)
		return err == nil && (first != "1" || end < wholeFileLines)
	})
}

func (s *step) isDryRun(kind critic.Kind) bool {
	return slices.ContainsFunc(s.argv[1:], func(arg string) bool {
		name, value, _ := strings.Cut(arg, "=")
		switch name {
		case "--dry-run", "--dryrun", "-WhatIf":
			return value != "false" && value != "none"
		case "-n":
			return oneOf(s.argv[0], "make", "just", "act") || kind == critic.KindPush
		case "--collect-only", "--co", "--list", "-list", "--listTests", "--list-tests", "--no-run", "--fixtures", "--markers", "--setup-plan", "--setup-only", "^$", "-DskipTests", "-Dmaven.test.skip":
			return kind == critic.KindTest && value != "false"
		case "-c":
			return kind == critic.KindTest && s.argv[0] == "go"
		case "-l":
			return s.argv[0] == "act"
		}
		return kind == critic.KindTest && value == "^$" || kind == critic.KindMerge && name == "--abort"
	})
}

// scopeTests records which tests a run selected.
func (s *step) scopeTests(action *critic.Action, args []string) {
	action.Extensions = runnerExtensions()[s.argv[0]]
	for i := 0; i < len(args); i++ {
		name, _, hasValue := strings.Cut(args[i], "=")
		selects := oneOf(name, "-run", "-k", "-m", "-t", "-g", "-e", "-R", "--grep", "--filter", "--tests", "--test", "--testNamePattern",
			"--test-name-pattern", "--example", "--select", "-Dtest", "-only-testing") || name == "-p" && s.argv[0] == "cargo"
		switch {
		case selects || oneOf(name, "-c", "-o", "-p", "-n", "-j", "-C", "--config", "--cov", "--cov-report", "--rootdir", "--ignore", "--deselect",
			"--junitxml", "--reporter", "--project", "--manifest-path", "--test-dir", "--container-architecture", "-coverprofile", "-coverpkg", "-overlay", "-tags", "-timeout"):
			action.Partial = action.Partial || selects
			if !hasValue {
				i++
			}
		case oneOf(name, "--lf", "--onlyChanged", "--changed"),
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
