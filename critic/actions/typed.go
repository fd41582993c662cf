package actions

import (
	"slices"
	"strings"

	"github.com/lacuna-critic/lacuna/critic"
)

// Script returns the command of a shell tool's call as it was typed, and whether the tool is a shell.
func Script(call *critic.Call) (string, bool) {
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

// LoadsSkill reports whether a tool puts a skill's instructions before the agent.
func LoadsSkill(tool string) bool { return slices.Contains(critic.Words(tool), "skill") }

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
	}) || strings.Contains(strings.ReplaceAll(script, "$?", ""), "$") && (slices.Contains(words, "echo") || slices.Contains(words, "printf")) || len(did) == 0
}
