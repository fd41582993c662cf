package actions

import "strings"

// openings is a list of the ways in which one kind of line starts. Every line of output is held to
// a dozen such lists, so its first two bytes rule most of them out.
type openings struct {
	all     []string
	hasPair [256]bool
}

func opensWith(all ...string) *openings {
	o := &openings{all: all}
	for _, opening := range all {
		o.hasPair[hashOfPair(opening)] = true
	}
	return o
}

func hashOfPair(text string) byte { return text[0]*31 + text[1] }

func (o *openings) match(line string) bool {
	return len(line) > 1 && o.hasPair[hashOfPair(line)] && hasAnyPrefix(line, o.all...)
}

// phrase is words that may stand anywhere in a line. strings.Contains would stop at each
// occurrence of their first byte, which is usually a common one, so this looks for their rarest.
type phrase struct {
	text   string
	rarest int
}

// commonBytes lists the bytes of programs' output, commonest first.
const commonBytes = " etaosirnlcd/pmu.h-f:g"

func phraseOf(text string) phrase {
	rarity := func(at int) uint { return uint(strings.IndexByte(commonBytes, text[at])) }
	p := phrase{text: text}
	for at := range len(text) {
		if rarity(at) > rarity(p.rarest) {
			p.rarest = at
		}
	}
	return p
}

func (p phrase) in(line string) bool {
	for start := 0; len(line)-start >= len(p.text); start++ {
		skipped := strings.IndexByte(line[start+p.rarest:], p.text[p.rarest])
		if skipped < 0 {
			break
		}
		if start += skipped; strings.HasPrefix(line[start:], p.text) {
			return true
		}
	}
	return false
}

// trimStart is strings.TrimLeft, which sets up a table even where there is nothing to trim.
func trimStart(line, set string) string {
	for i := 0; line != "" && i < len(set); i++ {
		if line[0] == set[i] {
			return strings.TrimLeft(line, set)
		}
	}
	return line
}
