// Package prose reads English for what it asks, promises and asserts: Markdown
// into sentences, then sentences into statements with their mood, negation and
// condition. It knows verbs, not what discharges them.
package prose

import (
	"bytes"
	"fmt"
	"strings"
	"sync"
	"unicode"

	"github.com/yuin/goldmark/v2/ast"
	markdown "github.com/yuin/goldmark/v2/parser"
)

// Sentence is one sentence of the author's own words. Quotations and code blocks have none.
type Sentence struct {
	// Text is the sentence as written, without Markdown's marks.
	Text   string
	Tokens []Token
	// Lead is the heading or sentence that introduces a list item; nil elsewhere.
	Lead *Sentence
	// Section is the heading that the sentence stands under, in lower case.
	Section string
	Item    bool
	Heading bool
	// Row is set on a table's row, read as its first cell, a colon and its last.
	Row bool
}

// Question reports whether the sentence asks something.
func (s *Sentence) Question() bool { return s.endsWith("?") }

// Asks is Question for people, who often leave the mark out.
func (s *Sentence) Asks() bool {
	return s.Question() || len(s.Tokens) > 2 && (questionOpeners.Holds(s.Tokens[0]) || s.Tokens[0].Text == "do" && (s.Tokens[1].Text == "you" || s.Tokens[1].Text == "we"))
}

// Introduces reports whether the sentence ends in a colon.
func (s *Sentence) Introduces() bool { return s.endsWith(":") }

func (s *Sentence) endsWith(mark string) bool {
	return len(s.Tokens) > 0 && s.Tokens[len(s.Tokens)-1].Text == mark
}

// Document is a parsed message.
type Document struct {
	Sentences []*Sentence
	// Blocks holds the code blocks.
	Blocks []Block
	// Dangles is set when the text stops at a colon.
	Dangles bool
}

// Block is a code block, with the sentence before it.
type Block struct {
	Code    string
	Lead    *Sentence
	Section string
}

// Markdown parsers slow down on pathological nesting, so a message is parsed in
// pieces of a size that no real paragraph reaches.
const pieceSize = 16 << 10

var commonMark = sync.OnceValue(func() markdown.Parser { return markdown.New() })

// Parse splits Markdown into sentences.
func Parse(source string) Document {
	lexicon.once.Do(buildLexicon)
	r := reader{spare: make([]Token, 0, min(len(source)/5+4, tokensAtOnce))}
	r.document.Sentences = make([]*Sentence, 0, min(len(source)/50+1, 64))
	dangles := strings.HasSuffix(strings.TrimRight(source, " \n*"), ":")
	if isPlain(source) {
		r.lines(strings.ReplaceAll(source, "`", "\x00"), nil, false)
		source = ""
	}
	for source != "" {
		piece, fenced := source, false
		if len(piece) > pieceSize {
			piece = piece[:pieceSize]
			if end := strings.LastIndexByte(piece, '\n'); end > 0 {
				piece = piece[:end+1]
			}
			fenced = strings.Count(piece, "```")%2 == 1
		}
		source = source[len(piece):]
		if r.source = []byte(piece); isThicket(piece) {
			r.lines(piece, nil, false)
		} else {
			r.inline.Grow(len(piece))
			r.blocks(commonMark().Parse(r.source), nil, false)
		}
		for fenced && source != "" {
			var line string
			line, source, _ = strings.Cut(source, "\n")
			fenced = !strings.Contains(line, "```")
		}
	}
	r.document.Dangles = dangles && r.last != nil && r.last.Introduces()
	return r.document
}

// isThicket matches text with more marks than prose has, on which Markdown parsers take quadratic time.
func isThicket(piece string) bool {
	const mostMarks, deepestNesting = 1500, 40
	for line := range strings.Lines(piece) {
		// Marks that deep would reach this far into the line.
		if len(line) <= deepestNesting || unicode.IsLetter(rune(line[deepestNesting])) {
			continue
		}
		lead := line[:len(line)-len(strings.TrimLeft(line, ">-+*0123456789.) "))]
		if len(lead) > deepestNesting && countAll(lead, ">", "- ", "+ ", "* ", ". ") > deepestNesting {
			return true
		}
	}
	return len(piece) > mostMarks && countAll(piece, "[", "*", "<", " _") > mostMarks
}

func countAll(text string, marks ...string) (count int) {
	for _, mark := range marks {
		count += strings.Count(text, mark)
	}
	return count
}

// isPlain matches one line whose only Markdown is simple code spans. Most messages
// are such lines, and starting the parser costs more than reading them.
func isPlain(source string) bool {
	if source == "" || len(source) > pieceSize || !unicode.IsLetter(rune(source[0])) {
		return false
	}
	inCode := false
	for i := range len(source) {
		switch c := source[i]; {
		case c == '`':
			// Markdown trims a span's spaces, and counts its backticks.
			if inCode = !inCode; i+1 < len(source) && (source[i+1] == '`' || inCode && source[i+1] == ' ') {
				return false
			}
		case c < ' ', !inCode && (c == '*' || c == '_' || c == '[' || c == '<' || c == '\\'):
			return false
		}
	}
	return !inCode
}

type reader struct {
	source   []byte
	document Document
	section  string
	// last is the latest sentence, which may introduce what follows.
	last *Sentence
	// inline gathers the text of every paragraph; code spans stand in it between codeMarks.
	inline strings.Builder
	// spare is allocated and not yet filled.
	spare     []Token
	sentences batch[Sentence]
	spellings batch[string]
}

// batch allocates small values several at a time, since one allocation costs more than filling it.
type batch[T any] []T

func (b *batch[T]) add(value T) *T {
	if len(*b) == cap(*b) {
		*b = make([]T, 0, min(2*cap(*b)+2, 16))
	}
	*b = append(*b, value)
	return &(*b)[len(*b)-1]
}

func (r *reader) blocks(parent ast.Node, lead *Sentence, item bool) {
	for node := parent.FirstChild(); node != nil; node = node.NextSibling() {
		switch node := node.(type) {
		case *ast.Heading:
			r.paragraph(node, nil, false)
			if r.last != nil {
				r.last.Heading, r.section = true, strings.ToLower(r.last.Text)
			}
		case *ast.Paragraph:
			before := len(r.document.Sentences)
			r.paragraph(node, lead, item)
			// A line all in bold is how agents often write a heading.
			if !item && isEmphasised(node) && len(r.document.Sentences) == before+1 && !strings.HasSuffix(r.last.Text, ".") {
				r.last.Heading = true
			}
		case *ast.List:
			listLead := r.last
			if item && (listLead == nil || !listLead.Introduces()) {
				listLead = lead
			}
			for child := node.FirstChild(); child != nil; child = child.NextSibling() {
				r.blocks(child, listLead, true)
			}
		case *ast.CodeBlock:
			if node.CodeBlockKind == ast.CodeBlockKindFenced {
				r.document.Blocks = append(r.document.Blocks, Block{Code: node.Value.Str(r.source), Lead: r.last, Section: r.section})
			}
		}
	}
}

func isEmphasised(paragraph ast.Node) bool {
	only := paragraph.FirstChild()
	return only != nil && only.NextSibling() == nil && (only.Kind() == ast.KindStrong || only.Kind() == ast.KindEmphasis)
}

func (r *reader) paragraph(node ast.Node, lead *Sentence, item bool) {
	start := r.inline.Len()
	r.inlines(node)
	r.lines(r.inline.String()[start:], lead, item)
}

// longestRow admits "| Tests | 12 passed |" and leaves out tables of prose.
const longestRow = 60

func (r *reader) lines(inline string, lead *Sentence, item bool) {
	for line := range strings.Lines(inline) {
		// A box not yet ticked asserts nothing.
		if strings.HasPrefix(line, "[ ]") {
			continue
		}
		row := strings.HasPrefix(line, "|")
		if row {
			cells := strings.Trim(line, "| \n")
			first, _, _ := strings.Cut(cells, "|")
			if last := cells[strings.LastIndexByte(cells, '|')+1:]; len(first)+len(last) <= longestRow && strings.Count(cells, "|") <= 2 {
				line = strings.TrimSpace(first) + ":" + last
			} else {
				continue
			}
		}
		lead, item := lead, item || row
		// Agents also make lists of lines that start with a tick.
		if !item && r.last != nil && (strings.HasPrefix(line, "✅") || strings.HasPrefix(line, "•")) {
			if lead, item = r.last, true; lead.Item {
				lead = lead.Lead
			}
		}
		r.split(strings.TrimPrefix(line, "[x]"), func(text string, tokens []Token) {
			r.last = r.sentences.add(Sentence{Text: text, Tokens: tokens, Lead: lead, Section: r.section, Item: item, Row: row})
			r.document.Sentences = append(r.document.Sentences, r.last)
		})
	}
}

func (r *reader) inlines(parent ast.Node) {
	for node := parent.FirstChild(); node != nil; node = node.NextSibling() {
		switch node := node.(type) {
		case *ast.Text:
			r.inline.Write(node.Value.Bytes(r.source))
			if node.HardLineBreak() || node.SoftLineBreak() {
				r.inline.WriteByte(r.lineBreak(node))
			}
		case *ast.CodeSpan:
			r.inline.WriteByte(codeMark)
			_, _ = node.Value.WriteTo(&r.inline, r.source) // A builder takes everything.
			r.inline.WriteByte(codeMark)
		case *ast.Link:
			start := r.inline.Len()
			r.inlines(node)
			// "[the handler](src/api.go)" names a file as surely as "src/api.go" does.
			if !strings.Contains(r.inline.String()[start:], ".") && !node.Destination.IsEmpty() {
				fmt.Fprintf(&r.inline, "%c%s%[1]c", linkMark, node.Destination.Bytes(r.source))
			}
		case *ast.AutoLink:
			r.inline.Write(node.Label.Bytes(r.source))
		case *ast.Image, *ast.RawHTML:
		default:
			r.inlines(node)
		}
	}
}

// wrappedWidth is the length from which a line that stops in mid-sentence was probably wrapped.
const wrappedWidth = 60

// lineBreak ends the sentence, as people mean it in chat, unless the text is hard-wrapped.
func (r *reader) lineBreak(node *ast.Text) byte {
	next, isText := node.NextSibling().(*ast.Text)
	end := node.Value.Index().Stop
	if isText && end-bytes.LastIndexByte(r.source[:end], '\n') >= wrappedWidth {
		if text := next.Value.Bytes(r.source); len(text) > 0 && text[0] >= 'a' && text[0] <= 'z' {
			return ' '
		}
	}
	return '\n'
}
