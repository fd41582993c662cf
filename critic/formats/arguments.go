package formats

import (
	"cmp"
	"slices"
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
	w := inputWriters.Get().(*inputWriter)
	defer inputWriters.Put(w)
	w.out = appendJSON(w.out[:0], "", arguments, w.argument)
	return string(w.out)
}

// inputWriter holds the memory in which arguments are decoded, redacted and encoded again.
type inputWriter struct{ out, decoded []byte }

var inputWriters = sync.Pool{New: func() any { return new(inputWriter) }}

// inputOfText is inputOf for arguments that are already decoded text.
func inputOfText(arguments string) string {
	if parsed := jsonIn(arguments); parsed.IsObject() {
		return inputOf(parsed)
	}
	return safe(clipPatch(arguments))
}

// inputWith returns the input of a call that has one argument.
func inputWith(key, text string) string {
	return string(append(jsontree.AppendQuoted([]byte(`{"`+key+`":`), safe(text)), '}'))
}

// appendInput redacts string by string, so that the JSON stays valid.
func appendInput(out []byte, key string, v value) []byte {
	return appendJSON(out, key, v, new(inputWriter).argument)
}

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

// argument returns what is kept of a string, which is valid until the next call.
func (w *inputWriter) argument(key string, v value) string {
	raw := v.Word()
	w.decoded = slices.Grow(w.decoded[:0], len(raw))
	text := jsontree.UnescapeInto(w.decoded[:len(raw)], raw)
	switch key {
	case "content", "contents", "file_text", "new_source":
		return safe(writtenBudget.clip(text))
	case "old_string", "new_string", "old_str", "new_str", "oldString", "newString":
		return safe(editedBudget.clip(text))
	}
	return clipPatch(safeMember(key, text))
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
