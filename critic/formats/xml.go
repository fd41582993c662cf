package formats

import (
	"bytes"
	"encoding/xml"
	"errors"
	"fmt"
	"html"
	"regexp"
	"sync"

	"github.com/tdewolff/parse/v2"
	lexer "github.com/tdewolff/parse/v2/xml"

	"github.com/lacuna-critic/lacuna/critic/internal/jsontree"
)

// xmlVisitor is told of a document's elements in order. An element's attributes are valid until its end.
type xmlVisitor interface {
	start(*xml.StartElement) error
	// wantsText spares the decoding of the output that fills most reports.
	wantsText() bool
	text(string)
	end()
}

// walkXML uses a lexer because encoding/xml takes four times as long, which was most of a check of a large repository.
func walkXML(document []byte, visitor xmlVisitor) error {
	// The lexer writes to its input, and ends it with a NUL.
	own := append(make([]byte, 0, len(document)+1), document...)
	if bytes.IndexByte(own, 0) >= 0 {
		own = bytes.ReplaceAll(own, []byte{0}, []byte{' '})
	}
	input := parse.NewInputBytes(own)
	fault := func(err error) error {
		return fmt.Errorf("line %d: %w", 1+bytes.Count(document[:min(input.Offset(), len(document))], []byte{'\n'}), err)
	}
	// Each level keeps its last element, whose strings the next one mostly repeats.
	levels, depth, inTag := []*xml.StartElement{{}}, 0, false
	for tokens := lexer.NewLexer(input); ; {
		element := levels[depth]
		switch kind, _ := tokens.Next(); kind {
		case lexer.ErrorToken:
			if depth > 0 || inTag {
				return fault(fmt.Errorf("unexpected EOF inside <%.40s>", levels[max(0, depth-1)].Name.Local))
			}
			return nil
		case lexer.StartTagToken:
			setXMLText(&element.Name.Local, localName(tokens.Text()))
			element.Attr, inTag = element.Attr[:0], true
		case lexer.AttributeToken:
			if inTag {
				addAttribute(element, tokens.Text(), tokens.AttrVal())
			}
		case lexer.StartTagCloseToken, lexer.StartTagCloseVoidToken:
			if !inTag {
				continue
			}
			inTag = false
			if depth == jsontree.MaxDepth {
				return fault(jsontree.ErrTooDeep)
			}
			if err := visitor.start(element); err != nil {
				return err
			}
			if kind == lexer.StartTagCloseVoidToken {
				visitor.end()
			} else if depth++; depth == len(levels) {
				levels = append(levels, &xml.StartElement{})
			}
		case lexer.EndTagToken:
			depth--
			if depth < 0 || levels[depth].Name.Local != string(localName(tokens.Text())) {
				return fault(fmt.Errorf("the XML has a </%.40s> that closes no such element", tokens.Text()))
			}
			visitor.end()
		case lexer.DOCTYPEToken:
			if bytes.Contains(tokens.Text(), []byte("<!ENTITY")) {
				return fault(errors.New("the XML declares an entity, which is never expanded"))
			}
		case lexer.TextToken:
			if visitor.wantsText() {
				visitor.text(xmlText(tokens.Text()))
			}
		case lexer.CDATAToken:
			if visitor.wantsText() {
				visitor.text(string(bytes.Map(withoutControls, tokens.Text())))
			}
		default:
		}
	}
}

func localName(name []byte) []byte { return name[bytes.LastIndexByte(name, ':')+1:] }

func addAttribute(element *xml.StartElement, name, value []byte) {
	if n := len(element.Attr); n < cap(element.Attr) {
		element.Attr = element.Attr[:n+1]
	} else {
		element.Attr = append(element.Attr, xml.Attr{})
	}
	if len(value) > 1 && (value[0] == '"' || value[0] == '\'') {
		value = value[1 : len(value)-1]
	}
	attribute := &element.Attr[len(element.Attr)-1]
	setXMLText(&attribute.Name.Local, localName(name))
	setXMLText(&attribute.Value, value)
}

func setXMLText(text *string, raw []byte) {
	if *text != string(raw) || bytes.IndexByte(raw, '&') >= 0 {
		*text = xmlText(raw)
	}
}

// controlReference matches a reference to a control character, which XML
// forbids and reporters write for coloured output.
var controlReference = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`&#(x0*1?[0-9a-fA-F]|0*[12]?[0-9]|0*3[01]);`)
})

// xmlText decodes references. Only names and reasons are kept, so a byte of another encoding may become U+FFFD.
func xmlText(raw []byte) string {
	for _, b := range raw {
		if b < ' ' || b == '&' || b > '~' {
			raw = bytes.ReplaceAll(bytes.Map(withoutControls, raw), []byte("\r\n"), []byte("\n"))
			return html.UnescapeString(string(controlReference().ReplaceAll(raw, []byte(" "))))
		}
	}
	return string(raw)
}
