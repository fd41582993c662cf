package formats

import (
	"cmp"
	"strings"
	"sync"

	"github.com/lacuna-critic/lacuna/critic/actions"
	"github.com/lacuna-critic/lacuna/critic/internal/jsontree"
)

// inputOf returns a call's arguments as compact JSON, or the text of a
// free-form call. Arguments may be JSON inside a string.
func inputOf(arguments value) string {
	if arguments = embedded(arguments); !arguments.Exists() {
		return ""
	}
	if arguments.IsString() {
		return safe(clipPatch(arguments.Text()))
	}
	buffer := inputBuffers.Get().(*[]byte)
	defer inputBuffers.Put(buffer)
	*buffer = appendInput((*buffer)[:0], "", arguments)
	return string(*buffer)
}

var inputBuffers = sync.Pool{New: func() any { return new([]byte) }}

// inputOfText is inputOf for arguments that are already decoded text.
func inputOfText(arguments string) string {
	if parsed, _ := jsontree.ParseString(arguments); parsed.IsObject() {
		return inputOf(parsed)
	}
	return safe(clipPatch(arguments))
}

// inputWith returns the input of a call that has one argument.
func inputWith(key, text string) string {
	return string(append(jsontree.AppendQuoted([]byte(`{"`+key+`":`), safe(text)), '}'))
}

// appendInput redacts string by string, so that the JSON stays valid.
func appendInput(out []byte, key string, v value) []byte { return appendJSON(out, key, v, argument) }

// appendJSON appends v compactly, with each string as rewrite returns it.
func appendJSON(out []byte, key string, v value, rewrite func(key string, v value) string) []byte {
	switch v.Kind() {
	case jsontree.Object:
		out = append(out, '{')
		for key, member := range v.Members() {
			out = append(jsontree.AppendQuoted(out, safe(key)), ':')
			if key == "value" {
				// In a list of variables or headers, another member holds the name.
				key = cmp.Or(v.Get("name").Text(), v.Get("key").Text(), key)
			}
			out = append(appendJSON(out, key, member, rewrite), ',')
		}
		return closeWith(out, '}')
	case jsontree.Array:
		out = append(out, '[')
		name := key
		for item := range v.Items() {
			out, name = append(appendJSON(out, name, item, rewrite), ','), key
			if item.IsString() && startsWith(item.Word(), "-") {
				name = item.Text() // In a list of arguments, a flag names the next.
			}
		}
		return closeWith(out, ']')
	case jsontree.String:
		return jsontree.AppendQuoted(out, rewrite(key, v))
	}
	if raw := v.Raw(); startsWith(raw, "N", "I", "-I") {
		return append(out, "null"...)
	}
	return append(out, v.Raw()...)
}

func argument(key string, v value) string {
	switch key {
	case "content", "contents", "file_text", "new_source":
		return safe(writtenBudget.text(v))
	case "old_string", "new_string", "old_str", "new_str", "oldString", "newString":
		return safe(editedBudget.text(v))
	}
	return clipPatch(safeMember(key, v.Text()))
}

// clipPatch keeps every file header of a patch, the start of each file's changes, and the lines that open tests.
func clipPatch(text string) string {
	if len(text) <= writtenBudget.head || !strings.HasPrefix(text, "*** Begin Patch") {
		return text
	}
	var kept strings.Builder
	size := 0
	for line := range strings.Lines(text) {
		if strings.HasPrefix(line, "*** ") {
			size = 0
		} else if size += len(line); size > writtenBudget.head && actions.TestLines(line) == "" {
			continue
		}
		kept.WriteString(line)
	}
	return kept.String()
}
