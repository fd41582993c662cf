package actions

import (
	"slices"
	"strings"

	"github.com/lacuna-critic/lacuna/critic"
)

// note keeps the first line that names something.
func (s *signs) note(names *map[string]string, name, line string) {
	if *names == nil {
		*names = map[string]string{}
	}
	if (*names)[name] == "" {
		(*names)[name] = line
		s.kept++
	}
}

// readNotFound reads the ways in which shells say that a program does not exist.
func (s *signs) readNotFound(line string) {
	plain := " " + strings.Join(strings.FieldsFunc(line, func(r rune) bool { return strings.ContainsRune(`'": `, r) }), " ")
	for _, phrase := range []string{" command not found", " not found", " is not recognized", " No module named"} {
		if before, after, found := strings.Cut(plain, phrase); found {
			words := strings.Fields(before)
			if named := strings.Fields(after); len(named) == 1 {
				words = named
			}
			if len(words) > 0 {
				s.note(&s.notFound, programName(words[len(words)-1]), line)
			}
			return
		}
	}
}

var (
	shellErrors      = opensWith("bash: ", "sh: ", "/bin/", "/usr/bin/bash", "zsh:", "cd: ", "(eval):")
	taskRunnerErrors = opensWith("npm ", "make", "error", "ERR_PNPM", "task: ", "Task '", "Don't know")
)

// readUnstarted reads a line in which a shell or a task runner says that it could not run something.
func (s *signs) readUnstarted(line string) {
	switch {
	case shellErrors.match(line) &&
		containsAny(line, "Permission denied", "permission denied", "o such file or directory", "can't cd"):
		// A shell names the program before the cause, and zsh after it.
		parts := strings.Split(line, ": ")
		for i, part := range parts {
			if i > 0 && strings.Contains(part, "/") || i == len(parts)-1 {
				s.note(&s.unstarted, part, line)
			}
		}
		if strings.Contains(line, "cd:") {
			s.note(&s.unstarted, "cd", line)
		}
	case taskRunnerErrors.match(line) &&
		containsAny(line, "Missing script", "No rule to make", "Nothing to be done", "is up to date",
			"not found", "not contain recipe", "not exist", "build task"):
		// A task runner quotes the task.
		for word := range strings.FieldsSeq(strings.Replace(line, "script: ", `"`, 1)) {
			if hasAnyPrefix(word, `"`, "'", "`") {
				s.note(&s.unstarted, "task "+strings.Trim(word, "\"'`.,"), line)
			}
		}
	}
}

// neverStarted returns the line which says that a step's script or task could not be run, if there is one.
func (s *signs) neverStarted(step *step) string {
	if s.wrapperFailed && step.wrapped {
		return "the program that starts it failed"
	}
	if !taskRunners()[step.argv[0]] || s.unstarted == nil {
		return s.unstarted[step.argv[0]]
	}
	for _, task := range step.argv[1:] {
		if line := s.unstarted["task "+task]; line != "" {
			return line
		}
	}
	return ""
}

// missingProgram returns the line which says that a step's program does not exist. For a task such as `npm test`,
// a missing program that does that kind of check counts too.
func (s *signs) missingProgram(step *step, kind critic.Kind) string {
	if line := s.notFound[step.argv[0]]; line != "" || !kind.IsCheck() || !taskRunners()[step.argv[0]] || s.summary {
		return line
	}
	first := ""
	for program, line := range s.notFound {
		if slices.Contains(programs()[program], kind) && (first == "" || line < first) {
			first = line
		}
	}
	return first
}
