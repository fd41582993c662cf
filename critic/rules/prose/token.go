package prose

import (
	"maps"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Token is a word, a mark, or a span that is taken whole. Every loop copies
// tokens, and one of 32 bytes or less is copied in registers.
type Token struct {
	// Text is a word in lower case, or a mark. It is empty for code and quotations.
	Text string
	// written is nil where the token was written as Text.
	written *string
	// Code is set on a code span.
	Code bool
	// number is the word's place in the lexicon.
	number uint16
}

// wordToken returns the token for a word in lower case, or a mark.
func wordToken(word string) Token {
	lexicon.once.Do(buildLexicon)
	return Token{Text: word, number: hashOf(word).number()}
}

// Raw returns the token as it was written.
func (t Token) Raw() string {
	if t.written == nil {
		return t.Text
	}
	return *t.written
}

// written returns the token with its spelling in the message.
func (r *reader) written(t Token, raw string) Token {
	if raw != t.Text {
		t.written = r.spellings.add(raw)
	}
	return t
}

// Number returns the count that the token spells, in digits or words.
func (t Token) Number() (int, bool) {
	if spelledNumbers.Holds(t) {
		return slices.Index(numberWords, t.Text), true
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

var spelledNumbers = NewSet(strings.Join(numberWords, " "))

// In gathered text, codeMark brackets a code span, and linkMark a link's target, which
// is a token but no part of the sentence's text. Readers strip NUL from every record.
const codeMark, linkMark = 0, 1

func sentenceText(marked string) string {
	for {
		before, rest, _ := strings.Cut(marked, "\x01")
		_, after, closed := strings.Cut(rest, "\x01")
		if !closed {
			return strings.TrimSpace(strings.ReplaceAll(marked, "\x00", "`"))
		}
		marked = before + after
	}
}

// longestSentence cuts a run-on line, such as a pasted log, so that parsing stays linear.
const longestSentence = 200

// tokensAtOnce is how many tokens are allocated together.
const tokensAtOnce = 96

var abbreviations = NewSet("e.g i.e vs etc cf")

// split breaks a line into sentences, which it hands to add.
func (r *reader) split(line string, add func(text string, tokens []Token)) {
	// The lines of a message fill one array.
	tokens := r.spare
	start, first := 0, 0
	finish := func(end int) {
		if len(tokens) > first {
			add(sentenceText(line[start:end]), slices.Clip(tokens[first:]))
		}
		start, first = end, len(tokens)
	}
	for at := 0; at < len(line); {
		if line[at] == ' ' {
			at++
			continue
		}
		if cap(tokens)-len(tokens) < 3 {
			tokens, first = append(make([]Token, 0, len(tokens)-first+tokensAtOnce), tokens[first:]...), 0
		}
		c, size := utf8.DecodeRuneInString(line[at:])
		end := at + size
		switch length, word := r.plainWord(line[at:]); {
		case length > 0:
			end, tokens = at+length, append(tokens, word)
		case c == codeMark || c == linkMark || c == '"' || c == '“':
			closer := line[at:end]
			if c == '“' {
				closer = "”"
			}
			if length := strings.Index(line[end:min(len(line), end+1000)], closer); length >= 0 {
				tokens = append(tokens, r.written(Token{Code: c == codeMark || c == linkMark}, line[end:end+length]))
				end += length + len(closer)
			}
		case inWord(c) || opensWord(c, line[end:]):
			end = at + wordLength(line[at:])
			tokens = r.appendWord(tokens, line[at:end])
		case c == '.' || c == '!' || c == '?' || c == '…':
			if c == '?' {
				tokens = append(tokens, wordToken("?"))
			}
			if c != '.' || len(tokens) == first || !abbreviations.Holds(tokens[len(tokens)-1]) {
				finish(end)
			}
		case c == '✅' || c == '✓' || c == '✔':
			tokens = append(tokens, wordToken("✓"))
		case strings.ContainsRune(",;:()—–→+&/-", c):
			tokens = append(tokens, wordToken(line[at:end]))
		}
		if at = end; len(tokens)-first >= longestSentence {
			finish(at)
		}
	}
	finish(len(line))
	r.spare = tokens[len(tokens):]
}

// plainWord reads the commonest kind of word in one pass: ASCII letters and digits,
// then a space or a mark that cannot be inside a word. Its length is 0 for any other.
func (r *reader) plainWord(text string) (length int, token Token) {
	var hash wordHash
	var changed byte
	for ; length < len(text) && folded[text[length]] != 0; length++ {
		c := folded[text[length]]
		hash, changed = hash.with(c), changed|(c^text[length])
	}
	if length == 0 {
		return 0, Token{}
	}
	rest := text[length:]
	if rest != "" && (rest[0] == ',' || rest[0] == '.' || rest[0] == ':') && !isDigit(text[length-1]) {
		rest = rest[1:]
	}
	if rest != "" && rest[0] != ' ' && rest[0] != '\n' && rest[0] != ')' {
		return 0, Token{}
	}
	token = Token{Text: text[:length], number: hash.number()}
	switch {
	case standsForTwo.Holds(token):
		return 0, Token{}
	case changed != 0:
		if token.Text = lexicon.words[token.number]; token.number == 0 {
			token.Text = strings.ToLower(text[:length])
		}
		return length, r.written(token, text[:length])
	default:
		return length, token
	}
}

// folded gives ASCII letters and digits in lower case, and 0 for any other byte.
var folded = func() (table [256]byte) {
	for _, c := range "abcdefghijklmnopqrstuvwxyz0123456789" {
		table[c], table[unicode.ToUpper(c)] = byte(c), byte(c)
	}
	return table
}()

func inWord(r rune) bool {
	if r < utf8.RuneSelf {
		return folded[byte(r)] != 0 || r == '_'
	}
	return unicode.IsLetter(r) || unicode.IsDigit(r)
}

// opensWord takes the marks that open a path, flag or mention, as in "./a", "--fix" and "#12".
func opensWord(r rune, rest string) bool {
	if !strings.ContainsRune("./~@#-", r) {
		return false
	}
	next, _ := utf8.DecodeRuneInString(strings.TrimLeft(rest[:min(len(rest), 8)], "./-"))
	return inWord(next) && !strings.HasPrefix(rest, "..") && (r != '.' || !unicode.IsUpper(next))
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
	runTogether  = map[string][]string{
		"can't": {"can", "not"}, "cannot": {"can", "not"}, "cant": {"can", "not"}, "won't": {"will", "not"}, "wont": {"will", "not"},
		"dont": {"do", "not"}, "didnt": {"did", "not"}, "doesnt": {"does", "not"}, "isnt": {"is", "not"}, "let's": {"let", "us"}, "lets": {"let", "us"},
	}
	standsForTwo = NewSet(strings.Join(slices.Collect(maps.Keys(runTogether)), " "))
)

// appendWord spells out a contraction, and splits "commit/push" into its verbs.
func (r *reader) appendWord(tokens []Token, raw string) []Token {
	word := strings.ToLower(raw)
	add := func(words ...string) []Token {
		for _, text := range words {
			tokens = append(tokens, wordToken(text))
		}
		return tokens
	}
	word = strings.ReplaceAll(word, "’", "'")
	token := wordToken(word)
	stem, ending, contracted := strings.Cut(word, "'")
	switch {
	case standsForTwo.Holds(token):
		return add(runTogether[word]...)
	case contracted && ending == "t":
		return add(strings.TrimSuffix(stem, "n"), "not")
	case contracted && contractions[ending] != "" && (ending != "s" || slices.Contains([]string{"it", "that", "there", "here", "what", "everything"}, stem)):
		return add(stem, contractions[ending])
	}
	if left, right, found := strings.Cut(word, "/"); found && wordToken(left).verb().lemma != "" && wordToken(right).verb().lemma != "" {
		return add(left, "/", right)
	}
	return append(tokens, r.written(token, raw))
}
