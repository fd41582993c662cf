package actions

import (
	"slices"

	"mvdan.cc/sh/v3/syntax"
)

// compound walks a loop or a branch, which may run its statements any number of times.
func (w *scriptWalker) compound(command syntax.Command, context step) {
	context.masked = true
	switch clause := command.(type) {
	case *syntax.ForClause, *syntax.WhileClause:
		context.repeated = true
	case *syntax.IfClause:
		// Only the first condition is sure to run.
		w.statements(clause.Cond, context)
		command, context.optional = &syntax.IfClause{Then: clause.Then, Else: clause.Else}, true
	case *syntax.CaseClause:
		context.optional = true
	}
	syntax.Walk(command, func(node syntax.Node) bool {
		inner, isStatement := node.(*syntax.Stmt)
		if isStatement {
			w.statement(inner, context)
		}
		return !isStatement
	})
}

// binary walks both sides of an operator, and reports whether they are a chain of && with a probe in it.
func (w *scriptWalker) binary(command *syntax.BinaryCmd, context step) (probed bool) {
	left, right := context, context
	switch command.Op {
	case syntax.AndStmt:
		probed = w.statement(command.X, left)
		right.guarded, right.optional = true, context.optional || context.masked && probed
		return w.statement(command.Y, right) || probed
	case syntax.OrStmt:
		left.masked, right.masked, right.guarded, right.optional = true, true, false, true
	default:
		left.masked, left.filtered, left.writes, right.piped = left.masked || !w.pipefail, true, nil, true
	}
	w.statement(command.X, left)
	w.statement(command.Y, right)
	return false
}

// onlyProbes reports whether a statement asks a question, as `[ -f x ]` does, so that "no" is an ordinary answer.
func onlyProbes(statement *syntax.Stmt) bool {
	switch command := statement.Cmd.(type) {
	case *syntax.TestClause:
		return true
	case *syntax.CallExpr:
		return len(command.Args) > 0 && slices.Contains(probes, command.Args[0].Lit())
	default:
		return false
	}
}

var probes = []string{"[", "test", "command", "which", "type", "hash", "false"}

func (w *scriptWalker) define(function *syntax.FuncDecl) {
	if function.Name == nil || function.Body == nil {
		return
	}
	if w.uncalled == nil {
		w.uncalled = map[string]*syntax.Stmt{}
	}
	w.uncalled[function.Name.Value] = function.Body
}

// enterFunctions walks the functions that a command names in any place, as `trap` and `retry` do.
// Each is walked once, so that functions which call each other cannot multiply the steps.
func (w *scriptWalker) enterFunctions(words []string, context step) {
	if len(words) > 0 && oneOf(words[0], "echo", "printf") {
		return
	}
	context.masked, context.repeated = true, true
	for _, word := range words {
		if body := w.uncalled[word]; body != nil {
			delete(w.uncalled, word)
			w.statement(body, context)
		}
	}
}
