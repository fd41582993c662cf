package actions

import (
	"slices"
	"strings"
)

// tracedCommand returns the command of a line that `set -x` printed.
func tracedCommand(line string) string {
	if command, spaced := strings.CutPrefix(strings.TrimLeft(line, "+"), " "); spaced && line[0] == '+' {
		return strings.TrimSpace(command)
	}
	return ""
}

// withTrace replaces each step that the script's text leaves unsure with the commands that `set -x` shows it to have run.
func withTrace(steps []step, output string) []step {
	setsTrace := func(s step) bool {
		return s.argv[0] == "set" && len(s.argv) > 1 && (s.has("xtrace") || strings.HasPrefix(s.argv[1], "-") && strings.Contains(s.argv[1], "x"))
	}
	// Some CI systems turn the trace on from outside the script.
	if !strings.HasPrefix(output, "+ ") && !slices.ContainsFunc(steps, setsTrace) {
		return steps
	}
	traces := readTrace(output)
	var observed []step
	for _, s := range steps {
		var runs []*step
		if s.works() {
			runs, traces[s.argv[0]] = takeRuns(&s, traces[s.argv[0]])
		}
		if len(runs) == 0 || s.skips == 0 && !s.repeated && !strings.Contains(s.typed, "$") {
			observed = append(observed, s)
			continue
		}
		for _, traced := range runs {
			run := s
			run.argv, run.typed, run.env = traced.argv, traced.typed, withVariables(s.env, traced.env)
			run.skips, run.repeated, run.guarded = s.skips&detached, false, false
			observed = append(observed, run)
		}
	}
	return observed
}

// takeRuns takes a step's runs out of the traced commands: the first that fits or, in a loop, all that do.
func takeRuns(s *step, traced []*step) (runs, rest []*step) {
	for i, command := range traced {
		switch fits := expandsTo(s.argv, command.argv); {
		case fits && !s.repeated:
			// Moving the few before it is cheaper than moving the many after it.
			copy(traced[1:], traced[:i])
			return []*step{command}, traced[1:]
		case fits:
			runs = append(runs, command)
		}
	}
	if runs == nil {
		return nil, traced
	}
	return runs, slices.DeleteFunc(traced, func(command *step) bool { return expandsTo(s.argv, command.argv) })
}

// readTrace lists the traced commands under their programs. Bash prints a command's variables on the lines before it.
func readTrace(output string) map[string][]*step {
	traces := map[string][]*step{}
	var env []string
	for line := range strings.Lines(output) {
		command := tracedCommand(line)
		if command == "" {
			continue
		}
		parsed := parseScript(command)
		if len(parsed) == 0 {
			env = withVariables(env, []string{command})
			continue
		}
		parsed[0].env, env = withVariables(env, parsed[0].env), nil
		traces[parsed[0].argv[0]] = append(traces[parsed[0].argv[0]], &parsed[0])
	}
	return traces
}

// expandsTo reports whether the shell could have made the traced words of the typed ones.
func expandsTo(typed, traced []string) bool {
	varies := false
	for _, word := range typed {
		if strings.ContainsAny(word, "$*?") {
			varies = true
			continue
		}
		at := slices.Index(traced, word)
		if at < 0 || at > 0 && !varies {
			return false
		}
		traced, varies = traced[at+1:], false
	}
	return varies || len(traced) == 0
}
