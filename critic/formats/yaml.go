package formats

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"

	"github.com/lacuna-critic/lacuna/critic/internal/jsontree"
)

const (
	// maxYAMLSize bounds a YAML document, whose parser needs far more memory than JSON's.
	maxYAMLSize = 16 << 20
	// maxYAMLEntries bounds its entries, each of which costs that parser some 300 bytes.
	maxYAMLEntries = 1_000_000
	// maxAliasGrowth bounds the bytes that aliases may add to one.
	maxAliasGrowth = 4 << 20
)

// parseYAML returns the documents of a YAML text. Each is rewritten as JSON with
// every value on its original line, so that one reader serves both notations.
func parseYAML(text []byte) ([]value, error) {
	if len(text) > maxYAMLSize {
		return nil, tooLarge("YAML", maxYAMLSize)
	}
	entries := 0
	for _, mark := range []string{"- ", "-\n", "-\r", "? ", ": ", ":\n", ":\r", ",", "[", "{"} {
		entries += bytes.Count(text, []byte(mark))
	}
	if entries > maxYAMLEntries {
		return nil, fmt.Errorf("%w: YAML may have about %d entries; use JSON", ErrTooLarge, maxYAMLEntries)
	}
	w := &yamlWriter{line: 1, limit: 6*len(text) + maxAliasGrowth}
	decoder := yaml.NewDecoder(bytes.NewReader(bytes.ToValidUTF8(bytes.Map(withoutControls, text), []byte("\uFFFD"))))
	for {
		var document yaml.Node
		if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
			return jsontree.ParseAll(w.json)
		} else if err != nil {
			return nil, fmt.Errorf("neither JSON nor YAML: %s", strings.TrimPrefix(err.Error(), "yaml: "))
		}
		if root := document.Content[0]; root.ShortTag() != "!!null" {
			if err := w.write(root, 1); err != nil {
				return nil, err
			}
			w.json = append(w.json, ' ')
		}
	}
}

// isFlowYAML tells YAML that starts with a bracket from damaged JSON, by a first key that has no quotes.
func isFlowYAML(text []byte) bool {
	first, _ := utf8.DecodeRune(bytes.TrimLeft(text, "{[ \t\r\n"))
	return unicode.IsLetter(first) || first == '#' || first == '$'
}

// withoutControls drops what YAML forbids and pasted terminal output holds.
func withoutControls(r rune) rune {
	if r < ' ' && r != '\n' && r != '\r' && r != '\t' || r == 0x7f {
		return -1
	}
	return r
}

type yamlWriter struct {
	json        []byte
	line, limit int
	// merged counts members copied by "<<", which may be overridden and so never written.
	merged int
}

func (w *yamlWriter) check(node *yaml.Node, depth int) error {
	if depth > jsontree.MaxDepth {
		return fmt.Errorf("line %d: %w", node.Line, jsontree.ErrTooDeep)
	}
	if len(w.json)+8*w.merged > w.limit {
		return fmt.Errorf("line %d: %w", w.line, tooLarge("what YAML aliases expand to", maxAliasGrowth))
	}
	return nil
}

func (w *yamlWriter) write(node *yaml.Node, depth int) error {
	if err := w.check(node, depth); err != nil {
		return err
	}
	for ; w.line < node.Line; w.line++ {
		w.json = append(w.json, '\n')
	}
	switch node.Kind {
	case yaml.AliasNode:
		return w.write(node.Alias, depth+1)
	case yaml.SequenceNode:
		w.json = append(w.json, '[')
		for _, item := range node.Content {
			if err := w.write(item, depth+1); err != nil {
				return err
			}
			w.json = append(w.json, ',')
		}
		w.json = closeWith(w.json, ']')
	case yaml.MappingNode:
		w.json = append(w.json, '{')
		if err := w.members(node, map[string]bool{}, false, depth); err != nil {
			return err
		}
		w.json = closeWith(w.json, '}')
	default:
		w.scalar(node)
	}
	return nil
}

// members writes a mapping's own members, then those that it merges in with "<<".
func (w *yamlWriter) members(node *yaml.Node, written map[string]bool, merging bool, depth int) error {
	var bases []*yaml.Node
	switch node.Kind {
	case yaml.AliasNode:
		bases = append(bases, node.Alias)
	case yaml.SequenceNode:
		bases = node.Content
	default:
		for i := 0; i+1 < len(node.Content); i += 2 {
			key, member := node.Content[i], node.Content[i+1]
			switch {
			case key.ShortTag() == "!!merge":
				bases = append(bases, member)
			case merging && written[key.Value]:
				w.merged++
			default:
				written[key.Value] = true
				w.json = append(jsontree.AppendQuoted(w.json, key.Value), ':')
				if err := w.write(member, depth+1); err != nil {
					return err
				}
				w.json = append(w.json, ',')
			}
		}
	}
	for _, base := range bases {
		w.merged++
		if err := w.check(base, depth); err != nil {
			return err
		}
		if err := w.members(base, written, true, depth+1); err != nil {
			return err
		}
	}
	return nil
}

// scalar keeps the spelling of anything but a plain number, so that version 3.10
// does not become 3.1, nor a date a timestamp.
func (w *yamlWriter) scalar(node *yaml.Node) {
	switch tag := node.ShortTag(); {
	case tag == "!!null":
		w.json = append(w.json, "null"...)
	case tag == "!!bool":
		w.json = strconv.AppendBool(w.json, strings.EqualFold(node.Value, "true"))
	case (tag == "!!int" || tag == "!!float") && jsonIn(node.Value).Kind() == jsontree.Number:
		w.json = append(w.json, node.Value...)
	default:
		w.json = jsontree.AppendQuoted(w.json, node.Value)
	}
}
