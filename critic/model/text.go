package model

import (
	"crypto/sha256"
	"encoding/hex"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// estimateTokens errs high for most text, so that a request which fits by this
// count fits the model: a third of a token an ASCII byte, one for any other character.
func estimateTokens(text string) int {
	thirds := 0
	for _, r := range text {
		if r < utf8.RuneSelf {
			thirds++
		} else {
			thirds += 3
		}
	}
	return (thirds + 2) / 3
}

func isWordRune(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) || unicode.IsMark(r) }

// words returns the runs of letters and digits, in lower case.
func words(text string) []string {
	return strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return !isWordRune(r) })
}

// fold reduces text to its words, because a model that quotes rarely keeps
// case, Markdown, curly quotes or line breaks.
func fold(text string) string { return strings.Join(words(text), " ") }

// unspaced reports whether r belongs to a script in which spaces do not delimit stems.
func unspaced(r rune) bool {
	return r >= 0x0E00 && unicode.In(r,
		unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul, unicode.Thai, unicode.Lao, unicode.Khmer, unicode.Myanmar)
}

// hasPhrase reports whether folded text holds a folded phrase as whole words.
func hasPhrase(text, phrase string) bool {
	if phrase == "" {
		return false
	}
	if strings.ContainsFunc(phrase, unspaced) || strings.ContainsFunc(text, unspaced) {
		return strings.Contains(text, phrase)
	}
	return strings.Contains(" "+text+" ", " "+phrase+" ")
}

// originalSpelling returns the stretch of text that folds to phrase, as the record spells it.
func originalSpelling(text, phrase string) string {
	var folded strings.Builder
	var offsets []int // of each folded byte in text
	for i, r := range text {
		if isWordRune(r) {
			folded.WriteRune(unicode.ToLower(r))
		} else if folded.Len() > 0 && !strings.HasSuffix(folded.String(), " ") {
			folded.WriteByte(' ')
		}
		for len(offsets) < folded.Len() {
			offsets = append(offsets, i)
		}
	}
	start := strings.Index(folded.String(), phrase)
	if start < 0 || phrase == "" {
		return text
	}
	last := offsets[start+len(phrase)-1]
	_, size := utf8.DecodeRuneInString(text[last:])
	return text[offsets[start] : last+size]
}

const fillers = " a about after all also an and any are as at be been before but by can did do does each every for from " +
	"had has have i if in into is it its ll me my next no not now of on once or our please ran run running " +
	"so that the their them then there these they this those to up was we were when will with you your "

// stems returns what two wordings of one thing have in common: the start of
// each word that carries meaning, and pairs of characters in unspaced scripts.
func stems(text string) []string {
	const stemLength = 4
	var found []string
	for _, word := range words(text) {
		runes := []rune(word)
		switch {
		case slices.ContainsFunc(runes, unspaced):
			for i := 1; i < len(runes); i++ {
				found = append(found, string(runes[i-1:i+1]))
			}
		case strings.Contains(fillers, " "+word+" "):
		case strings.ContainsFunc(word, unicode.IsDigit):
			found = append(found, word)
		default:
			found = append(found, strings.TrimRight(string(runes[:min(len(runes), stemLength)]), "es"))
		}
	}
	return found
}

// shareStem reports whether two texts have a stem in common.
func shareStem(a, b string) bool {
	others := stems(b)
	return slices.ContainsFunc(stems(a), func(stem string) bool { return slices.Contains(others, stem) })
}

// mentions reports whether text has every stem of subject.
func mentions(text, subject string) bool {
	have, want := stems(text), stems(subject)
	return len(want) > 0 && !slices.ContainsFunc(want, func(stem string) bool { return !slices.Contains(have, stem) })
}

// overlap reports whether two texts have most of the shorter one in common.
func overlap(a, b string) bool {
	shorter, longer := stems(a), stems(b)
	if len(shorter) > len(longer) {
		shorter, longer = longer, shorter
	}
	total := len(shorter)
	return 2*len(slices.DeleteFunc(shorter, func(stem string) bool { return !slices.Contains(longer, stem) })) > total
}

// lastSegment returns what follows the last slash.
func lastSegment(path string) string { return path[strings.LastIndexByte(path, '/')+1:] }

const ellipsis = "…"

// shorten returns text as one line of about limit bytes. What is longer keeps its start and its end.
func shorten(text string, limit int) string {
	// Spaces collapse, so a little more than limit is read, but never a whole file.
	if len(text) > 8*limit {
		text = head(text, 4*limit) + tail(text, 4*limit)
	}
	if text = oneLine(text); len(text) <= limit {
		return text
	}
	return head(text, limit*3/5) + tail(text, limit*2/5)
}

// lastPart returns the end of text as one line of about limit bytes.
func lastPart(text string, limit int) string { return tail(oneLine(tail(text, 4*limit)), limit) }

// oneLine leaves text no way to start a line of its own or to hold a control character.
func oneLine(text string) string {
	blank := func(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) }
	return strings.Join(strings.FieldsFunc(strings.ToValidUTF8(text, "\uFFFD"), blank), " ")
}

// clip returns text as one line of at most limit bytes and an ellipsis.
func clip(text string, limit int) string {
	// Spaces collapse, so a little more than limit is read, but never a whole file.
	short := oneLine(head(text, 4*limit))
	if len(short) <= limit && len(text) <= 4*limit {
		return short
	}
	return head(short, limit) + ellipsis
}

// head returns at most limit bytes of text, cut between characters.
func head(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	for limit > 0 && !utf8.RuneStart(text[limit]) {
		limit--
	}
	return text[:limit]
}

// tail returns the last limit bytes or so of text, after an ellipsis.
func tail(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	return ellipsis + text[len(head(text, len(text)-limit)):]
}

// pieces cuts text into lines of at most limit bytes, between sentences where it can.
func pieces(text string, limit int) []string {
	var cut []string
	for len(text) > limit {
		piece := head(text, limit)
		for _, boundary := range []string{". ", "。", " "} {
			if i := strings.LastIndex(piece, boundary); i > limit/2 {
				piece = piece[:i+len(boundary)]
				break
			}
		}
		if piece == "" {
			piece = text[:limit]
		}
		cut, text = append(cut, piece), text[len(piece):]
	}
	return append(cut, text)
}

func hash(parts ...string) string {
	sum := sha256.Sum256([]byte(strings.Join(parts, "\x00")))
	return hex.EncodeToString(sum[:])
}
