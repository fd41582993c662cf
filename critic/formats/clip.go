package formats

import (
	"math"
	"strings"

	"github.com/lacuna-critic/lacuna/critic/actions"
	"github.com/lacuna-critic/lacuna/critic/internal/jsontree"
)

// budget is how many bytes of a text's start and end are kept.
// With keyLines, so are the lines between them that a verdict depends on.
type budget struct {
	head, tail int
	keyLines   func(string) string
}

var (
	everything = budget{head: math.MaxInt / 4}
	// Runners print their verdict last, so a command keeps more of its end.
	commandBudget = budget{head: 4 << 10, tail: 12 << 10, keyLines: actions.KeyLines}
	searchBudget  = budget{head: 2 << 10}
	fileBudget    = budget{head: 400}
	writtenBudget = budget{head: 4 << 10}
	// Whether an edit adds a test is told by counting the tests on its two sides.
	editedBudget = budget{head: 4 << 10, keyLines: actions.TestLines}
)

const clipMark = "\n[…]\n"

// outputBudget keeps little of results whose content no rule reads.
func outputBudget(tool string) budget {
	switch strings.ToLower(tool) {
	case "read", "read_file", "read_many_files", "view", "notebookread", "edit", "edit_file", "multiedit",
		"notebookedit", "replace", "write", "write_file", "create", "todowrite":
		return fileBudget
	case "grep", "glob", "ls", "grep_search", "search_file_content", "list_directory", "rg", "toolsearch",
		"websearch", "web_search", "google_web_search", "webfetch", "web_fetch":
		return searchBudget
	}
	return commandBudget
}

func (b budget) clip(text string) string {
	if len(text) <= b.head+b.tail+len(clipMark) {
		return text
	}
	head, tail := wholeEnds(text[:b.head], text[len(text)-b.tail:])
	if b.keyLines == nil {
		return head + clipMark + tail
	}
	// Only whole lines are taken, so that no secret is halved.
	from, to := strings.LastIndexByte(text[:len(head)+1], '\n')+1, len(text)-len(tail)
	to = strings.LastIndexByte(text[:to], '\n') + 1
	if key := b.keyLines(text[from:max(from, to)]); key != "" {
		return head + clipMark + key + clipMark[1:] + tail
	}
	return head + clipMark + tail
}

// text decodes no more of a string than is kept.
func (b budget) text(v value) string {
	raw := v.Word()
	if len(raw) <= b.head+b.tail+len(clipMark) {
		return v.Text()
	}
	if b.keyLines != nil {
		return b.clip(v.Text())
	}
	head, tail := wholeEnds(jsontree.Unescape(raw[:b.head]), jsontree.Unescape(raw[len(raw)-b.tail:]))
	return head + clipMark + tail
}

// wholeEnds drops the line, or failing that the word, that each cut went
// through. Half a line misleads, and half a secret would escape redaction.
func wholeEnds(head, tail string) (string, string) {
	const separators = " \t,;\"'"
	end := strings.LastIndexByte(head, '\n')
	if end < len(head)/2 {
		end = max(end, strings.LastIndexAny(head, separators), 0)
	}
	start := strings.IndexByte(tail, '\n')
	if start < 0 || start > len(tail)/2 {
		if start = strings.IndexAny(tail, separators+"\n"); start < 0 {
			start = len(tail) - 1
		}
	}
	return head[:end], tail[start+1:]
}

// content returns the text of a string, of a content block or of a list of
// them. Other structured content is returned as JSON.
func (b budget) content(v value) string {
	if !isStructured(v) {
		return b.text(v)
	}
	var texts []string
	for block := range v.Each() {
		switch text := block.Get("text"); {
		case block.IsString():
			texts = append(texts, b.text(block))
		case text.IsString() || block.Get("type").Is("text"):
			texts = append(texts, b.text(text))
		case !isMedia(block):
			return b.clip(string(appendInput(nil, "", v)))
		}
	}
	return b.clip(strings.Join(texts, "\n"))
}

func isMedia(block value) bool {
	return startsWith(block.Get("type").Word(), "image", "input_image", "input_audio", "input_file", "audio", "document", "tool_reference") ||
		block.Has("inlineData") || block.Has("fileData")
}
