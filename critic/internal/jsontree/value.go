package jsontree

import (
	"iter"
	"math"
	"slices"
	"strconv"
	"strings"
)

// Kind is the type of a value, named as an error message would name it.
type Kind string

// The kinds of value.
const (
	Missing Kind = "nothing"
	Null    Kind = "null"
	Bool    Kind = "true or false"
	Number  Kind = "a number"
	String  Kind = "text"
	Array   Kind = "a list"
	Object  Kind = "an object"
)

// Value is a place in a Tree. The zero Value is Missing, and every method
// answers a value of the wrong kind with a zero result.
type Value struct {
	tree *Tree
	i    uint32
}

func (v Value) first() byte {
	if v.tree == nil {
		return 0
	}
	return v.tree.text[v.tree.nodes[v.i].start]
}

// Kind returns the value's type.
func (v Value) Kind() Kind {
	switch v.first() {
	case 0:
		return Missing
	case 'n':
		return Null
	case 't', 'f':
		return Bool
	case '"':
		return String
	case '[':
		return Array
	case '{':
		return Object
	}
	return Number
}

// Exists reports whether the value is neither missing nor null.
func (v Value) Exists() bool { return v.tree != nil && v.first() != 'n' }

// IsString reports whether the value is a string.
func (v Value) IsString() bool { return v.first() == '"' }

// IsArray reports whether the value is an array.
func (v Value) IsArray() bool { return v.first() == '[' }

// IsObject reports whether the value is an object.
func (v Value) IsObject() bool { return v.first() == '{' }

// True reports whether the value is true.
func (v Value) True() bool { return v.first() == 't' }

// Raw returns the value as it was written. The bytes belong to the tree.
func (v Value) Raw() []byte {
	if v.tree == nil {
		return nil
	}
	n := &v.tree.nodes[v.i]
	return v.tree.text[n.start:n.end]
}

// Word returns a string's bytes, still escaped, for comparing without a copy.
func (v Value) Word() []byte {
	if !v.IsString() {
		return nil
	}
	raw := v.Raw()
	return raw[1 : len(raw)-1]
}

// Is reports whether the value is the given string, which needs no escapes.
func (v Value) Is(word string) bool { return v.IsString() && string(v.Word()) == word }

// Text returns a copy of a string, or of a number or boolean as it was written.
func (v Value) Text() string {
	switch v.first() {
	case '"':
		return Unescape(v.Word())
	case 0, 'n', '[', '{':
		return ""
	}
	return string(v.Raw())
}

// Int returns a whole number, which may be in quotes.
func (v Value) Int() (int, bool) {
	if !v.Exists() {
		return 0, false
	}
	text := strings.TrimSpace(v.Text())
	if n, err := strconv.Atoi(text); err == nil {
		return n, true
	}
	f, err := strconv.ParseFloat(text, 64)
	if err != nil || f != math.Trunc(f) || math.Abs(f) > 1<<53 {
		return 0, false
	}
	return int(f), true
}

// Get returns the member of an object.
func (v Value) Get(key string) Value {
	if !v.IsObject() {
		return Value{}
	}
	nodes, text := v.tree.nodes, v.tree.text
	for i, end := v.i+1, nodes[v.i].next; i < end; i = nodes[i+1].next {
		if n := &nodes[i]; int(n.end-n.start) == len(key)+2 && string(text[n.start+1:n.end-1]) == key {
			return Value{v.tree, i + 1}
		}
	}
	return Value{}
}

// Has reports whether an object has the key, even as null.
func (v Value) Has(key string) bool { return v.Get(key).tree != nil }

// Path follows keys through nested objects.
func (v Value) Path(keys ...string) Value {
	for _, key := range keys {
		v = v.Get(key)
	}
	return v
}

// Any returns the first of the members that exists.
func (v Value) Any(keys ...string) Value {
	for _, key := range keys {
		if member := v.Get(key); member.Exists() {
			return member
		}
	}
	return Value{}
}

// Earliest returns the member that comes first in an object among those with one of the keys.
func (v Value) Earliest(keys ...string) Value {
	if !v.IsObject() {
		return Value{}
	}
	nodes := v.tree.nodes
	for i := v.i + 1; i < nodes[v.i].next; i = nodes[i+1].next {
		if word := (Value{v.tree, i}).Word(); slices.ContainsFunc(keys, func(key string) bool { return key == string(word) }) {
			return Value{v.tree, i + 1}
		}
	}
	return Value{}
}

// First returns the first item of an array.
func (v Value) First() Value {
	if !v.IsArray() || v.tree.nodes[v.i].next == v.i+1 {
		return Value{}
	}
	return Value{v.tree, v.i + 1}
}

// Items yields the items of an array.
func (v Value) Items() iter.Seq[Value] {
	return func(yield func(Value) bool) {
		if !v.IsArray() {
			return
		}
		nodes := v.tree.nodes
		for i := v.i + 1; i < nodes[v.i].next && yield(Value{v.tree, i}); {
			i = nodes[i].next
		}
	}
}

// Len counts the items of an array.
func (v Value) Len() int {
	n := 0
	for range v.Items() {
		n++
	}
	return n
}

// Tokens counts the keys and values in v, itself included.
func (v Value) Tokens() int {
	if v.tree == nil {
		return 0
	}
	return int(v.tree.nodes[v.i].next - v.i)
}

// Each yields the items of an array, or else the value itself if it exists.
func (v Value) Each() iter.Seq[Value] {
	return func(yield func(Value) bool) {
		if v.IsArray() {
			v.Items()(yield)
		} else if v.Exists() {
			yield(v)
		}
	}
}

// Members yields the keys and values of an object, in order.
func (v Value) Members() iter.Seq2[string, Value] {
	return func(yield func(string, Value) bool) {
		if !v.IsObject() {
			return
		}
		nodes := v.tree.nodes
		for i := v.i + 1; i < nodes[v.i].next && yield(Value{v.tree, i}.Text(), Value{v.tree, i + 1}); {
			i = nodes[i+1].next
		}
	}
}

// Line returns the 1-based line on which the value starts.
func (v Value) Line() int {
	if v.tree == nil {
		return 0
	}
	nodes := v.tree.nodes
	root := &nodes[v.i]
	for root.parent != noParent {
		root = &nodes[root.parent]
	}
	breaksBeforeRoot, _ := slices.BinarySearch(v.tree.newlines, root.start)
	breaks, _ := slices.BinarySearch(v.tree.newlines, nodes[v.i].start)
	return v.tree.LinesBefore + int(root.nth) + breaks - breaksBeforeRoot
}

// Pointer returns the value's RFC 6901 pointer.
func (v Value) Pointer() string {
	if v.tree == nil {
		return ""
	}
	return string(v.appendPointer(make([]byte, 0, 64)))
}

func (v Value) appendPointer(out []byte) []byte {
	n := v.tree.nodes[v.i]
	if n.parent == noParent {
		return out
	}
	parent := Value{v.tree, n.parent}
	out = append(parent.appendPointer(out), '/')
	if parent.IsArray() {
		return strconv.AppendUint(out, uint64(n.nth), 10)
	}
	key := Value{v.tree, v.i - 1}.Text()
	return append(out, strings.ReplaceAll(strings.ReplaceAll(key, "~", "~0"), "/", "~1")...)
}
