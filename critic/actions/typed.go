package actions

import (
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
	command := argumentsOf(call).Earliest("command", "cmd", "script", "commands", "keystrokes", "input", "code")
	switch {
	case command.IsArray():
		return joinArgv(command), true
	case command.Exists():
		return textOf(command), true
	default:
		return call.Input, true
	}
}

// Subject returns the argument that says what a search or a subagent was about, or else all the arguments.
func Subject(call *critic.Call) string {
	if subject := argumentsOf(call).Earliest("pattern", "query", "prompt", "message", "skill"); subject.Exists() {
		return textOf(subject)
	}
	return call.Input
}

// Internal reports whether a tool does nothing outside the conversation.
func Internal(tool string) bool { return bookkeeping()[foldName(tool)] }

// IsSkill reports whether a brief is a skill's standing instructions, rather than a plan or a command for this task.
func IsSkill(brief string) bool {
	return hasAnyPrefix(brief, "Base directory for this skill", "<skill")
}

// MayPrintContent reports whether a call's output may be a file's text, the environment or a secret,
// rather than a program's account of its work.
func MayPrintContent(call *critic.Call, did []*critic.Action) bool {
	if slices.ContainsFunc(did, func(a *critic.Action) bool {
		onlyLists := hasAnyPrefix(a.Command+" ", "git status ", "git branch ", "git rev-parse ", "ls ", "wc ", "pwd ")
		return a.Kind == critic.KindRead || a.Kind == critic.KindSearch && !onlyLists
	}) {
		return true
	}
	script, isShell := Script(call)
	if !isShell {
		// An editing tool echoes the lines around its change.
		return slices.ContainsFunc(did, func(a *critic.Action) bool { return a.Kind == critic.KindWrite })
	}
	onlyChecks := len(did) > 0 && !slices.ContainsFunc(did, func(a *critic.Action) bool { return !a.Kind.IsCheck() })
	words := critic.Words(script)
	return slices.ContainsFunc(words, func(word string) bool {
		return oneOf(word, "env", "environ", "getenv", "declare", "export") || !onlyChecks && oneOf(word, "secret", "secrets", "token", "password", "credentials", "open", "read")
	}) || strings.Contains(strings.ReplaceAll(script, "$?", ""), "$") && (slices.Contains(words, "echo") || slices.Contains(words, "printf")) || len(did) == 0 && script != "write_stdin"
}
