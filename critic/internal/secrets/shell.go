package secrets

import (
	"strings"
	"sync"

	"mvdan.cc/sh/v3/syntax"
)

// word is a word of a command, without the quotes around it.
type word struct {
	text string
	span
}

func wordAt(text string, start, end int) word { return word{text[start:end], span{start, end}}.from(0) }

// from returns the word without its first bytes.
func (w word) from(skipped int) word {
	w.text, w.start = w.text[skipped:], w.start+skipped
	if start, end, found := quoted(w.text, 0); found && strings.TrimLeft(w.text[end:], `\"'`) == "" {
		return word{w.text[start:end], span{w.start + start, w.start + end}}
	}
	return w
}

var parsers = sync.Pool{New: func() any { return syntax.NewParser() }}

// lineEnd follows backslashes onto later lines, for about as long as a command may be.
func lineEnd(text string, start int) int {
	end := upTo(text, start, maxCommand, "\n")
	for end < min(len(text), start+maxCommand) && hasSuffix(text[:end], `\`, "\\\r") {
		end = upTo(text, end+1, maxCommand, "\n")
	}
	return end
}

// shellWords returns the words from start to the end of the simple command, and how many bytes it gave up on.
func shellWords(text string, start int) (words []word, unread int) {
	end := lineEnd(text, start)
	parser := parsers.Get().(*syntax.Parser)
	defer parsers.Put(parser)
	next := start
	for parsed, err := range parser.WordsSeq(strings.NewReader(text[start:end])) {
		if err != nil {
			from := skip(text, next, " \t")
			if upTo(text, from, 1, ";&|<>)") == from {
				break
			}
			// The text may hold the end of the quotes that the command is in, which spoils its last word.
			if runEnd(text, from, 1, "-") > from {
				words = append(words, wordAt(text, from, upTo(text, from, maxValue, " \t\r\n\"'`")))
			}
			return words, end - next
		}
		from := start + int(parsed.Pos().Offset())
		next = min(end, start+int(parsed.End().Offset()))
		words = append(words, wordAt(text, min(from, next), next))
	}
	return words, 0
}
