package actions

import (
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// shell is the state that a subshell changes only for itself.
type shell struct {
	dir               string
	errexit, pipefail bool
	exported          []string
	// exited and returned are for the shell and the function that are running.
	exited, returned scope
	leftLoop         skips
}

// scope is a shell or a function, which a command may leave early.
type scope struct {
	// skips is what that means for the steps that remain.
	skips skips
	// hidden is set when its failure does not reach the script's exit code.
	hidden bool
}

// subshell walks commands that have a shell of their own.
func (w *scriptWalker) subshell(context step, walk func()) {
	outer, first := w.shell, len(w.steps)
	w.exited.hidden, w.returned.hidden = context.masked, context.masked
	walk()
	w.shell = outer
	if w.errexit && !context.tested {
		w.exited.skips |= w.skipsIfAnyFailed(first, w.exited.hidden)
	}
}

// noteFlow follows a command that decides whether later ones run, or earlier ones end.
func (w *scriptWalker) noteFlow(words []string, context step) {
	if len(words) == 0 {
		return
	}
	switch words[0] {
	case "exit":
		w.leave(&w.exited, words, context)
	case "return":
		w.leave(&w.returned, words, context)
	case "exec":
		if len(words) > 1 {
			w.exited.skips |= optional
		}
	case "break", "continue":
		w.leftLoop = optional
	case "wait":
		for ; w.waited < len(w.steps); w.waited++ {
			w.steps[w.waited].skips &^= detached
		}
	}
}

// leave follows an exit or a return, which is the latest step.
func (w *scriptWalker) leave(from *scope, words []string, context step) {
	switch cause := len(w.steps) - 2; {
	// Without a status of its own, it leaves with the last command's.
	case len(words) == 1 && !context.afterFailure || len(words) == 2 && words[1] == "0":
		from.skips |= optional
	case context.afterFailure && cause >= 0 && w.steps[cause].argv[0] == "cd":
	case from.hidden:
		from.skips |= optional
	default:
		from.skips |= ifFailed
	}
}

// compound walks a loop or a branch, which may run its statements any number of times.
func (w *scriptWalker) compound(command syntax.Command, context step) {
	context.masked = true
	switch clause := command.(type) {
	case *syntax.ForClause:
		w.loop(clause.Do, w.forIsEntered(clause), context)
		return
	case *syntax.WhileClause:
		context.repeated = true
		w.loop(clause.Do, w.whileIsEntered(clause, context), context)
		return
	case *syntax.IfClause:
		for ; clause != nil; clause = clause.Else {
			w.condition(clause.Cond, context)
			w.each(clause.Then, w.branch(context))
			// Only the first condition is sure to run.
			context = w.branch(context)
		}
		return
	case *syntax.CaseClause:
		w.word(clause.Word)
		for _, arm := range clause.Items {
			w.each(arm.Stmts, w.branch(context))
		}
		return
	}
	syntax.Walk(command, func(node syntax.Node) bool {
		inner, isStatement := node.(*syntax.Stmt)
		if isStatement {
			w.statement(inner, context)
		}
		return !isStatement
	})
}

// branch returns the context of statements that may be skipped together.
func (w *scriptWalker) branch(context step) step {
	w.branches++
	context.branch, context.skips = w.branches, context.skips|inBranch
	return context
}

func (w *scriptWalker) each(statements []*syntax.Stmt, context step) {
	for _, statement := range statements {
		w.statement(statement, context)
	}
}

func (w *scriptWalker) condition(statements []*syntax.Stmt, context step) {
	context.tested = true
	w.statements(statements, context)
}

// binary walks both sides of an operator.
func (w *scriptWalker) binary(command *syntax.BinaryCmd, context step) {
	left, right := context, context
	right.afterFailure = false
	switch command.Op {
	case syntax.AndStmt:
		first := len(w.steps)
		w.statement(command.X, left)
		right.guarded, right.skips = true, right.skips|w.skipsIfAnyFailed(first, context.masked || context.followed)
		w.statement(command.Y, right)
	case syntax.OrStmt:
		left.masked, left.tested = true, true
		right.masked, right.guarded, right.afterFailure = true, false, true
		right.skips |= optional
		first := len(w.steps)
		w.statement(command.X, left)
		w.statement(command.Y, right)
		if steps := w.steps[first:]; len(steps) == 2 && steps[1].argv[0] == "echo" && steps[1].afterFailure {
			steps[0].fallback = strings.Join(steps[1].argv[1:], " ")
		}
	default:
		left.masked = left.masked || !w.pipefail
		left.filtered, left.writes, right.piped = true, nil, true
		left.shortened = left.shortened || !copiesInput(command.Y)
		w.subshell(left, func() { w.statement(command.X, left) })
		w.subshell(right, func() { w.statement(command.Y, right) })
	}
}

// copiesInput reports whether a statement prints all that is piped into it.
func copiesInput(statement *syntax.Stmt) bool {
	call, isCall := statement.Cmd.(*syntax.CallExpr)
	return isCall && len(call.Args) > 0 && oneOf(call.Args[0].Lit(), "tee", "cat")
}

// linkSteps bounds how many steps of the last link of an && chain are looked at. Earlier links need no look,
// since each link inherits the skips of the one before.
const linkSteps = 16

// skipsIfAnyFailed is skipsIfFailed for the steps from first on.
func (w *scriptWalker) skipsIfAnyFailed(first int, hidden bool) (all skips) {
	for i := max(first, len(w.steps)-linkSteps); i < len(w.steps); i++ {
		all |= w.steps[i].skipsIfFailed(hidden)
		if w.steps[i].guarded {
			all |= w.steps[i].skips &^ detached
		}
	}
	return all
}

// question records a test in the shell's own syntax, or a negation, as a step that only probes.
func (w *scriptWalker) question(context step) {
	context.argv, context.writes, context.reads = []string{"[["}, nil, nil
	w.add(context)
}
