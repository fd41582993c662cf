package actions

import (
	"strings"
	"sync"

	"github.com/lacuna-critic/lacuna/critic"
)

// interpretJavaScript reads Codex's `exec` tool, a script that calls the other
// tools. Its commands and patches are string literals; its own success says
// nothing of theirs.
func (in *Interpreter) interpretJavaScript(script string, call *critic.Call) []critic.Action {
	var actions []critic.Action
	var steps []step
	runsCommands := containsAny(script, "exec_command", "shell_command")
	scanLiterals(script, func(before, literal string) {
		before = strings.TrimRight(before, " \t\n")
		program, _, hasArguments := strings.Cut(literal, " ")
		switch {
		case strings.Contains(literal, "*** Begin Patch"):
			for _, action := range patchActions(literal) {
				action.Command, action.Outcome = "apply_patch", unended[call.Status]
				if action.Outcome == "" && !strings.Contains(call.Output, "verification failed") {
					action.Outcome = critic.Succeeded
				}
				actions = append(actions, action)
			}
		case strings.HasSuffix(before, "cmd:") || strings.HasSuffix(before, `cmd":`) || strings.HasSuffix(before, "command:"),
			runsCommands && hasArguments && isKnown(program) && !strings.HasSuffix(before, ":"):
			steps = append(steps, parseScript(literal)...)
		}
	})
	for i := range steps {
		steps[i].masked = steps[i].masked || call.ExitCode == nil || strings.Count(script, "_command(") > 1
	}
	actions = append(actions, in.interpretSteps(steps, call)...)
	for _, piece := range strings.Split(script, "await tools.")[1:] {
		tool, _, _ := strings.Cut(piece, "(")
		if name := foldName(tool); !strings.ContainsAny(tool, " \n\"") && !oneOf(name, "applypatch", "execcommand", "shellcommand", "exec") {
			actions = append(actions, in.interpretTool(&critic.Call{Tool: tool})...)
		}
	}
	if runsCommands && len(steps) == 0 {
		actions = append(actions, critic.Action{Kind: critic.KindCommand, Command: call.Tool, Opaque: true})
	}
	return actions
}

var unescapeLiteral = sync.OnceValue(func() *strings.Replacer {
	return strings.NewReplacer(`\n`, "\n", `\t`, "\t", `\"`, `"`, `\'`, `'`, "\\`", "`", `\\`, `\`)
})

// scanLiterals visits each quoted string of a script with the source that precedes it.
func scanLiterals(source string, visit func(before, literal string)) {
	for at := 0; ; {
		open := strings.IndexAny(source[at:], "\"'`")
		if open < 0 {
			return
		}
		open += at
		end := open + 1
		for end < len(source) && source[end] != source[open] {
			if source[end] == '\\' {
				end++
			}
			end++
		}
		end = min(end, len(source))
		visit(source[:open], unescapeLiteral().Replace(source[open+1:end]))
		at = min(end+1, len(source))
	}
}
