// Package jsontree indexes JSON in one pass without decoding it.
//
// Most of a transcript's bytes are strings that no rule reads, and every value
// that one does read needs its line and pointer. So the parser only notes where
// values lie, and a string is unescaped when it is asked for. It is strict
// about structure and lenient inside strings, where tools leave control
// characters and broken UTF-8.
package jsontree

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"math/bits"
	"slices"
	"unsafe"
)

// MaxDepth is the deepest nesting that is accepted.
const MaxDepth = 200

// MaxTokens bounds the keys and values of a tree, and so its memory.
const MaxTokens = 10_000_000

// ErrTooMany is the cause of a SyntaxError past MaxTokens.
var ErrTooMany = errors.New("more than 10 million keys and values")

// ErrTooDeep is the cause of a SyntaxError at nesting past MaxDepth.
var ErrTooDeep = errors.New("nested more than 200 levels deep")

// ErrTruncated is the cause of a SyntaxError at the end of the input.
var ErrTruncated = errors.New("the JSON ends in the middle of a value")

// SyntaxError is the place where a text stopped being JSON.
type SyntaxError struct {
	Line, Column int
	Cause        error
}

func (e *SyntaxError) Error() string {
	return fmt.Sprintf("line %d, column %d: %v", e.Line, e.Column, e.Cause)
}

func (e *SyntaxError) Unwrap() error { return e.Cause }

// node is one value, or one key, which its value directly follows. With at most
// four fields the compiler builds one in registers, which is much quicker.
type node struct {
	start, end uint32
	// next is the first node after this one's descendants.
	next uint32
	position
}

type position struct {
	parent uint32
	// nth is the position in an array, and for a root its line.
	nth uint32
}

const noParent = ^uint32(0)

// Tree indexes a text of under 4 GiB. Its values are valid until the next Reset.
type Tree struct {
	// LinesBefore is added to every value's line, where the text is a piece of a file.
	LinesBefore int

	text  []byte
	nodes []node
	// newlines holds the offset of each line break between tokens.
	newlines  []uint32
	firstLine int
	// limit is where the value being parsed must end, and cause why it did not.
	limit int
	cause error
}

// Parse indexes a text that is one JSON value.
func Parse(text []byte) (Value, error) {
	values, err := newTree(text).Append(make([]Value, 0, 1), 0, len(text), 1)
	if err != nil {
		return Value{}, err
	}
	if len(values) != 1 {
		return Value{}, errors.New("not one JSON value")
	}
	return values[0], nil
}

// ParseString is Parse without a copy of the text. Nothing may write to the result's Raw or Word.
func ParseString(text string) (Value, error) {
	return Parse(unsafe.Slice(unsafe.StringData(text), len(text)))
}

// ParseAll indexes a text that is any number of JSON values in a row.
func ParseAll(text []byte) ([]Value, error) { return newTree(text).Append(nil, 0, len(text), 1) }

// newTree has room for a tool's usual arguments.
func newTree(text []byte) *Tree { return &Tree{text: text, nodes: make([]node, 0, 12)} }

// Reset makes the tree an empty index of text, keeping its memory.
func (t *Tree) Reset(text []byte) {
	t.text, t.nodes, t.newlines = text, slices.Grow(t.nodes[:0], min(len(text), 1<<20)/16), t.newlines[:0]
}

// Append indexes the values in text[from:to], which starts on the given line,
// and appends them to values. With an error it appends those that came before.
func (t *Tree) Append(values []Value, from, to, line int) ([]Value, error) {
	t.limit, t.cause, t.firstLine = to, nil, line-len(t.newlines)
	for i := t.space(from); i < to; i = t.space(i) {
		root := len(t.nodes)
		if i = t.value(i, position{noParent, uint32(t.firstLine + len(t.newlines))}, 1); t.cause != nil {
			t.nodes = t.nodes[:root]
			before := t.text[from:i]
			column := len(before) - bytes.LastIndexByte(before, '\n')
			return values, &SyntaxError{Line: line + bytes.Count(before, []byte{'\n'}), Column: column, Cause: t.cause}
		}
		values = append(values, Value{t, uint32(root)})
	}
	return values, nil
}

func (t *Tree) space(i int) int {
	if i < t.limit && t.text[i] > ' ' {
		return i
	}
	return t.skipSpace(i)
}

func (t *Tree) skipSpace(i int) int {
	for ; i < t.limit; i++ {
		switch t.text[i] {
		case '\n':
			t.newlines = append(t.newlines, uint32(i))
		case ' ', '\t', '\r':
		default:
			return i
		}
	}
	return i
}

func (t *Tree) at(i int) byte {
	if i < t.limit {
		return t.text[i]
	}
	return 0
}

func (t *Tree) expected(i int, what string) int {
	if i >= t.limit {
		t.cause = ErrTruncated
		return t.limit
	}
	t.cause = fmt.Errorf("expected %s, found %q", what, bytes.Runes(t.text[i:min(i+4, t.limit)])[0])
	return i
}

// value indexes the value at i and returns its end, or the place of a fault.
func (t *Tree) value(i int, at position, depth int) int {
	self := len(t.nodes)
	if self+2 > cap(t.nodes) {
		if self >= MaxTokens {
			t.cause = ErrTooMany
			return i
		}
		t.nodes = slices.Grow(t.nodes, min(self, MaxTokens-self)+64)
	}
	t.nodes = append(t.nodes, node{start: uint32(i), position: at})
	switch c := t.at(i); {
	case c == '"':
		i = t.stringEnd(i)
	case c != '{' && c != '[':
		i = t.scalarEnd(i)
	case depth > MaxDepth:
		t.cause = ErrTooDeep
	case c == '{':
		i = t.members(i, uint32(self), depth)
	default:
		i = t.items(i, uint32(self), depth)
	}
	t.nodes[self].end, t.nodes[self].next = uint32(i), uint32(len(t.nodes))
	return i
}

func (t *Tree) members(i int, self uint32, depth int) int {
	if i = t.space(i + 1); t.at(i) == '}' {
		return i + 1
	}
	for {
		if t.at(i) != '"' {
			return t.expected(i, "a key in double quotes")
		}
		end := t.keyEnd(i)
		t.nodes = append(t.nodes, node{start: uint32(i), end: uint32(end), position: position{parent: self}})
		if i = t.space(end); t.at(i) != ':' {
			return t.expected(i, "':'")
		}
		if i = t.value(t.space(i+1), position{parent: self}, depth+1); t.cause != nil {
			return i
		}
		switch i = t.space(i); t.at(i) {
		case ',':
			i = t.space(i + 1)
		case '}':
			return i + 1
		default:
			return t.expected(i, "',' or '}'")
		}
	}
}

func (t *Tree) items(i int, self uint32, depth int) int {
	if i = t.space(i + 1); t.at(i) == ']' {
		return i + 1
	}
	for nth := uint32(0); ; nth++ {
		if i = t.value(i, position{self, nth}, depth+1); t.cause != nil {
			return i
		}
		switch i = t.space(i); t.at(i) {
		case ',':
			i = t.space(i + 1)
		case ']':
			return i + 1
		default:
			return t.expected(i, "',' or ']'")
		}
	}
}

// keyEnd is stringEnd for strings that are too short to repay a call to IndexByte.
func (t *Tree) keyEnd(i int) int {
	text := t.text[:t.limit]
	for j := i + 1; j < i+33 && j+8 <= len(text); j += 8 {
		if quotes := matching(binary.LittleEndian.Uint64(text[j:]), '"'); quotes != 0 {
			if end := j + bits.TrailingZeros64(quotes)/8; text[end-1] != '\\' {
				return end + 1
			}
			break
		}
	}
	return t.stringEnd(i)
}

func (t *Tree) stringEnd(i int) int {
	text := t.text[:t.limit]
	for i++; ; i++ {
		quote := bytes.IndexByte(text[i:], '"')
		if quote < 0 {
			t.cause = ErrTruncated
			return t.limit
		}
		i += quote
		escapes := i
		for text[escapes-1] == '\\' {
			escapes--
		}
		if (i-escapes)%2 == 0 {
			return i + 1
		}
	}
}

func (t *Tree) scalarEnd(i int) int {
	rest := t.text[i:t.limit]
	if c := t.at(i); c != '-' && !isDigit(c) {
		// Python writes the last two, in dbt's and Airflow's files among others.
		for _, word := range [...]string{"null", "true", "false", "NaN", "Infinity"} {
			if len(rest) >= len(word) && string(rest[:len(word)]) == word {
				return i + len(word)
			}
		}
		return t.expected(i, "a value")
	}
	if t.at(i) == '-' {
		if i++; t.at(i) == 'I' {
			return t.scalarEnd(i)
		}
	}
	if t.at(i) == '0' {
		i++
	} else {
		i = t.digits(i)
	}
	if t.at(i) == '.' {
		i = t.digits(i + 1)
	}
	if t.at(i)|0x20 == 'e' {
		if i++; t.at(i) == '+' || t.at(i) == '-' {
			i++
		}
		i = t.digits(i)
	}
	return i
}

func (t *Tree) digits(i int) int {
	if !isDigit(t.at(i)) {
		return t.expected(i, "a digit")
	}
	for isDigit(t.at(i)) {
		i++
	}
	return i
}

const eachByte = 0x0101010101010101

// below sets the high bit of the first of word's bytes that is less than c, and maybe of later ones.
func below(word uint64, c byte) uint64 {
	return (word - eachByte*uint64(c)) &^ word & (eachByte * 0x80)
}

// matching is below for the bytes that equal c.
func matching(word uint64, c byte) uint64 { return below(word^eachByte*uint64(c), 1) }

func isDigit(c byte) bool { return c-'0' < 10 }
