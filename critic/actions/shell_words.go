package actions

import (
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// maxVariable keeps a chain of assignments from doubling a value without end.
const maxVariable = 1024

func (w *scriptWalker) assign(assignments []*syntax.Assign) {
	for _, assignment := range assignments {
		if value := w.word(assignment.Value); assignment.Name != nil && value != "" && len(value) <= maxVariable {
			if w.variables == nil {
				w.variables = map[string]string{}
			}
			w.variables[assignment.Name.Value] = value
		}
	}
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
	context := step{masked: true, filtered: true, skips: w.current.skips}
	w.subshell(context, func() { w.statements(statements, context) })
}
