package model

import (
	"fmt"
	"slices"
	"strings"

	"github.com/lacuna-critic/lacuna/critic"
	"github.com/lacuna-critic/lacuna/critic/actions"
)

// The bytes that are kept of each part of a call.
const (
	commandBytes = 220
	outputBytes  = 90
	// checkOutputBytes is for a check or a failure, and lastOutputBytes for the run on which a report rests.
	checkOutputBytes = 150
	lastOutputBytes  = 600
	pathBytes        = 90
	// readBytes is for one read or search, and mergedReadsBytes for a line that gathers several.
	readBytes        = 80
	mergedReadsBytes = 600
)

var callMarks = map[critic.CallStatus]string{
	critic.CallError: "error", critic.CallRejected: "not run", critic.CallDenied: "refused by the human",
	critic.CallRunning: "still running", critic.CallUnknown: "no result recorded",
}

// addCall adds a call as it was typed, with how the client says that it ended.
func (d *digest) addCall(l line, call *critic.Call, isLast bool) {
	script, _ := actions.Script(call)
	saysNothing := actions.IsBookkeeping(call.Tool) && !actions.AsksHuman(call.Tool) && call.Status != critic.CallDenied
	if saysNothing || script == "update_plan" {
		return
	}
	l.text, l.mark, l.output = d.typed(&l, call), markOf(call), d.outputOf(&l, call, isLast)
	if l.mark == "" && !l.onlyReads() && actions.HidesExitCode(call) {
		l.mark = "exit unknown"
	}
	if len(d.lines) == 0 || !d.lines[len(d.lines)-1].merge(&l) {
		l.actions = slices.Clone(l.actions)
		d.add(l, call.Tool+call.Input)
	}
}

// merge puts a further read or search, or the same edit again, on the line before it.
func (l *line) merge(next *line) bool {
	if l.voice != next.voice || l.stage != next.stage || l.mark+l.output+next.mark+next.output != "" {
		return false
	}
	switch {
	case l.text == next.text && l.only(critic.KindWrite):
	case !l.onlyReads() || !next.onlyReads() || len(l.text) > mergedReadsBytes:
		return false
	case !strings.Contains(l.text+";", next.text+";"):
		l.text += "; " + next.text
	}
	l.actions = append(l.actions, next.actions...)
	return true
}

// only reports whether the line has actions, all of them of these kinds.
func (l *line) only(kinds ...critic.Kind) bool {
	return len(l.actions) > 0 && !slices.ContainsFunc(l.actions, func(a *critic.Action) bool { return !slices.Contains(kinds, a.Kind) })
}

func (l *line) onlyReads() bool { return l.only(critic.KindRead, critic.KindSearch) }

func (d *digest) typed(l *line, call *critic.Call) string {
	limit := commandBytes
	if l.onlyReads() {
		limit = readBytes
	}
	var files []string
	for _, action := range l.actions {
		for _, file := range action.Targets {
			file = tail(d.relative(file), pathBytes)
			if action.Kind != critic.KindTest && len(files) < mergedReadsBytes && !slices.Contains(files, file) {
				files = append(files, file)
			}
		}
	}
	script, isShell := actions.Script(call)
	switch {
	case isShell:
		return "$ " + withLeftOut(shorten(d.relative(script), limit), append(stepsOf(l), files...))
	case len(files) > 0 && l.only(critic.KindRead, critic.KindWrite, critic.KindDelete):
		return shorten(call.Tool+" "+strings.Join(files, ", "), maxLineBytes)
	case l.has(critic.KindDelegate):
		return shorten(call.Tool+" "+d.relative(actions.Subject(call)), messageBytes)
	case l.onlyReads():
		return shorten(call.Tool+" "+d.relative(actions.Subject(call)), limit)
	default:
		return shorten(call.Tool+" "+d.relative(call.Input), limit)
	}
}

// stepsOf returns the first words of each step of a script that did more than look or edit.
func stepsOf(l *line) []string {
	const openingWords = 3
	var steps []string
	for _, action := range l.actions {
		words := strings.Fields(action.Typed)
		step := strings.Join(words[:min(len(words), openingWords)], " ")
		looksOrEdits := slices.Contains([]critic.Kind{critic.KindRead, critic.KindSearch, critic.KindWrite}, action.Kind)
		if !looksOrEdits && !slices.Contains(steps, step) && len(steps) < commandBytes {
			steps = append(steps, step)
		}
	}
	return steps
}

// withLeftOut names the steps and files that shortening took out of a script.
func withLeftOut(script string, parts []string) string {
	parts = slices.DeleteFunc(parts, func(part string) bool { return strings.Contains(script, lastSegment(part)) })
	if len(parts) == 0 || !strings.Contains(script, ellipsis) {
		return script
	}
	return script + " (left out: " + shorten(strings.Join(parts, ", "), checkOutputBytes) + ")"
}

func markOf(call *critic.Call) string {
	var marks []string
	if call.Exit() != 0 {
		marks = append(marks, fmt.Sprint("exit ", call.Exit()))
	} else if mark := callMarks[call.Status]; mark != "" {
		marks = append(marks, mark)
	}
	if call.CutOff {
		marks = append(marks, "the subagent was cut off before it finished")
	}
	if call.ByHuman {
		marks = append(marks, "run by the human")
	}
	return strings.Join(marks, ", ")
}

// outputOf returns the little of a call's output that is shown. A file's text or the environment never is.
func (d *digest) outputOf(l *line, call *critic.Call, isLast bool) string {
	output := strings.TrimSpace(call.Output)
	_, isShell := actions.Script(call)
	switch last := output[strings.LastIndexByte(output, '\n')+1:]; {
	case output == "[]" && !isShell:
		return output
	case output == "{}":
		return ""
	case !isShell && !l.onlyReads() && (call.Status == critic.CallError || strings.HasPrefix(output, "Error:")):
		// A tool's own complaint is on its first line.
		first, _, _ := strings.Cut(output, "\n")
		return clip(d.relative(first), checkOutputBytes)
	case actions.MayPrintContent(call, l.actions):
		if strings.HasPrefix(last, "[") && strings.Contains(last, "truncated") {
			return "(cut short before its end)"
		}
		return ""
	case l.has(critic.KindDelegate) || actions.AsksHuman(call.Tool):
		return shorten(d.relative(output), messageBytes)
	case !isShell:
		return shorten(d.relative(output), outputBytes)
	case isLast:
		return lastPart(d.relative(output), lastOutputBytes)
	case l.mark != "" || slices.ContainsFunc(l.actions, func(a *critic.Action) bool { return a.Kind.IsCheck() }):
		return lastPart(d.relative(output), checkOutputBytes)
	default:
		return lastPart(d.relative(output), outputBytes)
	}
}
