package actions

import (
	"path"
	"slices"
	"strings"

	"github.com/lacuna-critic/lacuna/critic"
)

// Cosmetic reports whether an edit changed only whole-line comments and blank lines.
func (in *Interpreter) Cosmetic(edit *critic.Action) bool {
	if edit.Kind != critic.KindWrite || edit.Call == nil || len(edit.Targets) != 1 || strings.Contains(edit.Call.Input, "[…]") {
		return false
	}
	removed, added, shown := replacement(edit.Call)
	marks := commentMarks(edit.Targets[0])
	return shown && slices.Equal(codeLines(removed, marks), codeLines(added, marks))
}

// replacement returns the text that an edit tool or a patch took out and put in.
func replacement(call *critic.Call) (removed, added string, shown bool) {
	arguments, input := argumentsOf(call), call.Input
	if old := arguments.Earliest("old_string", "oldString", "old_str", "old"); old.Exists() {
		removed = old.Text()
		return removed, arguments.Earliest("new_string", "newString", "new_str", "new").Text(), removed != ""
	}
	if !strings.Contains(input, "*** Begin Patch") {
		return "", "", false
	}
	if !strings.HasPrefix(input, "***") {
		input = unescapeLiteral().Replace(input)
	}
	var out, in strings.Builder
	for line := range strings.Lines(input) {
		switch line[0] {
		case '-':
			out.WriteString(line[1:])
		case '+':
			in.WriteString(line[1:])
		case ' ':
			// Moving a line past this one is a change.
			out.WriteString(line[1:])
			in.WriteString(line[1:])
		}
	}
	// Package formats keeps only the start of a long patch, so the rest of one may hold any change.
	return out.String(), in.String(), out.Len()+in.Len() > 0 && len(input) < 4000
}

func commentMarks(file string) []string {
	switch extension := path.Ext(file); {
	case oneOf(extension, ".py", ".rb", ".sh", ".yaml", ".yml", ".toml", ".tf", ".ex", ".exs"):
		return []string{"# "}
	case oneOf(extension, ".lua", ".sql", ".hs"):
		return []string{"-- "}
	default:
		// The space leaves out directives such as //go:build.
		return []string{"// ", "/// "}
	}
}

func codeLines(text string, commentMarks []string) (code []string) {
	inBlock := false
	for line := range strings.Lines(text) {
		trimmed := strings.TrimSpace(line)
		inBlock = strings.HasPrefix(trimmed, "/**") || inBlock && strings.HasPrefix(trimmed, "*")
		if trimmed != "" && trimmed != "//" && !inBlock && !hasAnyPrefix(trimmed, commentMarks...) {
			code = append(code, strings.TrimRight(line, " \t\r\n"))
		}
	}
	return code
}
