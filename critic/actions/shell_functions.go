package actions

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// function is one that the script defines.
type function struct {
	body *syntax.Stmt
	// source is the script that defines it.
	source string
	// It is walked at most twice, so that functions which call each other cannot
	// multiply the steps: where it may be called, and where it surely is.
	mayRun, runs bool
	// exits is what an exit in its body means for the steps after a call.
	exits skips
}

func (w *scriptWalker) define(declared *syntax.FuncDecl) {
	if declared.Name == nil || declared.Body == nil {
		return
	}
	if w.functions == nil {
		w.functions = map[string]*function{}
	}
	w.functions[declared.Name.Value] = &function{body: declared.Body, source: w.source}
}

// enterFunctions walks the functions that a command names in any place, as `trap` and `retry` do.
func (w *scriptWalker) enterFunctions(words []string, context step) {
	if len(w.functions) == 0 || len(words) == 0 || oneOf(words[0], "echo", "printf", "type", "which", "unset", "command") {
		return
	}
	hidden := context.masked
	context.masked, context.repeated = true, true
	if words[0] == "trap" && !slices.ContainsFunc(words, func(word string) bool { return word == "0" || strings.EqualFold(word, "exit") }) {
		context.skips |= optional
	}
	unsure := context.skips != 0
	for _, word := range words {
		f := w.functions[word]
		if f == nil {
			continue
		}
		if !f.runs && (!f.mayRun || !unsure) {
			f.mayRun, f.runs = true, !unsure
			outer, source := w.returned, w.source
			w.returned.hidden, w.source = hidden, f.source
			w.statement(f.body, context)
			w.returned, w.source, f.exits = outer, source, w.exited.skips
		}
		w.exited.skips |= f.exits
	}
}
