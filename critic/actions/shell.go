package actions

import (
	"path"
	"slices"
	"strings"
	"sync"

	"mvdan.cc/sh/v3/syntax"
)

// step is one simple command of a script.
type step struct {
	argv []string
	// typed is its text in the script, with its wrappers and quotes.
	typed string
	// dir is where an earlier cd left the script; empty if nowhere.
	dir string
	// env holds the variables that the script set for it, as NAME=value.
	env []string
	// stdin is the text of a heredoc.
	stdin  string
	writes []string
	reads  []string
	// masked is set when a failure of the step would not reach the script's exit code.
	masked bool
	// followed is set when more of its shell's script comes after it. Even `set -e` then lets a chain of && break off.
	followed bool
	// filtered is set when its output goes through a pipe or to a file.
	filtered bool
	// shortened is set when that pipe may drop lines, as tail and grep do and tee does not.
	shortened bool
	// piped is set when its input comes from a pipe.
	piped bool
	// guarded is set when it runs only if the step before it succeeded.
	guarded bool
	// tested is set when the step is a condition, as in `if`, `!` or `||`, so that `set -e` lets it fail.
	tested bool
	// afterFailure is set when it runs only if the step before it failed.
	afterFailure bool
	// branch numbers the innermost branch that holds it.
	branch int
	// fallback is what the script prints if the step fails, as in `make || echo failed`.
	fallback string
	skips    skips
	repeated bool
	// wrapped is set when another program, such as docker or uv, starts it.
	wrapped bool
	// unread is set on a line that the parser could not read.
	unread bool
}

const (
	// maxScriptDepth bounds shells within shells.
	maxScriptDepth = 16
	// expansionRoom is for the scripts that variables hold, which may be longer than the text that names them.
	expansionRoom = 64 << 10
	// maxOperators keeps a pathological script from exhausting the parser's stack.
	maxOperators = 20_000
)

var parsers = sync.Pool{New: func() any { return syntax.NewParser() }}

// scriptWalker flattens a script into steps.
type scriptWalker struct {
	// source is the script that is being walked.
	source    string
	steps     []step
	variables map[string]string
	functions map[string]*function
	shell
	branches int
	// current is the context of the statement being walked, which its substitutions inherit.
	current step
	depth   int
	// room is how many more bytes may be parsed. A variable that evaluates itself would otherwise grow at each depth.
	room int
	// tooDeep is set once the depth or the room has run out.
	tooDeep bool
	// waited counts the steps that a wait has followed.
	waited int
}

func parseScript(script string) []step {
	steps, _ := walkScript(script)
	return steps
}

func walkScript(script string) (steps []step, tooDeep bool) {
	walker := scriptWalker{steps: make([]step, 0, min(len(script)/32+1, 8)), room: maxScriptDepth*len(script) + expansionRoom}
	walker.script(script, step{})
	return walker.steps, walker.tooDeep
}

// NestsTooDeep reports whether a script has more shells within shells than are followed.
func NestsTooDeep(script string) bool {
	// Few scripts start enough shells to be worth walking twice.
	if strings.Count(script, "sh ")+strings.Count(script, "eval ") < maxScriptDepth/2 {
		return false
	}
	_, tooDeep := walkScript(script)
	return tooDeep
}

var powerShellAsPOSIX = sync.OnceValue(func() *strings.Replacer {
	return strings.NewReplacer("`\r\n", " ", "`\n", " ", "`", "", `\`, "/", "$env:", "", "; & ", "; ", "\n& ", "\n", "*>&1", "2>&1")
})

// parsePowerShell reads the part of PowerShell that is shaped like a POSIX shell.
func parsePowerShell(script string) []step {
	return parseScript(powerShellAsPOSIX().Replace(strings.TrimPrefix(script, "& ")))
}

// script walks a script whose commands inherit the flags of context.
func (w *scriptWalker) script(script string, context step) {
	w.depth++
	defer func() { w.depth-- }()
	if w.room -= len(script); w.depth > maxScriptDepth || w.room < 0 {
		w.tooDeep = true
	} else if CanParse(script) {
		parser := parsers.Get().(*syntax.Parser)
		file, err := parser.Parse(strings.NewReader(script), "")
		parsers.Put(parser)
		if err == nil {
			outer := w.source
			w.source = script
			w.statements(file.Stmts, context)
			w.source = outer
			return
		}
	}
	// Another shell's syntax, or a clipped script, often leaves most lines readable.
	context.masked = true
	if lines := strings.FieldsFunc(script, func(r rune) bool { return r == '\n' || r == ';' }); len(lines) > 1 {
		for _, line := range lines {
			w.script(line, context)
		}
	} else if context.argv, context.unread = unwrap(strings.Fields(script)), true; len(context.argv) > 0 {
		context.typed = strings.TrimSpace(script)
		w.steps = append(w.steps, context)
	}
}

// CanParse reports whether a script is within the limit on lines and operators. A longer one is read a line at a time,
// without its branches.
func CanParse(script string) bool {
	operators := 0
	if len(script) > maxOperators {
		for _, operator := range []string{"(", "{", "[", "|", "&", ";", "!", "\n", "time ", "coproc "} {
			operators += strings.Count(script, operator)
		}
	}
	return operators <= maxOperators
}

func (w *scriptWalker) statements(statements []*syntax.Stmt, context step) {
	for i, statement := range statements {
		inner := context
		inner.masked = context.masked || i < len(statements)-1 && !w.errexit
		inner.guarded = context.guarded && i == 0 || i > 0 && w.errexit
		inner.followed = context.followed || i < len(statements)-1
		inner.afterFailure = context.afterFailure && i == 0
		w.statement(statement, inner)
	}
}

func (w *scriptWalker) statement(statement *syntax.Stmt, context step) {
	context.masked = context.masked || statement.Background || statement.Negated
	context.tested = context.tested || statement.Negated
	if statement.Background {
		context.skips |= detached
	}
	outer := w.current
	w.current = context
	defer func() { w.current = outer }()
	for _, redirect := range statement.Redirs {
		w.redirect(redirect, &context)
	}
	switch command := statement.Cmd.(type) {
	case *syntax.CallExpr:
		w.call(command, context)
	case *syntax.BinaryCmd:
		w.binary(command, context)
	case *syntax.Subshell:
		context.followed = false
		w.subshell(context, func() { w.statements(command.Stmts, context) })
	case *syntax.Block:
		w.statements(command.Stmts, context)
	case *syntax.TimeClause:
		if command.Stmt != nil {
			w.statement(command.Stmt, context)
		}
	case *syntax.DeclClause:
		if assigned := w.assign(command.Args); command.Variant.Value == "export" {
			w.exported = withVariables(w.exported, assigned)
		}
	case *syntax.FuncDecl:
		w.define(command)
	case nil:
	case *syntax.TestClause, *syntax.ArithmCmd:
		w.compound(command, context)
		w.question(context)
	default:
		w.compound(command, context)
	}
	if statement.Negated {
		w.question(context)
	}
}

func (w *scriptWalker) redirect(redirect *syntax.Redirect, context *step) {
	switch redirect.Op {
	case syntax.Hdoc, syntax.DashHdoc:
		context.stdin = w.word(redirect.Hdoc)
	case syntax.RdrIn:
		context.reads = append(slices.Clip(context.reads), w.word(redirect.Word))
	case syntax.RdrOut, syntax.AppOut, syntax.RdrAll, syntax.AppAll:
		context.filtered = context.filtered || redirect.N == nil
		if target := w.word(redirect.Word); !hasAnyPrefix(target, "/dev/", "$null") {
			context.writes = append(slices.Clip(context.writes), target)
		}
	default:
	}
}

func (w *scriptWalker) call(call *syntax.CallExpr, context step) {
	assigned := w.assign(call.Assigns)
	words := make([]string, len(call.Args))
	for i, word := range call.Args {
		words[i] = w.word(word)
	}
	context.skips |= w.exited.skips | w.returned.skips | w.leftLoop | wrapperSkips(words)
	w.enterFunctions(words, context)
	defer w.noteFlow(words, context)
	argv := unwrap(words)
	if len(argv) == 0 {
		// Assigning to an exported variable changes it for later commands too.
		w.exported = withVariables(w.exported, slices.DeleteFunc(assigned,
			func(variable string) bool { return !slices.ContainsFunc(w.exported, setsSame(variable)) }))
		return
	}
	// A wrapper such as env sets variables too.
	context.env = withVariables(withVariables(withVariables(w.exported, context.env), assigned), words[:max(0, len(words)-len(argv))])
	context.wrapped = context.wrapped || len(argv) < len(words) &&
		oneOf(words[0], "docker", "docker-compose", "podman", "ssh", "uv", "uvx", "npx")
	switch script, isShell := inlineShell(argv, context.stdin); {
	case isShell:
		defer w.keepTyped(len(w.steps), call)
		context.stdin, context.followed = "", false
		if argv[0] == "eval" {
			w.script(script, context)
		} else {
			w.subshell(context, func() {
				w.exported, context.env = context.env, nil
				w.script(script, context)
			})
		}
		return
	case oneOf(argv[0], "cd", "pushd", "set-location") && len(argv) > 1:
		if dir := inDir(w.dir, argv[len(argv)-1]); len(dir) <= maxVariable {
			w.dir = dir
		}
	case argv[0] == "git" && slices.Contains(argv, "rebase"):
		// The command runs after each commit has been replayed.
		if at := slices.IndexFunc(argv, func(arg string) bool { return oneOf(arg, "-x", "--exec") }); at > 0 && at+1 < len(argv) {
			defer w.script(argv[at+1], context)
		}
	case argv[0] == "unset":
		for _, name := range argv[1:] {
			w.exported = slices.DeleteFunc(slices.Clone(w.exported), setsSame(name+"="))
		}
	case argv[0] == "set" && len(argv) > 1 && strings.HasPrefix(argv[1], "-"):
		w.errexit = w.errexit || strings.Contains(argv[1], "e")
		w.pipefail = w.pipefail || slices.Contains(argv, "pipefail")
	}
	context.repeated = context.repeated || words[0] == "xargs"
	context.argv = withDefaultFlags(argv, context.env)
	context.typed = w.textOf(call)
	w.add(context)
}

func (w *scriptWalker) textOf(call *syntax.CallExpr) string {
	return w.source[call.Pos().Offset():min(int(call.End().Offset()), len(w.source))]
}

// keepTyped gives the steps of an inline script the whole outer command as their typed text, if the outer shell
// expanded a variable in them. Their own text was then never typed.
func (w *scriptWalker) keepTyped(firstStep int, call *syntax.CallExpr) {
	outer := w.textOf(call)
	for i := firstStep; i < len(w.steps) && strings.Contains(outer, "$"); i++ {
		if !strings.Contains(outer, w.steps[i].typed) {
			w.steps[i].typed = outer
		}
	}
}

func (w *scriptWalker) add(s step) {
	s.dir = w.dir
	w.steps = append(w.steps, s)
	if w.errexit && !s.tested {
		w.exited.skips |= s.skipsIfFailed(w.exited.hidden)
	}
}

// inlineShell returns the script of `bash -c SCRIPT` or of a heredoc fed to a shell.
func inlineShell(argv []string, stdin string) (string, bool) {
	if argv[0] == "eval" || len(argv) == 1 && strings.Contains(argv[0], " ") {
		return strings.TrimPrefix(strings.Join(argv, " "), "eval"), true
	}
	if !oneOf(argv[0], "bash", "sh", "zsh", "dash", "pwsh", "powershell", "cmd") {
		return "", false
	}
	for i, arg := range argv[1:] {
		arg = strings.ToLower(arg)
		if arg == "-command" || arg == "/c" || len(arg) <= 4 && strings.HasPrefix(arg, "-") && strings.HasSuffix(arg, "c") {
			return strings.Join(argv[i+2:], " "), true
		}
	}
	return stdin, stdin != ""
}

// inDir resolves a path against the folder that a script changed to.
func inDir(dir, file string) string {
	if dir == "" || hasAnyPrefix(file, "/", "~", "$") || strings.Contains(file, ":/") {
		return file
	}
	return path.Join(dir, file)
}
