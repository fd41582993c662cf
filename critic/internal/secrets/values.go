package secrets

import (
	"slices"
	"strings"
	"unicode"
)

// looksGenerated tells a random value from words. UUIDs and URL-safe base64 count, although punctuation breaks them up.
func looksGenerated(text string, length int) bool {
	isOneToken := runEnd(text, 0, maxKey, "+/=_-") == len(text)
	return hasJumble(text, length) || isOneToken && len(text) >= max(length, 20) && countWords(text)*5 >= len(text)*2 && hasDigit(text)
}

// hasJumble reports whether text has an unbroken part of at least length letters and digits, which change
// between upper case, lower case and digits more often than an identifier's do, or never end a word.
func hasJumble(text string, length int) bool {
	for start := 0; start+length <= len(text); start++ {
		end := runEnd(text, start, maxKey, "+")
		if end-start >= length && isJumble(text[start:end]) {
			return true
		}
		start = end
	}
	return false
}

func isJumble(part string) bool {
	words := countWords(part)
	if hasDigit(part) {
		return words*7 >= len(part)*2 || len(part) >= 32 && words*5 >= len(part)
	}
	return len(part) >= 16 && words*5 >= len(part)*2 || len(part) >= 24 && words == 1
}

// countWords counts as a reader of identifiers would: "parseHTTP2Header" has four.
func countWords(text string) (words int) {
	for i := range len(text) {
		if isAlnum(text[i]) && startsNewWord(text, i) {
			words++
		}
	}
	return words
}

func startsNewWord(text string, i int) bool {
	if i == 0 {
		return true
	}
	before, c := text[i-1], text[i]
	return !isAlnum(before) || isDigit(before) != isDigit(c) || isUpper(c) && (isLower(before) || i+1 < len(text) && isLower(text[i+1]))
}

func hasDigit(text string) bool { return strings.ContainsAny(text, "0123456789") }

// looksChosen reports whether text has letters with digits or symbols, as password rules demand, and is no path or phrase.
func looksChosen(text string) bool {
	return len(text) >= 6 && strings.ContainsAny(text, "0123456789!@#%^") && strings.ContainsFunc(text, unicode.IsLetter) &&
		!strings.ContainsAny(text, " /:")
}

// isReference reports whether text stands for a secret, says where one is, or is a pattern that finds one.
func isReference(text string) bool {
	if hasPrefix(text, "${", "$(", "{{", "***", "...", "--", "./", "../", "~/", "http://", "https://", "REDACTED") {
		return true
	}
	return hasPrefix(text, "$", "%", "{", "<", "[", "(", "/", "@", "#", "…", "&", "|", `\`, ".*") && !looksGenerated(text, 8)
}

// notValues are the types, constants and states that follow a password's name in code and in messages.
var notValues = strings.Fields(`string str text bytes bool boolean number any secretstr optional required
	true false null nil none undefined empty password`)

func isKeyword(text string) bool {
	return slices.ContainsFunc(notValues, func(word string) bool { return strings.EqualFold(word, text) })
}

// isCode reports whether text that has no quotes is an expression, such as os.Getenv(name) or settings.token.
func isCode(text string) bool {
	text = strings.TrimLeft(text, "&*!")
	name := runEnd(text, 0, maxValue, "_")
	return name > 0 && !isDigit(text[0]) && hasPrefix(text[name:], "(", "[", ".", "?.", "!.", "::", "->") && !looksGenerated(text, 12)
}

// unquoted returns the end of a value that has no quotes. The stops end it, beside those that always do.
func unquoted(text string, start int, stops string) int {
	value := text[start:upTo(text, start, maxValue, " \t\r\n\"'`;<"+stops)]
	for _, end := range []string{"&&", "||", `\n`, `\r`} {
		value, _, _ = strings.Cut(value, end)
	}
	return start + len(strings.TrimRight(value, `,.:)]}\`))
}

// quoted returns the inside of the quotes at i, which may themselves be escaped.
func quoted(text string, i int) (start, end int, found bool) {
	start = skip(text, i, `\`) + 1
	if start > len(text) || text[start-1] != '"' && text[start-1] != '\'' && text[start-1] != '`' {
		return 0, 0, false
	}
	quote := text[i:start]
	for end = start; end < min(len(text), start+maxValue) && text[end] != '\n'; end++ {
		if strings.HasPrefix(text[end:], quote) {
			return start, end, true
		} else if text[end] == '\\' {
			end++
		}
	}
	return start, unquoted(text, start, ""), true
}
