package account

import (
	"cmp"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/lacuna-critic/lacuna/critic"
)

// Whole returns the line with all of its text, and a call's arguments laid out for reading.
func (l Line) Whole() Line {
	if arguments := gjson.Parse(l.Text); l.Label == string(critic.RoleCall) && arguments.IsObject() && gjson.Valid(l.Text) {
		l.Text = layOut(arguments)
	}
	return l
}

// Brief returns the line with about limit bytes of its text, taken from around
// quote, and as much of its output's end. A call shows its main argument alone.
func (l Line) Brief(quote string, limit int) Line {
	if l.Label == string(critic.RoleCall) && (quote == "" || !strings.Contains(l.Text, quote)) {
		if main := mainArgument(gjson.Parse(l.Text)); main.Exists() {
			l.Text = main.Str
		}
	}
	l = l.Whole()
	if start := strings.Index(l.Text, quote) - limit/2; start > 0 && len(l.Text) > limit {
		l.Text = "…" + strings.ToValidUTF8(l.Text[start:min(len(l.Text), start+3*limit)], "")
	}
	l.Text, l.Tool = critic.Clip(l.Text, limit+min(len(quote), limit)), critic.Clip(l.Tool, maxCellBytes)
	if excess := len(l.Output) - limit; excess > 0 {
		l.Output = "…" + strings.ToValidUTF8(l.Output[excess:], "")
	}
	return l
}

func mainArgument(arguments gjson.Result) gjson.Result {
	return firstText(arguments, "command", "cmd", "file_path", "pattern", "path", "url", "query")
}

func firstText(object gjson.Result, keys ...string) gjson.Result {
	for _, key := range keys {
		if value := object.Get(key); value.Type == gjson.String {
			return value
		}
	}
	return gjson.Result{}
}

// layOut gives each argument, and each entry of a to-do list, a line. The main argument comes first, with no name.
func layOut(arguments gjson.Result) string {
	var lines []string
	main := mainArgument(arguments)
	if main.Exists() {
		lines = append(lines, main.Str)
	}
	for name, value := range arguments.ForEach {
		switch {
		case main.Exists() && value.Raw == main.Raw:
		case value.IsArray() && value.Get("0.status").Exists():
			for _, todo := range value.Array() {
				text := firstText(todo, "content", "step", "description", "title", "task")
				lines = append(lines, "["+todo.Get("status").String()+"] "+cmp.Or(text.Str, todo.Raw))
			}
		default:
			lines = append(lines, name.Str+": "+value.String())
		}
	}
	return strings.Join(lines, "\n")
}
