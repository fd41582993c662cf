package formats

import (
	"bytes"
	"encoding/xml"
	"errors"
	"io"
	"slices"
	"strings"
	"testing"
)

// xmlOutline lists each element's start, with its name attribute, and its end.
type xmlOutline []string

func (o *xmlOutline) start(element *xml.StartElement) error {
	*o = append(*o, element.Name.Local+" "+strings.Join(strings.Fields(attribute(element, "name")), " "))
	return nil
}
func (o *xmlOutline) wantsText() bool { return true }
func (o *xmlOutline) text(string)     {}
func (o *xmlOutline) end()            { *o = append(*o, "/") }

// The lexer must not crash on anything, and must see in plain XML what encoding/xml does.
func FuzzWalkXML(f *testing.F) {
	f.Add([]byte(`<a name="1 &lt; 2"><b name='x>y'/><b name="1 &amp;lt; 2"></b ><b name="1 &lt; 2"/><![CDATA[<c>]]><!-- <d> --></a>`))
	f.Add([]byte("<?xml version=\"1.0\"?>\r\n<a\r\n name = \"caf&#233;\"><a><a/></a></a>"))
	f.Fuzz(func(t *testing.T, document []byte) {
		var got, want xmlOutline
		err := walkXML(document, &got)
		for decoder := xml.NewDecoder(bytes.NewReader(document)); ; {
			token, wantErr := decoder.Token()
			switch token := token.(type) {
			case xml.StartElement:
				_ = want.start(&token)
			case xml.EndElement:
				want.end()
			case xml.Directive:
				return
			case xml.ProcInst:
				if token.Target != "xml" || bytes.ContainsAny(token.Inst, "<>'") || bytes.Count(token.Inst, []byte(`"`)) != 2 {
					return
				}
			}
			if errors.Is(wantErr, io.EOF) {
				break
			} else if wantErr != nil {
				return
			}
		}
		if !bytes.ContainsAny(document, ":\x7f") && len(want) < 400 && (err != nil || !slices.Equal(got, want)) {
			t.Errorf("got %q, %v; want %q", got, err, want)
		}
	})
}
