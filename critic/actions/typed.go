package actions

import (
	"cmp"
	"slices"
	"strings"

	"github.com/lacuna-critic/lacuna/critic"
)

// Script returns the commands of a shell tool's call as they were typed, and whether the tool is a shell.
func Script(call *critic.Call) (string, bool) {
	script, isShell := scriptOf(call)
	if isJavaScript(call, script) {
		return withoutJavaScript(script), true
	}
	if before, patch, found := strings.Cut(script, "*** Begin Patch"); found {
		_, after, _ := strings.Cut(patch, "*** End Patch")
		return before + patchedFiles(patch) + after, true
	}
	return script, isShell
}

// HidesExitCode reports whether a call ran commands from a script that did not pass on how they ended.
func HidesExitCode(call *critic.Call) bool {
	script, _ := scriptOf(call)
	return call.ExitCode == nil && isJavaScript(call, script) && runsCommands(script)
}

func scriptOf(call *critic.Call) (string, bool) {
	if !slices.Contains(toolKinds()[foldName(call.Tool)], critic.KindCommand) {
		return "", false
	}
	return commandArgument(call), true
}

func commandArgument(call *critic.Call) string {
	command := argumentsOf(call).Earliest("command", "cmd", "script", "commands", "keystrokes", "input", "code")
	switch {
	case command.IsArray():
		return joinArgv(command)
	case command.Exists():
		return textOf(command)
	default:
		return call.Input
	}
}

func patchedFiles(patch string) string {
	var files []string
	for _, action := range patchActions(patch) {
		files = append(files, action.Targets...)
	}
	return strings.Join(files, " ")
}

// Subject returns the argument that says what a search or a subagent was about, or else all the arguments.
func Subject(call *critic.Call) string {
	if subject := argumentsOf(call).Earliest("pattern", "query", "prompt", "message", "skill"); subject.Exists() {
		return textOf(subject)
	}
	return call.Input
}

// IsBookkeeping reports whether a tool does nothing outside the conversation.
func IsBookkeeping(tool string) bool { return bookkeeping()[foldName(tool)] }

// IsSkill reports whether a brief is a skill's standing instructions, rather than a plan or a command for this task.
func IsSkill(brief string) bool {
	return hasAnyPrefix(brief, "Base directory for this skill", "<skill")
}

// MayPrintContent reports whether a call's output may be a file's text, the environment or a secret,
// rather than a program's account of its work. A program that Lacuna does not know may print anything.
func MayPrintContent(call *critic.Call, did []*critic.Action) bool {
	script, isShell := Script(call)
	only := func(is func(*critic.Action) bool) bool {
		return !slices.ContainsFunc(did, func(a *critic.Action) bool { return !is(a) })
	}
	switch {
	case len(did) == 0 && (!isShell || script == "write_stdin"):
		// The answer to a question, or more output of a running command.
		return false
	case only(func(a *critic.Action) bool { return a.Kind == critic.KindWrite }):
		// An edit echoes the lines around it, and the shell's own commands print variables.
		return true
	case !only(func(a *critic.Action) bool { return reportsItsWork(a, isShell) }):
		return true
	}
	onlyChecks := only(func(a *critic.Action) bool { return a.Kind.IsCheck() })
	words := critic.Words(cmp.Or(script, call.Tool))
	usesVariable := strings.Contains(strings.ReplaceAll(script, "$?", ""), "$")
	printsVariable := usesVariable && (slices.Contains(words, "echo") || slices.Contains(words, "printf"))
	return printsVariable || slices.ContainsFunc(words, func(word string) bool {
		namesSecret := oneOf(word, "secret", "secrets", "token", "password", "credentials")
		return oneOf(word, "env", "environ", "getenv", "declare", "export") || !onlyChecks && namesSecret
	})
}

func reportsItsWork(a *critic.Action, inShell bool) bool {
	switch a.Kind {
	case critic.KindRead:
		return false
	case critic.KindSearch:
		listsNames := hasAnyPrefix(a.Command+" ", "git status ", "git branch ", "git rev-parse ", "ls ", "wc ", "pwd ")
		return listsNames && !containsAny(a.Command, " -v", "--verbose")
	case critic.KindCommand:
		isProjectScript := a.Opaque && !strings.Contains(a.Typed, " -m ")
		return !inShell || isProjectScript || a.Outcome == critic.Failed
	default:
		return true
	}
}
