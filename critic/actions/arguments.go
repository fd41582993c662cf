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
		return oneOf(s.argv[0], "gh", "glab", "mkdir", "rmdir", "chmod", "chown", "chgrp", "touch", "tee", "ln", "unzip", "out-file") &&
			s.stdin == ""
	}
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
		case "-q", "--question", "--just-print", "--recon":
			return s.argv[0] == "make"
		case "-m":
			return s.argv[0] == "gradle"
		case "--notest":
			return true
		case "-count":
			return kind == critic.KindTest && value == "0"
		case "-n":
			return oneOf(s.argv[0], "make", "just", "act", "go") || kind == critic.KindPush
		case "--collect-only", "--co", "--list", "-list", "--listTests", "--list-tests", "--no-run", "--fixtures", "--markers",
			"--setup-plan", "--setup-only", "^$", "-DskipTests", "-Dmaven.test.skip", "-Dmaven.test.skip.exec", "skipTests", "maven.test.skip":
			return kind == critic.KindTest && value != "false"
		case "-c":
			return kind == critic.KindTest && s.argv[0] == "go"
		case "-l":
			return s.argv[0] == "act"
		}
		return kind == critic.KindTest && value == "^$" || kind == critic.KindMerge && name == "--abort"
	})
}
