package prose

import (
	"iter"
	"strings"
	"sync"
)

// phrases finds any of a list of words or phrases. A regular expression for such a list is ten times slower.
type phrases struct {
	// Each table lists phrases by their first byte.
	atWordStart, anywhere [256][]string
}

// anyOf takes phrases separated by commas. They match whole words, and a * at either end stands for more of the word.
func anyOf(list string) func() *phrases {
	return sync.OnceValue(func() *phrases {
		p := &phrases{}
		for phrase := range strings.SplitSeq(list, ",") {
			phrase, endsWord := strings.CutPrefix(strings.TrimSpace(phrase), "*")
			table := &p.atWordStart
			if endsWord || !inWord(phrase, 0) {
				table = &p.anywhere
			}
			table[phrase[0]] = append(table[phrase[0]], phrase)
		}
		return p
	})
}

// all yields the start and end of each phrase in the text.
func (p *phrases) all(text string) iter.Seq2[int, int] {
	return func(yield func(int, int) bool) {
		for i := 0; i < len(text); i++ {
			end := phraseEnd(text, i, p.anywhere[text[i]])
			if end == 0 && !inWord(text, i-1) {
				end = phraseEnd(text, i, p.atWordStart[text[i]])
			}
			if end > 0 && !yield(i, end) {
				return
			}
			i = max(i, end-1)
		}
	}
}

func (p *phrases) foundIn(text string) bool {
	for range p.all(text) {
		return true
	}
	return false
}

// phraseEnd returns the end of the first candidate that stands at start, or 0.
func phraseEnd(text string, start int, candidates []string) int {
	for _, phrase := range candidates {
		phrase, startsWord := strings.CutSuffix(phrase, "*")
		if !strings.HasPrefix(text[start:], phrase) {
			continue
		}
		end := start + len(phrase)
		for startsWord && inWord(text, end) {
			end++
		}
		if !inWord(text, end-1) || !inWord(text, end) {
			return end
		}
	}
	return 0
}

// inWord reports whether text has a letter, digit or underscore at i, as \w does.
func inWord(text string, i int) bool {
	return i >= 0 && i < len(text) && ((text[i]|0x20)-'a' < 26 || text[i]-'0' < 10 || text[i] == '_')
}
