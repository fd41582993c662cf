package actions

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// exits says what a script may have left early without failing.
type exits struct{ script, function, loop bool }

func (e exits) any() bool { return e != exits{} }

// noteFlow follows a command that decides whether later ones run, or earlier ones end.
func (w *scriptWalker) noteFlow(words []string, context step) {
	if len(words) == 0 {
		return
	}
	// Without a status of its own, a command leaves with the last one's.
	endsWell := len(words) == 1 && !context.afterFailure || len(words) == 2 && words[1] == "0"
	switch words[0] {
	case "exit":
		w.left.script = w.left.script || endsWell
	case "exec":
		w.left.script = w.left.script || len(words) > 1
	case "return":
		w.left.function = w.left.function || endsWell
	case "break", "continue":
		w.left.loop = true
	case "wait":
		// Going further back would make many waits quadratic.
		for i := max(0, len(w.steps)-mostJobSteps); i < len(w.steps); i++ {
			w.steps[i].detached = false
		}
	}
}

// mostJobSteps is more steps than stand between a job and its wait.
const mostJobSteps = 200

// subshell walks commands whose folder and exits end with them.
func (w *scriptWalker) subshell(walk func()) {
	dir, left := w.dir, w.left
	walk()
	w.dir, w.left = dir, left
}

// mayRunNothing matches a wrapper that skips its command when it has no input.
func mayRunNothing(words []string) bool {
	return len(words) > 1 && words[0] == "xargs" && slices.ContainsFunc(ownFlags(words[1:]), func(flag string) bool {
		return flag == "--no-run-if-empty" || hasAnyPrefix(flag, "-I", "-r", "-0r")
	})
}

// detaches matches a container that is started and left.
func detaches(words []string) bool {
	return len(words) > 2 && oneOf(words[0], "docker", "podman") && oneOf(words[1], "run", "exec") &&
		slices.ContainsFunc(ownFlags(words[2:]), func(flag string) bool { return oneOf(flag, "-d", "--detach", "-dit", "-itd") })
}

// ownFlags returns a wrapper's arguments before the command that it wraps.
func ownFlags(args []string) []string { return args[:len(args)-len(inner(args))] }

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
		// Only the first condition is sure to run.
		w.statements(clause.Cond, context)
		command, context.optional = &syntax.IfClause{Then: clause.Then, Else: clause.Else}, true
	case *syntax.CaseClause:
		context.optional = true
	}
	w.statementsIn(command, context)
}

func (w *scriptWalker) statementsIn(node syntax.Node, context step) {
	syntax.Walk(node, func(node syntax.Node) bool {
		inner, isStatement := node.(*syntax.Stmt)
		if isStatement {
			w.statement(inner, context)
		}
		return !isStatement
	})
}

// binary walks both sides of an operator.
func (w *scriptWalker) binary(command *syntax.BinaryCmd, context step) {
	left, right := context, context
	right.afterFailure = false
	switch command.Op {
	case syntax.AndStmt:
		first := len(w.steps)
		w.statement(command.X, left)
		right.guarded = true
		if context.masked || context.followed {
			right.optional = context.optional || onlyProbes(command.X)
			// Each link inherits from the one before, so only the latest steps need a look.
			for _, earlier := range w.steps[max(first, len(w.steps)-linkSteps):] {
				right.optional = right.optional || earlier.probes() || earlier.optional && earlier.guarded
				right.behindWork = right.behindWork || earlier.works() || earlier.behindWork
			}
		}
		w.statement(command.Y, right)
		return
	case syntax.OrStmt:
		left.masked, right.masked, right.guarded, right.optional, right.afterFailure = true, true, false, true, true
	default:
		left.masked, left.filtered, left.writes, right.piped = left.masked || !w.pipefail, true, nil, true
	}
	w.statement(command.X, left)
	w.statement(command.Y, right)
}

// linkSteps is more steps than one link of a chain has.
const linkSteps = 8

// onlyProbes reports whether a statement ends with a question in the shell's own syntax.
func onlyProbes(statement *syntax.Stmt) bool {
	switch command := statement.Cmd.(type) {
	case *syntax.TestClause, *syntax.ArithmCmd:
		return true
	case *syntax.BinaryCmd:
		return statement.Negated || onlyProbes(command.Y)
	default:
		return statement.Negated
	}
}

// probes reports whether the step asks a question, as `[ -f x ]` does, so that "no" is an ordinary answer.
func (s *step) probes() bool {
	return oneOf(s.argv[0], "[", "test", "command", "which", "type", "hash", "false", "grep", "rg", "cmp", "diff", "pgrep") ||
		s.argv[0] == "git" && s.has("--quiet", "--exit-code", "--is-ancestor") && s.has("diff", "diff-index", "rev-parse", "show-ref", "merge-base")
}

// works reports whether the step does more than set the scene.
func (s *step) works() bool { return !trivial()[s.argv[0]] && s.argv[0] != "mkdir" && !s.probes() }

// function is one that the script defines.
type function struct {
	body *syntax.Stmt
	// It is walked at most twice, so that functions which call each other cannot
	// multiply the steps: where it may be called, and where it surely is.
	mayRun, runs bool
}

func (w *scriptWalker) define(declared *syntax.FuncDecl) {
	if declared.Name == nil || declared.Body == nil {
		return
	}
	if w.functions == nil {
		w.functions = map[string]*function{}
	}
	w.functions[declared.Name.Value] = &function{body: declared.Body}
}

// enterFunctions walks the functions that a command names in any place, as `trap` and `retry` do.
func (w *scriptWalker) enterFunctions(words []string, context step) {
	if len(w.functions) == 0 || len(words) == 0 || oneOf(words[0], "echo", "printf", "type", "which", "unset", "command") {
		return
	}
	context.masked, context.repeated = true, true
	if words[0] == "trap" && !slices.ContainsFunc(words, func(word string) bool { return word == "0" || strings.EqualFold(word, "exit") }) {
		context.optional = true
	}
	unsure := context.optional || context.behindWork || context.detached
	for _, word := range words {
		if f := w.functions[word]; f != nil && !f.runs && (!f.mayRun || !unsure) {
			f.mayRun, f.runs = true, !unsure
			returned := w.left.function
			w.statement(f.body, context)
			w.left.function = returned
		}
	}
}
