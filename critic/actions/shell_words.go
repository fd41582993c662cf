package actions

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// maxVariable keeps a chain of assignments from doubling a value without end.
const maxVariable = 1024

// assign notes the variables, and returns them as NAME=value.
func (w *scriptWalker) assign(assignments []*syntax.Assign) (assigned []string) {
	for _, assignment := range assignments {
		if value := w.word(assignment.Value); assignment.Name != nil && value != "" && len(value) <= maxVariable {
			if w.variables == nil {
				w.variables = map[string]string{}
			}
			w.variables[assignment.Name.Value] = value
			assigned = append(assigned, assignment.Name.Value+"="+value)
		}
	}
	return assigned
}

// mostVariables is more than one command is given.
const mostVariables = 32

// withVariables returns env with those of the words that set a variable, and does not change it.
func withVariables(env, words []string) []string {
	for _, word := range words {
		if name, _, sets := strings.Cut(word, "="); sets && syntax.ValidName(name) {
			env = slices.Clone(env[max(0, len(env)-mostVariables):])
			env = slices.DeleteFunc(env, setsSame(word))
			env = append(env, word)
		}
	}
	return env
}

// setsSame matches the NAME=value that has the name of this one.
func setsSame(variable string) func(string) bool {
	name := variable[:strings.IndexByte(variable, '=')+1]
	return func(other string) bool { return strings.HasPrefix(other, name) }
}

// withDefaultFlags adds the flags that pytest takes from its environment.
func withDefaultFlags(argv, env []string) []string {
	for _, variable := range env {
		if flags, found := strings.CutPrefix(variable, "PYTEST_ADDOPTS="); found && argv[0] == "pytest" {
			return slices.Concat(argv, strings.Fields(flags))
		}
	}
	return argv
}

// word expands what the script itself has defined, and leaves a "$" for the rest.
func (w *scriptWalker) word(word *syntax.Word) string {
	if word == nil {
		return ""
	}
	return w.parts(word.Parts)
}

func (w *scriptWalker) parts(parts []syntax.WordPart) string {
	if len(parts) == 1 {
		return w.part(parts[0])
	}
	var text strings.Builder
	for _, part := range parts {
		text.WriteString(w.part(part))
	}
	return text.String()
}

func (w *scriptWalker) part(part syntax.WordPart) string {
	switch part := part.(type) {
	case *syntax.Lit:
		return part.Value
	case *syntax.SglQuoted:
		return part.Value
	case *syntax.DblQuoted:
		return w.parts(part.Parts)
	case *syntax.ParamExp:
		if part.Param == nil {
			return "$"
		}
		if value, known := w.variables[part.Param.Value]; known {
			return value
		}
		return "$" + part.Param.Value
	case *syntax.CmdSubst:
		w.substitution(part.Stmts)
	case *syntax.ProcSubst:
		w.substitution(part.Stmts)
	}
	return "$"
}

func (w *scriptWalker) substitution(statements []*syntax.Stmt) {
	context := step{masked: true, filtered: true, skips: w.current.skips, branch: w.current.branch}
	w.subshell(context, func() { w.statements(statements, context) })
}
