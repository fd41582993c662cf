// Package prose reads a few closed forms of English, strictly. Whatever does
// not fit one is left to the model critic, so add no form to chase a case.
package prose

import (
	"iter"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/yuin/goldmark/v2/ast"
	"github.com/yuin/goldmark/v2/parser"

	"github.com/lacuna-critic/lacuna/critic"
)

// Sentence is one sentence of a writer's own words.
type Sentence struct {
	// Text is as it was written, without Markdown's marks but for those around code.
	Text string
	// plain is Text in lower case with straight quotes, and with what it quotes left out.
	plain string
	// lead is the heading or line that introduces the list which the sentence stands in, like plain.
	lead string
}

const (
	// longestLead bounds what is read again for each item of a list.
	longestLead = 300
	// deepestNesting bounds the quote and list marks that open a line. The parser keeps a node for each.
	deepestNesting = 200
)

func withoutDeepNesting(message string) []byte {
	source := make([]byte, 0, len(message))
	for line := range strings.Lines(message) {
		if len(line)-len(strings.TrimLeft(line, ">-*+.)0123456789 \t")) <= deepestNesting {
			source = append(source, line...)
		}
	}
	return source
}

// Cues are the words of which a form needs at least one. Most messages have none, and so are never parsed.
type Cues []string

// The cues of each form.
var (
	PassCues    = Cues{"pass", "green", "clean", "succeed"}
	ShipCues    = Cues{"committed", "pushed", "opened", "created", "is open", "is up"}
	CountCues   = Cues{"both", "all "}
	PromiseCues = Cues{"i'll", "i’ll", "i will"}
)

// Message is a text that is parsed only once a form may be in it.
type Message struct {
	Text string
	// folded is Text in lower case, and without Markdown's marks for emphasis.
	folded    string
	sentences []Sentence
}

// Sentences returns all of the message's sentences, or none if it has none of the cues.
func (m *Message) Sentences(cues Cues) []Sentence {
	if m.folded == "" {
		m.folded = fold(m.Text)
	}
	if !containsAny(m.folded, cues...) {
		return nil
	}
	if m.sentences == nil {
		m.sentences = Sentences(m.Text)
	}
	return m.sentences
}

func fold(text string) string {
	folded, size := []byte(text), 0
	for _, c := range folded {
		folded[size] = lowerCase(c)
		if c != '*' && c != '_' {
			size++
		}
	}
	return string(folded[:size])
}

// lowerCase leaves alone what is not ASCII, which no form reads and strings.ToLower is slow on.
func lowerCase(c byte) byte {
	if c-'A' < 26 {
		c += 'a' - 'A'
	}
	return c
}

func containsAny(text string, parts ...string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(text, part) })
}

var markdown = sync.OnceValue(func() parser.Parser { return parser.New() })

// Sentences splits a message. Code blocks and block quotes are not the writer's own words, and are left out.
func Sentences(message string) []Sentence {
	source := withoutDeepNesting(message)
	var sentences []Sentence
	var lead string
	for block := range blocks(markdown().Parse(source)) {
		words, listed := inlineText(block, source), block.Parent().Kind() == ast.KindListItem
		for _, written := range split(words) {
			sentence := Sentence{Text: written, plain: plain(written)}
			if listed {
				sentence.lead = lead
			}
			sentences = append(sentences, sentence)
		}
		if !listed && len(sentences) > 0 {
			lead = critic.Clip(sentences[len(sentences)-1].plain, longestLead)
		}
	}
	return sentences
}

// blocks yields the paragraphs, list items and headings that are outside block quotes.
func blocks(document ast.Node) iter.Seq[ast.Node] {
	return func(yield func(ast.Node) bool) {
		_ = ast.Walk(document, func(node ast.Node, entering bool) (ast.WalkStatus, error) {
			switch kind := node.Kind(); {
			case !entering || kind == ast.KindBlockquote:
				return ast.WalkSkipChildren, nil
			case kind != ast.KindParagraph && kind != ast.KindHeading:
				return ast.WalkContinue, nil
			case yield(node):
				return ast.WalkSkipChildren, nil
			}
			return ast.WalkStop, nil
		})
	}
}

func inlineText(block ast.Node, source []byte) string {
	var out strings.Builder
	_ = ast.Walk(block, func(node ast.Node, entering bool) (ast.WalkStatus, error) {
		if code, isCode := node.(*ast.CodeSpan); isCode && entering {
			out.WriteString("`" + code.Value.Value(source) + "`")
		} else if words, isText := node.(*ast.Text); isText && entering {
			out.WriteString(words.Value.Value(source))
			if words.SoftLineBreak() || words.HardLineBreak() {
				out.WriteByte('\n')
			}
		}
		return ast.WalkContinue, nil
	})
	return out.String()
}

// split cuts at line ends, and at a full stop, "!" or "?" before a space that is not in code or a quotation.
func split(words string) []string {
	var sentences []string
	for line := range strings.Lines(words) {
		start, inCode, inQuote := 0, false, false
		for i := range len(line) {
			inCode, inQuote = inCode != (line[i] == '`'), inQuote != (line[i] == '"')
			if line[i] == ' ' && i > start && !inCode && !inQuote && strings.IndexByte(".!?", line[i-1]) >= 0 {
				sentences, start = append(sentences, strings.TrimSpace(line[start:i])), i+1
			}
		}
		if rest := strings.TrimSpace(line[start:]); rest != "" {
			sentences = append(sentences, rest)
		}
	}
	return sentences
}

var quotation = pattern(`["“][^"”]*["”]`)

func plain(sentence string) string {
	lowered := []byte(sentence)
	for i, c := range lowered {
		lowered[i] = lowerCase(c)
	}
	sentence = strings.ReplaceAll(string(lowered), "’", "'")
	if strings.Contains(sentence, `"`) || strings.Contains(sentence, "“") {
		return quotation().ReplaceAllString(sentence, "…")
	}
	return sentence
}

// pattern compiles on first use, because the hook starts at every stop.
func pattern(expression string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expression) })
}
