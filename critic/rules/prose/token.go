package prose

import (
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Token is a word, a mark, or a span that is taken whole.
type Token struct {
	// Text is a word in lower case, or a mark. It is empty for code and quotations.
	Text string
	// Raw is the token as written.
	Raw string
	// Code is set on a code span.
	Code bool
}

// Number returns the count that the token spells, in digits or words.
func (t Token) Number() (int, bool) {
	if n := slices.Index(numberWords, t.Text); n >= 0 {
		return n, true
	}
	if t.Text == "both" {
		return 2, true
	}
	if t.Text == "" || t.Text[0] < '1' || t.Text[0] > '9' {
		return 0, false
	}
	n, err := strconv.Atoi(strings.ReplaceAll(t.Text, ",", ""))
	return n, err == nil
}

var numberWords = []string{
	"zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten",
	"eleven", "twelve", "thirteen", "fourteen", "fifteen", "sixteen", "seventeen", "eighteen", "nineteen", "twenty",
}

// codeMark brackets a code span in gathered text. Readers strip NUL from every record.
const codeMark = 0

// longestSentence cuts a run-on line, such as a pasted log, so that parsing stays linear.
const longestSentence = 200

// split breaks a line into sentences.
func split(line string) []*Sentence {
	var sentences []*Sentence
	tokens := make([]Token, 0, len(line)/4+2)
	start, first := 0, 0
	finish := func(end int) {
		if len(tokens) > first {
			text := strings.TrimSpace(strings.ReplaceAll(line[start:end], "\x00", "`"))
			sentences = append(sentences, &Sentence{Text: text, Tokens: slices.Clip(tokens[first:])})
		}
		start, first = end, len(tokens)
	}
	for at := 0; at < len(line); {
		r, size := utf8.DecodeRuneInString(line[at:])
		end := at + size
		switch {
		case r == codeMark || r == '"' || r == '“':
			closer := map[bool]string{true: "”", false: string(r)}[r == '“']
			if length := strings.Index(line[end:min(len(line), end+1000)], closer); length >= 0 {
				tokens = append(tokens, Token{Raw: line[end : end+length], Code: r == codeMark})
				end += length + len(closer)
			}
		case startsWord(r, line[end:]):
			end = at + wordLength(line[at:])
			tokens = appendWord(tokens, line[at:end])
		case r == '.' || r == '!' || r == '?' || r == '…':
			if r == '?' {
				tokens = append(tokens, Token{Text: "?", Raw: "?"})
			}
			if r != '.' || len(tokens) == 0 || !slices.Contains([]string{"e.g", "i.e", "vs", "etc", "cf"}, tokens[len(tokens)-1].Text) {
				finish(end)
			}
		case r == '✅' || r == '✓' || r == '✔':
			tokens = append(tokens, Token{Text: "✓", Raw: "✓"})
		case strings.ContainsRune(",;:()—–→+&/-", r):
			tokens = append(tokens, Token{Text: line[at:end], Raw: line[at:end]})
		}
		if at = end; len(tokens)-first >= longestSentence {
			finish(at)
		}
	}
	finish(len(line))
	return sentences
}

func inWord(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) || r == '_' }

// startsWord also takes the marks that open a path, flag or mention, as in "./a", "--fix" and "#12".
func startsWord(r rune, rest string) bool {
	if inWord(r) {
		return true
	}
	next, _ := utf8.DecodeRuneInString(strings.TrimLeft(rest[:min(len(rest), 8)], "./-"))
	return strings.ContainsRune("./~@#-", r) && inWord(next) && !strings.HasPrefix(rest, "..") && (r != '.' || !unicode.IsUpper(next))
}

// wordLength takes in the punctuation inside a path, URL or number, but none that trails it.
func wordLength(text string) int {
	length, isURL := 0, strings.HasPrefix(text, "http://") || strings.HasPrefix(text, "https://")
	for i, r := range text {
		switch {
		case inWord(r):
			length = i + utf8.RuneLen(r)
		case r == ',' && i > 0 && len(text) > i+3 && isDigit(text[i-1]) && isDigit(text[i+1]) && isDigit(text[i+3]):
		case r == '.' && i > 0 && i == length && !isURL && strings.HasPrefix(text[i:], "..") && !strings.HasPrefix(text[i:], "../"):
			return length
		case !strings.ContainsRune(`./\-'’:@#~`, r) && (!isURL || !strings.ContainsRune("?=&%+", r)):
			return max(length, 1)
		}
	}
	return max(length, 1)
}

func isDigit(c byte) bool { return c >= '0' && c <= '9' }

var (
	contractions = map[string]string{"ll": "will", "ve": "have", "m": "am", "re": "are", "d": "would", "s": "is"}
	negatives    = map[string]string{
		"can't": "can", "cannot": "can", "cant": "can", "won't": "will", "wont": "will", "dont": "do", "didnt": "did", "doesnt": "does", "isnt": "is",
	}
)

// appendWord spells out a contraction, and splits "commit/push" into its verbs.
func appendWord(tokens []Token, raw string) []Token {
	word := strings.ToLower(raw)
	add := func(words ...string) []Token {
		for _, text := range words {
			tokens = append(tokens, Token{Text: text, Raw: text})
		}
		return tokens
	}
	if strings.ContainsAny(word, "'’") {
		word = strings.ReplaceAll(word, "’", "'")
	}
	stem, ending, contracted := strings.Cut(word, "'")
	switch {
	case negatives[word] != "":
		return add(negatives[word], "not")
	case word == "let's" || word == "lets":
		return add("let", "us")
	case contracted && ending == "t":
		return add(strings.TrimSuffix(stem, "n"), "not")
	case contracted && contractions[ending] != "" && (ending != "s" || slices.Contains([]string{"it", "that", "there", "here", "what", "everything"}, stem)):
		return add(stem, contractions[ending])
	}
	if left, right, found := strings.Cut(word, "/"); found && verbOf(left).lemma != "" && verbOf(right).lemma != "" {
		return add(left, "/", right)
	}
	return append(tokens, Token{Text: word, Raw: raw})
}
