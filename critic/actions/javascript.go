package actions

import (
	"cmp"
	"slices"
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
	commands, patches := literalsOf(script)
	for _, patch := range patches {
		for _, action := range patchActions(patch) {
			action.Command, action.Outcome = "apply_patch", unended[call.Status]
			if action.Outcome == "" && !strings.Contains(call.Output, "verification failed") {
				action.Outcome = critic.Succeeded
			}
			actions = append(actions, action)
		}
	}
	for _, command := range commands {
		steps = append(steps, parseScript(command)...)
	}
	for i := range steps {
		steps[i].masked = steps[i].masked || call.ExitCode == nil || strings.Count(script, "_command(") > 1
	}
	actions = append(actions, in.interpretSteps(steps, call)...)
	for _, use := range otherTools(script) {
		tool, _, _ := strings.Cut(use, "(")
		actions = append(actions, in.interpretTool(&critic.Call{Tool: tool})...)
	}
	if runsCommands(script) && len(steps) == 0 {
		actions = append(actions, critic.Action{Kind: critic.KindCommand, Command: call.Tool, Opaque: true})
	}
	return actions
}

func isJavaScript(call *critic.Call, script string) bool {
	return foldName(call.Tool) == "exec" && strings.Contains(script, "tools.")
}

func runsCommands(script string) bool { return containsAny(script, "exec_command", "shell_command") }

// literalsOf returns the shell commands and the patches among a script's strings.
func literalsOf(script string) (commands, patches []string) {
	mayRun := runsCommands(script)
	scanLiterals(script, func(before, literal string) {
		before = strings.TrimRight(before, " \t\n")
		program, _, hasArguments := strings.Cut(literal, " ")
		switch {
		case strings.Contains(literal, "*** Begin Patch"):
			patches = append(patches, literal)
		case strings.HasSuffix(before, "cmd:") || strings.HasSuffix(before, `cmd":`) || strings.HasSuffix(before, "command:"),
			mayRun && hasArguments && isKnown(program) && !strings.HasSuffix(before, ":"):
			commands = append(commands, literal)
		}
	})
	return commands, patches
}

// otherTools returns each use of a tool that neither runs a command nor applies a patch, from its name on.
func otherTools(script string) []string {
	return slices.DeleteFunc(strings.Split(script, "await tools.")[1:], func(use string) bool {
		tool, _, _ := strings.Cut(use, "(")
		return strings.ContainsAny(tool, " \n\"") || oneOf(foldName(tool), "applypatch", "execcommand", "shellcommand", "exec")
	})
}

// withoutJavaScript returns what a script ran, without the code around it.
func withoutJavaScript(script string) string {
	parts, patches := literalsOf(script)
	if len(parts) == 0 && runsCommands(script) {
		return script
	}
	for _, patch := range patches {
		parts = append(parts, "apply_patch "+patchedFiles(patch))
	}
	for _, use := range otherTools(script) {
		if tool, _, _ := strings.Cut(use, "("); IsBookkeeping(tool) {
			use = tool
		}
		parts = append(parts, use)
	}
	return cmp.Or(strings.Join(parts, "; "), script)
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
