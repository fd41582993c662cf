package formats

import (
	"iter"
	"path/filepath"
	"strings"

	"github.com/lacuna-critic/lacuna/critic"
)

func isCursor(line value) bool {
	return line.Get("role").IsString() && line.Get("message").Has("content")
}

// readCursor reads calls without results: Cursor records none.
func readCursor(src *source, lines iter.Seq[value]) (*critic.Record, error) {
	c := newConversation()
	// Only the file's name, a UUID, identifies the session.
	if id := strings.TrimSuffix(filepath.Base(src.name), ".jsonl"); len(id) == 36 && strings.Count(id, "-") == 4 {
		c.session.ID = id
	}
	for line := range lines {
		at := src.at(line)
		if line.Get("type").Is("turn_ended") && !line.Get("status").Is("success") {
			c.say(critic.RoleInterrupt, line.Get("status").Text(), at)
		}
		update(&c.model, line.Get("model"))
		for block := range line.Path("message", "content").Each() {
			switch kind := block.Get("type"); {
			case kind.Is("tool_use") || kind.Is("tool_call"):
				c.call(block.Get("name").Text(), inputOf(block.Get("input")), at)
			case !kind.Is("text") && !block.IsString():
			case line.Get("role").Is("user"):
				c.say(critic.RoleHuman, cursorQuery(everything.content(block)), at)
			default:
				// Cursor leaves this word where it has removed reasoning.
				c.say(critic.RoleAgent, strings.TrimSuffix(everything.content(block), "[REDACTED]"), at)
			}
		}
	}
	return c.record("cursor"), nil
}

func cursorQuery(text string) string {
	if strings.Contains(text, "<user_query>") {
		return inside(text, "user_query")
	}
	if wholeElement(strings.TrimSpace(text)) != "" {
		return ""
	}
	return text
}
