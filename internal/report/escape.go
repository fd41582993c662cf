package report

import (
	"strconv"
	"strings"
	"unicode"
)

// Line makes untrusted text safe to print within a line of a terminal or a CI
// log. White space collapses, and control characters are spelled out.
func Line(text string) string {
	var safe strings.Builder
	for _, r := range strings.Join(strings.Fields(text), " ") {
		if steersTerminal(r) {
			safe.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		} else {
			safe.WriteRune(r)
		}
	}
	// GitHub's and Azure's runners obey these anywhere in a line.
	return strings.ReplaceAll(strings.ReplaceAll(safe.String(), "##[", "## ["), "##vso[", "## vso[")
}

// steersTerminal reports whether r can start an escape sequence or reorder the text around it.
func steersTerminal(r rune) bool {
	return unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r)
}

// excerptRunes is about four lines of a terminal. The JSON verdict has the whole text.
const excerptRunes = 320

func excerpt(text string) string {
	runes := []rune(Line(text))
	if len(runes) <= excerptRunes {
		return string(runes)
	}
	return string(runes[:excerptRunes]) + "…"
}
