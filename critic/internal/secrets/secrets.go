// Package secrets finds the secrets in text: by their own form, by the name that they are given, and by
// their place in a command.
package secrets

import (
	"cmp"
	"slices"
	"strings"
	"sync"
)

// span is the place of a secret: text[start:end].
type span struct{ start, end int }

// Replace returns text with each secret as replace returns it. Its time is linear in the text.
func Replace(text string, replace func(secret string) string) string {
	found := findAll(text)
	if len(found) == 0 {
		return text
	}
	var out strings.Builder
	copied := 0
	for _, secret := range found {
		out.WriteString(text[copied:secret.start])
		out.WriteString(replace(text[secret.start:secret.end]))
		copied = secret.end
	}
	out.WriteString(text[copied:])
	return out.String()
}

// findAll returns the secrets in text, in order and not overlapping.
func findAll(text string) []span {
	found := append(find(text, 0), randomWords(text)...)
	slices.SortFunc(found, func(a, b span) int { return cmp.Compare(a.start, b.start) })
	joined := found[:0]
	for _, next := range found {
		if last := len(joined) - 1; last >= 0 && next.start <= joined[last].end {
			joined[last].end = max(joined[last].end, next.end)
		} else {
			joined = append(joined, next)
		}
	}
	return joined
}

// search is the state of one pass over a text.
type search struct {
	text  string
	found []span
	// hiddenTo is the end of the last secret found by form or name. Nothing before it needs another look.
	hiddenTo int
	// parsedTo is the end of the last command parsed.
	parsedTo int
	// wasted counts the bytes that the shell parser was given and could not parse.
	wasted int
	// depth counts the commands that the text is quoted in.
	depth int
}

func find(text string, depth int) []span {
	index := cueIndex()
	first := index.next(text, 0)
	if first+anchorSize > len(text) {
		return nil
	}
	s := searches.Get().(*search)
	*s = search{text: text, depth: depth}
	for i := first; i+anchorSize <= len(text); i = index.next(text, max(i+1, s.hiddenTo)) {
		for _, cue := range index.at(text, i) {
			if start := i - cue.anchor; cue.standsAt(text, start) {
				cue.inspect(s, start, start+len(cue.text))
			}
		}
	}
	found := s.found
	searches.Put(s)
	return found
}

var searches = sync.Pool{New: func() any { return new(search) }}

// hide notes a secret, unless it has been redacted already.
func (s *search) hide(start, end int) {
	if start < end && !strings.Contains(s.text[start:end], "[REDACTED") {
		s.found = append(s.found, span{start, end})
	}
}

// hideAndSkip also moves the search past the secret.
func (s *search) hideAndSkip(start, end int) {
	before := len(s.found)
	if s.hide(start, end); len(s.found) > before {
		s.hiddenTo = max(s.hiddenTo, end)
	}
}

// Both limits keep the time linear: no cue looks further ahead than this.
const (
	maxKey   = 8 << 10
	maxValue = 512
)

func isDigit(c byte) bool  { return c-'0' < 10 }
func isUpper(c byte) bool  { return c-'A' < 26 }
func isLower(c byte) bool  { return c-'a' < 26 }
func isLetter(c byte) bool { return isLower(c | 0x20) }
func isAlnum(c byte) bool  { return isDigit(c) || isLetter(c) }

// runEnd returns the end of the letters, digits and extra characters at i, looking at no more than limit bytes.
func runEnd(text string, i, limit int, extra string) int {
	for limit = min(len(text), i+limit); i < limit && (isAlnum(text[i]) || strings.IndexByte(extra, text[i]) >= 0); {
		i++
	}
	return i
}

// runStart is runEnd backwards.
func runStart(text string, i, limit int, extra string) int {
	for limit = max(0, i-limit); i > limit && (isAlnum(text[i-1]) || strings.IndexByte(extra, text[i-1]) >= 0); {
		i--
	}
	return i
}

// skip returns the end of the few characters of set at i.
func skip(text string, i int, set string) int {
	for limit := min(len(text), i+40); i < limit && strings.IndexByte(set, text[i]) >= 0; {
		i++
	}
	return i
}

// upTo returns the place of the first character of set from i, or the end of what may be looked at.
func upTo(text string, i, limit int, set string) int {
	ahead := text[i:min(len(text), i+limit)]
	if at := strings.IndexAny(ahead, set); at >= 0 {
		return i + at
	}
	return i + len(ahead)
}

// startsWord allows for the escapes of JSON that is quoted in the text, and for the shell's ${NAME:-default}.
func startsWord(text string, i int) bool {
	return runStart(text, i, 1, "_-") == i || i > 1 && (text[i-2] == '\\' || text[i-2:i] == ":-")
}

func hasPrefix(text string, prefixes ...string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(text, prefix) })
}

func hasSuffix(text string, suffixes ...string) bool {
	return slices.ContainsFunc(suffixes, func(suffix string) bool { return strings.HasSuffix(text, suffix) })
}
